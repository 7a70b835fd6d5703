#include "maps/nav/collider.h"

#include "maps/nav/breach.h"
#include "maps/nav/closure.h"
#include "maps/nav/line_walk.h"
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

static yard_segment among_walls(const yard_nav_grid *nav, yard_segment line)
{
    return (yard_segment){yard_unit_centre_at(nav, line.from), yard_unit_centre_at(nav, line.to)};
}

static bool touches_free_cell(const yard_collider *collider, yard_point at)
{
    for (unsigned direction = YARD_SOUTH_EAST; direction < YARD_DIRECTIONS; direction += 2) {
        yard_point aside = {yard_step(direction).x, yard_step(direction).y};
        if (yard_nav_cost_anywhere(
                collider->nav, yard_cell_under(yard_point_plus(at, aside, collider->tolerance))))
            return true;
    }
    return false;
}

/* Whether a point may pass the top-left corner of a cell. */
static bool is_open_corner(const yard_nav_grid *nav, yard_cell corner)
{
    const yard_cell cells[4] = {
        {corner.x - 1, corner.y - 1}, {corner.x, corner.y - 1}, corner, {corner.x - 1, corner.y}};
    unsigned is_free = 0;
    for (unsigned i = 0; i < 4; i++) {
        if (!yard_nav_cost_anywhere(nav, cells[i]))
            continue;
        is_free |= 1U << i;
        if (yard_nav_cost_anywhere(nav, cells[(i + 1) % 4]) &&
            !yard_step_cost_sum(nav, cells[i], 2 * i))
            return false;
    }
    if ((is_free != 0x5 && is_free != 0xA) || yard_nav_diagonal(nav) != YARD_DIAGONAL_ALWAYS)
        return is_free != 0x5 && is_free != 0xA;
    return is_free == 0x5 ? yard_step_cost_sum(nav, cells[0], YARD_SOUTH_EAST)
                          : yard_step_cost_sum(nav, cells[1], YARD_SOUTH_WEST);
}

/* Corners at the line's ends are left to the caller, as a path may begin or end on any. */
static bool passes_corners(const yard_collider *collider, yard_segment line, yard_cell cell)
{
    const double touching = collider->tolerance;
    for (int i = 0; i < 4; i++) {
        yard_cell corner = {cell.x + i % 2, cell.y + i / 2};
        yard_point at = {corner.x, corner.y};
        if (yard_segment_gap(line, at) < touching * touching &&
            yard_distance(at, line.from) > touching && yard_distance(at, line.to) > touching &&
            !is_open_corner(collider->nav, corner))
            return false;
    }
    return true;
}

static bool point_can_sweep(const yard_collider *collider, yard_segment line)
{
    const yard_nav_grid *nav = collider->nav;
    yard_line_walk walk = yard_line_walk_begin(nav->layout, line.from, line.to);
    do {
        bool is_free = yard_nav_cost_anywhere(nav, walk.cell);
        bool meets_fence =
            is_free && walk.direction != YARD_DIRECTIONS && !yard_is_diagonal(walk.direction) &&
            yard_nav_cost_anywhere(nav, yard_cell_moved(walk.cell, walk.direction, 1)) &&
            !yard_step_cost_sum(nav, walk.cell, walk.direction);
        if (meets_fence || !passes_corners(collider, line, walk.cell) ||
            (!is_free && !touches_free_cell(collider, yard_line_walk_middle(&walk))))
            return false;
    } while (yard_line_walk_next(&walk));
    return true;
}

bool yard_collider_can_bend(const yard_collider *collider, yard_point at)
{
    yard_point corner = {round(at.x), round(at.y)};
    return collider->radius > 0 || yard_distance(at, corner) > collider->tolerance ||
           is_open_corner(collider->nav, yard_cell_under(corner));
}

/* A query may close places that the walls leave open, as it does in a zone of control. */
static bool enters_closed_place(const yard_collider *collider, yard_segment line)
{
    const yard_nav_grid *nav = collider->nav;
    if (!nav->filter.apply)
        return false;
    yard_line_walk walk = yard_line_walk_begin(nav->layout, line.from, line.to);
    do {
        if (yard_is_closed(nav, walk.cell))
            return true;
    } while (yard_line_walk_next(&walk));
    return false;
}

