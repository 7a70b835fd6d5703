#include "maps/search/visibility/offset_corners.h"

static bool is_free(const yard_nav_grid *nav, yard_cell cell)
{
    return yard_is_free(nav, cell.x, cell.y);
}

static unsigned side_of(unsigned corner, int side)
{
    return (corner + (side ? 1 : YARD_DIRECTIONS - 1)) % YARD_DIRECTIONS;
}

bool yard_is_fence_vertex(const yard_nav_grid *nav, yard_cell vertex)
{
    for (unsigned corner = YARD_SOUTH_EAST; corner < YARD_DIRECTIONS; corner += 2) {
        const yard_cell cell = {vertex.x - (yard_step(corner).x > 0),
                                vertex.y - (yard_step(corner).y > 0)};
        if (!is_free(nav, cell))
            continue;
        const unsigned side = side_of(corner, 0);
        if (is_free(nav, yard_cell_moved(cell, side, 1)) && !yard_step_cost_sum(nav, cell, side))
            return true;
        if (yard_nav_has_ramps(nav) &&
            (yard_step_climb(nav, cell, side) || yard_step_climb(nav, cell, corner) ||
             yard_step_climb(nav, cell, side_of(corner, 1))))
            return true;
    }
    return false;
}

static int count_open_sides(const yard_nav_grid *nav, yard_cell cell, unsigned corner)
{
    return (yard_step_cost_sum(nav, cell, side_of(corner, 0)) != 0) +
           (yard_step_cost_sum(nav, cell, side_of(corner, 1)) != 0);
}

bool yard_is_open_all_round(const yard_nav_grid *nav, yard_cell cell, unsigned corner)
{
    return yard_step_cost_sum(nav, cell, corner) && count_open_sides(nav, cell, corner) == 2;
}

bool yard_is_pinch(const yard_nav_grid *nav, yard_cell cell, unsigned corner)
{
    return yard_step_cost_sum(nav, cell, corner) && count_open_sides(nav, cell, corner) == 0;
}

/* The square about a vertex stands out from a wall, but is flush with a fence. */
bool yard_has_offset_corner(const yard_nav_grid *nav, yard_cell cell, unsigned corner)
{
    const int open = count_open_sides(nav, cell, corner);
    const bool passes = yard_step_cost_sum(nav, cell, corner);
    bool is_beside_wall = false;
    for (int side = 0; open == 1 && side < 2; side++)
        is_beside_wall |= !yard_step_cost_sum(nav, cell, side_of(corner, side)) &&
                          !is_free(nav, yard_cell_moved(cell, side_of(corner, side), 1));
    return (open == 2   ? !passes
            : open == 1 ? is_beside_wall || passes
                        : passes) &&
           yard_is_fence_vertex(nav, yard_vertex_of(cell, corner));
}

static bool is_near_fences(const yard_nav_grid *nav, yard_cell tile)
{
    const yard_block near = yard_rect_overlap(yard_rect_grown(yard_rect_of(tile), 1), nav->world);
    for (yard_cell at = {0, near.y}; at.y < near.y + near.height; at.y++)
        for (at.x = near.x; at.x < near.x + near.width; at.x++)
            if (yard_nav_tile_at(nav, at)->has_fences)
                return true;
    return false;
}

/* Most vertices of such tiles have a diagonal step on their own floor, and so nothing at them. */
static bool is_plainly_open(const yard_nav_tile *tile, int x, int y)
{
    const int index = yard_cell_index(x, y);
    const unsigned all = 1 << YARD_WEST | 1 << YARD_NORTH_WEST | 1 << YARD_NORTH;
    return (tile->moves[index] & all) == all &&
           yard_nav_tile_allows(tile, index + yard_cell_index_offset(YARD_NORTH_WEST), YARD_EAST) &&
           yard_nav_tile_allows(tile, index + yard_cell_index_offset(YARD_NORTH_WEST), YARD_SOUTH);
}

bool yard_find_fenced_cells(const yard_nav_grid *nav, yard_cell tile, uint32_t rows[YARD_TILE])
{
    if (!nav->component_tree->has_fences || !is_near_fences(nav, tile))
        return false;
    const yard_nav_tile *own = yard_nav_tile_at(nav, tile);
    uint64_t above = 0;
    uint32_t any = 0;
    for (int y = 0; y < YARD_SPAN; y++) {
        uint64_t vertices = 0;
        for (int x = 0; x < YARD_SPAN; x++)
            if (!is_plainly_open(own, x, y) &&
                yard_is_fence_vertex(nav, yard_cell_at_index(tile, yard_cell_index(x, y))))
                vertices |= UINT64_C(1) << x;
        if (y > 0)
            any |= rows[y - 1] = (uint32_t)(above | vertices | (above | vertices) >> 1);
        above = vertices;
    }
    return any != 0;
}
