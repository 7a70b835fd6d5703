/* Chooses the algorithm for a path. Read it from the bottom:
 *
 *   1. A blocked start is moved to its best exit, if the query has `escape`.
 *   2. The goals become a set of reachable cells (goal_set.h). So no search is ever run in vain.
 *   3. The mode picks the search:
 *        any_angle  A* on the visibility graph                    in_plane.h
 *        exact      JPS+, fast sweeping or A*, as suits the grid  search/exact.h
 *        fast       the hierarchy's tables, then unpacking;       hierarchy/plan.h, fast.h
 *                   or JPS+, in a world with few corners
 *   4. A turn cost or a variation restyles a path on the grid (style/style.h).
 *   5. The path is written as cells, waypoints or points (output.h), with its true ends (ends.h).
 *   6. If it is over the budget, an exact search has the last word.
 *   7. If it passes a zone of control or a threat that it should not, steps 3 to 6 are done again
 *      on a grid that has those closed (avoid.h).
 *   8. If a path in the plane is still over the budget, steps 2 to 7 are done again without one. */
#include "maps/query/path/path.h"

#include "maps/cache/closed.h"
#include "maps/query/path/avoid.h"
#include "maps/query/path/cell_ends.h"
#include "maps/query/path/fast.h"
#include "maps/query/path/goal_set.h"
#include "maps/query/path/in_plane.h"
#include "maps/query/path/output.h"
#include "maps/query/path/style/style.h"
#include "maps/query/path/trace.h"
#include "maps/query/searcher.h"

/* In `fast`, only a short path's turns or variety are searched exactly, and not for long. */
enum { SHORT_TURNING_STEPS = 48, SHORT_VARIED_STEPS = 128, SHORT_STYLED_EXPANSIONS = 16384 };

/* Of the exits that serve an escaping unit equally well, this many have their paths compared. */
enum { MAX_COMPARED_EXITS = 8 };

/* In cells: casting shadows over more may take longer than a search. */
enum { MUCH_TO_SEE = 1 << 15 };

const char *yard_path_why_unsupported(const yard_nav_data *data, const yard_path_query *query)
{
    return query->mode == YARD_MODE_ANY_ANGLE ? yard_any_angle_why_unsupported(data->grid) : NULL;
}

typedef struct {
    const yard_nav_data *data;
    const yard_path_query *query;
    yard_searcher *searcher;
    yard_path_scratch *scratch; /* the searcher's */
    yard_path *path;
} trip;

static void note_end(const trip *work, yard_cell end)
{
    work->path->goal = yard_goal_set_end(&work->scratch->goals, &work->searcher->places, end,
                                         work->searcher->stop);
}

static yard_turn *turn_of(const trip *work)
{
    return work->query->one_turn ? &work->scratch->turn : NULL;
}

static bool can_breach(const yard_nav_grid *nav)
{
    return nav->rules.profile->traits.profile.breaches;
}

/* Rejoining can move a path far, and rerouting finds the gaps near it. Only rejoining varies it. */
static yard_status save_turns(const yard_nav_grid *nav, yard_cell from, yard_style *style,
                              yard_run_path *runs)
{
    yard_status status = yard_style_rejoin(nav, from, style, runs);
    if (status == YARD_OK)
        status = yard_style_reroute(nav, from, style, runs);
    return status == YARD_OK && style->varies ? yard_style_rejoin(nav, from, style, runs) : status;
}

/* The state lattice gives the best path, and is tried for exact paths and short ones. Saving turns
 * and shuffling are its cheap stand-ins, and the first also tightens the lattice's bound. */
