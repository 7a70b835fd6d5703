/* On squares, each stretch of steps over ground of one cost is pulled taut in its sleeve. The other
 * steps keep their cells' centres. Then the walk is thinned. */
#include "maps/search/smooth.h"

#include <stdlib.h>

#include "maps/nav/breach.h"
#include "maps/nav/fixed_cost.h"
#include "maps/search/smoothing/funnel.h"
#include "maps/search/smoothing/thin.h"

enum { STEP_NS = 50, METERED_STEPS = 1024 };

/* A sleeve is pulled with no stop check, so one that winds on for longer is ended. */
enum { MAX_CROSSINGS = 2 * YARD_MAX_SIDE };

/* A sleeve with no more than these is cheap to pull again. */
enum { FEW_CROSSINGS = 32 };

typedef struct {
    const yard_collider *collider;
    const yard_nav_grid *nav; /* the collider's */
    yard_stop stop;
    yard_walk walk;
    yard_sleeve sleeve; /* from the walk's last point, to the cell that the steps have come to */
    yard_funnel funnel;
} smoother;

static const yard_waypoint *last_of(const smoother *work)
{
    return &work->walk.points.items[work->walk.points.count - 1];
}

static yard_overlap overlap_at(const smoother *work, yard_point point, yard_overlap if_any)
{
    return if_any && !yard_collider_fits(work->collider, point) ? if_any : YARD_NO_OVERLAP;
}

static bool add_line(smoother *work, yard_point to, yard_overlap if_any)
{
    yard_waypoint next = {.point = to, .overlaps = overlap_at(work, to, if_any)};
    if (work->walk.points.count > 0)
        next = yard_waypoint_at(work->nav, last_of(work), to, next.overlaps);
    return YARD_PUSH(work->walk.points, next);
}

static bool add_start(smoother *work, const yard_access *start)
{
    for (size_t i = 0; i < start->count; i++)
        if (!add_line(work, start->points[i], YARD_OVERLAPS_AT_START))
            return false;
    return true;
}

static bool add_goal(smoother *work, const yard_access *goal)
{
    for (size_t i = goal->count; i-- > 0;)
        if (!add_line(work, goal->points[i], YARD_OVERLAPS_AT_GOAL))
            return false;
    return true;
}

/* What follows `from` after so long a way over ground like the sleeve's. */
static yard_waypoint over_sleeve(const smoother *work, yard_waypoint from, yard_point to,
                                 double length)
{
    const uint32_t cost = yard_nav_cost(work->nav, work->sleeve.first);
    return (yard_waypoint){
        to, from.cost + length * yard_nav_cost(work->nav->without_margin, work->sleeve.first),
        from.steered_cost + length * cost, cost, .overlaps = YARD_NO_OVERLAP};
}

/* The ways in which a sleeve's path may be better than one that bends and ends at centres. */
typedef struct {
    bool has_true_start, has_true_goal, has_circles;
} tautness;

/* Gives up what is likeliest to have spoilt a leg, which has so many before and after it. */
static bool give_up(tautness *tried, size_t before, size_t after)
{
    if (tried->has_true_start && before <= 1 && !(tried->has_true_goal && after < before))
        tried->has_true_start = false;
    else if (tried->has_true_goal && after <= 1)
        tried->has_true_goal = false;
    else
        tried->has_circles = false;
    return false;
}

/* Appends the funnel's path to the walk, up to `end`, unless the unit has no room for a leg or
 * would meet more expensive ground. The walk has room. */
