#include "maps/search/stop_short.h"

/* The line to the circle's nearest point is tried from this many of the last bends. */
enum { AIMED_BENDS = 3, CIRCLE_NS = 5 };

bool yard_circles_admit(const yard_circles *circles, yard_point point)
{
    const double rounding = 1e-9;
    for (size_t i = 0; i < circles->count; i++) {
        double beyond = yard_distance(point, circles->centres[i]) - circles->radius;
        if ((circles->is_outside ? -beyond : beyond) > rounding)
            return false;
    }
    return true;
}

static double safe_radius(const yard_circles *circles)
{
    return fmax(0, circles->radius + (circles->is_outside ? 2 : -2) * YARD_POINT_ROUNDING);
}

/* The share of a line from which on it may end, or 1 if it only just may. */
static double crossing(const yard_circles *circles, yard_segment line)
{
    yard_point along = yard_point_minus(line.to, line.from);
    double square = yard_dot(along, along);
    double radius = safe_radius(circles);
    double share = circles->is_outside ? 0 : 1;
    for (size_t i = 0; i < circles->count; i++) {
        yard_point towards = yard_point_minus(circles->centres[i], line.from);
        double nearest = yard_dot(towards, along) / square;
        double aside = yard_cross(towards, along);
        double half_chord = (radius * radius - aside * aside / square) / square;
        if (half_chord < 0)
            continue;
        half_chord = sqrt(half_chord);
        if (!circles->is_outside)
            share = nearest - half_chord;
        else if (nearest - half_chord < 1)
            share = fmax(share, nearest + half_chord);
    }
    return share > 0 && share < 1 ? share : 1;
}

/* Replaces the last legs by one straight to the circle, if that costs no more. */
static void aim(const yard_collider *collider, const yard_circles *circles, yard_polyline *path)
{
    const yard_nav_grid *nav = collider->nav;
    const size_t count = path->count;
    double cost = 0;
    uint32_t highest_cost = 0;
    for (size_t at = count - 1;
         at > 0 && at + AIMED_BENDS >= count && path->items[at].link_edge == YARD_WALKED; at--) {
        yard_point from = path->items[at - 1].point;
        yard_line leg = yard_line_measure_allowed(nav, from, path->items[at].point, UINT32_MAX);
        cost += leg.cost;
        highest_cost = leg.highest_cost > highest_cost ? leg.highest_cost : highest_cost;
        yard_point outwards = yard_unit(yard_point_minus(from, circles->centres[0]));
        yard_point end = yard_point_plus(circles->centres[0], outwards, safe_radius(circles));
        if (yard_circles_admit(circles, from) || !yard_circles_admit(circles, end) ||
            !yard_collider_fits(collider, end))
            continue;
        bool overlaps = at == 1 && !yard_collider_fits(collider, from);
        yard_line line = yard_collider_measure(collider, (yard_segment){from, end}, overlaps, false,
                                               highest_cost);
        if (line.cost <= cost) {
            path->items[at].point = end;
            path->count = at + 1;
            cost = line.cost;
        }
    }
}

void yard_stop_short(const yard_collider *collider, const yard_circles *circles,
                     yard_polyline *path, yard_stop stop)
{
    if (!yard_circles_admit(circles, path->items[path->count - 1].point))
        return;
    bool end_overlaps = !yard_collider_fits(collider, path->items[path->count - 1].point);
    while (path->count > 1 && yard_circles_admit(circles, path->items[path->count - 2].point)) {
        yard_meter_only(stop, circles->count * CIRCLE_NS);
        path->count--;
    }
    yard_bend *last = &path->items[path->count - 1];
    if (path->count == 1 || last->link_edge != YARD_WALKED)
        return;
    yard_segment leg = {last[-1].point, last->point};
    leg.to = yard_segment_at(leg, crossing(circles, leg));
    yard_meter_only(stop, yard_collider_ns(collider, yard_distance(leg.from, leg.to)));
    /* It goes on to where it fits, unless its goal is against a wall. */
    if (yard_collider_can_follow(collider, leg, path->count == 2, end_overlaps))
        last->point = leg.to;
    if (circles->count == 1)
        aim(collider, circles, path);
}
