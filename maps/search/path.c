#include "maps/search/path.h"

#include "maps/search/fast.h"
#include "maps/search/price.h"

static yard_status list_points(yard_searcher *searcher, const yard_path_query *query, size_t steps,
                               yard_path *path)
{
    const yard_trail *trail = &searcher->trail;
    bool every_cell = query->output == YARD_OUTPUT_CELLS;
    size_t count = 1 + (every_cell ? steps : trail->runs.count);
    if (!YARD_RESERVE(searcher->points, count))
        return YARD_ERR_NOMEM;
    yard_cell *point = searcher->points.items;
    *point = query->from;
    for (size_t i = 0; i < trail->runs.count; i++) {
        yard_run run = trail->runs.items[i];
        int32_t stride = every_cell ? 1 : run.length;
        for (int32_t walked = 0; walked < run.length; walked += stride, point++)
            point[1] = yard_cell_moved(*point, run.direction, stride);
    }
    path->points = searcher->points.items;
    path->point_count = count;
    return YARD_OK;
}

static bool meet(const yard_view *view, yard_searcher *searcher, yard_fast_query *fast)
{
    yard_climb *climbs = searcher->climbs;
    if (!yard_climb_start(&climbs[0], view, fast->from) ||
        !yard_climb_start(&climbs[1], view, fast->to))
        return false;
    fast->from_climb = &climbs[0];
    fast->to_climb = &climbs[1];
    fast->meeting = yard_climb_meet(&climbs[0], &climbs[1], view->kernels);
    return true;
}

yard_status yard_path_find(const yard_view *view, yard_searcher *searcher,
                           const yard_path_query *query, yard_path *path)
{
    *path = (yard_path){0};
    if (query->mode == YARD_MODE_FAST && !view->clusters)
        return YARD_ERR_INVALID;
    yard_status status = yard_view_reach(view, query->from, query->to);
    if (status != YARD_OK)
        return status;

    yard_fast_query ends = {.from = yard_view_local(view, query->from),
                            .to = yard_view_local(view, query->to)};
    if (query->mode == YARD_MODE_EXACT)
        status = yard_exact_trail(view, searcher, ends.from, ends.to, SIZE_MAX);
    else if (!meet(view, searcher, &ends))
        return YARD_ERR_NOMEM;
    else if (query->output == YARD_OUTPUT_COST)
        return yard_fast_cost(view, searcher, &ends, &path->cost);
    else
        status = yard_fast_trail(view, searcher, &ends);
    if (status != YARD_OK)
        return status;

    yard_trail_total total = yard_trail_add_up(view, ends.from, &searcher->trail);
    path->cost = yard_price_as_cost(total.price);
    return query->output == YARD_OUTPUT_COST
               ? YARD_OK
               : list_points(searcher, query, (size_t)total.steps, path);
}
