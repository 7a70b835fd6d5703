/* One tile of a fast field. Its labels count from the tile's lowest portal, and it is named by what
 * they come from, so an edit that only makes the rest of the way longer leaves it as it was. */
#pragma once
#include "maps/query/field/potentials.h"

typedef struct {
    yard_interned interned;
    /* Cells on a border take the least label of all the tiles that hold them. */
    uint32_t edges[YARD_SIDES][YARD_SPAN];
    /* The tile's own 32 by 32 cells: a byte of direction each, or for costs a label each. */
    uint32_t cells[];
} yard_flow_tile;

typedef struct {
    const yard_flow_tile *flow_tile;
    uint32_t base; /* add it to the flow tile's labels */
} yard_placed_flow_tile;

/* Flow tiles are handled a run of tiles at a time, so that their cache misses overlap. */
enum { YARD_FLOW_TILE_BATCH = 16 };

/* Sets each of `placed` to a reference, and returns how many had to be made. A flow tile is NULL if
 * memory ran out. */
size_t yard_flow_tiles_derive(yard_interner *interner, const yard_kernels *kernels,
                              const yard_tile_potentials *slopes, size_t count,
                              yard_field_format format, yard_placed_flow_tile *placed);

/* Writes the part of `region` that lies in a run of tiles. `own` has the flow tile of the tile to
 * the left of the run and then the run's, and `above` those of the tiles above these. Outside the
 * run, a flow tile that the region does not need may be NULL. */
void yard_flow_tiles_print(const yard_kernels *kernels, const yard_placed_flow_tile *own,
                           const yard_placed_flow_tile *above, yard_block run,
                           yard_field_format format, yard_rect region, uint8_t *cells);
