/* From each point the line is stretched along the path, by doubling and then halving, as far as it
 * will go. Then the points that a longer line can do without are dropped. */
#include "maps/search/smooth.h"

#include <stdlib.h>

#include "maps/nav/fixed_cost.h"

enum { FARTHEST_SKIP = 16, STEP_NS = 50, LINE_NS = 200 };

typedef struct {
    yard_point point;
    double cost, steered_cost; /* from the walk's start; without the wall margin, and with it */
    uint32_t highest_cost;     /* of the cells since the point before, both included */
} waypoint;

typedef YARD_ARRAY(waypoint) walk;

typedef struct {
    const yard_nav_grid *nav;
    double clearance;
    yard_stop stop;
    bool is_stopped;
} smoother;

/* The walk from one point to the next, with its costs counted from the first. */
static waypoint leg_from(const waypoint *from)
{
    return (waypoint){from[1].point, from[1].cost - from->cost,
                      from[1].steered_cost - from->steered_cost, from[1].highest_cost};
}

/* Whether a line can stand for the walk between two of its points. If so, it becomes *leg. */
static bool can_join(smoother *work, const waypoint *from, const waypoint *to, waypoint *leg)
{
    const double tolerance = 1 + 1e-9;
    const yard_nav_grid *nav = work->nav;
    double length = fabs(to->point.x - from->point.x) + fabs(to->point.y - from->point.y);
    work->is_stopped |= !yard_meter(work->stop, LINE_NS + (size_t)length * STEP_NS / 4);
    if (work->is_stopped)
        return false;
    yard_line line =
        yard_line_measure_for_disc(nav, from->point, to->point, work->clearance, UINT32_MAX);
    if (line.cost > (to->steered_cost - from->steered_cost) * tolerance)
        return false;
    const waypoint *as_expensive = from + 1;
    while (as_expensive <= to && as_expensive->highest_cost < line.highest_cost)
        as_expensive++;
    double cost =
        yard_nav_has_wall_margin(nav)
            ? yard_line_measure_allowed(nav->without_margin, from->point, to->point, UINT32_MAX)
                  .cost
            : line.cost;
    if (as_expensive > to || cost > (to->cost - from->cost) * tolerance)
        return false;
    *leg = (waypoint){to->point, cost, line.cost, line.highest_cost};
    return true;
}

static size_t stretch_from(smoother *work, const walk *points, size_t first, waypoint *leg)
{
    const waypoint *from = &points->items[first];
    size_t reached = 1;
    size_t failed = points->count - first;
    for (size_t steps = first == 0 ? failed - 1 : 2; steps > reached && steps < failed;
         steps = 2 * reached < failed ? 2 * reached : (reached + failed) / 2)
        *(can_join(work, from, from + steps, leg) ? &reached : &failed) = steps;
    return first + reached;
}

static size_t skip_from(smoother *work, const walk *points, size_t first, waypoint *leg)
{
    size_t last = first + FARTHEST_SKIP < points->count ? first + FARTHEST_SKIP : points->count - 1;
    while (last > first + 1 && !can_join(work, &points->items[first], &points->items[last], leg))
        last--;
    return last;
}

/* Keeps only the points that `next` leads to. Returns whether any went. */
static bool thin(smoother *work, walk *points,
                 size_t (*next)(smoother *, const walk *, size_t, waypoint *))
{
    size_t kept = 0;
    waypoint last = points->items[0];
    for (size_t at = 0; at + 1 < points->count && !work->is_stopped;) {
        waypoint leg = leg_from(&points->items[at]);
        at = next(work, points, at, &leg);
        points->items[kept++] = last;
        last = (waypoint){leg.point, last.cost + leg.cost, last.steered_cost + leg.steered_cost,
                          leg.highest_cost};
    }
    points->items[kept++] = last;
    bool has_shrunk = kept < points->count;
    points->count = kept;
    return has_shrunk;
}

static bool add_walk(smoother *work, walk *points, uint32_t edge, yard_polyline *path)
{
    thin(work, points, stretch_from);
    while (thin(work, points, skip_from))
        continue;
    if (work->is_stopped)
        return false;
    for (size_t i = 0; i < points->count; i++)
        if (!YARD_PUSH(*path, (yard_bend){points->items[i].point, i == 0 ? edge : YARD_WALKED}))
            return false;
    return true;
}

