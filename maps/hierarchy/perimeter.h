/* The distances inside one tile from each cell of a border to each cell of the tile's perimeter.
 * Every path that crosses the border and goes on to another tile is made of these. */
#pragma once
#include "maps/hierarchy/border_strip.h"
#include "maps/kernels/kernels.h"

/* Places on the perimeter go along the border, so that its positions are the first of them, and
 * on round the other three sides. */
enum { YARD_PERIMETER = 4 * YARD_TILE };

typedef struct {
    uint32_t distances[YARD_SPAN][YARD_PERIMETER]; /* by position and place; YARD_FAR for no way */
} yard_perimeter;

/* A place is counted modulo YARD_PERIMETER. */
int yard_perimeter_cell_index(const yard_border_strip *strip, int place);

/* `sweep` is scratch. */
void yard_perimeter_measure(yard_perimeter *perimeter, const yard_border_strip *strip,
                            const yard_kernels *kernels, yard_tile_sweep *sweep);
