#include "maps/query/path/avoid.h"

#include "maps/cache/closed.h"
#include "maps/nav/closure.h"
#include "maps/query/path/trace.h"
#include "maps/query/searcher.h"

/* A path of fewer steps is searched exactly in less time than a hierarchy is repaired. So is any
 * path if more tiles differ, or with more edges in the link graph, which must be made again. */
enum { MIN_STEPS_FOR_REPAIR = 256, MAX_LINK_EDGES_FOR_REPAIR = 512, MAX_TILES_FOR_REPAIR = 16 };

typedef struct {
    const yard_nav_data *data;
    yard_searcher *searcher;
    yard_path_scratch *scratch; /* the searcher's */
    const yard_path_query *query;
    yard_cell start;
    yard_route_search search;
    yard_stop stop;
    const yard_cell_set *threats; /* NULL for none */
    const yard_nav_grid *closed;  /* the grid in hand */
    bool has_way;
} avoidance;

static bool is_closed_zone(const avoidance *work, yard_cell place)
{
    return work->query->one_turn && yard_is_in_zone(work->data->grid, place);
}

static bool is_threat(const avoidance *work, yard_cell place)
{
    return work->threats && yard_cell_set_holds(work->threats, place);
}

/* Runs the search. YARD_GAVE_UP if its path passes through a place that it should not. */
static yard_status try_on(const avoidance *work, const yard_nav_data *data)
{
    yard_status status = work->search.run(work->search.context, data, work->start);
    if (status != YARD_OK)
        return status;
    if (!yard_trace_path(work->scratch, data->grid, work->query, work->start, work->stop))
        return yard_failure(work->stop);
    const yard_cell_list *trace = &work->scratch->trace;
    /* A true position may be beside the place that stands for it. */
    const yard_path_goals *goals = &work->scratch->goals;
    const yard_rect box = goals->cells.box;
    yard_cell end = yard_cell_set_has_one(&goals->cells) ? (yard_cell){box.x, box.y} : goals->end;
    for (size_t i = 1; i + 1 < trace->count; i++)
        if ((is_closed_zone(work, trace->items[i]) || is_threat(work, trace->items[i])) &&
            !yard_cell_equal(trace->items[i], work->start) &&
            !yard_cell_equal(trace->items[i], end))
            return YARD_GAVE_UP;
    return YARD_OK;
}

/* These two gather the places in which the grid is to differ from the cached one. */

static bool open_if_zone(void *context, yard_cell place)
{
    const avoidance *work = context;
    return !is_closed_zone(work, place) || yard_cell_set_add(&work->scratch->toggled, place);
}

static bool close_if_not_open(void *context, yard_cell threat)
{
    const avoidance *work = context;
    return is_closed_zone(work, threat) || yard_cell_set_holds(&work->scratch->opened, threat) ||
           yard_cell_set_add(&work->scratch->toggled, threat);
}

static bool each_of(avoidance *work, const yard_cell_set *set,
                    bool (*visit)(void *context, yard_cell place))
{
    return !set || yard_cell_set_each(set, yard_block_touching(set->box), visit, work, work->stop);
}

static bool look_for_way(void *context, yard_cell goal)
{
    avoidance *work = context;
    const yard_nav_grid *nav = work->closed;
    work->has_way = work->has_way ||
                    yard_link_edges_join(&nav->link_edges, yard_nav_component(nav, work->start),
                                         yard_nav_component(nav, goal));
    return true;
}

static yard_nav_depth depth_needed(const avoidance *work)
{
    yard_nav_depth own = work->data->depth;
    if (work->scratch->toggled.groups.count == 0 || own == YARD_NAV_CORNERS)
        return own;
    return own == YARD_NAV_HIERARCHY && work->scratch->trace.count >= MIN_STEPS_FOR_REPAIR &&
                   work->scratch->toggled.groups.count <= MAX_TILES_FOR_REPAIR &&
                   work->data->hierarchy->links.remaining_count <= MAX_LINK_EDGES_FOR_REPAIR
               ? own
               : YARD_NAV_GRID_ONLY;
}