static bool try_bends(smoother *work, yard_waypoint end, uint32_t highest_cost, tautness *tried)
{
    const size_t count = work->funnel.bends.count;
    for (size_t leg = 0; leg <= count; leg++) {
        const yard_waypoint from = *last_of(work);
        const yard_taut_bend bend =
            leg < count ? work->funnel.bends.items[leg] : (yard_taut_bend){.point = end.point};
        const yard_segment way = {from.point, bend.point};
        const bool is_near_end = leg <= 1 || leg + 1 >= count;
        const double length = yard_line_length(work->nav, way.from, way.to);
        yard_waypoint next = over_sleeve(work, from, way.to, length);
        next.overlaps = leg == count ? end.overlaps : YARD_NO_OVERLAP;
        if ((tried->has_circles && (is_near_end || !work->funnel.has_sure_circles)) ||
            (leg == 0 && tried->has_true_start) || (leg == count && tried->has_true_goal)) {
            yard_meter_only(work->stop, yard_collider_ns(work->collider, length));
            const yard_line line = yard_collider_measure(work->collider, way, from.overlaps,
                                                         next.overlaps, highest_cost);
            if (isinf(line.cost))
                return give_up(tried, leg, count - leg);
            next = yard_waypoint_after(work->nav, &from, way.to, line, next.overlaps);
        }
        next.to_corner = bend.to_corner;
        work->walk.points.items[work->walk.points.count++] = next;
    }
    return true;
}

/* Ends the sleeve, and adds its path to the walk. Given the way to a true goal, it adds that too.
 */
static bool pull_taut(smoother *work, const yard_access *goal)
{
    const double tolerance = 1 + 1e-9;
    yard_walk *walk = &work->walk;
    const yard_sleeve *sleeve = &work->sleeve;
    walk->after_last = goal ? goal->count : 0;
    if (sleeve->length == 0)
        return !goal || add_goal(work, goal);
    const size_t count = walk->points.count;
    const yard_waypoint first = *last_of(work);
    const yard_waypoint last =
        over_sleeve(work, first, yard_centre_of(sleeve->last), sleeve->length);
    tautness tried = {count == 2 && walk->before_first == 1, walk->after_last == 1,
                      work->nav->shape.radius > 0};
    const yard_waypoint true_goal =
        tried.has_true_goal
            ? yard_waypoint_at(work->nav, &last, goal->points[0],
                               overlap_at(work, goal->points[0], YARD_OVERLAPS_AT_GOAL))
            : last;
    /* A leg from an end that overlaps a wall seldom has room, and each failure is another pull. */
    if (sleeve->crossings.count > FEW_CROSSINGS) {
        tried.has_true_start &= !walk->points.items[0].overlaps;
        tried.has_true_goal &= !true_goal.overlaps;
    }
    for (;;) {
        const yard_waypoint *end = tried.has_true_goal ? &true_goal : &last;
        uint32_t highest_cost = end->highest_cost;
        if (tried.has_true_start && first.highest_cost > highest_cost)
            highest_cost = first.highest_cost;
        walk->points.items[count - 1] = first;
        walk->points.count = count - tried.has_true_start;
        if (!yard_meter(work->stop, sleeve->crossings.count * STEP_NS) ||
            !yard_funnel_pull(&work->funnel, sleeve,
                              (yard_segment){last_of(work)->point, end->point},
                              tried.has_circles ? work->collider->radius : 0) ||
            !YARD_RESERVE(walk->points, count + work->funnel.bends.count + 1))
            return false;
        if (!try_bends(work, *end, highest_cost, &tried))
            continue;
        if (!(tried.has_true_start || tried.has_true_goal || tried.has_circles) ||
            (last_of(work)->cost <= end->cost * tolerance &&
             last_of(work)->steered_cost <= end->steered_cost * tolerance))
            break;
        tried = (tautness){0};
    }
    walk->before_first -= tried.has_true_start;
    walk->after_last -= tried.has_true_goal;
    return walk->after_last == 0 || add_goal(work, goal);
}

