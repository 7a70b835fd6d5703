/* Each bend gets a circle, and the path becomes arcs on those with tangents between them. A circle
 * is first tried inside its bend. The wall that made the bend is usually there, so next the path
 * swings wide and passes through the bend's point; then the radius shrinks, and both are tried
 * again. A circle with no radius is the bend as it was. */
#include <stdlib.h>

#include "maps/search/smooth.h"

enum { LAST_ATTEMPT = 16, BEND_NS = 1000 };

static const double shrinking = 0.7;
static const double min_chord_cosine = 0.98;
static const double swing_margin = 0.02; /* of a wide swing, beyond what its chords cut off */

typedef struct {
    int attempt;
    yard_point centre;  /* on floor 0 */
    double radius;      /* positive for a turn clockwise */
    yard_point in, out; /* the unit's headings */
    yard_line leg;      /* that leaves the bend */
    uint32_t own_cost;  /* of the bend's cell; its arc enters none that is more expensive */
} circle;

typedef struct {
    const yard_collider *collider;
    bool start_overlaps, end_overlaps; /* a wall */
    const yard_bend *bends;
    circle *circles;
    size_t count;
    double radius;
    yard_stop stop;
} rounder;

static yard_point from_above(const rounder *work, size_t bend)
{
    return yard_point_on_floor(work->collider->nav, work->bends[bend].point, 0);
}

static void place_circle(const rounder *work, size_t at)
{
    circle *own = &work->circles[at];
    const yard_point bend = from_above(work, at);
    own->centre = bend;
    own->radius = 0;
    if (own->attempt == LAST_ATTEMPT)
        return;
    yard_point in = yard_unit(yard_point_minus(bend, from_above(work, at - 1)));
    yard_point out = yard_unit(yard_point_minus(from_above(work, at + 1), bend));
    double radius = work->radius;
    for (int i = 0; i < own->attempt / 2; i++)
        radius *= shrinking;
    double half_cosine = yard_length(yard_point_plus(in, out, 1)) / 2;
    double inwards = own->attempt % 2 ? radius * (1 + min_chord_cosine) / 2 - swing_margin
                                      : radius / fmax(half_cosine, 1e-3);
    own->centre = yard_point_plus(bend, yard_unit(yard_point_minus(out, in)), inwards);
    own->radius = yard_cross(in, out) > 0 ? radius : -radius;
}

/* It has the floor that the line from the bend leads to. It is infinite if it is far outside. */
static yard_point point_on(const rounder *work, const circle *own, yard_point heading)
{
    const yard_nav_grid *nav = work->collider->nav;
    const yard_point bend = work->bends[own - work->circles].point;
    if (own->radius == 0)
        return bend;
    const yard_point point =
        yard_arc_point(yard_point_plus(own->centre, yard_point_turned(heading), -own->radius));
    return yard_point_is_by_floor(nav, point, 0) ? yard_line_end(nav, bend, point)
                                                 : (yard_point){INFINITY, INFINITY};
}

static bool is_at(yard_point point, const yard_bend *bend)
{
    return point.x == bend->point.x && point.y == bend->point.y;
}

static double cost_between(const rounder *work, yard_point from, yard_point to,
                           uint32_t highest_cost)
{
    const double far = 4.0 * YARD_MAX_SIDE * work->collider->nav->floors.count;
    if (fabs(from.x) + fabs(from.y) + fabs(to.x) + fabs(to.y) > far)
        return INFINITY;
    if (work->collider->radius == 0)
        return yard_line_measure(work->collider->nav, from, to, highest_cost).cost;
    return yard_collider_measure(work->collider, (yard_segment){from, to},
                                 work->start_overlaps && is_at(from, work->bends),
                                 work->end_overlaps && is_at(to, work->bends + work->count - 1),
                                 highest_cost)
        .cost;
}

/* Whether a tangent may replace a leg. It may cost more only for its extra length, at the leg's
 * lowest cost. */
static bool can_stand_for_leg(const rounder *work, size_t at, yard_point from, yard_point to)
{
    yard_line leg = work->circles[at].leg;
    const double cost = cost_between(work, from, to, leg.highest_cost);
    if (isinf(cost))
        return false;
    double longer_by = yard_line_length(work->collider->nav, from, to) -
                       yard_distance(from_above(work, at), from_above(work, at + 1));
    return cost <= (leg.cost + longer_by * leg.cheapest) + 1e-3 * leg.highest_cost;
}

