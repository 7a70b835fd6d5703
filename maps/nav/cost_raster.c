/* The work is done in a window: the tile, and as much around it as a unit there can cover or
 * keep its margin from. */
#include "maps/nav/cost_raster.h"

#include <string.h>

enum { WIDEST = YARD_WIDEST_WINDOW, WALL = YARD_WALL };

typedef struct {
    const yard_nav_rules *rules;
    yard_grid grid;
    yard_rect area;
    bool has_areas;
    uint16_t cost[WIDEST * WIDEST];
    uint8_t flags[WIDEST * WIDEST];
    /* These two are set only once an area is met. */
    uint16_t laid_cost[WIDEST * WIDEST]; /* 0 for none, or WALL */
    uint16_t penalty[WIDEST * WIDEST];
} window;

static int index_of(const window *near, yard_cell cell)
{
    return (cell.y - near->area.y) * near->area.width + (cell.x - near->area.x);
}

static uint16_t capped(int cost)
{
    return (uint16_t)yard_min(cost, YARD_MAX_COST);
}

bool yard_cost_raster_looks_back(yard_grid grid, const yard_nav_rules *rules)
{
    return rules->variant == YARD_WITH_WALL_MARGIN ||
           (yard_grid_is_hex(grid) &&
            !yard_unit_is_one_cell(yard_unit_shape_for(rules, grid), grid));
}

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

static void read_terrain(window *near, const yard_layers *layers)
{
    uint8_t terrain[WIDEST * WIDEST];
    size_t count = yard_rect_area(near->area);
    memset(terrain, 0, count);
    yard_terrain_read(layers->terrain, yard_block_covering(layers->bounds), near->area, terrain);
    const uint16_t *costs = near->rules->profile->costs;
    for (size_t i = 0; i < count; i++)
        near->cost[i] = costs ? costs[terrain[i]] : terrain[i];
    for (size_t i = 0; i < count; i++)
        near->cost[i] |= near->cost[i] ? 0 : WALL;
    memset(near->flags, 0, count);
}

static void lay_area(window *near, const yard_traits *traits, yard_area_state state, int index)
{
    uint16_t *laid = &near->laid_cost[index];
    if (state == YARD_AREA_BLOCKS)
        *laid = WALL;
    else if (traits->area.cost && *laid != WALL && (!*laid || traits->area.cost < *laid))
        *laid = (uint16_t)traits->area.cost;
    near->penalty[index] = capped(near->penalty[index] + (int)traits->area.penalty);
    if (state == YARD_AREA_BREACHED) {
        near->penalty[index] = capped(near->penalty[index] + (int)traits->area.breach_cost);
        near->flags[index] |= YARD_BREACHED;
    }
    near->flags[index] |= traits->area.stops ? YARD_STOPS : 0;
}

static void lay_penalties(window *near, const yard_terrain *tile, yard_rect region)
{
    for (int32_t y = region.y; y < region.y + region.height; y++) {
        const uint8_t *bytes = &tile->cells[y % YARD_TILE * YARD_TILE + region.x % YARD_TILE];
        uint16_t *row = &near->penalty[index_of(near, (yard_cell){region.x, y})];
        for (int32_t x = 0; x < region.width; x++)
            row[x] = capped(row[x] + bytes[x]);
    }
}

static void lay_mask(void *context, const yard_mask *mask, yard_cell corner)
{
    window *near = context;
    const yard_traits *traits = &mask->feature->traits;
    yard_rect region = yard_rect_overlap(near->area, yard_tile_cells(yard_tile_of(corner)));
    yard_area_state state = yard_area_state_for(mask->feature, near->rules);
    if (state == YARD_AREA_IDLE)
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
            int index = index_of(near, (yard_cell){corner.x + __builtin_ctz(rest), y});
            if (traits->kind == YARD_AREA)
                lay_area(near, traits, state, index);
            else
                near->flags[index] |= (uint8_t)(1U << mask->axis);
        }
    }
}

static void apply_areas(window *near)
{
    for (size_t i = 0; i < yard_rect_area(near->area); i++) {
        uint16_t cost = near->laid_cost[i] ? near->laid_cost[i] : near->cost[i];
        near->cost[i] = cost == WALL ? WALL : capped(cost + near->penalty[i]);
    }
}

