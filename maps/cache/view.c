#include "maps/cache/view_internal.h"

yard_status yard_view_reach(const yard_view *view, yard_cell from, yard_cell to)
{
    if (!yard_rect_holds(view->bounds, from) || !yard_rect_holds(view->bounds, to))
        return YARD_OUT_OF_BOUNDS;
    uint64_t start = yard_view_island(view, yard_view_local(view, from));
    uint64_t goal = yard_view_island(view, yard_view_local(view, to));
    if (!start)
        return YARD_START_BLOCKED;
    if (!goal)
        return YARD_GOAL_BLOCKED;
    return yard_hops_join(&view->hops, start, goal) ? YARD_OK : YARD_UNREACHABLE;
}

void yard_view_read_costs(const yard_view *view, yard_cell first, int32_t count, uint16_t *costs)
{
    first = yard_view_local(view, first);
    for (int32_t i = 0; i < count; i++)
        costs[i] = (uint16_t)yard_view_cost(view, (yard_cell){first.x + i, first.y});
}

bool yard_view_has_links(const yard_view *view)
{
    return view->hops.count > 0;
}
