/* The work is done in a window: the tile, and as much around it as a unit there can cover or
 * keep its margin from. */
#include "maps/nav/cost_raster.h"

#include <string.h>

#include "maps/nav/ramp_raster.h"

bool yard_cost_raster_looks_back(yard_grid grid, const yard_nav_rules *rules)
{
    return rules->variant == YARD_WITH_WALL_MARGIN ||
           (yard_grid_is_hex(grid) &&
            !yard_unit_is_one_cell(yard_unit_shape_for(rules, grid), grid));
}

static bool is_free(const yard_cell_window *near, int index)
{
    return (near->cost[index] != YARD_WALL) &
           !(near->flags[index] & YARD_STRADDLES); /* no branch */
}

/* Whether a cell has a fence on one of its edges, or a neighbour that is `close`. */
static bool is_beside(const yard_cell_window *near, yard_grid grid, const bool *close, yard_cell at)
{
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        yard_cell next = yard_cell_moved(at, direction, 1);
        if (yard_is_diagonal(direction) && yard_grid_is_hex(grid) &&
            !yard_grid_adjoins(grid, at, next))
            continue;
        if (close[yard_window_index(near, next)] ||
            near->flags[yard_window_index(near, direction < 4 ? at : next)] >> direction % 4 & 1)
            return true;
    }
    return false;
}

/* A cell costs as much again for each step that it is inside the margin. */
static void charge_for_margin(yard_cell_window *near, yard_grid grid, yard_rect own, int32_t margin)
{
    bool close[2][YARD_WINDOW_CELLS] = {{false}};
    uint8_t times[YARD_WINDOW_CELLS] = {0};
    for (size_t i = 0; i < yard_rect_area(near->area); i++)
        close[margin % 2][i] = !is_free(near, (int)i);
    while (margin-- > 0) {
        const bool *before = close[(margin + 1) % 2];
        yard_rect region = yard_rect_grown(own, margin);
        for (yard_cell at = {0, region.y}; at.y < region.y + region.height; at.y++) {
            for (at.x = region.x; at.x < region.x + region.width; at.x++) {
                int index = yard_window_index(near, at);
                times[index] += close[margin % 2][index] =
                    before[index] || is_beside(near, grid, before, at);
            }
        }
    }
    for (size_t i = 0; i < yard_rect_area(near->area); i++)
        near->cost[i] = near->cost[i] == YARD_WALL
                            ? YARD_WALL
                            : yard_cost_capped(near->cost[i] * (1 + times[i]));
}

static yard_rect own_cells(yard_cell tile)
{
    return (yard_rect){tile.x * YARD_TILE, tile.y * YARD_TILE, YARD_SPAN, YARD_SPAN};
}

static void note_mask(void *has_masks, const yard_mask *mask, yard_cell corner)
{
    (void)mask;
    (void)corner;
    *(bool *)has_masks = true;
}

bool yard_cost_raster_is_blank(const yard_layers *layers, const yard_nav_rules *rules,
                               const yard_footprint *footprint, yard_cell tile)
{
    const uint16_t *costs = rules->profile->costs;
    const yard_rect cells = yard_footprint_cover(footprint, own_cells(tile));
    bool has_masks = false;
    if ((costs && costs[0]) ||
        !yard_terrain_is_zero(layers->terrain, yard_layers_block(layers), cells))
        return false;
    yard_overlay_each(layers->overlay, yard_layers_block(layers),
                      yard_rect_grown(cells, yard_wall_margin_for(rules)), note_mask, &has_masks);
    return !has_masks;
}

bool yard_cost_raster_read(yard_cost_raster *raster, const yard_layers *layers,
                           const yard_nav_rules *rules, const yard_footprint *footprint,
                           yard_cell tile)
{
    const yard_traits *traits = &rules->profile->traits;
    const yard_rect own = own_cells(tile);
    const int32_t margin = yard_wall_margin_for(rules);
    const yard_rect places = yard_rect_grown(own, margin);
    yard_cell_window near;
    yard_cell_window_read(&near, layers, rules, yard_footprint_cover(footprint, places));
    yard_footprint_apply(footprint, places, near.cost, near.flags);
    if (margin)
        charge_for_margin(&near, footprint->grid, own, margin);

    for (int y = 0; y < YARD_SPAN; y++) {
        int first = yard_window_index(&near, (yard_cell){own.x, own.y + y});
        memcpy(raster->flags + y * YARD_SPAN, near.flags + first, YARD_SPAN);
        for (int x = 0; x < YARD_SPAN; x++)
            raster->cost[y * YARD_SPAN + x] =
                near.cost[first + x] & (is_free(&near, first + x) ? UINT16_MAX : 0);
    }
    for (int i = 0; traits->profile.breaches && i < YARD_NAV_TILE_CELLS; i++)
        raster->flags[i] &= raster->cost[i] ? UINT8_MAX : (uint8_t)~YARD_BREACHED;
    raster->grid = (uint8_t)footprint->grid;
    raster->diagonal = (uint8_t)yard_diagonal_for(rules);
    raster->is_near_ramp = false;
    return !near.has_ramps || yard_raster_add_ramps(raster, layers, &near, footprint, tile);
}
