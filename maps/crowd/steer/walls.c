#include "maps/crowd/steer/walls.h"

static const double epsilon = 1e-9;

static bool allows(const yard_nav_grid *nav, yard_cell cell, unsigned direction)
{
    return (cell.x | cell.y) >= 0 && yard_nav_tile_allows(yard_nav_tile_at(nav, yard_tile_of(cell)),
                                                          yard_cell_index_of(cell), direction);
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
    yard_wall_side side = {.from = {next.x - point.x, next.y - point.y},
                           .to = {cell.x + 1 - point.x, cell.y + 1 - point.y}};
    side.nearest = yard_nearest_in_box((yard_point){0, 0}, side.from, side.to);
    return yard_dot(side.nearest, side.nearest) >= walls->reach * walls->reach ||
           YARD_PUSH(walls->sides, side);
}

static bool list_sides(yard_walls *walls, const yard_nav_grid *nav, yard_point point)
{
    yard_point corner = {walls->reach, walls->reach};
    yard_cell first = yard_cell_under(yard_point_minus(point, corner));
    yard_cell last = yard_cell_under(yard_point_plus(point, corner, 1));
    last = (yard_cell){yard_min(last.x, nav->bounds.width - 1),
                       yard_min(last.y, nav->bounds.height - 1)};
    walls->sides.count = 0;
    for (int32_t y = yard_max(first.y, -1); y <= last.y; y++)
        for (int32_t x = yard_max(first.x, -1); x <= last.x; x++)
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

bool yard_walls_find(yard_walls *walls, const yard_nav_grid *nav, yard_point point, double reach)
{
    /* A point on its cell's border is taken to be just inside, so that it has a side to keep to. */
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