bool yard_collider_can_sweep(const yard_collider *collider, yard_segment line)
{
    const yard_nav_grid *nav = collider->nav;
    double radius = collider->radius - collider->tolerance;
    if (collider->radius == 0)
        return point_can_sweep(collider, line);
    if (yard_unit_is_square(nav) || nav->walls == nav->without_margin)
        return yard_disc_can_sweep(nav, line.from, line.to, radius);
    yard_segment track = among_walls(nav, line);
    return yard_disc_can_sweep(nav->walls, track.from, track.to, radius) &&
           !enters_closed_place(collider, line);
}

bool yard_collider_fits(const yard_collider *collider, yard_point at)
{
    if (collider->radius == 0)
        return touches_free_cell(collider, at);
    return yard_collider_can_sweep(collider, (yard_segment){at, at});
}

double yard_collider_clearance(const yard_collider *collider, yard_point at)
{
    return yard_wall_distance(collider->nav->walls,
                              among_walls(collider->nav, (yard_segment){at, at}),
                              collider->true_radius);
}

static yard_segment part_of(yard_segment line, double length, double first, double last)
{
    return (yard_segment){yard_segment_at(line, first / length),
                          yard_segment_at(line, last / length)};
}

static bool keeps_clearance(const yard_collider *collider, yard_segment line, double clearance)
{
    const double touching = 1e-7;
    return !enters_closed_place(collider, line) &&
           !yard_wall_is_within(collider->nav->walls, among_walls(collider->nav, line),
                                fmax(clearance, min_clearance) - touching - collider->tolerance);
}

yard_backing yard_back_out(const yard_collider *collider, yard_segment line, double limit,
                           bool until_it_fits)
{
    double length = yard_distance(line.from, line.to);
    double last = fmin(length, limit);
    yard_backing done = {0, yard_collider_clearance(collider, line.from)};
    if (done.clearance < min_clearance && last > 0) {
        yard_segment step =
            among_walls(collider->nav, part_of(line, length, 0, fmin(last, first_step)));
        if (isinf(yard_line_measure(collider->nav->walls, step.from, step.to, UINT32_MAX).cost))
            return done;
        done.length = fmin(last, first_step);
    }
    for (int pieces = 1; done.length < last; pieces++) {
        double next = fmin(pieces * piece, last);
        yard_segment part = part_of(line, length, done.length, next);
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
    double length = yard_distance(line.from, line.to);
    double left = length - from.length - to.length;
    if (left <= 0)
        return length > 0;
    yard_segment rest = part_of(line, length, from.length, length - to.length);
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
    double length = yard_distance(line.from, line.to);
    double first = from_overlaps ? limit : 0;
    double last = to_overlaps ? length - limit : length;
    bool is_long = last > first + 2 * piece;
    if (is_long && !yard_collider_can_sweep(collider, part_of(line, length, first, last)))
        return false;
    yard_backing from = from_overlaps ? yard_back_out(collider, line, limit, true) : no_backing;
    yard_backing to = to_overlaps ? yard_back_out(collider, back, limit, true) : no_backing;
    if (!is_long)
        return yard_collider_can_join(collider, line, from, to);
    /* These overlap the middle, so that no corner lies just where two parts meet. */
    return (!from_overlaps ||
            yard_collider_can_sweep(collider, part_of(line, length, from.length, first + piece))) &&
           (!to_overlaps || yard_collider_can_sweep(
                                collider, part_of(line, length, last - piece, length - to.length)));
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
    return yard_unit_is_square(nav)
               ? yard_disc_meets_breach(nav->unfiltered, line, radius)
               : yard_disc_meets_breach(nav->walls, among_walls(nav, line), radius);
}

/* Such a run overlaps only what its places do. A disc's steps between hexes may overlap more. */
static bool is_straight_run(const yard_nav_grid *nav, yard_segment line)
{
    yard_cell from = yard_plane_cell(nav->layout, line.from);
    yard_cell to = yard_plane_cell(nav->layout, line.to);
    yard_cell way = yard_grid_offset(nav->layout, from, to);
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
    return !yard_nav_is_hex(nav) && abs(to.x - from.x) == 1 && abs(to.y - from.y) == 1 &&
           is_centre_of(nav, line.from, from) && is_centre_of(nav, line.to, to) &&
           yard_nav_cost_anywhere(nav, from) && yard_nav_cost_anywhere(nav, to) &&
           yard_step_cost_sum(nav, from,
                              yard_direction_of((yard_cell){to.x - from.x, to.y - from.y}));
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
