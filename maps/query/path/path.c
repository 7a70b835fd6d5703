#include "maps/query/path/path.h"

#include "maps/query/path/fast.h"
#include "maps/query/path/goal_set.h"
#include "maps/query/path/output.h"
#include "maps/query/path/style/style.h"
#include "maps/query/searcher.h"
#include "maps/search/smooth.h"

/* In `fast`, only a short path's turns or variety are searched exactly, and not for long. */
enum { SHORT_TURNING_STEPS = 48, SHORT_VARIED_STEPS = 128, SHORT_STYLED_EXPANSIONS = 16384 };

/* Of the exits that serve an escaping unit equally well, this many have their paths compared. */
enum { MAX_COMPARED_EXITS = 8 };

const char *yard_path_why_unsupported(const yard_nav_data *data, const yard_path_query *query)
{
    if (query->mode == YARD_MODE_ANY_ANGLE)
        return yard_any_angle_why_unsupported(data->grid);
    return query->output == YARD_OUTPUT_SMOOTH && yard_nav_is_hex(data->grid) ? "it is a hex grid"
                                                                              : NULL;
}

static bool has_ends_in_world(const yard_nav_grid *nav, const yard_path_query *query)
{
    size_t goal = 0;
    while (goal < yard_path_goal_count(query) &&
           !yard_bounds_hold(nav->bounds, yard_path_goal(query, goal)))
        goal++;
    return goal < yard_path_goal_count(query) && yard_bounds_hold(nav->bounds, query->from);
}

static bool add_goal_point(void *context, yard_cell goal)
{
    yard_point_list *points = context;
    return YARD_PUSH(*points, yard_centre_of(goal));
}

static yard_status find_in_plane(const yard_nav_data *data, yard_searcher *searcher,
                                 const yard_path_query *query, yard_cell start,
                                 const yard_cell_set *goals, yard_path *path)
{
    const yard_nav_grid *nav = data->grid;
    yard_point_list *points = &searcher->goal_points;
    points->count = 0;
    if (!yard_cell_set_each(goals, yard_block_touching(goals->box), add_goal_point, points))
        return YARD_ERR_NOMEM;
    yard_polyline *lines = &searcher->lines;
    yard_status status =
        yard_any_angle_find(&searcher->any_angle, data->corners, yard_centre_of(start),
                            points->items, points->count, searcher->stop, lines);
    if (status != YARD_OK)
        return status;
    path->goal = yard_goal_met(nav, query, yard_cell_under(lines->items[lines->count - 1].point));
    return yard_path_is_within_budget(query, yard_polyline_cost(nav, lines))
               ? yard_output_points(&searcher->output, nav, query, lines, path)
               : YARD_OVER_BUDGET;
}

static yard_status apply_style(const yard_nav_data *data, yard_searcher *searcher,
                               const yard_path_query *query, yard_search_request request,
                               yard_run_path *run_path)
{
    const yard_nav_grid *nav = data->grid;
    yard_style style = {yard_real_to_fixed(query->turn_cost, 0), query->varies,
                        yard_hash_of(&query->seed, sizeof query->seed).low, &searcher->draft};
    yard_status status =
        style.turn_cost.fixed ? yard_style_rejoin(nav, request.from, &style, run_path) : YARD_OK;
    if (status != YARD_OK || (!style.turn_cost.fixed && !style.varies))
        return status;
    bool is_exact = query->mode == YARD_MODE_EXACT;
    const yard_exact_input input = yard_exact_input_of(data);
    request.max_expansions = is_exact ? YARD_MAX_STYLED_STATES : SHORT_STYLED_EXPANSIONS;
    status = YARD_GAVE_UP;
    if (is_exact || yard_run_path_add_up(nav, request.from, run_path).steps <=
                        (style.turn_cost.fixed ? SHORT_TURNING_STEPS : SHORT_VARIED_STEPS))
        status = yard_style_exactly(&searcher->exact.sweeping, &searcher->dijkstra, &input,
                                    &request, &style, run_path);
    if (status != YARD_GAVE_UP)
        return status;
    if (is_exact && style.turn_cost.fixed)
        return YARD_ERR_TOO_LARGE;
    return style.turn_cost.fixed ? YARD_OK
                                 : yard_style_shuffle(nav, request.from, &style, run_path);
}

static yard_status finish(const yard_nav_grid *nav, yard_searcher *searcher,
                          const yard_path_query *query, yard_cell start,
                          const yard_run_path *run_path, yard_path *path)
{
    if (query->goals)
        path->goal = yard_goal_met(nav, query, yard_run_path_add_up(nav, start, run_path).end);
    if (query->output != YARD_OUTPUT_SMOOTH)
        return yard_output_cells(&searcher->output, nav, start, run_path, query->output, path);
    return yard_smooth(nav, start, run_path, yard_path_clearance(query), &searcher->lines)
               ? yard_output_points(&searcher->output, nav, query, &searcher->lines, path)
               : YARD_ERR_NOMEM;
}