/* Sets the headings at both ends of the tangent from a circle to the next. */
static bool lay_tangent(const rounder *work, size_t at)
{
    circle *from = &work->circles[at];
    circle *to = from + 1;
    yard_point between = yard_point_minus(to->centre, from->centre);
    double aside = to->radius - from->radius;
    double square = yard_dot(between, between);
    if (from->radius == 0 && to->radius == 0)
        return true;
    if (square <= aside * aside)
        return false;
    yard_point along = yard_point_times(between, sqrt(square - aside * aside) / square);
    from->out = to->in = yard_point_plus(along, yard_point_turned(between), -aside / square);
    return can_stand_for_leg(work, at, point_on(work, from, from->out), point_on(work, to, to->in));
}

/* Checks the chords from one heading to another, or else adds their ends to `rounded`. */
static bool follow_arc(const rounder *work, const circle *own, yard_point first, yard_point last,
                       yard_polyline *rounded)
{
    if (yard_dot(first, last) < min_chord_cosine) {
        yard_point middle = yard_unit(yard_point_plus(first, last, 1));
        return follow_arc(work, own, first, middle, rounded) &&
               follow_arc(work, own, middle, last, rounded);
    }
    if (rounded)
        return YARD_PUSH(*rounded, (yard_bend){point_on(work, own, last), YARD_WALKED});
    return !isinf(
        cost_between(work, point_on(work, own, first), point_on(work, own, last), own->own_cost));
}

static bool has_sound_arc(const rounder *work, const circle *own)
{
    return own->radius == 0 || (yard_cross(own->in, own->out) * own->radius > 1e-9 &&
                                follow_arc(work, own, own->in, own->out, NULL));
}

/* An arc that turns backwards is crowded by a neighbour, so the larger of them gives way. */
static size_t circle_to_change(const rounder *work, size_t at, bool has_tangent)
{
    const circle *own = &work->circles[at];
    if (has_tangent && yard_cross(own->in, own->out) * own->radius > 1e-9)
        return at;
    size_t chosen = own[1].attempt < own->attempt ? at + 1 : at;
    return has_tangent && own[-1].attempt < work->circles[chosen].attempt ? at - 1 : chosen;
}

/* Charges for a bend and the leg from it. False if it must stop. */
static bool meter_bend(const rounder *work, size_t at)
{
    double length =
        at + 1 < work->count ? yard_distance(from_above(work, at), from_above(work, at + 1)) : 0;
    return yard_meter(work->stop, BEND_NS + yard_collider_ns(work->collider, length));
}

static bool fit_circles(const rounder *work)
{
    for (size_t at = 0; at + 1 < work->count;) {
        if (!meter_bend(work, at))
            return false;
        bool has_tangent = lay_tangent(work, at);
        if (has_tangent && has_sound_arc(work, &work->circles[at])) {
            at++;
            continue;
        }
        size_t changed = circle_to_change(work, at, has_tangent);
        work->circles[changed].attempt++;
        place_circle(work, changed);
        at = changed - 1;
    }
    return true;
}

static bool start_circles(const rounder *work)
{
    const yard_nav_grid *nav = work->collider->nav;
    for (size_t at = 0; at < work->count; at++) {
        const yard_bend *bend = &work->bends[at];
        bool is_left_on_foot = at + 1 < work->count && bend[1].link_edge == YARD_WALKED;
        work->circles[at].attempt =
            is_left_on_foot && at > 0 && bend->link_edge == YARD_WALKED ? 0 : LAST_ATTEMPT;
        work->circles[at].own_cost =
            yard_nav_is_even(nav) ? nav->component_tree->cheapest : yard_cost_at(nav, bend->point);
        if (is_left_on_foot)
            work->circles[at].leg =
                yard_line_measure_allowed(nav, bend->point, bend[1].point, UINT32_MAX);
        place_circle(work, at);
        if (!meter_bend(work, at))
            return false;
    }
    return true;
}

bool yard_round_bends(const yard_collider *collider, const yard_polyline *path, double radius,
                      yard_polyline *rounded, yard_stop stop)
{
    const rounder work = {.collider = collider,
                          .start_overlaps = !yard_collider_fits(collider, path->items[0].point),
                          .end_overlaps =
                              !yard_collider_fits(collider, path->items[path->count - 1].point),
                          .bends = path->items,
                          .circles = calloc(path->count + 1, sizeof(circle)),
                          .count = path->count,
                          .radius = radius,
                          .stop = stop};
    if (!work.circles)
        return false;
    bool ok = start_circles(&work) && fit_circles(&work);
    rounded->count = 0;
    for (size_t at = 0; ok && at < path->count; at++) {
        const circle *own = &work.circles[at];
        ok = own->radius == 0
                 ? YARD_PUSH(*rounded, path->items[at])
                 : YARD_PUSH(*rounded, (yard_bend){point_on(&work, own, own->in), YARD_WALKED}) &&
                       follow_arc(&work, own, own->in, own->out, rounded);
        ok = ok && yard_meter(stop, BEND_NS);
    }
    free(work.circles);
    return ok;
}
