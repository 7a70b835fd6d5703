#include "maps/search/stop_short.h"

/* The line to the circle's nearest point is tried from this many of the last bends. */
enum { AIMED_BENDS = 3, CIRCLE_NS = 5 };

static bool is_in_range(const yard_nav_grid *nav, yard_segment line)
{
    return nav->floors.count == 1 ||
           yard_floor_of(nav->floors, yard_cell_under_centre(nav, line.from)) ==
               yard_floor_of(nav->floors, yard_cell_under_centre(nav, line.to)) ||
           yard_line_arrives(nav, line);
}

bool yard_circles_admit(const yard_circles *circles, yard_point point)
{
    const double rounding = 1e-9;
    for (size_t i = 0; i < circles->count; i++) {
        const yard_segment line = {point, circles->centres[i]};
        double beyond = yard_line_length(circles->nav, line.from, line.to) - circles->radius;
        if (circles->is_outside ? -beyond > rounding && is_in_range(circles->nav, line)
                                : beyond > rounding || !is_in_range(circles->nav, line))
            return false;
    }
    return true;
}

static double safe_radius(const yard_circles *circles)
{
    return fmax(0, circles->radius + (circles->is_outside ? 2 : -2) * YARD_POINT_ROUNDING);
}

/* The share of a level line from which on it may end as seen from above, or 1 if it only just may.
 */
static double crossing(const yard_circles *circles, yard_segment line)
{
    yard_point along = yard_point_minus(line.to, line.from);
    double square = yard_dot(along, along);
    double radius = safe_radius(circles);
    double share = circles->is_outside ? 0 : 1;
    for (size_t i = 0; i < circles->count; i++) {
        yard_point towards = yard_point_minus(
            yard_line_level(circles->nav, (yard_segment){line.from, circles->centres[i]}).to,
            line.from);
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

static bool admits_share(const yard_circles *circles, yard_segment line, double share)
{
    return yard_circles_admit(circles, yard_line_point_at(circles->nav, line, share));
}

/* The same over floors, where it may instead come into range or leave it at a ramp. */
static double crossing_over_floors(const yard_circles *circles, yard_segment line)
{
    const yard_segment level = yard_line_level(circles->nav, line);
    const double share = crossing(circles, level);
    if (circles->nav->floors.count == 1)
        return share;
    const double margin = 1e-3 / yard_distance(level.from, level.to);
    const bool is_admitted = share == 1 || admits_share(circles, line, share);
    if (is_admitted && (share < margin || !admits_share(circles, line, share - margin)))
        return share;
    double refused = is_admitted ? 0 : share;
    double admitted = is_admitted ? share : 1;
    while (admitted - refused > margin) {
        const double middle = (refused + admitted) / 2;
        *(admits_share(circles, line, middle) ? &admitted : &refused) = middle;
    }
    admitted += margin;
    return admitted < 1 && admits_share(circles, line, admitted) ? admitted : 1;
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
        const yard_point centre =
            yard_line_level(nav, (yard_segment){from, circles->centres[0]}).to;
        yard_point end = yard_point_plus(centre, yard_unit(yard_point_minus(from, centre)),
                                         safe_radius(circles));
        if (!yard_point_is_by_floor(nav, end, yard_point_floor(nav, from)))
            continue;
        end = yard_line_end(nav, from, end);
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
    leg.to = yard_line_point_at(collider->nav, leg, crossing_over_floors(circles, leg));
    yard_meter_only(stop,
                    yard_collider_ns(collider, yard_line_length(collider->nav, leg.from, leg.to)));
    /* It goes on to where it fits, unless its goal is against a wall. */
    if (yard_collider_can_follow(collider, leg, path->count == 2, end_overlaps))
        last->point = leg.to;
    if (circles->count == 1)
        aim(collider, circles, path);
}
