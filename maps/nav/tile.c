#include "maps/nav/tile.h"

#include <string.h>

#include "maps/base/sets.h"

static void set_costs(yard_nav_tile *tile, const yard_cost_raster *raster)
{
    tile->cheapest = UINT16_MAX;
    tile->highest_cost = 0;
    for (int index = 0; index < YARD_NAV_TILE_CELLS; index++) {
        uint16_t cost = tile->cost[index] = raster->cost[index];
        if (cost != 0 && cost < tile->cheapest)
            tile->cheapest = cost;
        if (cost > tile->highest_cost)
            tile->highest_cost = cost;
    }
}

enum { STRETCH = 16, STRETCH_SPACING = 8, RATE_BITS = 3 };

/* The least cost of a way over STRETCH lines that never goes back a line. Lines are `ahead` cell
 * indexes apart, and their cells `aside`. A blocked cell counts as the most expensive. */
static int32_t min_stretch(const yard_nav_tile *tile, int first, int ahead, int aside)
{
    int32_t before[YARD_SPAN + 2] = {0};
    for (int line = first; line < first + STRETCH; line++) {
        int32_t costs[YARD_SPAN];
        int32_t sums[YARD_SPAN];
        before[0] = before[YARD_SPAN + 1] = INT32_MAX;
        for (int i = 0; i < YARD_SPAN; i++) {
            int32_t cost = tile->cost[line * ahead + i * aside];
            costs[i] = cost ? cost : tile->highest_cost;
            sums[i] = costs[i] + yard_min(before[i + 1], yard_min(before[i], before[i + 2]));
        }
        for (int i = 1; i < YARD_SPAN; i++)
            sums[i] = yard_min(sums[i], sums[i - 1] + costs[i]);
        for (int i = YARD_TILE; i-- > 0;)
            sums[i] = yard_min(sums[i], sums[i + 1] + costs[i]);
        memcpy(before + 1, sums, sizeof sums);
    }
    int32_t min = INT32_MAX;
    for (int i = 1; i <= YARD_SPAN; i++)
        min = yard_min(min, before[i]);
    return min;
}

static uint16_t find_crossing_cost(const yard_nav_tile *tile)
{
    int32_t rate = tile->highest_cost;
    for (int first = 0; rate > tile->cheapest && first + STRETCH <= YARD_SPAN;
         first += STRETCH_SPACING)
        rate = yard_min(rate, yard_min(min_stretch(tile, first, 1, YARD_SPAN),
                                       min_stretch(tile, first, YARD_SPAN, 1)) /
                                  STRETCH);
    /* Portals several tiles away depend on it, so few edits should change it. */
    int dropped = yard_max(0, 32 - __builtin_clz((unsigned)rate | 1) - RATE_BITS);
    return (uint16_t)yard_max(rate >> dropped << dropped, tile->cheapest);
}

static void set_rows(yard_nav_tile *tile, const yard_cost_raster *raster)
{
    uint8_t flags = 0;
    for (int index = 0; index < YARD_NAV_TILE_CELLS; index++)
        flags |= raster->flags[index];
    tile->has_fences = flags & YARD_FENCED;
    for (int y = 0; y < YARD_TILE; y++) {
        tile->free_rows[y] = tile->stops[y] = 0;
        for (int x = 0; x < YARD_TILE; x++)
            tile->free_rows[y] |= (uint32_t)(raster->cost[yard_cell_index(x, y)] != 0) << x;
        for (int x = 0; (flags & YARD_STOPS) && x < YARD_TILE; x++)
            tile->stops[y] |= (uint32_t)((raster->flags[yard_cell_index(x, y)] & YARD_STOPS) != 0)
                              << x;
    }
}

/* No diagonal passes a corner that a fence touches, or that a large unit would sweep one at. */
static bool can_pass_corner(const yard_cost_raster *raster, int top_left, int one_side,
                            int other_side)
{
    const uint8_t *flags = raster->flags;
    if ((flags[top_left] & YARD_FENCED) || (flags[top_left + 1] & 1 << YARD_SOUTH) ||
        (flags[top_left + YARD_SPAN] & 1 << YARD_EAST) ||
        ((flags[one_side] | flags[other_side]) & YARD_STRADDLES))
        return false;
    static const int sides_needed[] = {[YARD_DIAGONAL_CLEAR] = 2,
                                       [YARD_DIAGONAL_CORNER] = 1,
                                       [YARD_DIAGONAL_ALWAYS] = 0,
                                       [YARD_DIAGONAL_NEVER] = 3};
    return (raster->cost[one_side] != 0) + (raster->cost[other_side] != 0) >=
           sides_needed[raster->diagonal];
}

