#include "maps/crowd/steer/scene/walls.h"

#include <stdlib.h>

#include "maps/crowd/steer/scene/geometry.h"
#include "maps/nav/ramps_near.h"

static const double epsilon = 1e-9;

static bool allows(const yard_nav_grid *nav, yard_cell cell, unsigned direction)
{
    return (cell.x | cell.y) >= 0 && yard_nav_tile_allows(yard_nav_tile_at(nav, yard_tile_of(cell)),
                                                          yard_cell_index_of(cell), direction);
}

static bool add_if_near(yard_walls *walls, yard_wall_side side)
{
    return yard_dot(side.nearest, side.nearest) >= walls->reach * walls->reach ||
           YARD_PUSH(walls->sides, side);
}

/* Between two points of the lattice, of which the first is above or to the left. */
static bool add_wall(yard_walls *walls, yard_point point, yard_cell from, yard_cell to)
{
    yard_wall_side side = {.from = {from.x - point.x, from.y - point.y},
                           .to = {to.x - point.x, to.y - point.y}};
    side.nearest = yard_nearest_in_box((yard_point){0, 0}, side.from, side.to);
    return add_if_near(walls, side);
}

/* Lists the cell's east or south side, if it is a wall with a free cell beside it. */
static bool add_side(yard_walls *walls, const yard_nav_grid *nav, yard_point point, yard_cell cell,
                     unsigned direction)
{
    if (allows(nav, cell, direction))
        return true;
    yard_cell next = yard_cell_moved(cell, direction, 1);
    if (!yard_is_free(nav, cell.x, cell.y) && !yard_is_free(nav, next.x, next.y))
        return true;
    return add_wall(walls, point, next, (yard_cell){cell.x + 1, cell.y + 1});
}

/* Lists a side that a free cell has no step across, or a corner at which a ramp ends. Beyond a ramp
 * lies the closed side of another floor, so only sides that face the point count. */
static bool add_barrier(yard_walls *walls, const yard_nav_grid *nav, yard_point point,
                        yard_cell cell, unsigned direction)
{
    const yard_cell step = yard_step(direction);
    const yard_cell at = yard_cell_on_floor(nav->floors, cell, yard_point_floor(nav, point));
    const yard_cell from = {at.x + (step.x > 0), at.y + (step.y > 0)};
    if (yard_is_diagonal(direction))
        return yard_step_climb(nav, cell, direction) != YARD_CLOSED_SIDE ||
               add_wall(walls, point, from, from);
    return (from.x - point.x) * step.x + (from.y - point.y) * step.y < 0 ||
           add_wall(walls, point, from, (yard_cell){from.x + !step.x, from.y + !step.y});
}

/* They are numbered clockwise, and round again. */
static yard_plane_side side_of(const yard_nav_grid *nav, yard_cell cell, unsigned number)
{
    return yard_plane_side_of(nav->layout, cell, number % yard_plane_side_count(nav->layout));
}

/* As seen from above. */
static yard_point hex_centre_from(const yard_nav_grid *nav, yard_point point, yard_cell cell)
{
    const yard_cell level = yard_cell_on_floor(nav->floors, cell, yard_point_floor(nav, point));
    return yard_point_minus(yard_plane_centre(nav->layout, level), point);
}

/* Lists the sides that a free hex has no step across, and that face the point. */
static bool add_hex_barriers(yard_walls *walls, const yard_nav_grid *nav, yard_point point,
                             yard_cell cell)
{
    const yard_point centre = hex_centre_from(nav, point, cell);
    for (unsigned number = 0; number < YARD_HEX_SIDES; number++) {
        const yard_plane_side side = side_of(nav, cell, number);
        if (yard_dot(centre, side.normal) < -0.5 || yard_step_cost_sum(nav, cell, side.direction))
            continue;
        const yard_segment edge = yard_plane_edge(nav->layout, centre, side);
        if (!add_if_near(walls, (yard_wall_side){edge.from, edge.to,
                                                 yard_nearest_on_hex_side(centre, side)}))
            return false;
    }
    return true;
}

/* Whether the two hexes beyond a corner can be stepped to, but have no step between them. */
static bool ramp_ends_at(const yard_nav_grid *nav, yard_cell cell, unsigned side)
{
    const unsigned first = side_of(nav, cell, side).direction;
    const unsigned second = side_of(nav, cell, side + 1).direction;
    if (!yard_step_cost_sum(nav, cell, first) || !yard_step_cost_sum(nav, cell, second))
        return false;
    const yard_cell from = yard_nav_neighbour(nav, cell, first);
    const unsigned across = side_of(nav, from, side + 2).direction;
    return !yard_step_cost_sum(nav, from, across) ||
           !yard_cell_equal(yard_nav_neighbour(nav, from, across),
                            yard_nav_neighbour(nav, cell, second));
}

/* Lists those corners of a hex. No side that faces the point need end at one. */
static bool add_ramp_ends(yard_walls *walls, const yard_nav_grid *nav, yard_point point,
                          yard_cell cell)
{
    const yard_point centre = hex_centre_from(nav, point, cell);
    for (unsigned number = 0; number < YARD_HEX_SIDES; number++) {
        if (!ramp_ends_at(nav, cell, number))
            continue;
        /* It is the middle of the three centres. */
        const yard_point both = yard_point_plus(side_of(nav, cell, number).normal,
                                                side_of(nav, cell, number + 1).normal, 1);
        const yard_point corner = yard_point_plus(centre, both, 1.0 / 3);
        if (!add_if_near(walls, (yard_wall_side){corner, corner, corner}))
            return false;
    }
    return true;
}

