/* From each point the line is stretched along the path, by doubling and then halving, as far as it
 * will go. Then the points that a longer line can do without are dropped. */
#include "maps/search/smooth.h"

#include <stdlib.h>

#include "maps/nav/breach.h"
#include "maps/nav/fixed_cost.h"

enum { FARTHEST_SKIP = 16, STEP_NS = 50 };

/* Where the unit overlaps a wall, it is backing out from one of the path's true ends. */
typedef enum { NO_OVERLAP, AT_START, AT_GOAL } overlap;

typedef struct {
    yard_point point;
    double cost, steered_cost; /* from the walk's start; without the wall margin, and with it */
    uint32_t highest_cost;     /* of the cells since the point before, both included */
    overlap overlaps;
} waypoint;

typedef YARD_ARRAY(waypoint) walk;

/* The part of a walk that is still in use. Only differences between its costs have meaning. */
typedef struct {
    waypoint *items;
    size_t count;
} walk_span;

typedef struct {
    const yard_collider *collider;
    yard_stop stop;
    bool is_stopped;
} smoother;

/* The walk from one point to the next, with its costs counted from the first. */
static waypoint leg_from(const waypoint *from)
{
    return (waypoint){from[1].point, from[1].cost - from->cost,
                      from[1].steered_cost - from->steered_cost, from[1].highest_cost,
                      from[1].overlaps};
}

/* That of a line whose cost in the grid is known, without the wall margin. */
static double true_cost(const yard_nav_grid *nav, yard_point from, yard_point to, yard_line line)
{
    return yard_nav_has_wall_margin(nav)
               ? yard_line_measure_allowed(nav->without_margin, from, to, UINT32_MAX).cost
               : line.cost;
}

/* Whether a line can stand for the walk between two of its points. If so, it becomes *leg. */
static bool can_join(smoother *work, const waypoint *from, const waypoint *to, waypoint *leg)
{
    const double tolerance = 1 + 1e-9;
    double length = fabs(to->point.x - from->point.x) + fabs(to->point.y - from->point.y);
    work->is_stopped |= !yard_meter(work->stop, yard_collider_ns(work->collider, length));
    if (work->is_stopped)
        return false;
    yard_line line =
        yard_collider_measure(work->collider, (yard_segment){from->point, to->point},
                              from->overlaps == AT_START, to->overlaps == AT_GOAL, UINT32_MAX);
    if (line.cost > (to->steered_cost - from->steered_cost) * tolerance)
        return false;
    const waypoint *as_expensive = from + 1;
    while (as_expensive <= to && as_expensive->highest_cost < line.highest_cost)
        as_expensive++;
    double cost = true_cost(work->collider->nav, from->point, to->point, line);
    if (as_expensive > to || cost > (to->cost - from->cost) * tolerance)
        return false;
    *leg = (waypoint){to->point, cost, line.cost, line.highest_cost, to->overlaps};
    return true;
}

static size_t stretch_from(smoother *work, const walk_span *points, size_t first, waypoint *leg)
{
    const waypoint *from = &points->items[first];
    size_t reached = 1;
    size_t failed = points->count - first;
    for (size_t steps = first == 0 ? failed - 1 : 2; steps > reached && steps < failed;
         steps = 2 * reached < failed ? 2 * reached : (reached + failed) / 2)
        *(can_join(work, from, from + steps, leg) ? &reached : &failed) = steps;
    return first + reached;
}

static size_t skip_from(smoother *work, const walk_span *points, size_t first, waypoint *leg)
{
    size_t last = first + FARTHEST_SKIP < points->count ? first + FARTHEST_SKIP : points->count - 1;
    while (last > first + 1 && !can_join(work, &points->items[first], &points->items[last], leg))
        last--;
    return last;
}