/* As try_on, with all but `scratch->opened` closed. YARD_UNREACHABLE if that leaves no way. */
static yard_status try_closed(avoidance *work)
{
    yard_path_scratch *scratch = work->scratch;
    if (!yard_cell_set_begin(&scratch->toggled, work->data->grid) ||
        !each_of(work, &scratch->opened, open_if_zone) ||
        !each_of(work, work->threats, close_if_not_open))
        return yard_failure(work->stop);
    yard_nav_depth depth = depth_needed(work);
    yard_nav_data *without_zones = NULL;
    yard_toggled_nav toggled = {0};
    yard_status status =
        work->query->one_turn
            ? yard_nav_open_without_zones(work->data, depth, work->stop, &without_zones)
            : YARD_OK;
    const yard_nav_data *data = without_zones ? without_zones : work->data;
    if (status == YARD_OK && scratch->toggled.groups.count > 0) {
        status = yard_toggled_nav_build(&toggled, data, depth, &scratch->toggled, work->stop);
        data = &toggled.data;
    }
    work->closed = data->grid;
    work->has_way = false;
    if (status == YARD_OK && !each_of(work, &scratch->goals.cells, look_for_way))
        status = YARD_STOPPED;
    if (status == YARD_OK)
        status = work->has_way ? try_on(work, data) : YARD_UNREACHABLE;
    yard_toggled_nav_clear(&toggled);
    yard_nav_close(without_zones);
    return status;
}

static bool open_the_ends(const avoidance *work)
{
    yard_cell_set *opened = &work->scratch->opened;
    return yard_cell_set_begin(opened, work->data->grid) &&
           yard_cell_set_add(opened, work->start) &&
           yard_cell_set_add_all(opened, &work->scratch->goals.cells, NULL, (yard_fixed_cost){0},
                                 work->stop);
}

/* Leaves its end as the only goal. */
static yard_status open_the_best_path(const avoidance *work)
{
    const yard_nav_grid *nav = work->data->grid;
    yard_path_scratch *scratch = work->scratch;
    yard_cell_set *goals = &scratch->goals.cells;
    yard_search_request request = {work->start, goals, true, {INT64_MAX}, SIZE_MAX, work->stop};
    const yard_astar_limits limits = {work->query->one_turn, work->threats};
    yard_astar *astar = &work->searcher->exact.astar;
    yard_status status = YARD_OVER_BUDGET;
    /* A budget can rule out the goal that a bias favours. */
    if (work->query->has_budget && yard_cell_set_is_biased(goals)) {
        yard_search_request within = request;
        within.budget = yard_budget_fixed_cost(work->query->max_cost);
        status = yard_astar_trace(astar, nav, &within, limits, &scratch->trace);
        if (status == YARD_OVER_BUDGET)
            yard_cell_set_drop_bias(goals);
    }
    if (status == YARD_OVER_BUDGET)
        status = yard_astar_trace(astar, nav, &request, limits, &scratch->trace);
    if (status != YARD_OK)
        return status;
    bool ok = yard_cell_set_begin(goals, nav) &&
              yard_cell_set_add(goals, scratch->trace.items[0]) &&
              yard_cell_set_begin(&scratch->opened, nav);
    for (size_t i = 0; ok && i < scratch->trace.count; i++)
        ok = yard_cell_set_add(&scratch->opened, scratch->trace.items[i]);
    return ok ? YARD_OK : YARD_ERR_NOMEM;
}

yard_status yard_route_avoiding(const yard_nav_data *data, yard_searcher *searcher,
                                const yard_path_query *query, yard_cell start,
                                yard_route_search search)
{
    avoidance work = {data,  searcher, &searcher->path,       query,
                      start, search,   .stop = searcher->stop};
    if (searcher->path.goals.has_threats)
        work.threats = &searcher->path.goals.threats.avoided;
    yard_status status = try_on(&work, data);
    if (status != YARD_GAVE_UP)
        return status;
    status = open_the_ends(&work) ? try_closed(&work) : yard_failure(work.stop);
    if (status != YARD_GAVE_UP && status != YARD_UNREACHABLE)
        return status;
    status = open_the_best_path(&work);
    if (status == YARD_OK)
        status = try_closed(&work);
    if (status == YARD_UNREACHABLE) /* in the plane, which has no way between two closed places */
        status = try_on(&work, data);
    return status == YARD_GAVE_UP ? YARD_OK : status;
}
