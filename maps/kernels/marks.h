/* Distances inside one tile, in the hierarchy's units, found by raster sweeps. */
#pragma once
#include "maps/kernels/kernels.h"

/* Units in a step over cells of cost 1. The ratio is just over √2, so that a distance is never
 * less than the true cost of its path. */
enum { YARD_STRAIGHT_UNITS = 12, YARD_DIAGONAL_UNITS = 17 };

static inline yard_units yard_table_units(bool is_hex)
{
    return (yard_units){YARD_STRAIGHT_UNITS, is_hex ? YARD_STRAIGHT_UNITS : YARD_DIAGONAL_UNITS};
}

/* `costs` is the sum of the step's two cells. */
static inline uint32_t yard_step_units(yard_units units, unsigned direction, uint32_t costs)
{
    return (costs * (yard_is_diagonal(direction) ? units.diagonal : units.straight) + 1) / 2;
}

/* Straight ways sort before diagonal ones, so that ties always fall the same way and a path makes
 * few turns. */
static inline uint32_t yard_mark_of(uint32_t distance, unsigned direction)
{
    return distance << YARD_MARK_SHIFT | (direction & 1) << 2 | direction >> 1;
}

static inline unsigned yard_mark_direction(uint32_t mark)
{
    return (mark & 3) << 1 | (mark >> 2 & 1);
}

/* As a direction field has it: 8 at the source, and 255 for no way. */
static inline uint8_t yard_direction_of_mark(uint32_t mark)
{
    if (mark >= YARD_MARK_FAR)
        return UINT8_MAX;
    return mark == 0 ? YARD_DIRECTIONS : (uint8_t)yard_mark_direction(mark);
}

static inline uint32_t yard_mark_distance(uint32_t mark)
{
    return mark >= YARD_MARK_FAR ? YARD_FAR : mark >> YARD_MARK_SHIFT;
}

/* The marks of a cell index, one for each lane. */
static inline uint32_t *yard_sweep_at(yard_sweep *tile, int cell_index)
{
    return tile->marks[cell_index + YARD_SWEEP_MARGIN];
}

void yard_sweep_set_nav_tile(yard_sweep *tile, const yard_nav_tile *nav_tile);

/* Makes every mark far. Set the sources' marks to 0 next, and then run it. */
void yard_sweep_clear(yard_sweep *tile);

/* Gives every cell index its mark towards each lane's nearest source. */
void yard_sweep_run(yard_sweep *tile, const yard_kernels *kernels);
