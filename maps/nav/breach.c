#include "maps/nav/breach.h"

#include "maps/nav/line_walk.h"

static bool has_edge_within(yard_grid grid, yard_cell cell, yard_segment line, double radius)
{
    const double half_edge = yard_grid_is_hex(grid) ? YARD_HEX_HALF_EDGE : 0.5;
    for (unsigned number = 0; number < yard_plane_side_count(grid); number++) {
        yard_point normal = yard_plane_side_of(grid, cell, number).normal;
        yard_point middle = yard_point_plus(yard_plane_centre(grid, cell), normal, 0.5);
        const yard_segment edge = {yard_point_plus(middle, yard_point_turned(normal), half_edge),
                                   yard_point_plus(middle, yard_point_turned(normal), -half_edge)};
        if (yard_segments_gap(line, edge) < radius * radius)
            return true;
    }
    return false;
}

/* Most cells are far from any, which their tiles show. */
static bool may_have_breach(const yard_nav_grid *nav, yard_rect cells)
{
    yard_block tiles = yard_block_touching(cells);
    for (yard_cell tile = {0, tiles.y}; tile.y < tiles.y + tiles.height; tile.y++)
        for (tile.x = tiles.x; tile.x < tiles.x + tiles.width; tile.x++)
            if (yard_nav_tile_at(nav, tile)->has_fences)
                return true;
    return false;
}

bool yard_disc_meets_breach(const yard_nav_grid *nav, yard_segment line, double radius)
{
    const int32_t reach = (int32_t)ceil(radius / YARD_HEX_LINE_SPACING);
    yard_line_walk walk = yard_line_walk_begin(nav->layout, line.from, line.to);
    do {
        if (yard_is_breached(nav, walk.cell))
            return true;
        yard_rect near =
            yard_rect_overlap(yard_rect_grown(yard_rect_of(walk.cell), reach), yard_nav_cells(nav));
        if (yard_rect_area(near) == 0 || !may_have_breach(nav, near))
            continue;
        for (yard_cell cell = {0, near.y}; cell.y < near.y + near.height; cell.y++)
            for (cell.x = near.x; cell.x < near.x + near.width; cell.x++)
                if (yard_is_breached(nav, cell) && has_edge_within(nav->layout, cell, line, radius))
                    return true;
    } while (yard_line_walk_next(&walk));
    return false;
}
