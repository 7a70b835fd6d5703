#include "maps/query/probes/given_points.h"

#include "maps/nav/collider.h"
#include "maps/search/smooth.h"

enum { POINT_NS = 100, CELL_NS = 20 };

/* Undoes the rounding of an arc's point, which could change the cost of a line beside a border. */
static yard_point on_arc(const yard_nav_grid *nav, yard_point point)
{
    const yard_point level = yard_point_on_floor(nav, point, 0);
    const bool is_at_place = yard_is_cell_centre(nav, point) &&
                             yard_nav_cost_anywhere(nav, yard_plane_cell(nav->layout, point));
    return !is_at_place && yard_distance(level, yard_arc_point(level)) < YARD_POINT_ROUNDING
               ? yard_point_raised(nav, yard_arc_point(level), yard_point_floor(nav, point))
               : point;
}

/* Whether a reply could give a point this floor. */
static bool touches_floor(const yard_nav_grid *nav, yard_point point, bool is_unit_centre,
                          int32_t floor)
{
    for (unsigned direction = YARD_SOUTH_EAST; direction < YARD_DIRECTIONS; direction += 2) {
        const yard_point aside = {yard_step(direction).x, yard_step(direction).y};
        const yard_point near =
            yard_line_end(nav, point, yard_point_plus(point, aside, 3 * YARD_EDGE_ROUNDING));
        if (yard_point_absolute(nav, near, is_unit_centre).floor == floor)
            return true;
    }
    return false;
}

/* The end of a leg, which is the given point with this index. Where one flight of a stair lies over
 * another, a floor names a side of both of their edges, and the leg tells which is meant. */
static yard_point as_reached(const yard_nav_grid *nav, const yard_points_check *check, size_t index,
                             yard_segment leg)
{
    if (yard_line_arrives(nav, leg))
        return leg.to;
    const yard_point reached = yard_snapped_to_centre(nav, yard_line_end(nav, leg.from, leg.to));
    const yard_collider disc = yard_collider_for_replies(nav, false);
    const yard_point corner = {round(reached.x), round(reached.y)};
    const bool may_be_any_angle = yard_unit_is_square(nav) &&
                                  yard_distance(reached, corner) < disc.tolerance &&
                                  !yard_collider_fits(&disc, reached);
    return !may_be_any_angle &&
                   touches_floor(nav, reached, check->has_positions, check->points[index].floor)
               ? reached
               : leg.to;
}

static void settle_floors(const yard_nav_grid *nav, const yard_points_check *check, size_t end,
                          yard_bend *points)
{
    yard_point *from = &points[end - 1].point;
    yard_point *to = &points[end].point;
    if (yard_cheapest_way(nav, (yard_segment){*from, *to}, false) != YARD_WALKED)
        return;
    *to = as_reached(nav, check, end, (yard_segment){*from, *to});
    if (end == 1)
        *from = as_reached(nav, check, 0, (yard_segment){*to, *from});
}

yard_status yard_given_points(const yard_nav_grid *nav, const yard_points_check *check,
                              yard_polyline *path, yard_stop stop)
{
    if (!YARD_RESERVE(*path, check->count))
        return YARD_ERR_NOMEM;
    path->count = 0;
    for (size_t i = 0; i < check->count && yard_nav_touches_point(nav, check->points[i]); i++) {
        const yard_point point = yard_point_local(nav, check->points[i], check->has_positions);
        path->items[path->count++] =
            (yard_bend){i > 0 && i + 1 < check->count ? on_arc(nav, point) : point, YARD_WALKED};
        double walked = 0;
        if (i > 0 && yard_nav_has_ramps(nav)) {
            settle_floors(nav, check, i, path->items);
            walked = yard_line_length(nav, path->items[i - 1].point, point);
        }
        if (!yard_meter(stop, POINT_NS + (size_t)walked * CELL_NS))
            return YARD_STOPPED;
    }
    return path->count > 0 ? YARD_OK : YARD_OUT_OF_BOUNDS;
}

/* The lines from a point that pass near to some others, by their slopes against the first. */
typedef struct {
    yard_point from, ahead; /* on floor 0 */
    double passed, min_slope, max_slope;
} fan;

/* Whether the line to a point passes those before it. If so, the rest must pass this one too. */
static bool extend(fan *lines, yard_point point)
{
    const yard_point way = yard_point_minus(point, lines->from);
    if (lines->passed == 0)
        lines->ahead = yard_unit(way);
    const double along = yard_dot(lines->ahead, way);
    const double aside = yard_cross(lines->ahead, way);
    if (along <= lines->passed || aside / along < lines->min_slope ||
        aside / along > lines->max_slope)
        return false;
    lines->passed = along;
    lines->min_slope = fmax(lines->min_slope, (aside - YARD_EDGE_ROUNDING) / along);
    lines->max_slope = fmin(lines->max_slope, (aside + YARD_EDGE_ROUNDING) / along);
    return true;
}

/* The last point of the straight line from one. */
static size_t end_of_line(const yard_nav_grid *nav, const yard_polyline *given, size_t first,
                          yard_stop stop)
{
    const yard_bend *points = given->items;
    fan lines = {yard_point_on_floor(nav, points[first].point, 0), .min_slope = -INFINITY,
                 .max_slope = INFINITY};
    size_t last = first;
    while (last + 1 < given->count &&
           (last == first || !yard_is_cell_centre(nav, points[last].point))) {
        const yard_segment leg = {points[last].point, points[last + 1].point};
        yard_meter_only(stop, POINT_NS + (size_t)yard_line_length(nav, leg.from, leg.to) * CELL_NS);
        if (!extend(&lines, yard_point_on_floor(nav, leg.to, 0)) || !yard_line_arrives(nav, leg))
            break;
        last++;
    }
    return last > first ? last : first + 1;
}

bool yard_given_bends(const yard_nav_grid *nav, const yard_polyline *given, yard_polyline *bends,
                      yard_stop stop)
{
    bends->count = 0;
    for (size_t at = 0; at < given->count; at = end_of_line(nav, given, at, stop))
        if (!yard_meter(stop, POINT_NS) ||
            !YARD_PUSH(*bends, (yard_bend){given->items[at].point, YARD_WALKED}))
            return false;
    return true;
}

size_t yard_given_index(const yard_polyline *given, const yard_polyline *bends, size_t bend)
{
    size_t at = 0;
    for (size_t i = 1; i <= bend; i++)
        for (at++; yard_distance(given->items[at].point, bends->items[i].point) > 0;)
            at++;
    return at;
}
