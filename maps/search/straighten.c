/* Runs move one at a time from a waiting stack to the finished path. Whenever the last two or three
 * can be improved, their replacements go back on the stack, so that a change spreads in both
 * directions. Each change lowers the cost, or keeps it and saves a turn, so this ends. */
#include "maps/search/straighten.h"

#include <stdlib.h>

#include "maps/nav/compass.h"
#include "maps/nav/fixed_cost.h"

enum {
    MAX_REPLACED = 3,
    RUN_NS = 200,
    METERED_RUNS = 64,
    END_STEPS = YARD_TILE, /* so far from its ends, a path has yet to join the cheap ways */
    LONG_RUN = 8, /* steps; among runs so long on average, kinks show and are quick to take out */
    WINDING = 2,  /* a maze's path takes over twice the steps of a straight one */
};

/* Following ramps is slow, so a bend that takes none is pulled as if they were fences. */
typedef struct {
    const yard_nav_grid *nav;
    bool has_ramps;
} ground;

typedef struct {
    ground on;          /* for the end of the finished path */
    size_t first_level; /* in that, a run from which on none takes a ramp */
    const yard_compass *compass;
    bool is_shortest;   /* so that no bend can slide */
    size_t first_loose; /* in the finished path, the run after the last that must stay */
    yard_run_path *done;
    yard_run_path *waiting; /* the next run is the last */
    yard_cell end;          /* of the finished path */
} puller;

/* Places in the waiting stack, from `first` up to but not including `end`. */
typedef struct {
    size_t first, end;
} span;

/* Two or three runs from a cell. Some may be empty. */
typedef struct {
    yard_cell start;
    yard_run runs[MAX_REPLACED];
} bend;

/* The start of a run that lies on the path. */
static inline yard_cell start_of(ground on, yard_cell end, yard_run run)
{
    return on.has_ramps
               ? yard_nav_follow_bearing(on.nav, end, yard_opposite(run.direction), run.length)
               : yard_grid_moved(on.nav->layout, end, run.direction, -run.length);
}

static inline yard_cell end_of(ground on, yard_cell start, yard_run run)
{
    return on.has_ramps ? yard_nav_follow_bearing(on.nav, start, run.direction, run.length)
                        : yard_grid_moved(on.nav->layout, start, run.direction, run.length);
}

/* Whether a new run, which ends above or below a cell of the path, ends on it. */
static inline bool rejoins(ground on, yard_cell start, yard_run run, yard_cell end)
{
    return !on.has_ramps || end_of(on, start, run).y == end.y;
}

/* The fixed cost of a run that lies on the path. Moves `at` to its end. */
static inline int64_t known_cost(ground on, yard_cell *at, yard_run run)
{
    int64_t sum = run.length ? yard_legal_run_cost_sum(on.nav, *at, run) : 0;
    *at = end_of(on, *at, run);
    return sum * yard_fixed_cost_weight(yard_nav_is_hex(on.nav), run.direction);
}

/* Negative if the run is not allowed. */
static inline int64_t tried_cost(ground on, yard_cell at, yard_run run)
{
    return (on.has_ramps ? yard_run_cost_sum(on.nav, at, run)
                         : yard_level_run_cost_sum(on.nav, at, run)) *
           yard_fixed_cost_weight(yard_nav_is_hex(on.nav), run.direction);
}

/* The end of the finished path. Of two runs, the middle one is left empty. */
static bend last_runs(const puller *work, size_t count)
{
    const yard_run *runs = work->done->runs.items + work->done->runs.count - count;
    bend way = {.start = work->end, .runs = {runs[0], {0, 0}, runs[count - 1]}};
    if (count == MAX_REPLACED)
        way.runs[1] = runs[1];
    for (size_t i = 0; i < count; i++)
        way.start = start_of(work->on, way.start, runs[count - 1 - i]);
    return way;
}

static void replace(puller *work, size_t count, const bend *better)
{
    work->done->runs.count -= count;
    work->end = better->start;
    if (work->first_level > work->done->runs.count)
        work->first_level = work->done->runs.count;
    for (int i = MAX_REPLACED - 1; i >= 0; i--)
        if (better->runs[i].length > 0)
            yard_run_path_add(work->waiting, better->runs[i].direction, better->runs[i].length);
}