static void wall_off_outside(window *near, yard_rect bounds)
{
    yard_rect inside =
        yard_rect_overlap(near->area, (yard_rect){0, 0, bounds.width, bounds.height});
    if (inside.width == near->area.width && inside.height == near->area.height)
        return;
    for (yard_cell at = {0, near->area.y}; at.y < near->area.y + near->area.height; at.y++)
        for (at.x = near->area.x; at.x < near->area.x + near->area.width; at.x++)
            if (!yard_rect_holds(inside, at))
                near->cost[index_of(near, at)] = WALL;
}

static bool is_free(const window *near, int index)
{
    return (near->cost[index] != WALL) & !(near->flags[index] & YARD_STRADDLES); /* no branch */
}

/* Whether a cell has a fence on one of its edges, or a neighbour that is `close`. */
static bool is_beside(const window *near, const bool *close, yard_cell at)
{
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        yard_cell next = yard_cell_moved(at, direction, 1);
        if (yard_is_diagonal(direction) && yard_grid_is_hex(near->grid) &&
            !yard_grid_adjoins(near->grid, at, next))
            continue;
        if (close[index_of(near, next)] ||
            near->flags[index_of(near, direction < 4 ? at : next)] >> direction % 4 & 1)
            return true;
    }
    return false;
}

/* A cell costs as much again for each step that it is inside the margin. */
static void charge_for_margin(window *near, yard_rect own, int32_t margin)
{
    bool close[2][WIDEST * WIDEST] = {{false}};
    uint8_t times[WIDEST * WIDEST] = {0};
    for (size_t i = 0; i < yard_rect_area(near->area); i++)
        close[margin % 2][i] = !is_free(near, (int)i);
    while (margin-- > 0) {
        const bool *before = close[(margin + 1) % 2];
        yard_rect region = yard_rect_grown(own, margin);
        for (yard_cell at = {0, region.y}; at.y < region.y + region.height; at.y++) {
            for (at.x = region.x; at.x < region.x + region.width; at.x++) {
                int index = index_of(near, at);
                times[index] += close[margin % 2][index] =
                    before[index] || is_beside(near, before, at);
            }
        }
    }
    for (size_t i = 0; i < yard_rect_area(near->area); i++)
        near->cost[i] = near->cost[i] == WALL ? WALL : capped(near->cost[i] * (1 + times[i]));
}

void yard_cost_raster_read(yard_cost_raster *raster, const yard_layers *layers,
                           const yard_nav_rules *rules, const yard_footprint *footprint,
                           yard_cell tile)
{
    const yard_traits *traits = &rules->profile->traits;
    yard_rect own = {tile.x * YARD_TILE, tile.y * YARD_TILE, YARD_SPAN, YARD_SPAN};
    window near; /* too large to zero for every tile */
    near.rules = rules;
    near.grid = yard_grid_from(layers->grid, (yard_cell){layers->bounds.x, layers->bounds.y});
    int32_t margin =
        rules->variant == YARD_WITH_WALL_MARGIN ? (int32_t)traits->profile.wall_margin : 0;
    yard_rect places = yard_rect_grown(own, margin);
    near.area = yard_footprint_cover(footprint, places);
    near.has_areas = false;
    read_terrain(&near, layers);
    yard_overlay_each(layers->overlay, yard_block_covering(layers->bounds), near.area, lay_mask,
                      &near);
    if (near.has_areas)
        apply_areas(&near);
    wall_off_outside(&near, layers->bounds);
    yard_footprint_apply(footprint, places, near.cost, near.flags);
    if (margin)
        charge_for_margin(&near, own, margin);

    for (int y = 0; y < YARD_SPAN; y++) {
        int first = index_of(&near, (yard_cell){own.x, own.y + y});
        memcpy(raster->flags + y * YARD_SPAN, near.flags + first, YARD_SPAN);
        for (int x = 0; x < YARD_SPAN; x++)
            raster->cost[y * YARD_SPAN + x] =
                near.cost[first + x] & (is_free(&near, first + x) ? UINT16_MAX : 0);
    }
    for (int i = 0; traits->profile.breaches && i < YARD_NAV_TILE_CELLS; i++)
        raster->flags[i] &= raster->cost[i] ? UINT8_MAX : (uint8_t)~YARD_BREACHED;
    raster->grid = (uint8_t)near.grid;
    raster->diagonal = (uint8_t)yard_diagonal_for(rules);
}
