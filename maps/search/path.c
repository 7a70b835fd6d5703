#include "maps/search/path.h"

#include "maps/search/aim.h"
#include "maps/search/exact.h"
#include "maps/search/fast.h"

static yard_status list_points(const yard_view *view, yard_searcher *searcher, yard_cell at,
                               size_t count, bool every_cell, yard_path *path)
{
    const yard_trail *trail = &searcher->trail;
    if (!YARD_RESERVE(searcher->points, count))
        return YARD_ERR_NOMEM;
    searcher->links.count = 0;
    yard_cell *point = searcher->points.items;
    *point = yard_view_absolute(view, at);
    for (size_t i = 0; i < trail->runs.count; i++) {
        yard_run run = trail->runs.items[i];
        if (run.direction == YARD_HOP &&
            !YARD_PUSH(searcher->links, (yard_path_link){view->hops.items[run.length].name,
                                                         (size_t)(point - searcher->points.items)}))
            return YARD_ERR_NOMEM;
        for (int32_t steps = 1; every_cell && run.direction != YARD_HOP && steps < run.length;
             steps++)
            *++point =
                yard_view_absolute(view, yard_grid_moved(view->grid, at, run.direction, steps));
        at = yard_run_end(view, at, run);
        *++point = yard_view_absolute(view, at);
    }
    path->points = searcher->points.items;
    path->point_count = count;
    path->links = searcher->links.items;
    path->link_count = searcher->links.count;
    return YARD_OK;
}

static yard_status find_start(const yard_view *view, yard_searcher *searcher,
                              const yard_path_query *query, yard_cell *start)
{
    size_t goal = 0;
    while (goal < yard_path_goal_count(query) &&
           !yard_rect_holds(view->bounds, yard_path_goal(query, goal)))
        goal++;
    if (goal == yard_path_goal_count(query) || !yard_rect_holds(view->bounds, query->from))
        return YARD_OUT_OF_BOUNDS;
    *start = yard_view_local(view, query->from);
    if (yard_view_cost(view, *start))
        return YARD_OK;
    if (!query->escape || view->regions->dearest == 0)
        return YARD_START_BLOCKED;
    if (!yard_nearest_find(&searcher->nearest, view,
                           &(yard_nearest_query){.centres = start, .centre_count = 1}))
        return YARD_ERR_NOMEM;
    *start = yard_nearest_first(&searcher->nearest);
    return YARD_OK;
}

/* The hierarchy cannot say that no path is cheap enough, so past the budget a search does. */
static yard_status walk_within_budget(const yard_view *view, yard_searcher *searcher,
                                      yard_cell start, int64_t budget)
{
    yard_status status = yard_fast_trail(view, searcher, start);
    if (status != YARD_OK || budget == INT64_MAX ||
        yard_trail_add_up(view, start, &searcher->trail).price <= budget)
        return status;
    return yard_exact_trail(view, searcher, start, budget, SIZE_MAX);
}

yard_status yard_path_find(const yard_view *view, yard_searcher *searcher,
                           const yard_path_query *query, yard_path *path)
{
    *path = (yard_path){0};
    if (query->mode == YARD_MODE_FAST && !view->clusters)
        return YARD_ERR_INVALID;
    yard_cell start;
    yard_status status = find_start(view, searcher, query, &start);
    if (status == YARD_OK)
        status = yard_aim(view, searcher, query, start, &path->is_partial);
    if (status != YARD_OK)
        return status;

    int64_t budget = query->has_budget ? yard_budget_price(query->max_cost) : INT64_MAX;
    if (query->mode == YARD_MODE_EXACT) {
        status = yard_exact_trail(view, searcher, start, budget, SIZE_MAX);
    } else {
        yard_plan *plan = &searcher->plan;
        if (!yard_plan_make(plan, view, &searcher->tide, start, &searcher->goals))
            return YARD_ERR_NOMEM;
        path->cost = (double)plan->distance / YARD_STRAIGHT_UNITS;
        if (query->output == YARD_OUTPUT_COST &&
            yard_fast_is_far(view, start, plan->end, plan->distance) &&
            (!query->has_budget || path->cost <= query->max_cost)) {
            path->goal = yard_aim_met(view, query, plan->end);
            return YARD_OK;
        }
        status = walk_within_budget(view, searcher, start, budget);
    }
    if (status != YARD_OK)
        return status;

    yard_trail_total total = yard_trail_add_up(view, start, &searcher->trail);
    path->cost = yard_price_as_cost(total.price);
    path->goal = yard_aim_met(view, query, total.end);
    if (query->output == YARD_OUTPUT_COST)
        return YARD_OK;
    bool every_cell = query->output == YARD_OUTPUT_CELLS;
    return list_points(view, searcher, start,
                       1 + (every_cell ? (size_t)total.steps : searcher->trail.runs.count),
                       every_cell, path);
}