/* Takes `depth` steps off both outer runs, and lengthens the middle one to make up for them. */
static bend slid(bend way, int32_t depth, int32_t growth)
{
    way.runs[0].length -= depth;
    way.runs[1].length += depth * growth;
    way.runs[2].length -= depth;
    return way;
}

/* A bend whose middle run is being slid, a little at a time, to `depth`. */
typedef struct {
    ground on;
    bend way;
    int32_t growth, depth;
    yard_cell ends[2]; /* of the middle run, as far as it has slid */
    int64_t cost;      /* of that run; negative until it is needed */
} slider;

/* Slides it by `stride` more if that is allowed and cheaper. Only the steps that change are
 * costed. */
static bool slide_by(slider *bent, int32_t stride)
{
    const ground on = bent->on;
    const yard_run *runs = bent->way.runs;
    const yard_cell start = start_of(on, bent->ends[0], (yard_run){runs[0].direction, stride});
    const yard_run middle = slid(bent->way, bent->depth + stride, bent->growth).runs[1];
    int64_t tried = tried_cost(on, start, middle);
    if (tried < 0)
        return false;
    if (bent->cost < 0) {
        bent->ends[1] = bent->ends[0];
        bent->cost = known_cost(on, &bent->ends[1], runs[1]);
    }
    yard_cell before = start;
    yard_cell end = bent->ends[1];
    int64_t present = bent->cost + known_cost(on, &before, (yard_run){runs[0].direction, stride}) +
                      known_cost(on, &end, (yard_run){runs[2].direction, stride});
    if (tried >= present || !rejoins(on, start, middle, end))
        return false;
    bent->depth += stride;
    bent->ends[0] = start;
    bent->ends[1] = end;
    bent->cost = tried;
    return true;
}

/* Slides the middle run towards the inside of a bend: all the way if it can, else by a galloping
 * search until an obstacle or more expensive ground stops it. */
static bool slide(puller *work, size_t count, bend way, int32_t growth)
{
    const ground on = work->on;
    int32_t deepest = yard_min(way.runs[0].length, way.runs[2].length);
    slider bent = {on, way, growth, 0, {end_of(on, way.start, way.runs[0])}, -1};
    if (!slide_by(&bent, deepest))
        for (int32_t stride = 1; stride > 0 && bent.depth + 1 < deepest;)
            stride =
                bent.depth + stride < deepest && slide_by(&bent, stride) ? 2 * stride : stride / 2;
    if (bent.depth > 0) {
        way = slid(way, bent.depth, growth);
        replace(work, count, &way);
    }
    return bent.depth > 0;
}

/* How many steps of a middle run stand for one step of each of the runs either side of it. */
static int32_t growth_of(const yard_compass *compass, unsigned middle)
{
    if (compass->count == YARD_DIRECTIONS)
        return yard_is_diagonal(middle) ? 1 : 2;
    return compass->count == YARD_HEX_SIDES;
}

/* Tries a new middle run between the last two, on the bearing that their turn calls for. Two runs
 * that double back just cancel. The turn is of at least two places. */
static bool cut_corner(puller *work, int turn)
{
    const yard_compass *compass = work->compass;
    bend way = last_runs(work, 2);
    unsigned first = way.runs[0].direction;
    if (2 * turn == -compass->count)
        return slide(work, 2, way, 0);
    if (abs(turn) == 3) {
        way.runs[1].direction =
            yard_compass_turned(compass, first, turn / 3 * (yard_is_diagonal(first) ? 1 : 2));
        return slide(work, 2, way, 1);
    }
    way.runs[1].direction = yard_compass_turned(compass, first, turn / 2);
    return slide(work, 2, way, growth_of(compass, way.runs[1].direction));
}

