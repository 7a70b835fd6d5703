/* One tile of a fast field. Its marks count from the tile's lowest portal, and it is named by what
 * they come from, so an edit that only makes the rest of the way longer leaves it as it was. */
#pragma once
#include "maps/fields/relief.h"

typedef struct {
    yard_part part;
    /* Cells on a border take the least mark of all the tiles that hold them. */
    uint32_t edges[YARD_SIDES][YARD_SPAN];
    /* The tile's own 32 by 32 cells: a byte of direction each, or for costs a mark each. */
    uint32_t cells[];
} yard_sheet;

typedef struct {
    const yard_sheet *sheet;
    uint32_t base; /* add it to the sheet's marks */
} yard_placed_sheet;

/* `sheet` is a reference, or NULL if memory ran out. Sets *was_made unless it was there already. */
yard_placed_sheet yard_sheet_derive(yard_parts *parts, const yard_kernels *kernels,
                                    yard_slope slope, yard_field_format format, bool *was_made);

/* Writes the part of `region` that lies in one tile. `around` is that tile's sheet, and those to
 * its left, above it, and above and to the left; `sheet` is NULL where there is no such tile. */
void yard_sheet_print(const yard_placed_sheet around[4], yard_cell tile, yard_field_format format,
                      yard_rect region, uint8_t *cells);
