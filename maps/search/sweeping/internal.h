/* What the files of fast sweeping share. */
#pragma once
#include "maps/kernels/tile_sweep.h"
#include "maps/search/fast_sweeping.h"

enum { YARD_MAX_SWEPT_LABEL = YARD_LABEL_FAR - (1 << 27) }; /* leaves room for any step */

/* The record of a tile of the block. Making one may move the others. NULL if memory ran out. */
yard_sweeping_tile *yard_sweeping_touch(yard_sweeping *sweeping, yard_cell place);

/* Adds a source whose tile waits for those with a lower `bias`, which is part of the distance. */
bool yard_sweeping_add_biased(yard_sweeping *sweeping, yard_cell cell, uint32_t distance,
                              uint32_t bias);

/* The least distance from the target, by a link that beats walking, to within some steps of a cell.
 */
uint32_t yard_sweeping_least_by_links(const yard_sweeping *sweeping, yard_cell cell, int64_t steps);

/* Offers the labels of the links' exits in a tile to their entries. False if it is stopped or
 * memory ran out. */
bool yard_sweeping_pass_links(yard_sweeping *sweeping, uint32_t first_exit, yard_stop stop);

/* A cell's distance, and the least that is left from there to the target. */
static inline uint32_t yard_sweeping_estimate(const yard_sweeping *sweeping, uint32_t label,
                                              yard_cell cell, uint32_t by_links)
{
    int64_t rest = yard_fixed_to_units(
        yard_fixed_cost_floor(sweeping->nav, cell, yard_rect_of(sweeping->target.cell)),
        sweeping->units.straight);
    return (label >> YARD_LABEL_SHIFT) + (uint32_t)(rest < by_links ? rest : by_links);
}