/* Whether two runs of the path are allowed, and no more expensive, the other way round. */
static bool can_swap(ground on, yard_cell at, yard_run first, yard_run second)
{
    int64_t swapped = tried_cost(on, at, second);
    if (swapped < 0)
        return false;
    const yard_cell corner = end_of(on, at, second);
    int64_t rest = tried_cost(on, corner, first);
    if (rest < 0)
        return false;
    int64_t present = known_cost(on, &at, first);
    present += known_cost(on, &at, second);
    return swapped + rest <= present && rejoins(on, corner, first, at);
}

/* Two runs in one direction with another between them: puts the two together. */
static bool merge_stairs(puller *work, const bend *way)
{
    const ground on = work->on;
    const yard_run *runs = way->runs;
    if (can_swap(on, end_of(on, way->start, runs[0]), runs[1], runs[2]))
        replace(work, MAX_REPLACED, &(bend){way->start, {runs[0], runs[2], runs[1]}});
    else if (can_swap(on, way->start, runs[0], runs[1]))
        replace(work, MAX_REPLACED, &(bend){way->start, {runs[1], runs[0], runs[2]}});
    else
        return false;
    return true;
}

/* Tries the rewrites on the last two runs, and then on the last three. Two slight turns the same
 * way are a bend to slide, and opposite ways a staircase. */
static void improve_end(puller *work)
{
    size_t count = work->done->runs.count - work->first_loose;
    if (count < 2)
        return;
    const yard_run *last = &work->done->runs.items[work->done->runs.count - 1];
    const int second_turn = yard_compass_turn(work->compass, last[-1].direction, last->direction);
    if (abs(second_turn) != 1) {
        if (!work->is_shortest)
            cut_corner(work, second_turn);
        return;
    }
    if (count < MAX_REPLACED)
        return;
    const int first_turn = yard_compass_turn(work->compass, last[-2].direction, last[-1].direction);
    /* Other bends are corners, and rearranging those could also leave the world. */
    if (abs(first_turn) != 1 || (first_turn == second_turn && work->is_shortest))
        return;
    const bend way = last_runs(work, MAX_REPLACED);
    if (first_turn == second_turn)
        slide(work, MAX_REPLACED, way, growth_of(work->compass, way.runs[1].direction));
    else
        merge_stairs(work, &way);
}

static void find_hex_bearings(const yard_nav_grid *nav, yard_cell at, const yard_run_path *path,
                              yard_run_path *bearings)
{
    for (const yard_run *run = path->runs.items; run < path->runs.items + path->runs.count; run++) {
        if (run->direction == YARD_LINK_EDGE) {
            yard_run_path_add(bearings, YARD_LINK_EDGE, run->length);
            at = yard_run_end(nav, at, *run);
            continue;
        }
        for (int32_t step = 0; step < run->length; step++) {
            yard_cell next = yard_cell_moved(at, run->direction, 1);
            yard_run_path_add(bearings, yard_direction_of(yard_grid_offset(nav->layout, at, next)),
                              1);
            at = yard_nav_neighbour(nav, at, run->direction);
        }
    }
}

/* Moves the runs to `stack`, with the first on top. */
static void stack_runs(const yard_nav_grid *nav, yard_cell from, yard_run_path *path,
                       yard_run_path *stack)
{
    yard_run_path_clear(stack);
    if (yard_nav_is_hex(nav)) {
        find_hex_bearings(nav, from, path, stack);
    } else {
        yard_run_path empty = *stack;
        *stack = *path;
        *path = empty;
    }
    path->runs.count = 0;
    yard_run_path_flip(stack);
}

static bool is_in_uneven_tile(const yard_nav_grid *nav, yard_cell cell)
{
    const yard_nav_tile *tile = yard_nav_tile_at(nav, yard_tile_of(cell));
    return tile->cheapest < tile->highest_cost;
}

/* Whether a path has the many short runs of rough ground. A maze's has too, but its portals are
 * chosen blind, since few trips there cross both tiles of a border. */
