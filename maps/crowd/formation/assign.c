/* The Hungarian method, by shortest augmenting paths. With the least sum of squares, two points
 * that go straight to their partners in the same time never meet. */
#include <stdlib.h>

#include "maps/crowd/formation/formation_internal.h"

#define NOBODY SIZE_MAX

typedef struct {
    yard_point point;
    double fixed_cost, slack;
    size_t holder, previous;
    bool is_reached;
} target;

typedef struct {
    const yard_point *from;
    double *fixed_costs; /* of each of those */
    target *targets;     /* with one more, at which each search starts */
    size_t count;
} market;

/* Reaches one more target from the holder of `last`, and returns it. */
static size_t reach_next(market *all, size_t last)
{
    size_t holder = all->targets[last].holder;
    size_t nearest = 0;
    double min = INFINITY;
    all->targets[last].is_reached = true;
    for (size_t i = 0; i < all->count; i++) {
        target *to = &all->targets[i];
        if (to->is_reached)
            continue;
        yard_point gap = yard_point_minus(all->from[holder], to->point);
        double slack = yard_dot(gap, gap) - all->fixed_costs[holder] - to->fixed_cost;
        if (slack < to->slack) {
            to->slack = slack;
            to->previous = last;
        }
        if (to->slack < min || (to->slack == min && to->holder == NOBODY)) {
            min = to->slack;
            nearest = i;
        }
    }
    for (target *to = all->targets; to <= all->targets + all->count; to++) {
        if (to->is_reached) {
            all->fixed_costs[to->holder] += min;
            to->fixed_cost -= min;
        } else {
            to->slack -= min;
        }
    }
    return nearest;
}

static void add_holder(market *all, size_t holder)
{
    target *targets = all->targets;
    for (size_t i = 0; i <= all->count; i++) {
        targets[i].slack = INFINITY;
        targets[i].is_reached = false;
    }
    size_t last = all->count;
    targets[last].holder = holder;
    while (targets[last].holder != NOBODY)
        last = reach_next(all, last);
    for (; last != all->count; last = targets[last].previous)
        targets[last].holder = targets[targets[last].previous].holder;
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
static void lay_targets_over(market *all, const yard_point *to)
{
    yard_point middles[2] = {middle_of(all->from, all->count), middle_of(to, all->count)};
    double scale = spread_of(all->from, all->count) / spread_of(to, all->count);
    for (size_t i = 0; i < all->count; i++)
        all->targets[i] = (target){
            .point = yard_point_plus(middles[0], yard_point_minus(to[i], middles[1]), scale),
            .holder = NOBODY};
}

/* Each starts at its best offer, which spares long searches among points that coincide. */
static void set_first_fixed_costs(market *all)
{
    for (target *to = all->targets; to < all->targets + all->count; to++) {
        to->fixed_cost = INFINITY;
        for (size_t i = 0; i < all->count; i++) {
            yard_point gap = yard_point_minus(all->from[i], to->point);
            to->fixed_cost = fmin(to->fixed_cost, yard_dot(gap, gap));
        }
    }
}

yard_status yard_assign(const yard_point *from, const yard_point *to, size_t count, yard_stop stop,
                        size_t *chosen)
{
    market all = {from, calloc(count + 1, sizeof(double)), calloc(count + 1, sizeof(target)),
                  count};
    yard_status status = all.fixed_costs && all.targets ? YARD_OK : YARD_ERR_NOMEM;
    if (status == YARD_OK) {
        lay_targets_over(&all, to);
        set_first_fixed_costs(&all);
    }
    for (size_t i = 0; status == YARD_OK && i < count; i++) {
        add_holder(&all, i);
        status = yard_stop_asked(stop) ? YARD_STOPPED : YARD_OK;
    }
    for (size_t i = 0; status == YARD_OK && i < count; i++)
        chosen[all.targets[i].holder] = i;
    free(all.fixed_costs);
    free(all.targets);
    return status;
}
