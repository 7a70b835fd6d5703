/* A flow tile: one tile of a fast field. A cell's label is the minimum, over the tile's exit
 * portals, of the portal's distance to the goals plus the leaf's stored distance from the cell
 * to it. No search is run. Labels count from a base, the distance of the tile's nearest exit,
 * and the tile is interned under its leaf and those relative distances. So an edit that only
 * makes the rest of the way longer leaves it as it was, and tiles far from the goals are shared
 * between fields.
 *
 * A border cell takes the minimum over all the tiles that hold it, or units could circle there. */
#pragma once
#include "maps/query/field/potentials.h"

typedef struct {
    yard_interned interned;
    /* The labels on its borders, which it shares with its neighbours. */
    uint32_t edges[YARD_SIDES][YARD_SPAN];
    /* The tile's own 32 by 32 cells: a byte of direction each, or for costs a label each. If all
     * their distances fit in 16 bits it has those instead, as writing costs waits on memory. */
    bool is_narrow;
    uint32_t cells[];
} yard_flow_tile;

typedef struct {
    const yard_flow_tile *flow_tile;
    uint32_t base; /* add it to the flow tile's labels */
} yard_placed_tile;

/* Flow tiles are handled a run of tiles at a time, so that their cache misses overlap. */
enum { YARD_FLOW_TILE_BATCH = 16 };

/* Sets each of `placed` to a reference, and returns how many had to be made. A flow tile is NULL if
 * memory ran out. */
size_t yard_flow_tiles_derive(yard_interner *interner, const yard_kernels *kernels,
                              const yard_tile_potentials *tiles, size_t count,
                              yard_field_format format, yard_placed_tile *placed);

/* Writes the part of `region` that lies in a run of tiles. `own` has the flow tile of the tile to
 * the left of the run and then the run's, and `above` those of the tiles above these. Outside the
 * run, a flow tile that the region does not need may be NULL. */
void yard_flow_tiles_write(const yard_kernels *kernels, const yard_placed_tile *own,
                           const yard_placed_tile *above, yard_block run, yard_field_format format,
                           yard_rect region, uint8_t *cells);
