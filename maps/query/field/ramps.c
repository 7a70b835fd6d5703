#include "maps/query/field/ramps.h"

#include "maps/cache/nav_data_internal.h"
#include "maps/nav/ramp_moves.h"

enum { CELL_NS = 20 };

static bool add_steps_from(yard_field_ramp_list *ramps, const yard_nav_grid *nav, yard_cell cell,
                           size_t index)
{
    unsigned rest = yard_nav_ramp_moves(nav, cell);
    if (!rest)
        return true;
    uint8_t directions[YARD_MAX_FLOORS] = {0};
    for (; rest; rest &= rest - 1) {
        const unsigned direction = (unsigned)__builtin_ctz(rest);
        directions[yard_floor_of(nav->floors, yard_nav_neighbour(nav, cell, direction))] |=
            (uint8_t)(1U << direction);
    }
    for (int32_t floor = 0; floor < nav->floors.count; floor++)
        if (directions[floor] &&
            !YARD_PUSH(*ramps,
                       (yard_field_ramp){(uint32_t)index, directions[floor], (uint8_t)floor}))
            return false;
    return true;
}

/* Whether any tile that holds one of a tile's own cells has ramp steps. */
static bool is_near_ramps(const yard_nav_grid *nav, yard_cell tile)
{
    yard_cell_in_tile homes[4];
    for (int i = yard_tiles_with((yard_cell){tile.x * YARD_TILE, tile.y * YARD_TILE}, homes);
         i-- > 0;)
        if (yard_nav_tile_at(nav, homes[i].tile)->ramps)
            return true;
    return false;
}

bool yard_field_ramps_in(yard_field_ramp_list *ramps, const yard_nav_data *data, yard_rect region,
                         int32_t floor, yard_stop stop)
{
    const yard_nav_grid *nav = data->grid;
    if (!yard_nav_has_ramps(nav))
        return true;
    const yard_cell first = yard_nav_local(nav, (yard_absolute_cell){region.x, region.y, floor});
    region = (yard_rect){first.x, first.y, region.width, region.height};
    for (yard_cell at = first; at.y < region.y + region.height; at.y++) {
        for (at.x = region.x; at.x < region.x + region.width;) {
            const int32_t end = yard_min(region.x + region.width, (at.x | (YARD_TILE - 1)) + 1);
            const bool may_have_any = is_near_ramps(nav, yard_tile_of(at));
            if (!yard_meter(stop, may_have_any ? YARD_TILE * CELL_NS : CELL_NS))
                return false;
            for (; may_have_any && at.x < end; at.x++)
                if (!add_steps_from(ramps, nav, at, yard_rect_index(region, at)))
                    return false;
            at.x = end;
        }
    }
    return true;
}

bool yard_field_ramps_at(yard_field_ramp_list *ramps, const yard_nav_data *data,
                         const yard_absolute_cell *cells, size_t count, yard_stop stop)
{
    const yard_nav_grid *nav = data->grid;
    for (size_t i = 0; yard_nav_has_ramps(nav) && i < count; i++)
        if (!yard_meter(stop, CELL_NS) ||
            (yard_nav_holds(nav, cells[i]) &&
             !add_steps_from(ramps, nav, yard_nav_local(nav, cells[i]), i)))
            return false;
    return true;
}