static yard_status apply_style(const trip *work, yard_search_request request)
{
    const yard_nav_grid *nav = work->data->grid;
    const yard_path_query *query = work->query;
    yard_run_path *runs = &work->scratch->runs;
    yard_style style = {yard_real_to_fixed(query->turn_cost, 0), query->varies,
                        .draft = &work->scratch->draft, .stop = request.stop};
    bool has_turn_cost = style.turn_cost.fixed != 0;
    if (!has_turn_cost && !style.varies)
        return YARD_OK;
    style.random = yard_hash_of(&query->seed, sizeof query->seed).low;
    yard_status status = has_turn_cost ? save_turns(nav, request.from, &style, runs) : YARD_OK;
    if (status != YARD_OK)
        return status;
    bool is_exact = query->mode == YARD_MODE_EXACT;
    int64_t max_steps = has_turn_cost ? SHORT_TURNING_STEPS : SHORT_VARIED_STEPS;
    if (is_exact || yard_run_path_add_up(nav, request.from, runs).steps <= max_steps) {
        const yard_exact_input input = yard_exact_input_of(work->data);
        request.max_expansions = is_exact ? YARD_MAX_STYLED_STATES : SHORT_STYLED_EXPANSIONS;
        status = yard_style_exactly(&work->searcher->exact.sweeping, &work->searcher->dijkstra,
                                    &input, &request, &style, runs);
        if (status != YARD_GAVE_UP)
            return status;
    }
    if (has_turn_cost)
        return is_exact ? YARD_ERR_TOO_LARGE : YARD_OK;
    return yard_style_shuffle(nav, request.from, &style, runs);
}

static yard_status finish(const trip *work, const yard_nav_grid *nav, yard_cell start)
{
    const yard_path_query *query = work->query;
    if (!yard_goal_is_one_cell(&query->goal))
        note_end(work, yard_run_path_add_up(nav, start, &work->scratch->runs).end);
    yard_status status =
        yard_output_runs(work->scratch, nav, query, start, work->path, work->searcher->stop);
    bool is_over = status == YARD_OK && !yard_path_is_within_budget(query, work->path->cost);
    return is_over ? YARD_OVER_BUDGET : status;
}

static bool may_answer_from_tables(const trip *work)
{
    const yard_path_query *query = work->query;
    return query->output == YARD_OUTPUT_COST && query->turn_cost == 0 && !yard_path_avoids(query) &&
           !yard_nav_has_wall_margin(work->data->grid);
}

/* Whether the plan's distance is all that the query needs, so that nothing is unpacked. */
static bool answer_from_tables(const trip *work, const yard_plan *plan, yard_cell start)
{
    const yard_nav_grid *nav = work->data->grid;
    const yard_path_query *query = work->query;
    work->path->cost = yard_table_to_real(plan->distance);
    note_end(work, plan->end);
    return may_answer_from_tables(work) &&
           yard_fast_is_far(work->data->hierarchy, start, plan->end, plan->distance) &&
           yard_add_cost_of_ends(work->scratch, nav, query, start, plan->end, work->path,
                                 work->searcher->stop) == YARD_OK &&
           yard_path_is_within_budget(query, work->path->cost);
}