static bool is_rough(const yard_run_path *path)
{
    int64_t steps = 0;
    yard_cell moved = {0, 0};
    for (size_t i = 0; i < path->runs.count; i++) {
        const yard_run run = path->runs.items[i];
        steps += yard_run_steps(run);
        if (run.direction != YARD_LINK_EDGE)
            moved = yard_cell_moved(moved, run.direction, run.length);
    }
    return steps < LONG_RUN * (int64_t)path->runs.count &&
           steps <= WINDING * (int64_t)yard_max(abs(moved.x), abs(moved.y));
}

/* The waiting runs that are not near an end of the path. */
static span middle_of(const yard_run_path *waiting)
{
    const yard_run *runs = waiting->runs.items;
    span middle = {0, waiting->runs.count};
    for (int32_t steps = 0; steps < END_STEPS && middle.first < middle.end;)
        steps += yard_run_steps(runs[middle.first++]);
    for (int32_t steps = 0; steps < END_STEPS && middle.first < middle.end;)
        steps += yard_run_steps(runs[--middle.end]);
    return middle;
}

/* Moves the end along a run that has just been added. */
static void follow(puller *work, yard_run run)
{
    const yard_nav_grid *nav = work->on.nav;
    if (run.direction == YARD_LINK_EDGE || !yard_nav_has_ramps(nav)) {
        work->end = yard_run_end(nav, work->end, run);
        return;
    }
    const size_t count = work->done->runs.count;
    if (!yard_nav_is_hex(nav) &&
        yard_nav_level_steps(nav, work->end, run.direction, run.length) == run.length) {
        work->end = yard_cell_moved(work->end, run.direction, run.length);
    } else {
        work->end = yard_run_end(nav, work->end, run);
        work->first_level = count;
    }
    work->on.has_ramps = work->first_level > 0 && count < work->first_level + MAX_REPLACED;
}

/* The waiting runs in `optional` stay as they are where costs vary. */
static bool pull(const yard_nav_grid *nav, yard_cell from, yard_run_path *path,
                 yard_run_path *waiting, span optional, bool is_shortest, yard_stop stop)
{
    puller work = {.on.nav = nav,
                   .compass = yard_compass_of(nav),
                   .is_shortest = is_shortest,
                   .done = path,
                   .waiting = waiting,
                   .end = from};
    for (size_t taken = 0; waiting->runs.count > 0 && !waiting->out_of_memory;) {
        size_t place = --waiting->runs.count;
        yard_run run = waiting->runs.items[place];
        yard_run_path_add(path, run.direction, run.length);
        if (path->out_of_memory ||
            (++taken % METERED_RUNS == 0 && !yard_meter(stop, METERED_RUNS * RUN_NS)))
            return false;
        follow(&work, run);
        bool is_optional = place >= optional.first && place < optional.end;
        if (is_optional)
            optional.end = place; /* whatever takes its place is a replacement */
        if (run.direction == YARD_LINK_EDGE || (is_optional && is_in_uneven_tile(nav, work.end)))
            work.first_loose = path->runs.count;
        else
            improve_end(&work);
    }
    path->out_of_memory |= waiting->out_of_memory;
    return !path->out_of_memory;
}

bool yard_straighten(const yard_nav_grid *nav, yard_cell from, yard_run_path *path,
                     yard_run_path *spare, yard_stop stop)
{
    stack_runs(nav, from, path, spare);
    return pull(nav, from, path, spare, (span){0, 0}, false, stop);
}

bool yard_straighten_shortest(const yard_nav_grid *nav, yard_cell from, yard_run_path *path,
                              yard_run_path *spare, yard_stop stop)
{
    stack_runs(nav, from, path, spare);
    return pull(nav, from, path, spare, (span){0, 0}, true, stop);
}

bool yard_straighten_unpacked(const yard_nav_grid *nav, yard_cell from, yard_run_path *path,
                              yard_run_path *spare, yard_stop stop)
{
    stack_runs(nav, from, path, spare);
    /* On hexes, many turns can go even on rough ground. */
    bool may_skip = !yard_nav_is_even(nav) && !yard_nav_is_hex(nav) && is_rough(spare);
    return pull(nav, from, path, spare, may_skip ? middle_of(spare) : (span){0, 0}, false, stop);
}
