/* The assignment problem, by the Hungarian method with shortest augmenting paths (Jonker and
 * Volgenant), in O(n³). The cost of a pair is its squared distance, computed when needed, so
 * there is no matrix. With the minimum sum of squares, two points that go straight to their
 * partners in the same time never meet.
 *
 * Each source and each target has a potential (a dual variable). A pair's slack is its cost less
 * both potentials: it is never negative for a source that has been added, and 0 for a matched
 * pair. */
#include "maps/base/meter.h"
#include "maps/crowd/formation/formation_internal.h"

#define UNMATCHED SIZE_MAX

enum { PAIR_NS = 4 };

typedef struct {
    yard_point point;
    double potential, slack;
    size_t source, previous;
    bool is_reached;
} target;

typedef struct {
    const yard_point *from;
    size_t count;
    yard_stop stop;
    double potentials[YARD_MAX_MATCHED];  /* of the sources */
    target targets[YARD_MAX_MATCHED + 1]; /* with one more, at which each search starts */
} matching;

/* One step of Dijkstra over the slacks: goes on from the source that is matched to `last`, and
 * returns the nearest target not yet reached. The potentials are shifted to make its slack 0. */
static size_t reach_next(matching *all, size_t last)
{
    size_t source = all->targets[last].source;
    size_t nearest = 0;
    double min = INFINITY;
    yard_meter_only(all->stop, all->count * PAIR_NS);
    all->targets[last].is_reached = true;
    for (size_t i = 0; i < all->count; i++) {
        target *to = &all->targets[i];
        if (to->is_reached)
            continue;
        yard_point gap = yard_point_minus(all->from[source], to->point);
        double slack = yard_dot(gap, gap) - all->potentials[source] - to->potential;
        if (slack < to->slack) {
            to->slack = slack;
            to->previous = last;
        }
        if (to->slack < min || (to->slack == min && to->source == UNMATCHED)) {
            min = to->slack;
            nearest = i;
        }
    }
    for (target *to = all->targets; to <= all->targets + all->count; to++) {
        if (to->is_reached) {
            all->potentials[to->source] += min;
            to->potential -= min;
        } else {
            to->slack -= min;
        }
    }
    return nearest;
}

/* Matches one more source: searches until it reaches an unmatched target, then moves each source
 * on that path along by one. */
static void augment(matching *all, size_t source)
{
    target *targets = all->targets;
    for (size_t i = 0; i <= all->count; i++) {
        targets[i].slack = INFINITY;
        targets[i].is_reached = false;
    }
    size_t last = all->count;
    targets[last].source = source;
    while (targets[last].source != UNMATCHED)
        last = reach_next(all, last);
    for (; last != all->count; last = targets[last].previous)
        targets[last].source = targets[targets[last].previous].source;
}

static yard_point middle_of(const yard_point *points, size_t count)
{
    yard_point middle = {0, 0};
    for (size_t i = 0; i < count; i++)
        middle = yard_point_plus(middle, points[i], 1 / (double)count);
    return middle;
}

static double spread_of(const yard_point *points, size_t count)
{
    yard_point middle = middle_of(points, count);
    double spread = 1;
    for (size_t i = 0; i < count; i++)
        spread += yard_distance(points[i], middle);
    return spread;
}

/* Moving or scaling one set leaves the best pairing as it is, and when it lies over the other,
 * most searches end at once. */
static void lay_targets_over(matching *all, const yard_point *to)
{
    yard_point middles[2] = {middle_of(all->from, all->count), middle_of(to, all->count)};
    double scale = spread_of(all->from, all->count) / spread_of(to, all->count);
    for (size_t i = 0; i < all->count; i++)
        all->targets[i] = (target){
            .point = yard_point_plus(middles[0], yard_point_minus(to[i], middles[1]), scale),
            .source = UNMATCHED};
}

/* Each target's potential starts at its lowest cost, which spares long searches among points
 * that coincide. */
static void reduce_columns(matching *all)
{
    for (target *to = all->targets; to < all->targets + all->count; to++) {
        yard_meter_only(all->stop, all->count * PAIR_NS);
        to->potential = INFINITY;
        for (size_t i = 0; i < all->count; i++) {
            yard_point gap = yard_point_minus(all->from[i], to->point);
            to->potential = yard_dot(gap, gap) < to->potential ? yard_dot(gap, gap) : to->potential;
        }
    }
}

void yard_assign_exactly(const yard_point *from, const yard_point *to, size_t count, yard_stop stop,
                         size_t *chosen)
{
    matching all = {.from = from, .count = count, .stop = stop};
    lay_targets_over(&all, to);
    reduce_columns(&all);
    for (size_t i = 0; i < count; i++)
        augment(&all, i);
    for (size_t i = 0; i < count; i++)
        chosen[all.targets[i].source] = i;
}