static yard_status find_on_grid(const trip *work, yard_cell start)
{
    const yard_nav_data *data = work->data;
    const yard_nav_grid *nav = data->grid;
    const yard_path_query *query = work->query;
    yard_searcher *searcher = work->searcher;
    const yard_cell_set *goals = &work->scratch->goals.cells;
    yard_run_path *runs = &work->scratch->runs;
    /* Smoothing often saves up to a third, so a more expensive path may still come within the
     * budget. */
    double allowed = (query->max_cost + yard_ends_max_saving(nav, query)) *
                     (query->output == YARD_OUTPUT_SMOOTH ? M_SQRT2 : 1);
    yard_fixed_cost budget =
        query->has_budget ? yard_budget_fixed_cost(allowed) : (yard_fixed_cost){INT64_MAX};
    yard_search_request request = {start, goals, true, budget, SIZE_MAX, searcher->stop};
    /* The path that keeps its margin may smooth better than the shortest, so it is tried too. */
    if (query->has_budget && query->output == YARD_OUTPUT_SMOOTH && yard_nav_has_wall_margin(nav))
        request.budget =
            yard_budget_fixed_cost(allowed * (1 + nav->rules.profile->traits.profile.wall_margin));
    yard_exact_input input = yard_exact_input_of(data);
    yard_status status;
    if (query->mode == YARD_MODE_EXACT || !data->hierarchy ||
        (yard_fast_prefers_jumps(data->hierarchy, goals) && !may_answer_from_tables(work)))
        status = yard_exact_find(&searcher->exact, &input, &request, runs);
    else if (!yard_plan_make(&searcher->plan, data->hierarchy, data->link_graph, start, goals,
                             work->searcher->stop))
        return yard_failure(work->searcher->stop);
    else if (answer_from_tables(work, &searcher->plan, start)) /* breaches need the path too */
        return can_breach(nav)
                   ? yard_fast_run_path(&searcher->plan, &searcher->exact, data, &request, runs)
                   : YARD_OK;
    else
        status = yard_fast_run_path(&searcher->plan, &searcher->exact, data, &request, runs);

    if (status == YARD_OVER_BUDGET && !yard_nav_has_wall_margin(nav))
        return status;
    if (status == YARD_OK)
        status = apply_style(work, request);
    if (status == YARD_OK)
        status = finish(work, nav, start);
    if (status != YARD_OVER_BUDGET)
        return status;
    /* The hierarchy, a margin or few turns may have cost too much. Only the shortest path can say
     * that none is cheap enough. */
    if (yard_nav_has_wall_margin(nav))
        input = (yard_exact_input){nav->without_margin, .kernels = data->kernels};
    request.budget = budget;
    status = yard_exact_find(&searcher->exact, &input, &request, runs);
    return status == YARD_OK ? finish(work, nav->without_margin, start) : status;
}

static yard_status find_in_mode(const trip *work, yard_cell start)
{
    return work->query->mode == YARD_MODE_ANY_ANGLE
               ? yard_find_in_plane(work->data, work->searcher, work->query, start, work->path)
               : find_on_grid(work, start);
}

/* The `run` of a yard_route_search. */
static yard_status find_route(const void *context, const yard_nav_data *data, yard_cell start)
{
    trip on_data = *(const trip *)context;
    on_data.data = data;
    const trip *work = &on_data;
    yard_path_goals *goals = &work->scratch->goals;
    *work->path = (yard_path){.is_partial = goals->is_partial};
    yard_status status = find_in_mode(work, start);
    if (status != YARD_OVER_BUDGET ||
        !(work->query->output == YARD_OUTPUT_SMOOTH || work->query->has_positions) ||
        !yard_cell_set_is_biased(&goals->cells))
        return status;
    /* Smoothed, or with its true ends, the favoured goal is over budget. The nearest may not be. */
    yard_cell_set_drop_bias(&goals->cells);
    return find_in_mode(work, start);
}

/* To a path that was found with this status. */
static yard_status add_breaches(const trip *work, yard_cell start, yard_status status)
{
    const yard_nav_grid *nav = work->data->grid;
    const yard_stop stop = work->searcher->stop;
    if (status != YARD_OK || !can_breach(nav))
        return status;
    return yard_trace_path(work->scratch, nav, work->query, start, stop) &&
                   yard_trace_breaches(work->scratch, nav, work->path, stop)
               ? YARD_OK
               : yard_failure(stop);
}

/* No path in the plane to one of the goal cells costs less. */
static double min_cost_in_plane(const trip *work, yard_cell start)
{
    const yard_nav_grid *nav = work->data->grid->without_margin;
    const yard_goal *goal = &work->query->goal;
    const yard_rect box = yard_rect_from_above(nav->floors, work->scratch->goals.cells.box);
    start = yard_cell_on_floor(nav->floors, start, 0);
    if (nav->link_edges.count > 0 || goal->kind == YARD_GOAL_AWAY)
        return 0;
    const yard_cell nearest = {yard_max(box.x, yard_min(start.x, box.x + box.width - 1)),
                               yard_max(box.y, yard_min(start.y, box.y + box.height - 1))};
    /* True ends lie off their cells, and a path may come into range far from its last cell. */
    double slack = 1;
    if (work->query->has_positions)
        slack += 2.0 * yard_placing_limit(nav) +
                 (goal->kind == YARD_GOAL_WITHIN ? 2 * goal->distance : 0);
    return (yard_distance(yard_plane_centre(nav->layout, start),
                          yard_plane_centre(nav->layout, nearest)) -
            slack) *
           nav->walls->component_tree->cheapest;
}

