/* Removes turns by dynamic programming over the path's turning points, and the bearing that each
 * is reached on. Any two that are at most FARTHEST_JOIN apart may be joined by one or two runs.
 * The old path is among the choices, so the new one never costs more. Costs are in fixed point. */
#include <stdlib.h>

#include "maps/base/random.h"
#include "maps/nav/compass.h"
#include "maps/query/path/style/style.h"

enum { FARTHEST_JOIN = 12, PASSES = 3, ARRIVALS = YARD_DIRECTIONS + 1, POINT_NS = 5000 };

typedef struct {
    int64_t cost; /* with turns */
    uint32_t from, from_arrival, ties;
    yard_run runs[2]; /* the first may be empty */
} arrival;

typedef struct {
    yard_cell cell;
    arrival arrivals[ARRIVALS];
} turning_point;

typedef struct {
    const yard_nav_grid *nav;
    const yard_compass *compass;
    yard_style *style;
    turning_point *points;
} joiner;

static bool is_better(const joiner *work, arrival *known, int64_t cost)
{
    if (cost > known->cost)
        return false;
    known->ties = cost < known->cost ? 1 : known->ties + 1;
    return cost < known->cost ||
           (work->style->varies && yard_random_below(&work->style->random, known->ties) == 0);
}

static void offer(const joiner *work, uint32_t from, uint32_t to, yard_run first, yard_run last,
                  int64_t cost)
{
    unsigned setting_out = first.length ? first.direction : last.direction;
    cost += work->style->turn_cost.fixed *
            yard_compass_turns(work->compass, setting_out, last.direction);
    arrival *known = &work->points[to].arrivals[last.direction];
    for (unsigned before = 0; before < ARRIVALS; before++) {
        int64_t so_far = work->points[from].arrivals[before].cost;
        if (so_far == INT64_MAX)
            continue;
        so_far += cost + work->style->turn_cost.fixed *
                             yard_compass_turns(work->compass, before, setting_out);
        if (is_better(work, known, so_far))
            *known = (arrival){so_far, from, before, known->ties, {first, last}};
    }
}

static void try_runs(const joiner *work, uint32_t from, uint32_t to, yard_run first, yard_run last)
{
    const yard_nav_grid *nav = work->nav;
    yard_cell start = work->points[from].cell;
    int64_t first_sum = yard_run_cost_sum(nav, start, first);
    if (first_sum == YARD_NO_WAY)
        return;
    const yard_cell corner = yard_run_end(nav, start, first);
    int64_t last_sum = yard_run_cost_sum(nav, corner, last);
    bool is_hex = yard_nav_is_hex(nav);
    if (last_sum != YARD_NO_WAY &&
        yard_cell_equal(yard_run_end(nav, corner, last), work->points[to].cell))
        offer(work, from, to, first, last,
              first_sum * yard_fixed_cost_weight(is_hex, first.direction) +
                  last_sum * yard_fixed_cost_weight(is_hex, last.direction));
}

/* Seen from above, any offset is some steps on one bearing and some on the next; tries them in both
 * orders. */
static void try_join(const joiner *work, uint32_t from, uint32_t to)
{
    const yard_floors floors = work->nav->floors;
    yard_cell offset =
        yard_grid_offset(work->nav->layout, yard_cell_on_floor(floors, work->points[from].cell, 0),
                         yard_cell_on_floor(floors, work->points[to].cell, 0));
    for (int place = 0; place < work->compass->count; place++) {
        unsigned bearings[2] = {
            work->compass->bearings[place],
            yard_compass_turned(work->compass, work->compass->bearings[place], 1)};
        yard_cell steps[2] = {yard_step(bearings[0]), yard_step(bearings[1])};
        yard_run one = {bearings[0], offset.x * steps[1].y - offset.y * steps[1].x};
        yard_run other = {bearings[1], steps[0].x * offset.y - steps[0].y * offset.x};
        if (one.length <= 0 || other.length < 0)
            continue;
        try_runs(work, from, to, other, one);
        if (other.length)
            try_runs(work, from, to, one, other);
    }
}

static void trace(const joiner *work, uint32_t last, yard_run_path *draft)
{
    arrival end = {.cost = INT64_MAX};
    for (unsigned bearing = 0; bearing < ARRIVALS; bearing++) {
        int64_t cost = work->points[last].arrivals[bearing].cost;
        if (cost != INT64_MAX && is_better(work, &end, cost))
            end = (arrival){.cost = cost, .from = last, .from_arrival = bearing, .ties = end.ties};
    }
    yard_run_path_clear(draft);
    for (const arrival *at = &end; at->from > 0;) {
        at = &work->points[at->from].arrivals[at->from_arrival];
        yard_run_path_add(draft, at->runs[1].direction, at->runs[1].length);
        if (at->runs[0].length)
            yard_run_path_add(draft, at->runs[0].direction, at->runs[0].length);
    }
    yard_run_path_flip(draft);
}

static yard_status rejoin(const yard_nav_grid *nav, yard_cell from, yard_style *style,
                          yard_run_path *path)
{
    const yard_run *runs = path->runs.items;
    uint32_t count = (uint32_t)path->runs.count;
    const joiner work = {nav, yard_compass_of(nav), style,
                         calloc(count + 1, sizeof(turning_point))};
    if (!work.points)
        return YARD_ERR_NOMEM;
    for (uint32_t to = 0, first = 0; to <= count; to++) {
        if (!yard_meter(style->stop, POINT_NS)) {
            free(work.points);
            return YARD_STOPPED;
        }
        work.points[to].cell =
            to ? yard_run_end(nav, work.points[to - 1].cell, runs[to - 1]) : from;
        for (unsigned bearing = 0; bearing < ARRIVALS; bearing++)
            work.points[to].arrivals[bearing].cost =
                to == 0 && bearing == YARD_LINK_EDGE ? 0 : INT64_MAX;
        if (to > 0 && runs[to - 1].direction == YARD_LINK_EDGE) {
            offer(&work, to - 1, to, (yard_run){0, 0}, runs[to - 1], 0);
            first = to;
        }
        for (uint32_t before = to; before > first && to - before < FARTHEST_JOIN;)
            try_join(&work, --before, to);
    }
    trace(&work, count, style->draft);
    free(work.points);
    return yard_run_path_replace(path, style->draft) ? YARD_OK : YARD_ERR_NOMEM;
}

yard_status yard_style_rejoin(const yard_nav_grid *nav, yard_cell from, yard_style *style,
                              yard_run_path *path)
{
    yard_status status = YARD_OK;
    size_t runs_before = SIZE_MAX;
    for (int pass = 0; status == YARD_OK && pass < PASSES && path->runs.count != runs_before;
         pass++) {
        runs_before = path->runs.count;
        status = rejoin(nav, from, style, path);
    }
    return status;
}
