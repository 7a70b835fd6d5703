/* Runs move from a waiting stack to the finished path. The stretch on top of the stack is replaced
 * by the best way in its band. Its last runs then stay there to begin the next stretch, so that the
 * path is not tied to the cell where two meet.
 *
 * A better way may lie beyond the band, or need a step back across its lines. So a stretch is
 * searched once more, across other lines if those suit it, if it has gained much and so is in
 * clutter, or if it is all of a short path, of whose cost one turn is a large share. */
#include "maps/query/path/style/band.h"
#include "maps/query/path/style/style.h"

enum {
    OVERLAP_STEPS = 32,
    MIN_RUNS = 3,    /* rejoining has already found the best way with fewer */
    NEGLIGIBLE = 32, /* turns or savings of under 1/32 of a stretch's cost */
    SHORT_PATH_STEPS = 128,
    MIN_REACH = 4,      /* of a band */
    REACH_PER_STEP = 4, /* more, for each step that a turn is worth */
    RUN_NS = 200,
};

typedef struct {
    const yard_nav_grid *nav;
    yard_style *style;
    yard_run_path *waiting; /* the next run is the last */
    yard_cell at;           /* the end of the finished path, which is the style's draft */
    size_t unsearched;      /* the waiting runs that have been in no stretch */
    yard_band *band;
} router;

/* The places on a compass from one bearing that lines can run along to the next. */
static int places_between_lines(const yard_compass *compass)
{
    return compass->count == YARD_DIRECTIONS ? 2 : 1;
}

/* Of the stretches that never go back and take in an unsearched run, the one that crosses most
 * lines. It has no runs if there is none. */
static yard_stretch next_stretch(const router *work)
{
    const yard_compass *compass = yard_compass_of(work->nav);
    const yard_run *runs = work->waiting->runs.items;
    const size_t count = work->waiting->runs.count;
    yard_stretch best = {.from = work->at, .turn_cost = work->style->turn_cost};
    int32_t most_lines = 0;
    for (int place = 0; place < compass->count; place += places_between_lines(compass)) {
        const yard_band_axes axes = yard_band_axes_of(work->nav, compass->bearings[place]);
        size_t first = count;
        int32_t steps = 0;
        int32_t crossed = 0;
        yard_cell at = work->at;
        for (; first > 0; first--) {
            const yard_run run = runs[first - 1];
            if (run.direction == YARD_LINK_EDGE || yard_band_step(axes, run.direction).y < 0 ||
                steps + run.length > YARD_MAX_STRETCH_STEPS ||
                (yard_nav_has_ramps(work->nav) &&
                 yard_level_run_cost_sum(work->nav, at, run) == YARD_NO_WAY))
                break;
            steps += run.length;
            crossed += yard_band_step(axes, run.direction).y * run.length;
            at = yard_grid_moved(work->nav->layout, at, run.direction, run.length);
        }
        if (first >= work->unsearched || crossed <= most_lines)
            continue;
        most_lines = crossed;
        best.axes = axes;
        best.runs = runs + first;
        best.count = count - first;
        best.after = first > 0 ? runs[first - 1].direction : YARD_LINK_EDGE;
    }
    const yard_run_path *done = work->style->draft;
    best.before =
        done->runs.count > 0 ? done->runs.items[done->runs.count - 1].direction : YARD_LINK_EDGE;
    return best;
}

typedef struct {
    int64_t of_steps, of_turns, steps;
} way_cost;

/* Of some runs, last first, in the place of a stretch's. */
static way_cost cost_in_place(const yard_nav_grid *nav, const yard_stretch *stretch,
                              const yard_run *runs, size_t count)
{
    const yard_compass *compass = yard_compass_of(nav);
    way_cost cost = {0};
    yard_cell at = stretch->from;
    unsigned bearing = stretch->before;
    int64_t turns = 0;
    for (size_t i = count; i-- > 0; bearing = runs[i].direction) {
        cost.of_steps += yard_legal_run_cost_sum(nav, at, runs[i]) *
                         yard_fixed_cost_weight(yard_nav_is_hex(nav), runs[i].direction);
        cost.steps += runs[i].length;
        turns += yard_compass_turns(compass, bearing, runs[i].direction);
        at = yard_run_end(nav, at, runs[i]);
    }
    turns += yard_compass_turns(compass, bearing, stretch->after);
    cost.of_turns = turns * stretch->turn_cost.fixed;
    return cost;
}

