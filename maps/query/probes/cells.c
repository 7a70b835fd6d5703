#include "maps/query/probes/probes.h"
#include "maps/query/searcher.h"

yard_status yard_nearest_cell(const yard_nav_data *data, yard_searcher *searcher,
                              yard_absolute_cell at, const yard_absolute_cell *reachable_from,
                              yard_absolute_cell *found)
{
    const yard_nav_grid *nav = data->grid;
    if (!yard_nav_holds(nav, at) || (reachable_from && !yard_nav_holds(nav, *reachable_from)))
        return YARD_OUT_OF_BOUNDS;
    yard_cell centre = yard_nav_local(nav, at);
    uint64_t component =
        reachable_from ? yard_nav_component(nav, yard_nav_local(nav, *reachable_from)) : 0;
    if (reachable_from && !component)
        return YARD_START_BLOCKED;
    yard_nearest_cells *nearest = &searcher->path.goals.nearest;
    if (!yard_nearest_find(nearest, nav,
                           &(yard_nearest_query){&centre, 1, component, .stop = searcher->stop}))
        return yard_failure(searcher->stop);
    if (nearest->cells.count == 0)
        return YARD_UNREACHABLE;
    *found = yard_nav_absolute(nav, yard_nearest_first(nearest));
    return YARD_OK;
}