/* Sets *min_cost as min_cost_in_plane does, if there are goals. */
static yard_status search_from(const trip *work, yard_cell start, double *min_cost)
{
    yard_status status =
        yard_goal_set_find(&work->scratch->goals, &work->searcher->places, work->query->partial,
                           turn_of(work), start, work->searcher->stop);
    if (status != YARD_OK)
        return status;
    *min_cost = min_cost_in_plane(work, start);
    status = yard_path_avoids(work->query)
                 ? yard_route_avoiding(work->data, work->searcher, work->query, start,
                                       (yard_route_search){find_route, work})
                 : find_route(work, work->data, start);
    return add_breaches(work, start, status);
}

static yard_status find_from(const trip *work, yard_cell start)
{
    double min_cost = 0;
    yard_status status = search_from(work, start, &min_cost);
    if (status != YARD_OVER_BUDGET || !yard_path_is_in_plane(work->query) ||
        !yard_path_is_within_budget(work->query, min_cost))
        return status;
    /* A line can save any share of what its steps cost, and the cheapest steps need not give the
     * cheapest line. So the path that the query gives with no budget may yet be within it. */
    yard_path_query unlimited = *work->query;
    unlimited.has_budget = false;
    trip again = *work;
    again.query = &unlimited;
    status = search_from(&again, start, &min_cost);
    bool is_over = status == YARD_OK ? !yard_path_is_within_budget(work->query, work->path->cost)
                                     : status == YARD_ERR_TOO_LARGE;
    return is_over ? YARD_OVER_BUDGET : status;
}

/* Keeps the exits from which the goal can be reached or, failing that, most nearly reached. If a
 * path leads from none, it returns why. It runs no search. */
