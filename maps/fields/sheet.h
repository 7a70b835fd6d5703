/* One tile of a fast field. Its marks count from the tile's lowest portal, and it is named by what
 * they come from, so an edit that only makes the rest of the way longer leaves it as it was. */
#pragma once
#include "maps/fields/relief.h"

typedef struct {
    yard_interned interned;
    /* Cells on a border take the least mark of all the tiles that hold them. */
    uint32_t edges[YARD_SIDES][YARD_SPAN];
    /* The tile's own 32 by 32 cells: a byte of direction each, or for costs a mark each. */
    uint32_t cells[];
} yard_sheet;

typedef struct {
    const yard_sheet *sheet;
    uint32_t base; /* add it to the sheet's marks */
} yard_placed_sheet;

/* Sheets are handled a run of tiles at a time, so that their cache misses overlap. */
enum { YARD_SHEET_BATCH = 16 };

/* Sets each of `placed` to a reference, and returns how many had to be made. A sheet is NULL if
 * memory ran out. */
size_t yard_sheets_derive(yard_interner *interner, const yard_kernels *kernels,
                          const yard_tile_potentials *slopes, size_t count,
                          yard_field_format format, yard_placed_sheet *placed);

/* Writes the part of `region` that lies in a run of tiles. `own` has the sheet of the tile to the
 * left of the run and then the run's, and `above` those of the tiles above these. Outside the run,
 * a sheet that the region does not need may be NULL. */
void yard_sheets_print(const yard_kernels *kernels, const yard_placed_sheet *own,
                       const yard_placed_sheet *above, yard_block run, yard_field_format format,
                       yard_rect region, uint8_t *cells);
