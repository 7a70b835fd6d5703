/* What a tile's cells are to one kind of unit, once terrain, areas, fences and the unit's size are
 * taken together. A navigation tile is a function of this alone, so profiles that agree on a tile
 * share it. */
#pragma once
#include "maps/nav/footprint.h"
#include "maps/world/snapshot.h"
#include "maps/world/snapshot_internal.h"

/* A raster also has the first row and column of its neighbours. A cell index counts its cells in
 * reading order. */
enum { YARD_SPAN = YARD_TILE + 1, YARD_NAV_TILE_CELLS = YARD_SPAN * YARD_SPAN };

typedef struct {
    uint16_t cost[YARD_NAV_TILE_CELLS]; /* 0 is blocked */
    uint8_t flags[YARD_NAV_TILE_CELLS];
    uint8_t grid; /* for cells counted from the tile's corner */
    uint8_t diagonal;
} yard_cost_raster;

/* The footprint is that for these rules and this world. */
void yard_cost_raster_read(yard_cost_raster *raster, const yard_layers *layers,
                           const yard_nav_rules *rules, const yard_footprint *footprint,
                           yard_cell tile);

static inline yard_diagonal yard_diagonal_for(const yard_nav_rules *rules)
{
    yard_diagonal own = rules->profile->traits.profile.diagonal;
    if (rules->profile->traits.profile.radius_millionths && own != YARD_DIAGONAL_NEVER)
        return YARD_DIAGONAL_CLEAR; /* a disc cuts no corner, and its footprint decides pinches */
    bool is_replaced = rules->variant == YARD_AS_A_DISC ||
                       yard_variant_shows_walls(rules->variant) ||
                       (rules->variant == YARD_IN_PLANE && own != YARD_DIAGONAL_ALWAYS);
    return is_replaced ? YARD_DIAGONAL_CLEAR : own;
}

/* True if a cost raster also depends on the tiles to its left and above it. */
bool yard_cost_raster_looks_back(yard_grid grid, const yard_nav_rules *rules);

/* Whether an area is in force, and whether it blocks, when gates are taken as `rules` says. */
typedef enum {
    YARD_AREA_IDLE,
    YARD_AREA_ACTS,
    YARD_AREA_BREACHED, /* it would block, but the unit may cross it at its breach cost */
    YARD_AREA_BLOCKS,
} yard_area_state;
yard_area_state yard_area_state_for(const yard_feature *area, const yard_nav_rules *rules);
