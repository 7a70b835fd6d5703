/* From each point the line is stretched along the walk, by doubling and then halving, as far as it
 * will go. Then the points that a longer line can do without are dropped. */
#include "maps/search/smoothing/thin.h"

#include "maps/nav/surface_line.h"

enum { FARTHEST_SKIP = 16, TAUT_SKIP = 2 };

/* The part of a walk that is still in use. Only differences between its costs have meaning. */
typedef struct {
    yard_waypoint *items;
    size_t count;
} walk_span;

typedef struct {
    const yard_collider *collider;
    yard_stop stop;
    bool is_taut, is_stopped;
} thinner;

/* As seen from above. */
static yard_point way_between(const yard_nav_grid *nav, yard_point from, yard_point to)
{
    return yard_point_minus(yard_line_level(nav, (yard_segment){from, to}).to, from);
}

/* Whether a unit that gets to a point in a straight line from a bend has its centre in a wall. */
static bool is_in_wall(const yard_nav_grid *nav, yard_point bend, yard_point way)
{
    const yard_point at = yard_point_plus(bend, way, 1);
    return !yard_nav_cost_anywhere(nav->walls,
                                   yard_plane_cell(nav->layout, yard_unit_centre_at(nav, at))) &&
           !yard_line_may_meet_ramp(nav->walls, yard_centre_line(nav, (yard_segment){bend, at}), 0);
}

/* A line that fails nearly always does so beside a bend that it leaves out: it touches the corner
 * there, or crosses the wall that runs from it. Both are far quicker to test than the whole line.
 */
static bool is_blocked_at_bend(const thinner *work, const yard_waypoint *from,
                               const yard_waypoint *to, yard_point along)
{
    const yard_nav_grid *nav = work->collider->nav;
    const double square = yard_dot(along, along);
    if (square == 0 || work->collider->radius == 0 || from->overlaps || to->overlaps)
        return false;
    const yard_waypoint *bend = from + (to - from) / 2;
    const yard_point corner = bend->to_corner;
    const yard_point behind = yard_point_minus(way_between(nav, bend->point, from->point), corner);
    const bool has_corner = corner.x != 0 || corner.y != 0;
    const double radius = work->collider->radius - 1e-6;
    if (has_corner && yard_segment_gap((yard_segment){behind, yard_point_plus(behind, along, 1)},
                                       (yard_point){0, 0}) < radius * radius)
        return true;
    /* Where it is nearest, and half a cell into the corner's row and column. */
    const double shares[] = {-yard_dot(behind, along) / square,
                             along.y != 0 ? (copysign(0.5, corner.y) - behind.y) / along.y : 0,
                             along.x != 0 ? (copysign(0.5, corner.x) - behind.x) / along.x : 0};
    for (int i = 0; i < (has_corner ? 3 : 1); i++)
        if (shares[i] > 0 && shares[i] < 1 &&
            is_in_wall(nav, bend->point,
                       yard_point_plus(yard_point_plus(behind, corner, 1), along, shares[i])))
            return true;
    return false;
}

/* Whether a line can stand for the walk between two of its points. If so, *joined becomes the
 * second as it is reached by that. */
static bool can_join(thinner *work, const yard_waypoint *from, const yard_waypoint *to,
                     yard_waypoint *joined)
{
    const double tolerance = 1 + 1e-9;
    const yard_nav_grid *nav = work->collider->nav;
    const yard_point along = way_between(nav, from->point, to->point);
    work->is_stopped |=
        !yard_meter(work->stop, yard_collider_ns(work->collider, fabs(along.x) + fabs(along.y)));
    if (work->is_stopped || is_blocked_at_bend(work, from, to, along))
        return false;
    uint32_t highest_cost = 0;
    for (const yard_waypoint *at = from + 1; at <= to; at++)
        highest_cost = at->highest_cost > highest_cost ? at->highest_cost : highest_cost;
    const yard_line line =
        yard_collider_measure(work->collider, (yard_segment){from->point, to->point},
                              from->overlaps == YARD_OVERLAPS_AT_START,
                              to->overlaps == YARD_OVERLAPS_AT_GOAL, highest_cost);
    if (line.cost > (to->steered_cost - from->steered_cost) * tolerance)
        return false;
    const yard_waypoint next = yard_waypoint_after(nav, from, to->point, line, to->overlaps);
    if (next.cost - from->cost > (to->cost - from->cost) * tolerance)
        return false;
    *joined = *to;
    joined->cost = next.cost;
    joined->steered_cost = next.steered_cost;
    joined->highest_cost = next.highest_cost;
    return true;
}

static size_t stretch_from(thinner *work, const walk_span *points, size_t first,
                           yard_waypoint *joined)
{
    const yard_waypoint *from = &points->items[first];
    size_t reached = 1;
    size_t failed = points->count - first;
    for (size_t steps = first == 0 ? failed - 1 : 2; steps > reached && steps < failed;
         steps = 2 * reached < failed ? 2 * reached : (reached + failed) / 2)
        *(can_join(work, from, from + steps, joined) ? &reached : &failed) = steps;
    return first + reached;
}

/* A walk only gets cheaper, so a line that has failed is not tried again. */
static size_t skip_from(thinner *work, const walk_span *points, size_t first, yard_waypoint *joined)
{
    yard_waypoint *items = points->items;
    const uint32_t tried = items[first].tried;
    size_t last = first + (work->is_taut ? TAUT_SKIP : FARTHEST_SKIP);
    last = last < points->count ? last : points->count - 1;
    items[first].tried = items[last].number;
    for (; last > first + 1 && items[last].number > tried; last--)
        if (can_join(work, &items[first], &items[last], joined))
            return last;
    return first + 1;
}