static yard_status keep_best_exits(const trip *work, yard_cell_list *exits)
{
    yard_path_goals *goals = &work->scratch->goals;
    yard_status status = YARD_START_BLOCKED;
    int64_t min = INT64_MAX;
    size_t kept = 0;
    for (size_t i = 0; i < exits->count; i++) {
        if (yard_stop_asked(work->searcher->stop))
            return YARD_STOPPED;
        status = yard_goal_set_find(goals, &work->searcher->places, work->query->partial,
                                    turn_of(work), exits->items[i], work->searcher->stop);
        if (status >= YARD_STOPPED)
            return status;
        int64_t gap = work->query->goal.kind == YARD_GOAL_AWAY ? -goals->gap : goals->gap;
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

static yard_status find_from_best_exit(const trip *work, yard_cell start)
{
    yard_cell_list *exits = &work->searcher->escape.exits;
    const yard_nav_grid *nav = work->data->grid;
    const yard_stop stop = work->searcher->stop;
    if (work->query->has_positions
            ? !yard_escape_from_point(&work->searcher->escape, nav,
                                      yard_point_local(nav, work->query->from_point, true), stop)
            : !yard_escape_from_cell(&work->searcher->escape, nav, start, stop))
        return yard_failure(work->searcher->stop);
    yard_status status = exits->count == 1 ? YARD_OK : keep_best_exits(work, exits);
    if (status != YARD_OK)
        return status;
    const yard_goal *goal = &work->query->goal;
    size_t best = 0;
    double min = INFINITY;
    /* Backwards, so that a tie goes to the first, whose path is then still in the searcher. */
    for (size_t i = exits->count; i-- > 0;) {
        status = find_from(work, exits->items[i]);
        if (status >= YARD_STOPPED)
            return status;
        double total =
            work->path->cost + yard_fixed_to_real(yard_goal_bias(goal, work->path->goal));
        if (status == YARD_OK && total <= min + YARD_COST_ROUNDING) {
            min = total;
            best = i;
        }
    }
    return best == 0 ? status : find_from(work, exits->items[best]);
}

static yard_status find_from_own_cell(const trip *work, yard_cell start)
{
    const yard_nav_grid *nav = work->data->grid;
    const yard_stop stop = work->searcher->stop;
    yard_status status = yard_ends_try_standing(work->scratch, &work->searcher->places, work->query,
                                                work->path, stop);
    if (status == YARD_OK)
        return add_breaches(work, start,
                            yard_output_lines(work->scratch, nav, work->query, work->path, stop));
    return status == YARD_GAVE_UP ? find_from(work, start) : status;
}

static yard_status find(const trip *work)
{
    const yard_nav_grid *nav = work->data->grid;
    yard_cell start = yard_nav_local(nav, work->query->from);
    if (yard_nav_cost(nav, start))
        return find_from_own_cell(work, start);
    return work->query->escape ? find_from_best_exit(work, start) : YARD_START_BLOCKED;
}

/* The best path into range is also the best into sight if its end is in sight. It often is, on the
 * open ground where there is most to see. */
static yard_status find_into_sight(const trip *work)
{
    yard_places *places = &work->searcher->places;
    yard_goal in_range = work->query->goal;
    in_range.needs_sight = false;
    places->goal = &in_range;
    yard_status status = find(work);
    yard_status begun =
        yard_places_begin(places, places->nav, &work->query->goal, work->searcher->stop);
    if (begun != YARD_OK)
        return begun;
    bool stands = status == YARD_OK
                      ? work->path->is_partial ||
                            yard_places_serve(places, work->path->goal, work->scratch->goals.end,
                                              work->searcher->stop)
                      : status != YARD_ERR_TOO_LARGE &&
                            !(status == YARD_OVER_BUDGET && yard_path_is_in_plane(work->query));
    return stands ? status : find(work);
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
    if (!yard_nav_holds(nav, query->from) ||
        (query->goal.kind == YARD_GOAL_AWAY && !yard_threats_are_inside(nav, &query->goal)))
        return YARD_OUT_OF_BOUNDS;
    const trip work = {data, query, searcher, &searcher->path, path};
    yard_status status = yard_places_begin(&searcher->places, nav, &query->goal, searcher->stop);
    yard_nav_data *closed = NULL;
    if (status == YARD_OK && query->one_turn)
        status = yard_nav_open_without_zones(data, YARD_NAV_GRID_ONLY, searcher->stop, &closed);
    work.scratch->turn.open = nav;
    work.scratch->turn.closed = closed ? closed->grid : NULL;
    if (status == YARD_OK)
        status = query->goal.needs_sight && yard_places_extent(&searcher->places) > MUCH_TO_SEE
                     ? find_into_sight(&work)
                     : find(&work);
    /* A goal that could not be tested counts as not met, so the path's `goal` may be wrong. */
    if (status == YARD_OK && query->goal.kind == YARD_GOAL_WITHIN &&
        ((query->goal.needs_sight && searcher->places.obstacles.out_of_memory) ||
         yard_stop_asked(searcher->stop)))
        status = yard_failure(searcher->stop);
    yard_nav_close(closed);
    yard_places_trim(&searcher->places);
    return status;
}

yard_status yard_path_exists(const yard_nav_data *data, yard_searcher *searcher,
                             yard_absolute_cell from, const yard_goal *goal)
{
    yard_status status = yard_places_begin(&searcher->places, data->grid, goal, searcher->stop);
    return status == YARD_OK
               ? yard_goal_set_find(&searcher->path.goals, &searcher->places, false, NULL,
                                    yard_nav_local(data->grid, from), searcher->stop)
               : status;
}