/* Keeps only the points that `next` leads to. Returns whether any went. */
static bool thin(smoother *work, walk_span *points,
                 size_t (*next)(smoother *, const walk_span *, size_t, waypoint *))
{
    size_t kept = 0;
    waypoint last = points->items[0];
    for (size_t at = 0; at + 1 < points->count && !work->is_stopped;) {
        waypoint leg = leg_from(&points->items[at]);
        at = next(work, points, at, &leg);
        points->items[kept++] = last;
        last = (waypoint){leg.point, last.cost + leg.cost, last.steered_cost + leg.steered_cost,
                          leg.highest_cost, leg.overlaps};
    }
    points->items[kept++] = last;
    bool has_shrunk = kept < points->count;
    points->count = kept;
    return has_shrunk;
}

/* Drops a point if a line can join those beside it. Over that short way it may clip any cell. */
static bool drop(smoother *work, walk_span *points, size_t at)
{
    waypoint *items = points->items;
    waypoint leg;
    if (at == 0 || at + 1 >= points->count)
        return false;
    waypoint three[3] = {items[at - 1], items[at], items[at + 1]};
    three[1].highest_cost = UINT32_MAX;
    if (!can_join(work, &three[0], &three[2], &leg))
        return false;
    double saved = three[2].cost - three[0].cost - leg.cost;
    double steered_saved = three[2].steered_cost - three[0].steered_cost - leg.steered_cost;
    items[at + 1].highest_cost = leg.highest_cost;
    /* The shorter side moves up. */
    if (2 * at < points->count) {
        for (; at > 0; at--) {
            items[at] = items[at - 1];
            items[at].cost += saved;
            items[at].steered_cost += steered_saved;
        }
        *points = (walk_span){items + 1, points->count - 1};
        return true;
    }
    for (points->count--; at < points->count; at++) {
        items[at] = items[at + 1];
        items[at].cost -= saved;
        items[at].steered_cost -= steered_saved;
    }
    return true;
}

static bool turns_back(const walk_span *points, size_t at)
{
    const waypoint *own = &points->items[at];
    return at > 0 && at + 1 < points->count &&
           yard_dot(yard_point_minus(own->point, own[-1].point),
                    yard_point_minus(own[1].point, own->point)) < 0;
}

/* The centres of the first and last cells may lie behind the true ends. A line that was stretched
 * to one of them would have to come back. */
static void drop_centres(smoother *work, walk_span *points, size_t before_first, size_t after_last)
{
    if (before_first > 0 && drop(work, points, before_first))
        while (turns_back(points, before_first) && drop(work, points, before_first))
            continue;
    if (after_last > 0 && points->count > after_last &&
        drop(work, points, points->count - 1 - after_last))
        while (turns_back(points, points->count - 1 - after_last) &&
               drop(work, points, points->count - 1 - after_last))
            continue;
}

static bool add_walk(smoother *work, walk *whole, size_t before_first, size_t after_last,
                     uint32_t edge, yard_polyline *path)
{
    if (!whole->items)
        return true;
    walk_span points = {whole->items, whole->count};
    drop_centres(work, &points, before_first, after_last);
    thin(work, &points, stretch_from);
    while (thin(work, &points, skip_from))
        continue;
    if (work->is_stopped)
        return false;
    for (size_t i = 0; i < points.count; i++)
        if (!YARD_PUSH(*path, (yard_bend){points.items[i].point, i == 0 ? edge : YARD_WALKED}))
            return false;
    return true;
}

/* The unit is known to have room for the line. */
static bool add_line(const smoother *work, walk *points, yard_point to, overlap overlaps)
{
    const yard_nav_grid *nav = work->collider->nav;
    waypoint next = {.point = to, .overlaps = overlaps};
    if (overlaps != NO_OVERLAP && yard_collider_fits(work->collider, to))
        next.overlaps = NO_OVERLAP;
    if (points->count > 0) {
        waypoint last = points->items[points->count - 1];
        yard_line line = yard_line_measure_allowed(nav, last.point, to, UINT32_MAX);
        next.cost = last.cost + true_cost(nav, last.point, to, line);
        next.steered_cost = last.steered_cost + line.cost;
        next.highest_cost = line.highest_cost;
    }
    return YARD_PUSH(*points, next);
}