static yard_status find_on_grid(const yard_nav_data *data, yard_searcher *searcher,
                                const yard_path_query *query, yard_cell start,
                                const yard_cell_set *goals, yard_path *path)
{
    const yard_nav_grid *nav = data->grid;
    /* Smoothing can save a third, so a more expensive path may still come within the budget. */
    double allowed = query->max_cost * (query->output == YARD_OUTPUT_SMOOTH ? M_SQRT2 : 1);
    yard_fixed_cost budget =
        query->has_budget ? yard_budget_fixed_cost(allowed) : (yard_fixed_cost){INT64_MAX};
    const yard_search_request request = {start, goals, true, budget, SIZE_MAX, searcher->stop};
    yard_exact_input input = yard_exact_input_of(data);
    yard_run_path *run_path = &searcher->run_path;
    yard_status status;
    if (query->mode == YARD_MODE_EXACT) {
        status = yard_exact_find(&searcher->exact, &input, &request, run_path);
    } else {
        yard_plan *plan = &searcher->plan;
        if (!yard_plan_make(plan, data->hierarchy, data->link_graph, start, goals))
            return YARD_ERR_NOMEM;
        path->cost = yard_table_to_real(plan->distance);
        path->goal = yard_goal_met(nav, query, plan->end);
        if (query->output == YARD_OUTPUT_COST && query->turn_cost == 0 &&
            !yard_nav_has_wall_margin(nav) &&
            yard_fast_is_far(nav, start, plan->end, plan->distance) &&
            yard_path_is_within_budget(query, path->cost))
            return YARD_OK;
        status = yard_fast_run_path(plan, &searcher->exact, data, &request, run_path);
    }
    if (status == YARD_OVER_BUDGET && !yard_nav_has_wall_margin(nav))
        return status;
    if (status == YARD_OK)
        status = apply_style(data, searcher, query, request, run_path);
    if (status == YARD_OK)
        status = finish(nav, searcher, query, start, run_path, path);
    if (status != YARD_OVER_BUDGET &&
        (status != YARD_OK || yard_path_is_within_budget(query, path->cost)))
        return status;
    /* The hierarchy, a margin or few turns may have cost too much. Only the shortest path can say
     * that none is cheap enough. */
    if (yard_nav_has_wall_margin(nav))
        input = (yard_exact_input){nav->without_margin, data->kernels, NULL};
    status = yard_exact_find(&searcher->exact, &input, &request, run_path);
    if (status == YARD_OK)
        status = finish(nav->without_margin, searcher, query, start, run_path, path);
    return status == YARD_OK && !yard_path_is_within_budget(query, path->cost) ? YARD_OVER_BUDGET
                                                                               : status;
}

static yard_status find_from(const yard_nav_data *data, yard_searcher *searcher,
                             const yard_path_query *query, yard_cell start, yard_path *path)
{
    yard_path_goals *goals = &searcher->goals;
    yard_status status = yard_goal_set_find(goals, data->grid, query, start);
    *path = (yard_path){.is_partial = status == YARD_OK && goals->is_partial};
    if (status != YARD_OK)
        return status;
    return query->mode == YARD_MODE_ANY_ANGLE
               ? find_in_plane(data, searcher, query, start, &goals->cells, path)
               : find_on_grid(data, searcher, query, start, &goals->cells, path);
}

/* Keeps the exits from which the goal can be reached or, failing that, most nearly reached. If a
 * path leads from none, it returns why. It runs no search. */
static yard_status keep_best_exits(const yard_nav_grid *nav, yard_searcher *searcher,
                                   const yard_path_query *query, yard_cell_list *exits)
{
    yard_path_goals *goals = &searcher->goals;
    yard_status status = YARD_START_BLOCKED;
    int64_t min = INT64_MAX;
    size_t kept = 0;
    for (size_t i = 0; i < exits->count; i++) {
        status = yard_stop_asked(searcher->stop)
                     ? YARD_STOPPED
                     : yard_goal_set_find(goals, nav, query, exits->items[i]);
        if (status >= YARD_STOPPED)
            return status;
        int64_t gap = query->aim == YARD_GOAL_AWAY ? -goals->gap : goals->gap;
        int64_t shortfall = goals->is_partial ? gap : INT64_MIN;
        if (status != YARD_OK || shortfall > min)
            continue;
        kept = shortfall < min ? 0 : kept;
        min = shortfall;
        exits->items[kept++] = exits->items[i];
    }
    exits->count = kept < MAX_COMPARED_EXITS ? kept : MAX_COMPARED_EXITS;
    return kept > 0 ? YARD_OK : status;
}

static yard_status find_from_best_exit(const yard_nav_data *data, yard_searcher *searcher,
                                       const yard_path_query *query, yard_cell start,
                                       yard_path *path)
{
    yard_cell_list *exits = &searcher->escape.exits;
    if (!yard_escape_from_cell(&searcher->escape, data->grid, start))
        return YARD_ERR_NOMEM;
    yard_status status =
        exits->count == 1 ? YARD_OK : keep_best_exits(data->grid, searcher, query, exits);
    if (status != YARD_OK)
        return status;
    size_t best = 0;
    double min = INFINITY;
    /* Backwards, so that a tie goes to the first, whose path is then still in the searcher. */
    for (size_t i = exits->count; i-- > 0;) {
        status = find_from(data, searcher, query, exits->items[i], path);
        if (status >= YARD_STOPPED)
            return status;
        if (status == YARD_OK && path->cost <= min + YARD_COST_ROUNDING) {
            min = path->cost;
            best = i;
        }
    }
    return best == 0 ? status : find_from(data, searcher, query, exits->items[best], path);
}

yard_status yard_path_find(const yard_nav_data *data, yard_searcher *searcher,
                           const yard_path_query *query, yard_path *path)
{
    const yard_nav_grid *nav = data->grid;
    *path = (yard_path){0};
    if ((query->mode == YARD_MODE_FAST && !data->hierarchy) ||
        (query->mode == YARD_MODE_ANY_ANGLE && !data->corners) ||
        yard_path_why_unsupported(data, query))
        return YARD_ERR_INVALID;
    if (!has_ends_in_world(nav, query))
        return YARD_OUT_OF_BOUNDS;
    yard_cell start = yard_nav_local(nav, query->from);
    if (yard_nav_cost(nav, start))
        return find_from(data, searcher, query, start, path);
    return query->escape ? find_from_best_exit(data, searcher, query, start, path)
                         : YARD_START_BLOCKED;
}