/* A step that no sleeve holds. The next sleeve begins after it. */
static bool add_step(smoother *work, unsigned direction)
{
    const yard_nav_grid *nav = work->nav;
    const yard_cell from = work->sleeve.last;
    const yard_cell to = yard_nav_neighbour(nav, from, direction);
    if (!pull_taut(work, NULL))
        return false;
    double half = (yard_is_diagonal(direction) && !yard_nav_is_hex(nav) ? M_SQRT2 : 1) / 2;
    uint32_t costs[2] = {yard_nav_cost(nav, from), yard_nav_cost(nav, to)};
    const yard_waypoint last = *last_of(work);
    yard_sleeve_begin(&work->sleeve, nav, to);
    return YARD_PUSH(
        work->walk.points,
        (yard_waypoint){yard_plane_centre(nav->layout, to),
                        last.cost + half * yard_step_cost_sum(nav->without_margin, from, direction),
                        last.steered_cost + half * (costs[0] + costs[1]),
                        costs[costs[1] > costs[0]], .overlaps = YARD_NO_OVERLAP});
}

static bool has_room(const yard_collider *disc, yard_segment line, bool breaches)
{
    return yard_collider_can_sweep(disc, line) &&
           (breaches || !yard_collider_meets_breach(disc, line));
}

/* A disc that has no room for a straight step between hexes bends it (unit_shape.h). */
static bool add_bent_step(smoother *work, unsigned direction)
{
    const yard_collider *disc = work->collider;
    const yard_cell from = work->sleeve.last;
    const yard_cell to = yard_nav_neighbour(disc->nav, from, direction);
    const yard_segment step = {yard_plane_centre(disc->nav->layout, from),
                               yard_plane_centre(disc->nav->layout, to)};
    const bool breaches = yard_is_breached(disc->nav, from) || yard_is_breached(disc->nav, to);
    if (has_room(disc, step, breaches))
        return add_step(work, direction);
    const yard_segment level = yard_line_level(disc->nav, step);
    yard_point bend = yard_line_end(disc->nav, step.from, yard_step_bend(level, 1));
    if (!has_room(disc, (yard_segment){step.from, bend}, breaches) ||
        !has_room(disc, (yard_segment){bend, step.to}, breaches))
        bend = yard_line_end(disc->nav, step.from, yard_step_bend(level, 2));
    yard_sleeve_begin(&work->sleeve, work->nav, to);
    return add_line(work, bend, YARD_NO_OVERLAP) && add_line(work, step.to, YARD_NO_OVERLAP);
}

static bool add_hex_steps(smoother *work, yard_run run)
{
    const yard_grid grid = work->nav->layout;
    const bool may_bend = work->nav->shape.radius > 0;
    for (int32_t i = 0; i < run.length; i++) {
        unsigned direction =
            yard_hex_directions(grid, run.direction)[yard_hex_is_shifted(grid, work->sleeve.last)];
        if (!(may_bend ? add_bent_step(work, direction) : add_step(work, direction)) ||
            !yard_meter(work->stop, may_bend ? yard_collider_ns(work->collider, 1) : STEP_NS))
            return false;
    }
    return true;
}

/* A sleeve knows nothing of walls to breach, nor of true costs that a margin evens out. */
static bool has_sleeves(const yard_nav_grid *nav)
{
    return !yard_nav_is_hex(nav) && !nav->rules.profile->traits.profile.breaches &&
           (!yard_nav_has_wall_margin(nav) || yard_nav_is_even(nav->without_margin));
}

static bool add_straight_step(smoother *work, unsigned direction)
{
    int32_t added =
        has_sleeves(work->nav) ? yard_sleeve_extend(&work->sleeve, (yard_run){direction, 1}) : 0;
    return added > 0 || (added == 0 && add_step(work, direction));
}

static bool is_open(const yard_nav_grid *nav, yard_cell place)
{
    return yard_nav_cost(nav, place) > 0 && !yard_is_breached(nav, place);
}

/* A diagonal step with a wall on just one side becomes two straight ones, by the free side. */
static bool add_step_round_corner(smoother *work, unsigned diagonal)
{
    const yard_nav_grid *nav = work->nav;
    const yard_cell from = work->sleeve.last;
    const unsigned sides[2] = {diagonal - 1, (diagonal + 1) % YARD_DIRECTIONS};
    const bool is_free[2] = {is_open(nav, yard_nav_neighbour(nav, from, sides[0])),
                             is_open(nav, yard_nav_neighbour(nav, from, sides[1]))};
    if (is_free[0] == is_free[1])
        return add_step(work, diagonal);
    return add_straight_step(work, sides[is_free[1]]) && add_straight_step(work, sides[is_free[0]]);
}

