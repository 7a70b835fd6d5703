#include "maps/query/path/choice.h"

#include "maps/search/stop_short.h"

enum { TRIED_GOALS = 4, GOAL_NS = 20 };

typedef struct {
    size_t goal;
    yard_point end;
    double min_total; /* from the bend, with its bias */
} candidate;

typedef struct {
    yard_path_scratch *scratch;
    const yard_collider *collider;
    const yard_path_query *query;
    yard_path *path;
    yard_stop stop;
} chooser;

static double bias_of(const chooser *work, size_t goal)
{
    return yard_fixed_to_real(yard_goal_bias(&work->query->goal, goal));
}

static yard_point position_of(const chooser *work, size_t goal)
{
    return yard_point_local(work->collider->nav, work->query->goal.points[goal], true);
}

/* Its end is on the floor of `from`. */
static candidate candidate_for(const chooser *work, size_t index, yard_point from)
{
    const yard_nav_grid *nav = work->collider->nav;
    const yard_goal *goal = &work->query->goal;
    yard_point end = yard_line_level(nav, (yard_segment){from, position_of(work, index)}).to;
    if (goal->kind == YARD_GOAL_WITHIN) {
        double range = fmin(goal->distance - 2 * YARD_POINT_ROUNDING, yard_distance(from, end));
        end = range > 0 ? yard_point_plus(end, yard_unit(yard_point_minus(from, end)), range) : end;
    }
    return (candidate){index, end,
                       yard_distance(from, end) * nav->component_tree->cheapest +
                           bias_of(work, index)};
}

/* Sets `nearest` to those that could beat a total, best first, and returns their number. */
static size_t list_nearest(const chooser *work, yard_point from, double total, candidate *nearest)
{
    const yard_goal *goal = &work->query->goal;
    size_t count = 0;
    yard_meter_only(work->stop, goal->count * GOAL_NS);
    for (size_t i = 0; i < goal->count; i++) {
        if (i == work->path->goal || !yard_nav_holds(work->collider->nav, goal->cells[i]))
            continue;
        candidate next = candidate_for(work, i, from);
        if (next.min_total >= (count < TRIED_GOALS ? total : nearest[count - 1].min_total))
            continue;
        count += count < TRIED_GOALS;
        size_t slot = count - 1;
        for (; slot > 0 && nearest[slot - 1].min_total > next.min_total; slot--)
            nearest[slot] = nearest[slot - 1];
        nearest[slot] = next;
    }
    return count;
}

/* Gives the end its floor. False if it is then out of the goal's range. */
static bool find_floor(const chooser *work, yard_point from, candidate *to)
{
    const yard_nav_grid *nav = work->collider->nav;
    const yard_goal *goal = &work->query->goal;
    const yard_point position = position_of(work, to->goal);
    to->end = goal->kind == YARD_GOAL_WITHIN ? yard_line_end(nav, from, to->end) : position;
    return yard_circles_admit(&(yard_circles){nav, &position, 1, INFINITY, false}, to->end);
}

/* Infinite if the unit cannot go straight from a bend to the candidate. */
static double line_cost(const chooser *work, size_t bend, candidate to)
{
    const yard_collider *collider = work->collider;
    const yard_nav_grid *nav = collider->nav;
    const yard_goal *goal = &work->query->goal;
    const yard_segment line = {work->scratch->lines.items[bend].point, to.end};
    const bool fits = yard_collider_fits(collider, to.end);
    const bool may_end = goal->kind == YARD_GOAL_AT
                             ? yard_cell_set_holds(&work->scratch->goals.cells,
                                                   yard_nav_local(nav, goal->cells[to.goal]))
                             : fits;
    const double length = yard_line_length(nav, line.from, line.to);
    if (!may_end || length == 0 || !yard_meter(work->stop, yard_collider_ns(collider, length)))
        return INFINITY;
    const bool overlaps = bend == 0 && !yard_collider_fits(collider, line.from);
    return isinf(yard_collider_measure(collider, line, overlaps, !fits, UINT32_MAX).cost)
               ? INFINITY
               : yard_leg_cost(nav, line.from, (yard_bend){line.to, YARD_WALKED});
}

/* A line that wins by keeping its wall margin better may truly cost more. */
static bool truly_costs_more(const chooser *work, size_t bend, candidate to)
{
    const yard_nav_grid *plain = work->collider->nav->without_margin;
    const yard_polyline *lines = &work->scratch->lines;
    const yard_polyline rest = {lines->items + bend, .count = lines->count - bend};
    return yard_leg_cost(plain, rest.items[0].point, (yard_bend){to.end, YARD_WALKED}) +
               bias_of(work, to.goal) >
           yard_polyline_cost(plain, &rest) + bias_of(work, work->path->goal);
}

static void try_from(const chooser *work, size_t bend)
{
    const yard_nav_grid *nav = work->collider->nav;
    yard_polyline *lines = &work->scratch->lines;
    const double before =
        yard_polyline_cost(nav, &(yard_polyline){lines->items, .count = bend + 1});
    double total = yard_polyline_cost(nav, lines) - before + bias_of(work, work->path->goal);
    candidate nearest[TRIED_GOALS];
    const size_t count = list_nearest(work, lines->items[bend].point, total, nearest);
    for (size_t i = 0; i < count && nearest[i].min_total < total; i++) {
        if (!find_floor(work, lines->items[bend].point, &nearest[i]))
            continue;
        const double cost = line_cost(work, bend, nearest[i]);
        if (cost + bias_of(work, nearest[i].goal) >= total - YARD_COST_ROUNDING ||
            !yard_path_is_within_budget(work->query, before + cost) ||
            truly_costs_more(work, bend, nearest[i]))
            continue;
        total = cost + bias_of(work, nearest[i].goal);
        work->path->goal = nearest[i].goal;
        lines->items[bend + 1] = (yard_bend){nearest[i].end, YARD_WALKED};
        lines->count = bend + 2;
    }
}

void yard_choose_true_goal(yard_path_scratch *scratch, const yard_collider *collider,
                           const yard_path_query *query, yard_path *path, yard_stop stop)
{
    const yard_goal *goal = &query->goal;
    if (!goal->has_positions || !yard_goal_has_choice(goal) || goal->needs_sight ||
        path->is_partial)
        return;
    const chooser work = {scratch, collider, query, path, stop};
    if (scratch->lines.count > 2)
        try_from(&work, scratch->lines.count - 2);
    if (scratch->lines.count > 1)
        try_from(&work, 0);
}