static bool add_step(const yard_nav_grid *nav, walk *points, yard_cell from, unsigned direction)
{
    yard_cell to = yard_cell_moved(from, direction, 1);
    double half = (yard_is_diagonal(direction) ? M_SQRT2 : 1) / 2;
    uint32_t costs[2] = {yard_nav_cost(nav, from), yard_nav_cost(nav, to)};
    waypoint last = points->items[points->count - 1];
    return YARD_PUSH(
        *points,
        (waypoint){yard_centre_of(to),
                   last.cost + half * yard_step_cost_sum(nav->without_margin, from, direction),
                   last.steered_cost + half * (costs[0] + costs[1]), costs[costs[1] > costs[0]]});
}

/* A diagonal step with a wall on just one side becomes two straight ones, by the free side. */
static bool add_step_round_corner(const yard_nav_grid *nav, walk *points, yard_cell from,
                                  unsigned diagonal)
{
    const unsigned sides[2] = {diagonal - 1, (diagonal + 1) % YARD_DIRECTIONS};
    const bool is_free[2] = {yard_nav_cost(nav, yard_cell_moved(from, sides[0], 1)) > 0,
                             yard_nav_cost(nav, yard_cell_moved(from, sides[1], 1)) > 0};
    if (is_free[0] == is_free[1])
        return add_step(nav, points, from, diagonal);
    unsigned first = sides[is_free[1]];
    return add_step(nav, points, from, first) &&
           add_step(nav, points, yard_cell_moved(from, first, 1), sides[is_free[0]]);
}

static bool add_steps(const yard_nav_grid *nav, walk *points, yard_cell at, yard_run run,
                      yard_stop stop)
{
    bool may_cut_corners =
        yard_is_diagonal(run.direction) && yard_nav_diagonal(nav) != YARD_DIAGONAL_CLEAR;
    for (int32_t i = 0; i < run.length; i++, at = yard_cell_moved(at, run.direction, 1))
        if (may_cut_corners ? !add_step_round_corner(nav, points, at, run.direction)
                            : !add_step(nav, points, at, run.direction))
            return false;
    return yard_meter(stop, (size_t)run.length * STEP_NS);
}

bool yard_smooth(const yard_nav_grid *nav, yard_cell from, const yard_run_path *run_path,
                 double clearance, yard_polyline *path, yard_stop stop)
{
    smoother work = {nav, clearance, stop, false};
    walk points = {0};
    uint32_t edge = YARD_WALKED;
    path->count = 0;
    bool ok = YARD_PUSH(points, (waypoint){.point = yard_centre_of(from)});
    for (size_t i = 0; ok && i < run_path->runs.count; i++) {
        yard_run run = run_path->runs.items[i];
        ok = run.direction == YARD_LINK_EDGE ? add_walk(&work, &points, edge, path)
                                             : add_steps(nav, &points, from, run, stop);
        from = yard_run_end(nav, from, run);
        if (run.direction == YARD_LINK_EDGE) {
            edge = (uint32_t)run.length;
            points.items[0] = (waypoint){.point = yard_centre_of(from)};
            points.count = 1;
        }
    }
    ok = ok && add_walk(&work, &points, edge, path);
    free(points.items);
    return ok;
}

static double walk_cost(const yard_nav_grid *nav, yard_point from, yard_point to)
{
    double cost = yard_line_measure_allowed(nav, from, to, UINT32_MAX).cost;
    if (yard_nav_charges_entry(nav) && !yard_nav_is_even(nav))
        cost += ((double)yard_nav_cost(nav, yard_cell_under(to)) -
                 yard_nav_cost(nav, yard_cell_under(from))) /
                2;
    return cost;
}

double yard_polyline_cost(const yard_nav_grid *nav, const yard_polyline *path)
{
    double cost = 0;
    for (size_t i = 1; i < path->count; i++) {
        const yard_bend *to = &path->items[i];
        cost += to->link_edge == YARD_WALKED ? walk_cost(nav, to[-1].point, to->point)
                                             : nav->link_edges.items[to->link_edge].cost;
    }
    return cost;
}
