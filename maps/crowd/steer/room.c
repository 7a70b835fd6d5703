#include "maps/crowd/steer/room.h"

#include "maps/crowd/steer/geometry.h"

bool yard_may_be_near_wall(const yard_nav_grid *walls, yard_point point, double reach)
{
    const yard_rect window = yard_cells_within(walls->layout, point, reach);
    if (!yard_rect_holds(yard_nav_cells(walls), (yard_cell){window.x, window.y}))
        return true;
    const int32_t right = window.x + window.width;
    for (int32_t x = window.x; x < right; x = (x | (YARD_TILE - 1)) + 1) {
        const uint32_t row = (uint32_t)((UINT64_C(1) << yard_min(right - x, YARD_TILE)) - 1)
                             << x % YARD_TILE;
        for (int32_t y = window.y; y < window.y + window.height; y++)
            if (~yard_free_row(walls, x / YARD_TILE, y) & row ||
                yard_nav_tile_at(walls, yard_tile_of((yard_cell){x, y}))->has_fences)
                return true;
    }
    return false;
}

bool yard_measure_room(yard_walls *scratch, const yard_nav_grid *walls, yard_point point,
                       double radius, yard_room *least)
{
    const double facing = -0.6; /* the greatest cosine of the angle between their normals */
    if (!yard_nav_cost_anywhere(walls, yard_plane_cell(walls->layout, point)))
        return true;
    if (!yard_walls_find(scratch, walls, point, least->width - radius))
        return false;
    for (const yard_wall *a = scratch->lines; a < scratch->lines + scratch->count; a++) {
        least->clearance = yard_fmin(least->clearance, a->distance);
        for (const yard_wall *b = scratch->lines; b < a; b++)
            if (yard_dot(a->normal, b->normal) < facing)
                least->width = yard_fmin(least->width, a->distance + b->distance);
    }
    return true;
}
