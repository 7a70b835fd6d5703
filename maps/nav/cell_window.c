#include "maps/nav/cell_window.h"

#include <string.h>

yard_area_state yard_area_state_for(const yard_feature *area, const yard_nav_rules *rules)
{
    if (area->traits.area.is_gate && rules->gates == YARD_GATES_SHUT)
        return YARD_AREA_BLOCKS;
    if (area->traits.area.is_gate && rules->gates == YARD_GATES_OPEN)
        return YARD_AREA_ACTS;
    if (!yard_feature_acts_on(area, rules->profile))
        return YARD_AREA_IDLE;
    if (!area->traits.area.blocks)
        return YARD_AREA_ACTS;
    return area->traits.area.is_breachable && rules->profile->traits.profile.breaches &&
                   rules->variant != YARD_FOR_SIGHT
               ? YARD_AREA_BREACHED
               : YARD_AREA_BLOCKS;
}

static void read_terrain(yard_cell_window *near, const yard_layers *layers)
{
    uint8_t terrain[YARD_WINDOW_CELLS];
    size_t count = yard_rect_area(near->area);
    memset(terrain, 0, count);
    yard_terrain_read(layers->terrain, yard_layers_block(layers), near->area, terrain);
    const uint16_t *costs = near->rules->profile->costs;
    for (size_t i = 0; i < count; i++)
        near->cost[i] = costs ? costs[terrain[i]] : terrain[i];
    for (size_t i = 0; i < count; i++)
        near->cost[i] |= near->cost[i] ? 0 : YARD_WALL;
    memset(near->flags, 0, count);
}

static void lay_area(yard_cell_window *near, const yard_traits *traits, yard_area_state state,
                     int index)
{
    uint16_t *laid = &near->laid_cost[index];
    if (state == YARD_AREA_BLOCKS)
        *laid = YARD_WALL;
    else if (traits->area.cost && *laid != YARD_WALL && (!*laid || traits->area.cost < *laid))
        *laid = (uint16_t)traits->area.cost;
    near->penalty[index] = yard_cost_capped(near->penalty[index] + (int)traits->area.penalty);
    if (state == YARD_AREA_BREACHED) {
        near->penalty[index] =
            yard_cost_capped(near->penalty[index] + (int)traits->area.breach_cost);
        near->flags[index] |= YARD_BREACHED;
    }
    near->flags[index] |= traits->area.stops ? YARD_STOPS : 0;
}

static void lay_penalties(yard_cell_window *near, const yard_terrain *tile, yard_rect region)
{
    for (int32_t y = region.y; y < region.y + region.height; y++) {
        const uint8_t *bytes = &tile->cells[y % YARD_TILE * YARD_TILE + region.x % YARD_TILE];
        uint16_t *row = &near->penalty[yard_window_index(near, (yard_cell){region.x, y})];
        for (int32_t x = 0; x < region.width; x++)
            row[x] = yard_cost_capped(row[x] + bytes[x]);
    }
}

static void lay_mask(void *context, const yard_mask *mask, yard_cell corner)
{
    yard_cell_window *near = context;
    const yard_traits *traits = &mask->feature->traits;
    yard_rect region = yard_rect_overlap(near->area, yard_tile_cells(yard_tile_of(corner)));
    yard_area_state state = yard_area_state_for(mask->feature, near->rules);
    near->has_ramps |= traits->fence.is_ramp && state != YARD_AREA_IDLE;
    if (state == YARD_AREA_IDLE || traits->fence.is_ramp)
        return;
    if (traits->kind == YARD_AREA && !near->has_areas) {
        near->has_areas = true;
        memset(near->laid_cost, 0, yard_rect_area(near->area) * sizeof *near->laid_cost);
        memset(near->penalty, 0, yard_rect_area(near->area) * sizeof *near->penalty);
    }
    if (mask->penalties) {
        lay_penalties(near, mask->penalties, region);
        if (state == YARD_AREA_ACTS && !traits->area.cost && !traits->area.stops)
            return;
    }
    uint32_t columns = (uint32_t)(((UINT64_C(1) << region.width) - 1) << (region.x - corner.x));
    for (int32_t y = region.y; y < region.y + region.height; y++) {
        for (uint32_t rest = mask->rows[y - corner.y] & columns; rest; rest &= rest - 1) {
            int index = yard_window_index(near, (yard_cell){corner.x + __builtin_ctz(rest), y});
            if (traits->kind == YARD_AREA)
                lay_area(near, traits, state, index);
            else
                near->flags[index] |= (uint8_t)(1U << mask->axis);
        }
    }
}

static void apply_areas(yard_cell_window *near)
{
    for (size_t i = 0; i < yard_rect_area(near->area); i++) {
        uint16_t cost = near->laid_cost[i] ? near->laid_cost[i] : near->cost[i];
        near->cost[i] = cost == YARD_WALL ? YARD_WALL : yard_cost_capped(cost + near->penalty[i]);
    }
}

static void wall_off_outside(yard_cell_window *near, yard_rect floor)
{
    yard_rect inside = yard_rect_overlap(near->area, floor);
    if (inside.width == near->area.width && inside.height == near->area.height)
        return;
    for (yard_cell at = {0, near->area.y}; at.y < near->area.y + near->area.height; at.y++)
        for (at.x = near->area.x; at.x < near->area.x + near->area.width; at.x++)
            if (!yard_rect_holds(inside, at))
                near->cost[yard_window_index(near, at)] = YARD_WALL;
}

void yard_cell_window_read(yard_cell_window *near, const yard_layers *layers,
                           const yard_nav_rules *rules, yard_rect area)
{
    near->rules = rules;
    near->area = area;
    near->has_areas = near->has_ramps = false;
    read_terrain(near, layers);
    yard_overlay_each(layers->overlay, yard_layers_block(layers), area, lay_mask, near);
    if (near->has_areas)
        apply_areas(near);
    const int32_t floor =
        yard_floor_of(layers->floors, (yard_cell){area.x, area.y + YARD_TILE / 2});
    wall_off_outside(near, yard_layers_floor_cells(layers, floor));
}