static inline bool can_step(const yard_cost_raster *raster, int x, int y, unsigned axis)
{
    yard_cell to = yard_cell_moved((yard_cell){x, y}, axis, 1);
    if (to.x < 0 || to.x > YARD_TILE || to.y > YARD_TILE ||
        !raster->cost[yard_cell_index(to.x, to.y)] ||
        raster->flags[yard_cell_index(x, y)] >> axis & 1)
        return false;
    if (!yard_is_diagonal(axis))
        return true;
    return yard_grid_is_hex(raster->grid)
               ? yard_grid_adjoins(raster->grid, (yard_cell){x, y}, to)
               : can_pass_corner(raster, yard_cell_index(yard_min(x, to.x), y),
                                 yard_cell_index(to.x, y), yard_cell_index(x, to.y));
}

static void allow_step(yard_nav_tile *tile, int x, int y, unsigned axis)
{
    int from = yard_cell_index(x, y);
    int to = from + yard_cell_index_offset(axis);
    tile->moves[from] |= (uint8_t)(1U << axis);
    tile->moves[to] |= (uint8_t)(1U << yard_opposite(axis));
    if (tile->cost[from] == tile->cost[to])
        tile->level_steps[axis][yard_level_line(axis, x, y)] |= 1U << yard_level_bit(axis, x, y);
}

static void set_moves(yard_nav_tile *tile, const yard_cost_raster *raster)
{
    memset(tile->moves, 0, sizeof tile->moves);
    memset(tile->level_steps, 0, sizeof tile->level_steps);
    for (int y = 0; y < YARD_SPAN; y++) {
        for (int x = 0; x < YARD_SPAN; x++) {
            if (!tile->cost[yard_cell_index(x, y)])
                continue;
#pragma GCC unroll 4
            for (unsigned axis = 0; axis < YARD_AXES; axis++)
                if (can_step(raster, x, y, axis))
                    allow_step(tile, x, y, axis);
        }
    }
}

/* Each run of a row is one set, joined to those that it can step to in the row above. */
static void set_local_components(yard_nav_tile *tile)
{
    uint32_t sets[YARD_NAV_TILE_CELLS];
    uint32_t count = 0;
    for (int index = 0; index < YARD_NAV_TILE_CELLS; index++) {
        unsigned moves = tile->moves[index];
        tile->local_component[index] = YARD_NO_LOCAL_COMPONENT;
        if (!tile->cost[index])
            continue;
        if (count == 0 || !(moves >> YARD_WEST & 1)) {
            sets[count] = count;
            count++;
        }
        tile->local_component[index] = (uint16_t)(count - 1);
        bool is_joined_already = (moves >> YARD_WEST & 1) && tile->moves[index - 1] == UINT8_MAX &&
                                 moves == UINT8_MAX &&
                                 yard_nav_tile_allows(tile, index - YARD_SPAN, YARD_EAST);
        for (unsigned direction = YARD_NORTH_WEST;
             !is_joined_already && direction <= YARD_NORTH_EAST; direction++)
            if (moves >> direction & 1)
                yard_sets_unite(sets, count - 1,
                                tile->local_component[index + yard_cell_index_offset(direction)]);
    }
    tile->local_component_count = 0;
    for (uint32_t run = 0; run < count; run++)
        sets[run] = sets[run] == run ? tile->local_component_count++ : sets[sets[run]];
    for (int index = 0; index < YARD_NAV_TILE_CELLS; index++)
        if (tile->local_component[index] != YARD_NO_LOCAL_COMPONENT)
            tile->local_component[index] = (uint16_t)sets[tile->local_component[index]];
}

const yard_nav_tile *yard_nav_tile_derive(yard_interner *interner, const yard_cost_raster *raster)
{
    size_t unpadded = offsetof(yard_cost_raster, diagonal) + sizeof raster->diagonal;
    yard_hash key = yard_interned_key(YARD_INTERNED_NAV_TILE, yard_hash_of(raster, unpadded));
    const yard_nav_tile *known = yard_interned_find(interner, key);
    if (known)
        return known;
    yard_nav_tile *tile = yard_interned_allocate(key, sizeof *tile);
    if (!tile)
        return NULL;
    tile->is_hex = yard_grid_is_hex(raster->grid);
    set_costs(tile, raster);
    tile->crossing_cost = find_crossing_cost(tile);
    set_rows(tile, raster);
    set_moves(tile, raster);
    set_local_components(tile);
    return yard_interned_publish(interner, tile);
}
