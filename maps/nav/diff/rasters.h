/* Compares what the cells of one tile are to a unit, before and after. */
#pragma once
#include "maps/nav/cost_raster.h"

typedef struct {
    uint32_t rows[YARD_TILE]; /* a bit for each of the tile's cells that differs */
    bool is_cheaper;
} yard_raster_difference;

/* How the profile has changed in ways that the rasters do not show. */
typedef struct {
    bool charge; /* steps between cells of different costs are charged differently */
    bool radius; /* a line must keep another distance from every wall and fence */
} yard_rule_changes;

/* Every cell whose cost, flags or steps differ is one that it marks, or a neighbour of one. */
yard_raster_difference yard_rasters_compare(const yard_cost_raster *before,
                                            const yard_cost_raster *after, yard_rule_changes rules);

/* Leaves only which cells are blocked, the fences and the ramps. */
void yard_raster_keep_walls(yard_cost_raster *raster);