static bool add_square_steps(smoother *work, yard_run run)
{
    const bool may_cut_corners =
        yard_is_diagonal(run.direction) && yard_nav_diagonal(work->nav) != YARD_DIAGONAL_CLEAR;
    while (run.length > 0) {
        const yard_run part = {run.direction, yard_min(run.length, METERED_STEPS)};
        const int32_t added = has_sleeves(work->nav) ? yard_sleeve_extend(&work->sleeve, part) : 0;
        const bool has_ended = added < part.length;
        if (added < 0 || !yard_meter(work->stop, (size_t)(added + 1) * STEP_NS) ||
            (has_ended && !(may_cut_corners ? add_step_round_corner(work, run.direction)
                                            : add_step(work, run.direction))))
            return false;
        run.length -= added + has_ended;
        if (work->sleeve.crossings.count < MAX_CROSSINGS)
            continue;
        if (!pull_taut(work, NULL))
            return false;
        yard_sleeve_begin(&work->sleeve, work->nav, work->sleeve.last);
    }
    return true;
}

static bool begin_walk(smoother *work, const yard_access *start, yard_cell first)
{
    work->walk.points.count = 0;
    work->walk.before_first = start ? start->count : 0;
    work->walk.is_taut = has_sleeves(work->nav) && yard_nav_is_even(work->nav);
    yard_sleeve_begin(&work->sleeve, work->nav, first);
    return (!start || add_start(work, start)) &&
           add_line(work, yard_plane_centre(work->nav->layout, first), YARD_NO_OVERLAP);
}

bool yard_smooth(const yard_collider *collider, yard_cell from, const yard_run_path *run_path,
                 const yard_path_ends *ends, yard_polyline *path, yard_stop stop)
{
    const yard_nav_grid *nav = collider->nav;
    smoother work = {collider, nav, .stop = stop};
    uint32_t edge = YARD_WALKED;
    path->count = 0;
    bool ok = begin_walk(&work, &ends->start, from);
    for (size_t i = 0; ok && i < run_path->runs.count; i++) {
        const yard_run run = run_path->runs.items[i];
        if (run.direction != YARD_LINK_EDGE) {
            ok = yard_nav_is_hex(nav) ? add_hex_steps(&work, run) : add_square_steps(&work, run);
            continue;
        }
        ok = pull_taut(&work, NULL) && yard_thin(collider, &work.walk, edge, path, stop) &&
             begin_walk(&work, NULL, yard_run_end(nav, work.sleeve.last, run));
        edge = (uint32_t)run.length;
    }
    ok = ok && pull_taut(&work, &ends->goal) && yard_thin(collider, &work.walk, edge, path, stop);
    free(work.walk.points.items);
    free(work.sleeve.crossings.items);
    yard_funnel_clear(&work.funnel);
    return ok;
}

bool yard_smooth_ends(const yard_collider *collider, const yard_path_ends *ends,
                      yard_polyline *path, yard_stop stop)
{
    if (ends->start.count + ends->goal.count == 0)
        return true;
    smoother work = {collider, collider->nav, .stop = stop};
    const yard_polyline given = *path;
    *path = (yard_polyline){0};
    uint32_t edge = YARD_WALKED;
    bool ok = add_start(&work, &ends->start);
    for (size_t i = 0; ok && i < given.count; i++) {
        if (given.items[i].link_edge != YARD_WALKED) {
            ok = yard_thin(collider, &work.walk, edge, path, stop);
            edge = given.items[i].link_edge;
            work.walk.points.count = 0;
        }
        ok = ok && add_line(&work, given.items[i].point, YARD_NO_OVERLAP);
    }
    ok = ok && add_goal(&work, &ends->goal) && yard_thin(collider, &work.walk, edge, path, stop);
    free(work.walk.points.items);
    free(given.items);
    return ok;
}
