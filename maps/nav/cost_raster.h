/* Makes a tile's cost raster. */
#pragma once
#include "maps/nav/cell_window.h"
#include "maps/nav/raster.h"
#include "maps/world/snapshot.h"

/* The footprint is that for these rules and this world, and the tile is on a floor. False if memory
 * ran out. */
YARD_MUST_USE bool yard_cost_raster_read(yard_cost_raster *raster, const yard_layers *layers,
                                         const yard_nav_rules *rules,
                                         const yard_footprint *footprint, yard_cell tile);

/* A quick test that is true only if the raster would have no cost and no flag. */
bool yard_cost_raster_is_blank(const yard_layers *layers, const yard_nav_rules *rules,
                               const yard_footprint *footprint, yard_cell tile);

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