static int64_t total_of(way_cost cost)
{
    return cost.of_steps + cost.of_turns;
}

/* Updates the stretch, its cost and the stack. False if it was stopped or memory ran out. */
static bool improve(router *work, yard_stretch *stretch, way_cost *cost)
{
    if (!work->band && !(work->band = yard_band_create()))
        return false;
    const yard_run_path *way = yard_band_search(work->band, work->nav, stretch, work->style->stop);
    if (!way)
        return false;
    const size_t count = way->runs.count;
    const way_cost found = cost_in_place(work->nav, stretch, way->runs.items, count);
    if (count == 0 || total_of(found) >= total_of(*cost))
        return true;
    if (!YARD_RESERVE(work->waiting->runs, work->unsearched + count))
        return false;
    stretch->runs = memcpy(work->waiting->runs.items + work->unsearched, way->runs.items,
                           count * sizeof *way->runs.items);
    stretch->count = count;
    work->waiting->runs.count = work->unsearched + count;
    *cost = found;
    return true;
}

/* Those across most of which the stretch leads. Its own count a quarter. */
static yard_band_axes other_axes(const yard_nav_grid *nav, const yard_stretch *stretch)
{
    const yard_compass *compass = yard_compass_of(nav);
    yard_band_axes best = stretch->axes;
    int32_t most_lines = yard_stretch_offset(stretch, best).y / 4;
    for (int place = 0; place < compass->count; place += places_between_lines(compass)) {
        const yard_band_axes axes = yard_band_axes_of(nav, compass->bearings[place]);
        const int32_t crossed = yard_stretch_offset(stretch, axes).y;
        if (axes.across != stretch->axes.across && crossed > most_lines) {
            most_lines = crossed;
            best = axes;
        }
    }
    return best;
}

/* False if it was stopped or memory ran out. */
static bool search(router *work, yard_stretch stretch)
{
    work->unsearched = work->waiting->runs.count - stretch.count;
    const way_cost old = cost_in_place(work->nav, &stretch, stretch.runs, stretch.count);
    if (stretch.count < MIN_RUNS || old.of_turns < old.of_steps / NEGLIGIBLE)
        return true;
    /* The more steps a turn is worth, the further a path may go to save one. */
    const int64_t reach =
        MIN_REACH + REACH_PER_STEP * stretch.turn_cost.fixed * old.steps / old.of_steps;
    stretch.reach = (int32_t)(reach < YARD_MAX_BAND_REACH ? reach : YARD_MAX_BAND_REACH);
    way_cost cost = old;
    if (!improve(work, &stretch, &cost))
        return false;
    const bool is_short = work->unsearched == 0 && work->style->draft->runs.count == 0 &&
                          cost.steps <= SHORT_PATH_STEPS;
    if (cost.steps > YARD_MAX_STRETCH_STEPS ||
        (!is_short && total_of(old) - total_of(cost) < total_of(old) / NEGLIGIBLE))
        return true;
    stretch.axes = other_axes(work->nav, &stretch);
    return improve(work, &stretch, &cost);
}

static void finish_run(router *work)
{
    const yard_run run = work->waiting->runs.items[--work->waiting->runs.count];
    yard_run_path_add(work->style->draft, run.direction, run.length);
    work->at = yard_run_end(work->nav, work->at, run);
}

/* Finishes the runs of the last stretch that the next does not overlap: at least one. */
static void move_on(router *work)
{
    const yard_run *runs = work->waiting->runs.items;
    size_t kept = work->unsearched;
    for (int32_t steps = 0; steps < OVERLAP_STEPS && kept < work->waiting->runs.count;)
        steps += yard_run_steps(runs[kept++]);
    do
        finish_run(work);
    while (work->waiting->runs.count > kept);
}

yard_status yard_style_reroute(const yard_nav_grid *nav, yard_cell from, yard_style *style,
                               yard_run_path *path)
{
    router work = {nav, style, path, from, path->runs.count, NULL};
    yard_run_path_flip(path);
    yard_run_path_clear(style->draft);
    bool ok = true;
    while (ok && path->runs.count > 0) {
        const yard_stretch stretch = next_stretch(&work);
        ok = yard_meter(style->stop, (1 + stretch.count) * RUN_NS) &&
             (stretch.count == 0 || search(&work, stretch));
        if (ok)
            move_on(&work);
    }
    yard_band_destroy(work.band);
    return ok && yard_run_path_replace(path, style->draft) ? YARD_OK : yard_failure(style->stop);
}
