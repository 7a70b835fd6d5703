#include "maps/nav/collider.h"

#include "maps/nav/breach.h"
#include "maps/nav/closure.h"
#include "maps/nav/place_walk.h"
#include "maps/nav/point_sweep.h"
#include "maps/nav/surface_disc.h"
#include "maps/nav/wall_distance.h"

static const double min_radius = 0.001;

/* Backing out is tested in pieces, each against the clearance at its start. */
static const double piece = 0.25;

/* With less clearance than this a centre could slip through a wall, so it must first get this far
 * from the wall, within `first_step`. */
static const double min_clearance = 0.001;
static const double first_step = 0.02;

static const yard_backing no_backing;

yard_collider yard_collider_of(const yard_nav_grid *nav, bool is_any_angle)
{
    const double tolerance = 1e-9;
    const yard_unit_shape shape = nav->shape;
    if (yard_unit_is_square(nav))
        return (yard_collider){nav, is_any_angle ? 0 : YARD_UNIT_RADIUS, shape.size / 2.0,
                               tolerance};
    double radius = shape.radius > 0
                        ? fmax(shape.radius, min_radius)
                        : YARD_HEX_HALF_EDGE + (shape.size - 1) * YARD_HEX_LINE_SPACING;
    return (yard_collider){nav, radius, radius, tolerance};
}

yard_collider yard_collider_for_replies(const yard_nav_grid *nav, bool is_any_angle)
{
    yard_collider collider = yard_collider_of(nav, is_any_angle);
    collider.tolerance = 5 * YARD_POINT_ROUNDING;
    return collider;
}

/* The way of the unit's centre among the real walls. */
static yard_track centre_track(const yard_nav_grid *nav, yard_segment line)
{
    return (yard_track){nav->walls, yard_cell_under_centre(nav, line.from),
                        yard_centre_line(nav, yard_line_level(nav, line))};
}

/* That of a square unit's disc in its own grid. */
static yard_track place_track(const yard_nav_grid *nav, yard_segment line)
{
    return (yard_track){nav, yard_place_under(nav, line.from), yard_line_level(nav, line)};
}

bool yard_collider_can_bend(const yard_collider *collider, yard_segment line, yard_point after)
{
    return collider->radius > 0 ||
           yard_point_can_bend(collider->nav, line, after, collider->tolerance);
}

/* A query may close places that the walls leave open, as it does in a zone of control. */
static bool enters_closed_place(const yard_collider *collider, yard_segment line)
{
    const yard_nav_grid *nav = collider->nav;
    if (!nav->filter.apply)
        return false;
    yard_place_walk walk = yard_place_walk_begin(nav, line);
    do {
        if (yard_is_closed(nav, walk.places.cell))
            return true;
    } while (yard_place_walk_next(&walk));
    return false;
}

static bool disc_can_sweep(const yard_nav_grid *nav, yard_segment line, double radius,
                           bool is_among_walls)
{
    const yard_nav_grid *grid = is_among_walls ? nav->walls : nav;
    const yard_segment level = yard_line_level(nav, line);
    const yard_segment track = is_among_walls ? yard_centre_line(nav, level) : level;
    if (level.to.y == line.to.y && yard_disc_can_sweep(grid, track.from, track.to, radius))
        return true;
    if (!yard_nav_has_ramps(nav) || !yard_line_may_meet_ramp(grid, track, radius))
        return false;
    return is_among_walls ? yard_surface_can_sweep(centre_track(nav, line),
                                                   yard_cell_under_centre(nav, line.to), radius)
                          : yard_surface_can_sweep(place_track(nav, line),
                                                   yard_place_under(nav, line.to), radius);
}

bool yard_collider_can_sweep(const yard_collider *collider, yard_segment line)
{
    const yard_nav_grid *nav = collider->nav;
    if (collider->radius == 0)
        return yard_point_can_sweep(nav, line, collider->tolerance);
    const bool is_among_walls = !yard_unit_is_square(nav) && nav->walls != nav->without_margin;
    return disc_can_sweep(nav, line, collider->radius - collider->tolerance, is_among_walls) &&
           !(is_among_walls && enters_closed_place(collider, line));
}

bool yard_collider_fits(const yard_collider *collider, yard_point at)
{
    if (collider->radius == 0)
        return yard_point_fits(collider->nav, at, collider->tolerance);
    return yard_collider_can_sweep(collider, (yard_segment){at, at});
}

