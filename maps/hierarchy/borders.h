/* Gives a tile the portals of its four borders. Choosing them can take as long as building a leaf,
 * so a choice is taken over from the earlier view or from the tile next door where possible. */
#pragma once
#include "maps/kernels/kernels.h"
#include "maps/view.h"

enum { YARD_REMEMBERED_LINES = 256 };

typedef struct {
    const yard_ground *before, *after;
    uint64_t portals;
} yard_border;

/* The latest border in each row of tiles, and in each column: a tree is built from left to right
 * and from top to bottom. Zero it before each build. */
typedef struct {
    yard_border in_row[YARD_REMEMBERED_LINES], in_column[YARD_REMEMBERED_LINES];
} yard_border_memory;

/* Sets a bit for each position along each side that is a portal. `sweep` is scratch. */
void yard_borders_find(yard_border_memory *memory, yard_sweep *sweep, const yard_view *view,
                       yard_cell tile, uint64_t portals[YARD_SIDES]);