static bool add_start(const smoother *work, walk *points, const yard_access *start)
{
    for (size_t i = 0; i < start->count; i++)
        if (!add_line(work, points, start->points[i], AT_START))
            return false;
    return true;
}

static bool add_goal(const smoother *work, walk *points, const yard_access *goal)
{
    for (size_t i = goal->count; i-- > 0;)
        if (!add_line(work, points, goal->points[i], AT_GOAL))
            return false;
    return true;
}

static bool add_step(const yard_nav_grid *nav, walk *points, yard_cell from, unsigned direction)
{
    yard_cell to = yard_cell_moved(from, direction, 1);
    double half = (yard_is_diagonal(direction) && !yard_nav_is_hex(nav) ? M_SQRT2 : 1) / 2;
    uint32_t costs[2] = {yard_nav_cost(nav, from), yard_nav_cost(nav, to)};
    waypoint last = points->items[points->count - 1];
    return YARD_PUSH(*points, (waypoint){yard_plane_centre(nav->layout, to),
                                         last.cost + half * yard_step_cost_sum(nav->without_margin,
                                                                               from, direction),
                                         last.steered_cost + half * (costs[0] + costs[1]),
                                         costs[costs[1] > costs[0]], NO_OVERLAP});
}

static bool is_open(const yard_nav_grid *nav, yard_cell place)
{
    return yard_nav_cost(nav, place) > 0 && !yard_is_breached(nav, place);
}

/* A diagonal step with a wall on just one side becomes two straight ones, by the free side. */
static bool add_step_round_corner(const yard_nav_grid *nav, walk *points, yard_cell from,
                                  unsigned diagonal)
{
    const unsigned sides[2] = {diagonal - 1, (diagonal + 1) % YARD_DIRECTIONS};
    const bool is_free[2] = {is_open(nav, yard_cell_moved(from, sides[0], 1)),
                             is_open(nav, yard_cell_moved(from, sides[1], 1))};
    if (is_free[0] == is_free[1])
        return add_step(nav, points, from, diagonal);
    unsigned first = sides[is_free[1]];
    return add_step(nav, points, from, first) &&
           add_step(nav, points, yard_cell_moved(from, first, 1), sides[is_free[0]]);
}

static bool has_room(const yard_collider *disc, yard_segment line, bool breaches)
{
    return yard_collider_can_sweep(disc, line) &&
           (breaches || !yard_collider_meets_breach(disc, line));
}

/* A disc that has no room for a straight step between hexes bends it (unit_shape.h). */
static bool add_bent_step(const smoother *work, walk *points, yard_cell from, unsigned direction)
{
    const yard_collider *disc = work->collider;
    const yard_cell to = yard_cell_moved(from, direction, 1);
    const yard_segment step = {yard_plane_centre(disc->nav->layout, from),
                               yard_plane_centre(disc->nav->layout, to)};
    const bool breaches = yard_is_breached(disc->nav, from) || yard_is_breached(disc->nav, to);
    if (has_room(disc, step, breaches))
        return add_step(disc->nav, points, from, direction);
    yard_point bend = yard_step_bend(step, 1);
    if (!has_room(disc, (yard_segment){step.from, bend}, breaches) ||
        !has_room(disc, (yard_segment){bend, step.to}, breaches))
        bend = yard_step_bend(step, 2);
    return add_line(work, points, bend, NO_OVERLAP) && add_line(work, points, step.to, NO_OVERLAP);
}

/* Over squares that all cost the same, with no corner to go round. */
static bool add_even_steps(const yard_nav_grid *nav, walk *points, yard_run run)
{
    const uint32_t cost = nav->component_tree->cheapest;
    const double step_cost = (yard_is_diagonal(run.direction) ? M_SQRT2 : 1) * cost;
    const yard_point step = {yard_step(run.direction).x, yard_step(run.direction).y};
    if (!YARD_RESERVE(*points, points->count + (size_t)run.length))
        return false;
    waypoint last = points->items[points->count - 1];
    for (int32_t i = 0; i < run.length; i++) {
        last = (waypoint){yard_point_plus(last.point, step, 1), last.cost + step_cost,
                          last.steered_cost + step_cost, cost, NO_OVERLAP};
        points->items[points->count++] = last;
    }
    return true;
}