double yard_collider_clearance(const yard_collider *collider, yard_point at)
{
    const yard_nav_grid *nav = collider->nav;
    const yard_segment still = {at, at};
    return yard_nav_has_ramps(nav)
               ? yard_surface_wall_distance(centre_track(nav, still), collider->true_radius)
               : yard_wall_distance(nav->walls, yard_centre_line(nav, still),
                                    collider->true_radius);
}

static yard_segment part_of(const yard_collider *collider, yard_segment line, double length,
                            double first, double last)
{
    return (yard_segment){yard_line_point_at(collider->nav, line, first / length),
                          yard_line_point_at(collider->nav, line, last / length)};
}

/* This and the next ignore the floor of the line's end. */
static bool keeps_clearance(const yard_collider *collider, yard_segment line, double clearance)
{
    const yard_nav_grid *nav = collider->nav;
    const double max = fmax(clearance, min_clearance) - YARD_TOUCHING - collider->tolerance;
    if (enters_closed_place(collider, line))
        return false;
    return yard_nav_has_ramps(nav)
               ? !yard_surface_wall_is_within(centre_track(nav, line), max)
               : !yard_wall_is_within(nav->walls, yard_centre_line(nav, yard_line_level(nav, line)),
                                      max);
}

static bool centre_can_move(const yard_nav_grid *nav, yard_segment line)
{
    const yard_track track = centre_track(nav, line);
    const yard_point from = yard_point_over(nav->walls, track.level.from, track.first);
    return !isinf(yard_line_measure(nav->walls, from,
                                    yard_line_end(nav->walls, from, track.level.to), UINT32_MAX)
                      .cost);
}

yard_backing yard_back_out(const yard_collider *collider, yard_segment line, double limit,
                           bool until_it_fits)
{
    double length = yard_line_length(collider->nav, line.from, line.to);
    double last = fmin(length, limit);
    yard_backing done = {0, yard_collider_clearance(collider, line.from)};
    if (done.clearance < min_clearance && last > 0) {
        if (!centre_can_move(collider->nav,
                             part_of(collider, line, length, 0, fmin(last, first_step))))
            return done;
        done.length = fmin(last, first_step);
    }
    for (int pieces = 1; done.length < last; pieces++) {
        double next = fmin(pieces * piece, last);
        yard_segment part = part_of(collider, line, length, done.length, next);
        if (!keeps_clearance(collider, part, done.clearance))
            break;
        done = (yard_backing){next, yard_collider_clearance(collider, part.to)};
        if (until_it_fits && done.clearance >= collider->true_radius &&
            yard_collider_fits(collider, part.to))
            break;
    }
    return done;
}

bool yard_collider_can_join(const yard_collider *collider, yard_segment line, yard_backing from,
                            yard_backing to)
{
    if (from.length == 0 && to.length == 0 && yard_collider_can_sweep(collider, line))
        return true;
    if (!yard_line_arrives(collider->nav, line))
        return false;
    double length = yard_line_length(collider->nav, line.from, line.to);
    double left = length - from.length - to.length;
    if (left <= 0)
        return length > 0;
    yard_segment rest = part_of(collider, line, length, from.length, length - to.length);
    if (from.length + to.length > 0 && yard_collider_can_sweep(collider, rest))
        return true;
    /* Between ends that both overlap, the clearance may peak inside a piece. */
    return from.clearance > 0 && to.clearance > 0 && left <= 2 * piece &&
           keeps_clearance(collider, rest, fmin(from.clearance, to.clearance));
}

bool yard_collider_can_follow(const yard_collider *collider, yard_segment line, bool from_overlaps,
                              bool to_overlaps)
{
    if (!from_overlaps && !to_overlaps)
        return yard_collider_can_sweep(collider, line);
    const double limit = yard_backing_limit(collider->nav);
    const yard_segment back = {line.to, line.from};
    /* Most lines fail in the middle, which is quicker to test. */
    double length = yard_line_length(collider->nav, line.from, line.to);
    double first = from_overlaps ? limit : 0;
    double last = to_overlaps ? length - limit : length;
    bool is_long = last > first + 2 * piece;
    if (is_long &&
        (!yard_collider_can_sweep(collider, part_of(collider, line, length, first, last)) ||
         !yard_line_arrives(collider->nav, line)))
        return false;
    yard_backing from = from_overlaps ? yard_back_out(collider, line, limit, true) : no_backing;
    yard_backing to = to_overlaps ? yard_back_out(collider, back, limit, true) : no_backing;
    if (!is_long)
        return yard_collider_can_join(collider, line, from, to);
    /* These overlap the middle, so that no corner lies just where two parts meet. */
    return (!from_overlaps ||
            yard_collider_can_sweep(collider,
                                    part_of(collider, line, length, from.length, first + piece))) &&
           (!to_overlaps ||
            yard_collider_can_sweep(
                collider, part_of(collider, line, length, last - piece, length - to.length)));
}

