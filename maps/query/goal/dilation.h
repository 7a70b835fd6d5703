/* Grows a set of cells by a distance and by the unit's size. Discs are drawn only around its rim.
 */
#pragma once
#include "maps/nav/cell_set.h"

/* Scratch memory; a zeroed one is ready. */
typedef struct {
    yard_cell_set corners, grown;
} yard_dilation;

void yard_dilation_clear(yard_dilation *dilation);

/* Sets *found to the places at which the unit's nearest cell is within `radius` of one of `cells`:
 * that set itself, or one that lasts until the next call. YARD_ERR_TOO_LARGE if it would draw more
 * than YARD_MAX_GOAL_CELLS. A body follows ramps, but a radius stays on each cell's floor. */
YARD_MUST_USE yard_status yard_dilate(yard_dilation *dilation, const yard_nav_grid *nav,
                                      const yard_cell_set *cells, double radius, yard_stop stop,
                                      const yard_cell_set **found);