/* Breadth first from the point's cell, so each place in the window has the floor that is nearest to
 * walk to. */
static bool list_sides_over_ramps(yard_walls *walls, const yard_nav_grid *nav, yard_point point,
                                  yard_rect window)
{
    const yard_cell own = yard_plane_cell(nav->layout, point);
    const bool is_hex = yard_nav_is_hex(nav);
    const int32_t floor = yard_floor_of(nav->floors, own);
    walls->reached.count = 0;
    if (!YARD_RESERVE(walls->is_reached, yard_rect_area(window)) || !YARD_PUSH(walls->reached, own))
        return false;
    memset(walls->is_reached.items, 0, yard_rect_area(window) * sizeof(bool));
    walls->is_reached.items[yard_rect_index(window, own)] = true;
    for (size_t i = 0; i < walls->reached.count; i++) {
        const yard_cell cell = walls->reached.items[i];
        if (is_hex &&
            !(add_hex_barriers(walls, nav, point, cell) && add_ramp_ends(walls, nav, point, cell)))
            return false;
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            if ((!is_hex && yard_is_diagonal(direction)) ||
                !yard_step_cost_sum(nav, cell, direction)) {
                if (!is_hex && !add_barrier(walls, nav, point, cell, direction))
                    return false;
                continue;
            }
            const yard_cell next = yard_nav_neighbour(nav, cell, direction);
            const yard_cell level = yard_cell_on_floor(nav->floors, next, floor);
            if (!yard_rect_holds(window, level) ||
                walls->is_reached.items[yard_rect_index(window, level)])
                continue;
            walls->is_reached.items[yard_rect_index(window, level)] = true;
            if (!YARD_PUSH(walls->reached, next))
                return false;
        }
    }
    return true;
}

static bool list_hex_sides(yard_walls *walls, const yard_nav_grid *nav, yard_point point,
                           yard_rect window)
{
    for (yard_cell cell = {0, window.y}; cell.y < window.y + window.height; cell.y++)
        for (cell.x = window.x; cell.x < window.x + window.width; cell.x++) {
            const unsigned moves =
                yard_nav_tile_at(nav, yard_tile_of(cell))->moves[yard_cell_index_of(cell)];
            if (__builtin_popcount(moves) < YARD_HEX_SIDES && yard_nav_cost(nav, cell) &&
                !add_hex_barriers(walls, nav, point, cell))
                return false;
        }
    return true;
}

static bool list_sides(yard_walls *walls, const yard_nav_grid *nav, yard_point point)
{
    const yard_rect near = yard_cells_within(nav->layout, point, walls->reach);
    const yard_rect floor = yard_nav_floor_cells(nav, yard_point_floor(nav, point));
    const yard_rect window = yard_rect_overlap(near, floor);
    walls->sides.count = 0;
    if (yard_nav_has_ramps(nav) && yard_nav_has_ramp_in(nav, window))
        return list_sides_over_ramps(walls, nav, point, window);
    if (yard_nav_is_hex(nav))
        return list_hex_sides(walls, nav, point, window);
    for (int32_t y = yard_max(near.y, floor.y - 1); y < window.y + window.height; y++)
        for (int32_t x = yard_max(near.x, -1); x < window.x + window.width; x++)
            if (!add_side(walls, nav, point, (yard_cell){x, y}, YARD_EAST) ||
                !add_side(walls, nav, point, (yard_cell){x, y}, YARD_SOUTH))
                return false;
    return true;
}

static yard_wall nearest_line(const yard_walls *walls)
{
    yard_point nearest = walls->sides.items[0].nearest;
    for (size_t i = 1; i < walls->sides.count; i++) {
        yard_point other = walls->sides.items[i].nearest;
        if (yard_dot(other, other) < yard_dot(nearest, nearest))
            nearest = other;
    }
    return (yard_wall){yard_unit(nearest), yard_length(nearest)};
}

/* Sides that are behind a line need none of their own, which would stop an agent from sliding along
 * a straight wall. */
static void drop_hidden_sides(yard_walls *walls, yard_wall line)
{
    size_t kept = 0;
    for (size_t i = 0; i < walls->sides.count; i++) {
        yard_wall_side side = walls->sides.items[i];
        if (yard_fmin(yard_dot(side.from, line.normal), yard_dot(side.to, line.normal)) <
            line.distance - epsilon)
            walls->sides.items[kept++] = side;
    }
    walls->sides.count = kept;
}

void yard_walls_clear(yard_walls *walls)
{
    free(walls->sides.items);
    free(walls->reached.items);
    free(walls->is_reached.items);
}

bool yard_walls_find(yard_walls *walls, const yard_nav_grid *nav, yard_point point, double reach)
{
    /* A point on its cell's border is taken to be just inside, so that it has a side to keep to.
     * On hexes it is so already. */
    if (!yard_nav_is_hex(nav))
        point = (yard_point){yard_fmax(point.x, floor(point.x) + epsilon),
                             yard_fmax(point.y, floor(point.y) + epsilon)};
    walls->count = 0;
    walls->reach = reach;
    if (!list_sides(walls, nav, point))
        return false;
    while (walls->sides.count > 0) {
        yard_wall line = nearest_line(walls);
        if (walls->count == YARD_MAX_WALLS) {
            walls->reach = line.distance;
            break;
        }
        walls->lines[walls->count++] = line;
        drop_hidden_sides(walls, line);
    }
    return true;
}