static bool add_steps(const smoother *work, walk *points, yard_cell at, yard_run run,
                      yard_stop stop)
{
    const yard_nav_grid *nav = work->collider->nav;
    const yard_grid grid = nav->layout;
    bool may_bend = yard_grid_is_hex(grid) && nav->shape.radius > 0;
    bool may_cut_corners = yard_is_diagonal(run.direction) && !yard_grid_is_hex(grid) &&
                           yard_nav_diagonal(nav) != YARD_DIAGONAL_CLEAR;
    if (yard_nav_is_even(nav) && !yard_nav_has_wall_margin(nav) && !yard_grid_is_hex(grid) &&
        !may_cut_corners)
        return add_even_steps(nav, points, run) && yard_meter(stop, (size_t)run.length * STEP_NS);
    for (int32_t i = 0; i < run.length; i++) {
        unsigned direction =
            yard_grid_is_hex(grid)
                ? yard_hex_directions(grid, run.direction)[yard_hex_is_shifted(grid, at)]
                : run.direction;
        if (may_bend          ? !add_bent_step(work, points, at, direction)
            : may_cut_corners ? !add_step_round_corner(nav, points, at, direction)
                              : !add_step(nav, points, at, direction))
            return false;
        at = yard_cell_moved(at, direction, 1);
    }
    return yard_meter(stop, (size_t)run.length *
                                (may_bend ? yard_collider_ns(work->collider, 1) : STEP_NS));
}

bool yard_smooth(const yard_collider *collider, yard_cell from, const yard_run_path *run_path,
                 const yard_path_ends *ends, yard_polyline *path, yard_stop stop)
{
    const yard_nav_grid *nav = collider->nav;
    smoother work = {collider, stop, false};
    walk points = {0};
    uint32_t edge = YARD_WALKED;
    size_t before_first = ends->start.count;
    path->count = 0;
    bool ok = add_start(&work, &points, &ends->start) &&
              add_line(&work, &points, yard_plane_centre(nav->layout, from), NO_OVERLAP);
    for (size_t i = 0; ok && i < run_path->runs.count; i++) {
        yard_run run = run_path->runs.items[i];
        if (run.direction != YARD_LINK_EDGE) {
            ok = add_steps(&work, &points, from, run, stop);
            from = yard_run_end(nav, from, run);
            continue;
        }
        ok = add_walk(&work, &points, before_first, 0, edge, path);
        from = yard_run_end(nav, from, run);
        edge = (uint32_t)run.length;
        points.items[0] = (waypoint){.point = yard_plane_centre(nav->layout, from)};
        points.count = 1;
        before_first = 0;
    }
    ok = ok && add_goal(&work, &points, &ends->goal) &&
         add_walk(&work, &points, before_first, ends->goal.count, edge, path);
    free(points.items);
    return ok;
}

bool yard_smooth_ends(const yard_collider *collider, const yard_path_ends *ends,
                      yard_polyline *path, yard_stop stop)
{
    if (ends->start.count + ends->goal.count == 0)
        return true;
    smoother work = {collider, stop, false};
    walk points = {0};
    const yard_polyline given = *path;
    *path = (yard_polyline){0};
    uint32_t edge = YARD_WALKED;
    bool ok = add_start(&work, &points, &ends->start);
    for (size_t i = 0; ok && i < given.count; i++) {
        if (given.items[i].link_edge != YARD_WALKED) {
            ok = add_walk(&work, &points, 0, 0, edge, path);
            edge = given.items[i].link_edge;
            points.count = 0;
        }
        ok = ok && add_line(&work, &points, given.items[i].point, NO_OVERLAP);
    }
    ok = ok && add_goal(&work, &points, &ends->goal) && add_walk(&work, &points, 0, 0, edge, path);
    free(points.items);
    free(given.items);
    return ok;
}