static bool is_centre_of(const yard_nav_grid *nav, yard_point point, yard_cell cell)
{
    return yard_distance(point, yard_plane_centre(nav->layout, cell)) == 0;
}

bool yard_collider_meets_breach(const yard_collider *collider, yard_segment line)
{
    const yard_nav_grid *nav = collider->nav;
    const double radius = collider->radius - collider->tolerance;
    if (!nav->rules.profile->traits.profile.breaches)
        return false;
    const yard_track track =
        yard_unit_is_square(nav) ? place_track(nav->unfiltered, line) : centre_track(nav, line);
    return yard_nav_has_ramps(nav) ? yard_surface_meets_breach(track, radius)
                                   : yard_disc_meets_breach(track.grid, track.level, radius);
}

/* Such a run overlaps only what its places do. A disc's steps between hexes may overlap more. */
static bool is_straight_run(const yard_nav_grid *nav, yard_segment line)
{
    yard_cell from = yard_plane_cell(nav->layout, line.from);
    yard_cell to = yard_plane_cell(nav->layout, line.to);
    yard_cell way = yard_grid_offset(nav->layout, yard_cell_on_floor(nav->floors, from, 0),
                                     yard_cell_on_floor(nav->floors, to, 0));
    bool is_hex = yard_nav_is_hex(nav);
    return is_centre_of(nav, line.from, from) && is_centre_of(nav, line.to, to) &&
           (way.x == 0 || way.y == 0 || (is_hex && way.x == -way.y)) &&
           !(is_hex && nav->shape.radius > 0);
}

yard_line yard_collider_measure(const yard_collider *collider, yard_segment line,
                                bool from_overlaps, bool to_overlaps, uint32_t highest_cost)
{
    return yard_collider_can_follow(collider, line, from_overlaps, to_overlaps) &&
                   (!yard_collider_meets_breach(collider, line) ||
                    is_straight_run(collider->nav, line))
               ? yard_line_measure_allowed(collider->nav, line.from, line.to, highest_cost)
               : (yard_line){.cost = INFINITY};
}

bool yard_is_diagonal_step(const yard_nav_grid *nav, yard_segment line)
{
    yard_cell from = yard_cell_under(line.from);
    yard_cell to = yard_cell_under(line.to);
    const yard_cell level = yard_cell_on_floor(nav->floors, to, yard_floor_of(nav->floors, from));
    const yard_cell way = {level.x - from.x, level.y - from.y};
    return !yard_nav_is_hex(nav) && abs(way.x) == 1 && abs(way.y) == 1 &&
           is_centre_of(nav, line.from, from) && is_centre_of(nav, line.to, to) &&
           yard_nav_cost_anywhere(nav, from) && yard_nav_cost_anywhere(nav, to) &&
           yard_step_cost_sum(nav, from, yard_direction_of(way)) &&
           yard_cell_equal(yard_nav_neighbour(nav, from, yard_direction_of(way)), to);
}

uint32_t yard_cheapest_way(const yard_nav_grid *nav, yard_segment line, bool is_walkable)
{
    const yard_link_edges *edges = &nav->link_edges;
    yard_cell from = yard_plane_cell(nav->layout, line.from);
    uint32_t best = YARD_WALKED;
    if (edges->count == 0 || !is_centre_of(nav, line.from, from))
        return best;
    yard_link_edge_span leaving = yard_link_edges_from(edges, from);
    for (uint32_t i = leaving.first; i < leaving.end; i++)
        if (is_centre_of(nav, line.to, edges->items[i].to) &&
            (best == YARD_WALKED || edges->items[i].cost < edges->items[best].cost))
            best = i;
    bool walks = best != YARD_WALKED && is_walkable &&
                 yard_leg_cost(nav, line.from, (yard_bend){line.to, YARD_WALKED}) <
                     edges->items[best].cost - 1e-9;
    return walks ? YARD_WALKED : best;
}
