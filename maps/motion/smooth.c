/* From each point the line is stretched along the trail, by doubling and then halving, as far as it
 * will go. Then the points that a longer line can do without are dropped. */
#include "maps/motion/smooth.h"

#include <stdlib.h>

#include "maps/search/price.h"

enum { FARTHEST_SKIP = 16 };

typedef struct {
    yard_point point;
    double cost, steered_cost; /* from the start of the walk */
    uint32_t dearest;          /* of the cells since the point before, both included */
} station;

typedef YARD_ARRAY(station) walk;

typedef struct {
    const yard_view *view;
    double clearance;
} smoother;

/* The walk from one point to the next, with its costs counted from the first. */
static station leg_from(const station *from)
{
    return (station){from[1].point, from[1].cost - from->cost,
                     from[1].steered_cost - from->steered_cost, from[1].dearest};
}

/* Whether a line can stand for the walk between two of its points. If so, it becomes *leg. */
static bool can_join(const smoother *work, const station *from, const station *to, station *leg)
{
    const double tolerance = 1 + 1e-9;
    const yard_view *view = work->view;
    yard_line line =
        yard_line_measure_for_disc(view, from->point, to->point, work->clearance, UINT32_MAX);
    if (line.cost > (to->steered_cost - from->steered_cost) * tolerance)
        return false;
    const station *as_dear = from + 1;
    while (as_dear <= to && as_dear->dearest < line.dearest)
        as_dear++;
    double cost =
        yard_view_steers(view)
            ? yard_line_measure_allowed(view->unsteered, from->point, to->point, UINT32_MAX).cost
            : line.cost;
    if (as_dear > to || cost > (to->cost - from->cost) * tolerance)
        return false;
    *leg = (station){to->point, cost, line.cost, line.dearest};
    return true;
}

static size_t stretch_from(const smoother *work, const walk *points, size_t first, station *leg)
{
    const station *from = &points->items[first];
    size_t reached = 1;
    size_t failed = points->count - first;
    for (size_t steps = first == 0 ? failed - 1 : 2; steps > reached && steps < failed;
         steps = 2 * reached < failed ? 2 * reached : (reached + failed) / 2)
        *(can_join(work, from, from + steps, leg) ? &reached : &failed) = steps;
    return first + reached;
}

static size_t skip_from(const smoother *work, const walk *points, size_t first, station *leg)
{
    size_t last = first + FARTHEST_SKIP < points->count ? first + FARTHEST_SKIP : points->count - 1;
    while (last > first + 1 && !can_join(work, &points->items[first], &points->items[last], leg))
        last--;
    return last;
}

/* Keeps only the points that `next` leads to. Returns whether any went. */
static bool thin(const smoother *work, walk *points,
                 size_t (*next)(const smoother *, const walk *, size_t, station *))
{
    size_t kept = 0;
    station last = points->items[0];
    for (size_t at = 0; at + 1 < points->count;) {
        station leg = leg_from(&points->items[at]);
        at = next(work, points, at, &leg);
        points->items[kept++] = last;
        last = (station){leg.point, last.cost + leg.cost, last.steered_cost + leg.steered_cost,
                         leg.dearest};
    }
    points->items[kept++] = last;
    bool has_shrunk = kept < points->count;
    points->count = kept;
    return has_shrunk;
}

static bool add_walk(const smoother *work, walk *points, uint32_t hop, yard_polyline *path)
{
    thin(work, points, stretch_from);
    while (thin(work, points, skip_from))
        continue;
    for (size_t i = 0; i < points->count; i++)
        if (!YARD_PUSH(*path, (yard_bend){points->items[i].point, i == 0 ? hop : YARD_WALKED}))
            return false;
    return true;
}

static bool add_step(const yard_view *view, walk *points, yard_cell from, unsigned direction)
{
    yard_cell to = yard_cell_moved(from, direction, 1);
    double half = (yard_is_diagonal(direction) ? M_SQRT2 : 1) / 2;
    uint32_t costs[2] = {yard_view_cost(view, from), yard_view_cost(view, to)};
    station last = points->items[points->count - 1];
    return YARD_PUSH(
        *points,
        (station){yard_centre_of(to),
                  last.cost + half * yard_view_step_toll(view->unsteered, from, direction),
                  last.steered_cost + half * (costs[0] + costs[1]), costs[costs[1] > costs[0]]});
}

/* A diagonal step with a wall on just one side becomes two straight ones, by the free side. */
static bool add_step_round_corner(const yard_view *view, walk *points, yard_cell from,
                                  unsigned diagonal)
{
    const unsigned sides[2] = {diagonal - 1, (diagonal + 1) % YARD_DIRECTIONS};
    const bool is_free[2] = {yard_view_cost(view, yard_cell_moved(from, sides[0], 1)) > 0,
                             yard_view_cost(view, yard_cell_moved(from, sides[1], 1)) > 0};
    if (is_free[0] == is_free[1])
        return add_step(view, points, from, diagonal);
    unsigned first = sides[is_free[1]];
    return add_step(view, points, from, first) &&
           add_step(view, points, yard_cell_moved(from, first, 1), sides[is_free[0]]);
}

static bool add_steps(const yard_view *view, walk *points, yard_cell at, yard_run run)
{
    bool may_cut_corners =
        yard_is_diagonal(run.direction) && yard_view_diagonal(view) != YARD_DIAGONAL_CLEAR;
    for (int32_t i = 0; i < run.length; i++, at = yard_cell_moved(at, run.direction, 1))
        if (may_cut_corners ? !add_step_round_corner(view, points, at, run.direction)
                            : !add_step(view, points, at, run.direction))
            return false;
    return true;
}

bool yard_smooth(const yard_view *view, yard_cell from, const yard_trail *trail, double clearance,
                 yard_polyline *path)
{
    const smoother work = {view, clearance};
    walk points = {0};
    uint32_t hop = YARD_WALKED;
    path->count = 0;
    bool ok = YARD_PUSH(points, (station){.point = yard_centre_of(from)});
    for (size_t i = 0; ok && i < trail->runs.count; i++) {
        yard_run run = trail->runs.items[i];
        ok = run.direction == YARD_HOP ? add_walk(&work, &points, hop, path)
                                       : add_steps(view, &points, from, run);
        from = yard_run_end(view, from, run);
        if (run.direction == YARD_HOP) {
            hop = (uint32_t)run.length;
            points.items[0] = (station){.point = yard_centre_of(from)};
            points.count = 1;
        }
    }
    ok = ok && add_walk(&work, &points, hop, path);
    free(points.items);
    return ok;
}

static double walk_cost(const yard_view *view, yard_point from, yard_point to)
{
    double cost = yard_line_measure_allowed(view, from, to, UINT32_MAX).cost;
    if (yard_view_charges_entry(view) && !yard_view_is_even(view))
        cost += ((double)yard_view_cost(view, yard_cell_under(to)) -
                 yard_view_cost(view, yard_cell_under(from))) /
                2;
    return cost;
}

double yard_polyline_cost(const yard_view *view, const yard_polyline *path)
{
    double cost = 0;
    for (size_t i = 1; i < path->count; i++) {
        const yard_bend *to = &path->items[i];
        cost += to->hop == YARD_WALKED ? walk_cost(view, to[-1].point, to->point)
                                       : view->hops.items[to->hop].cost;
    }
    return cost;
}
