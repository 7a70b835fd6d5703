#include "maps/crowd/steer/scene/room.h"

#include "maps/crowd/steer/scene/geometry.h"

typedef enum { NO_WALL, MAYBE_WALL, WALL } verdict;

/* Whether one of a row's cells, a bit for each from `first` on, is within `reach`. On squares. */
static bool is_within(uint32_t cells, yard_cell first, yard_point point, double reach)
{
    for (; cells; cells &= cells - 1) {
        const yard_point low = {first.x + __builtin_ctz(cells), first.y};
        const yard_point apart = yard_point_minus(
            point, yard_nearest_in_box(point, low, (yard_point){low.x + 1, low.y + 1}));
        if (yard_dot(apart, apart) < reach * reach)
            return true;
    }
    return false;
}

/* A quick test, which leaves hexes, fences, ramps and the world's edge open. */
static verdict look_for_wall(const yard_nav_grid *walls, yard_point point, double reach)
{
    const yard_rect window = yard_cells_within(walls->layout, point, reach);
    const int32_t right = window.x + window.width;
    if (window.x < 0 || window.y < 0 ||
        !yard_rect_holds(yard_nav_cells(walls),
                         (yard_cell){right - 1, window.y + window.height - 1}))
        return MAYBE_WALL;
    const bool is_plain = !yard_nav_is_hex(walls) && !yard_nav_has_ramps(walls);
    for (int32_t x = window.x; x < right; x = (x | (YARD_TILE - 1)) + 1) {
        const uint32_t row = (uint32_t)((UINT64_C(1) << yard_min(right - x, YARD_TILE)) - 1)
                             << x % YARD_TILE;
        for (int32_t y = window.y; y < window.y + window.height; y++) {
            const yard_nav_tile *tile = yard_nav_tile_at(walls, yard_tile_of((yard_cell){x, y}));
            const uint32_t blocked = ~tile->free_rows[y % YARD_TILE] & row;
            if (tile->has_fences || (blocked && !is_plain))
                return MAYBE_WALL;
            if (is_within(blocked, (yard_cell){x - x % YARD_TILE, y}, point, reach))
                return WALL;
        }
    }
    return NO_WALL;
}

bool yard_test_near_wall(yard_walls *scratch, const yard_nav_grid *walls, yard_point point,
                         double reach, bool *is_near)
{
    const verdict quick = look_for_wall(walls, point, reach);
    if (quick == MAYBE_WALL && !yard_walls_find(scratch, walls, point, reach))
        return false;
    *is_near = quick == MAYBE_WALL ? scratch->count > 0 : quick == WALL;
    return true;
}

bool yard_measure_room(yard_walls *scratch, const yard_nav_grid *walls, yard_point point,
                       double radius, yard_room *least)
{
    const double rounding = 1e-6; /* room that is just enough is so on every floor */
    const double facing = -0.6;   /* the greatest cosine of the angle between their normals */
    if (!yard_nav_cost_anywhere(walls, yard_plane_cell(walls->layout, point)) ||
        look_for_wall(walls, point, yard_fmax(least->width / 2, least->clearance)) == NO_WALL)
        return true;
    if (!yard_walls_find(scratch, walls, point, least->width - radius))
        return false;
    for (const yard_wall *a = scratch->lines; a < scratch->lines + scratch->count; a++) {
        least->clearance = yard_fmin(least->clearance, a->distance + rounding);
        for (const yard_wall *b = scratch->lines; b < a; b++)
            if (yard_dot(a->normal, b->normal) < facing)
                least->width = yard_fmin(least->width, a->distance + b->distance + rounding);
    }
    return true;
}
