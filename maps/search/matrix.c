#include "maps/search/matrix.h"

#include <math.h>
#include <stdlib.h>

#include "maps/search/fast.h"

/* From this many targets on, one flood of the world is quicker than a search for each. */
enum { TARGETS_WORTH_A_FLOOD = 3 };

typedef struct {
    yard_cell absolute;
    yard_station station; /* its island is 0 if it is blocked or outside; only `fast` climbs */
} target;

struct yard_targets {
    const yard_view *view;
    yard_mode mode;
    bool are_sources;
    uint32_t *from_exits; /* for each target, a row with the walk to it from each hop */
    size_t count;
    target items[];
};

static bool locate(const yard_view *view, yard_mode mode, yard_cell absolute, yard_station *station)
{
    station->island = 0;
    if (!yard_rect_holds(view->bounds, absolute))
        return true;
    station->cell = yard_view_local(view, absolute);
    station->island = yard_view_island(view, station->cell);
    return !station->island || mode != YARD_MODE_FAST ||
           yard_station_set(station, view, station->cell);
}

static yard_status measure_from_exits(yard_targets *targets, yard_searcher *searcher)
{
    const yard_transit *transit = targets->view->transit;
    targets->from_exits = calloc(targets->count * transit->stride + 1, sizeof(uint32_t));
    for (uint32_t hop = 0; targets->from_exits && hop < transit->count; hop++) {
        yard_ruler ruler = {
            .view = targets->view, .tide = &searcher->tide, .from = transit->exits[hop]};
        for (size_t i = 0; i < targets->count; i++)
            targets->from_exits[i * transit->stride + hop] =
                yard_ruler_to(&ruler, &targets->items[i].station);
        if (ruler.out_of_memory || yard_stop_asked(searcher->stop))
            return ruler.out_of_memory ? YARD_ERR_NOMEM : YARD_STOPPED;
    }
    return targets->from_exits ? YARD_OK : YARD_ERR_NOMEM;
}

yard_status yard_targets_create(const yard_view *view, yard_searcher *searcher, yard_mode mode,
                                bool are_sources, const yard_cell *cells, size_t count,
                                yard_targets **out)
{
    yard_targets *targets = *out = calloc(1, sizeof *targets + count * sizeof(target));
    if (!targets)
        return YARD_ERR_NOMEM;
    *targets = (yard_targets){view, mode, are_sources, NULL, count};
    yard_status status = YARD_OK;
    for (size_t i = 0; status == YARD_OK && i < count; i++) {
        targets->items[i].absolute = cells[i];
        status =
            locate(view, mode, cells[i], &targets->items[i].station) ? YARD_OK : YARD_ERR_NOMEM;
    }
    if (status == YARD_OK && mode == YARD_MODE_FAST && view->transit)
        status = measure_from_exits(targets, searcher);
    if (status != YARD_OK) {
        yard_targets_destroy(targets);
        *out = NULL;
    }
    return status;
}

void yard_targets_destroy(yard_targets *targets)
{
    if (!targets)
        return;
    for (size_t i = 0; i < targets->count; i++)
        yard_station_clear(&targets->items[i].station);
    free(targets->from_exits);
    free(targets);
}

/* Leaves the costs of near targets, and of those that the tables know no way to, infinite. */
static yard_status measure_by_tables(const yard_targets *targets, yard_searcher *searcher,
                                     double *costs)
{
    const yard_view *view = targets->view;
    const yard_station *from = &searcher->plan.start;
    yard_relay *relay = &searcher->plan.relay;
    if (view->transit) {
        if (!yard_relay_begin(relay,
                              &(yard_ruler){.view = view, .tide = &searcher->tide, .from = from}))
            return YARD_ERR_NOMEM;
        while (yard_relay_next(relay, view, &searcher->tide, YARD_FAR) != YARD_NO_HOP)
            if (relay->settled_count % YARD_TILE == 0 && yard_stop_asked(searcher->stop))
                return YARD_STOPPED;
        if (relay->out_of_memory)
            return YARD_ERR_NOMEM;
    }
    yard_ruler ruler = {.view = view, .tide = &searcher->tide, .from = from};
    for (size_t i = 0; i < targets->count; i++) {
        const yard_station *to = &targets->items[i].station;
        uint32_t distance = YARD_FAR;
        if (to->island == from->island) {
            distance = yard_climb_meet_whole(&from->climb, &to->climb, view->kernels).distance;
            distance = yard_walk_charged(view, yard_ruler_refine(&ruler, to->cell, distance),
                                         from->cell, to->cell);
        }
        if (view->transit)
            distance = yard_lesser(
                distance, view->kernels->least_sum(relay->to_exit,
                                                   targets->from_exits + i * view->transit->stride,
                                                   view->transit->count));
        if (yard_fast_is_far(view, from->cell, to->cell, distance))
            costs[i] = (double)distance / YARD_STRAIGHT_UNITS;
    }
    return ruler.out_of_memory ? YARD_ERR_NOMEM : YARD_OK;
}

static yard_status measure_by_flood(const yard_targets *targets, yard_searcher *searcher,
                                    yard_cell from, double *costs)
{
    yard_flood *flood = &searcher->flood;
    yard_status status = YARD_ERR_NOMEM;
    if (yard_flood_begin(flood, targets->view, targets->are_sources) &&
        yard_flood_add_source(flood, from))
        status = yard_flood_run(flood, searcher->stop);
    for (size_t i = 0; status == YARD_OK && i < targets->count; i++)
        if (targets->items[i].station.island)
            costs[i] = yard_flooded_cost(yard_flood_mark(flood, targets->items[i].station.cell));
    yard_searcher_trim(searcher);
    return status;
}

static yard_status measure_the_rest(const yard_targets *targets, yard_searcher *searcher,
                                    yard_cell from, double *costs)
{
    for (size_t i = 0; i < targets->count; i++) {
        if (!isinf(costs[i]))
            continue;
        const yard_cell ends[2] = {from, targets->items[i].absolute};
        yard_path_query query = {.from = ends[targets->are_sources],
                                 .to = ends[!targets->are_sources],
                                 .mode = targets->mode,
                                 .output = YARD_OUTPUT_COST};
        yard_path path;
        yard_status status = yard_path_find(targets->view, searcher, &query, &path);
        if (status == YARD_OK)
            costs[i] = path.cost;
        else if (status >= YARD_STOPPED)
            return status;
    }
    return YARD_OK;
}

yard_status yard_targets_measure(const yard_targets *targets, yard_searcher *searcher,
                                 yard_cell from, double *costs)
{
    for (size_t i = 0; i < targets->count; i++)
        costs[i] = INFINITY;
    yard_station *start = &searcher->plan.start;
    if (!locate(targets->view, targets->mode, from, start))
        return YARD_ERR_NOMEM;
    if (!start->island)
        return YARD_OK;
    /* What a path that keeps its margin truly costs is known only by finding it. */
    if (yard_view_steers(targets->view))
        return measure_the_rest(targets, searcher, from, costs);
    if (targets->mode == YARD_MODE_EXACT && targets->count >= TARGETS_WORTH_A_FLOOD)
        return measure_by_flood(targets, searcher, start->cell, costs);
    yard_status status =
        targets->mode == YARD_MODE_FAST ? measure_by_tables(targets, searcher, costs) : YARD_OK;
    return status == YARD_OK ? measure_the_rest(targets, searcher, from, costs) : status;
}