static yard_waypoint cheaper_by(yard_waypoint point, double saved, double steered_saved)
{
    point.cost -= saved;
    point.steered_cost -= steered_saved;
    return point;
}

/* Keeps only the points that `next` leads to. Returns whether any went. */
static bool thin(thinner *work, walk_span *points,
                 size_t (*next)(thinner *, const walk_span *, size_t, yard_waypoint *))
{
    yard_waypoint *items = points->items;
    size_t kept = 0;
    yard_waypoint last = items[0];
    for (size_t at = 0; at + 1 < points->count && !work->is_stopped;) {
        yard_waypoint joined = items[at + 1];
        const size_t to = next(work, points, at, &joined);
        joined = cheaper_by(joined, items[at].cost - last.cost,
                            items[at].steered_cost - last.steered_cost);
        last.tried = items[at].tried;
        items[kept++] = last;
        last = joined;
        at = to;
    }
    items[kept++] = last;
    bool has_shrunk = kept < points->count;
    points->count = kept;
    return has_shrunk;
}

/* Whether a line can join the points beside one. Over that short way it may clip any cell. If so,
 * the costs of the walk's shorter side are moved to suit. */
static bool can_bypass(thinner *work, const walk_span *points, yard_waypoint three[3], size_t at)
{
    yard_waypoint joined;
    three[1].highest_cost = UINT32_MAX;
    if (!can_join(work, &three[0], &three[2], &joined))
        return false;
    const double saved = three[2].cost - joined.cost;
    const double steered_saved = three[2].steered_cost - joined.steered_cost;
    three[2].highest_cost = joined.highest_cost;
    if (2 * at < points->count) {
        three[0] = cheaper_by(three[0], -saved, -steered_saved);
        for (size_t i = 0; i < at; i++)
            points->items[i] = cheaper_by(points->items[i], -saved, -steered_saved);
    } else {
        three[2] = joined;
        for (size_t i = at + 1; i < points->count; i++)
            points->items[i] = cheaper_by(points->items[i], saved, steered_saved);
    }
    return true;
}

static bool drop(thinner *work, walk_span *points, size_t at)
{
    yard_waypoint *items = points->items;
    if (at == 0 || at + 1 >= points->count)
        return false;
    yard_waypoint three[3] = {items[at - 1], items[at], items[at + 1]};
    if (!can_bypass(work, points, three, at))
        return false;
    items[at + 1].highest_cost = three[2].highest_cost;
    if (2 * at < points->count--)
        points->items = memmove(items + 1, items, at * sizeof *items);
    else
        memmove(items + at, items + at + 1, (points->count - at) * sizeof *items);
    return true;
}

/* Moves a point one cell along the leg after it, or before it, if it can then be joined as it was.
 */
static void slide(thinner *work, walk_span *points, size_t at, bool is_forwards)
{
    const yard_nav_grid *nav = work->collider->nav;
    yard_waypoint *own = &points->items[at];
    if (at == 0 || at + 1 >= points->count)
        return;
    const yard_point way = way_between(nav, own->point, own[is_forwards ? 1 : -1].point);
    if (yard_length(way) < 2)
        return;
    const yard_point to =
        yard_line_end(nav, own->point, yard_point_plus(own->point, yard_unit(way), 1));
    yard_waypoint moved = yard_waypoint_at(nav, is_forwards ? own : own - 1, to, YARD_NO_OVERLAP);
    yard_waypoint three[3] = {is_forwards ? own[-1] : moved, *own, is_forwards ? moved : own[1]};
    if (!can_bypass(work, points, three, at))
        return;
    *own = three[is_forwards ? 2 : 0];
    own[1].highest_cost = is_forwards ? own[1].highest_cost : three[2].highest_cost;
}

static bool turns_back(const thinner *work, const walk_span *points, size_t at)
{
    const yard_nav_grid *nav = work->collider->nav;
    const yard_waypoint *own = &points->items[at];
    return at > 0 && at + 1 < points->count &&
           yard_dot(way_between(nav, own[-1].point, own->point),
                    way_between(nav, own->point, own[1].point)) < 0;
}

/* The centre of the first or last cell may lie behind the true end, which is so many points from
 * it. A line that was stretched to it would have to come back. */
static void drop_centre(thinner *work, walk_span *points, size_t from_end, bool is_first)
{
    for (bool is_centre = true; from_end > 0 && from_end < points->count; is_centre = false) {
        const size_t at = is_first ? from_end : points->count - 1 - from_end;
        if (!is_centre && !turns_back(work, points, at))
            return;
        if (!drop(work, points, at)) {
            if (is_centre)
                slide(work, points, at, is_first);
            return;
        }
    }
}

bool yard_thin(const yard_collider *collider, yard_walk *walk, uint32_t edge, yard_polyline *path,
               yard_stop stop)
{
    if (walk->points.count == 0)
        return true;
    thinner work = {collider, stop, walk->is_taut, false};
    walk_span points = {walk->points.items, walk->points.count};
    drop_centre(&work, &points, walk->before_first, true);
    drop_centre(&work, &points, walk->after_last, false);
    if (!walk->is_taut)
        thin(&work, &points, stretch_from);
    for (size_t i = 0; i < points.count; i++)
        points.items[i].number = (uint32_t)i;
    while (thin(&work, &points, skip_from))
        continue;
    if (work.is_stopped || !YARD_RESERVE(*path, path->count + points.count))
        return false;
    for (size_t i = 0; i < points.count; i++)
        path->items[path->count++] =
            (yard_bend){points.items[i].point, i == 0 ? edge : YARD_WALKED};
    return true;
}
