/* Distances inside one tile, in the hierarchy's units, from YARD_LANES sources at once. It is a
 * chamfer distance transform whose forward and backward raster sweeps repeat until nothing
 * changes. */
#pragma once
#include "maps/base/distance.h"
#include "maps/kernels/kernels.h"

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
static inline uint32_t yard_label_of(uint32_t distance, unsigned direction)
{
    return distance << YARD_LABEL_SHIFT | (direction & 1) << 2 | direction >> 1;
}

/* A step from a cell index as a label, which is far if the step is not allowed. It ends in the
 * tile.
 */
static inline uint32_t yard_step_label(const yard_nav_tile *tile, yard_units units, int index,
                                       unsigned direction)
{
    const uint32_t costs =
        (uint32_t)tile->cost[index] + tile->cost[index + yard_cell_index_offset(direction)];
    const uint32_t label = yard_label_of(yard_step_units(units, direction, costs), direction);
    return yard_nav_tile_allows(tile, index, direction) ? label : YARD_LABEL_FAR;
}

static inline unsigned yard_label_direction(uint32_t label)
{
    return (label & 3) << 1 | (label >> 2 & 1);
}

/* As a direction field has it: 8 at the source, and 255 for no way. */
static inline uint8_t yard_direction_of_label(uint32_t label)
{
    if (label >= YARD_LABEL_FAR)
        return UINT8_MAX;
    return label == 0 ? YARD_DIRECTIONS : (uint8_t)yard_label_direction(label);
}

static inline uint32_t yard_label_distance(uint32_t label)
{
    return label >= YARD_LABEL_FAR ? YARD_FAR : label >> YARD_LABEL_SHIFT;
}

/* The labels of a cell index, one for each lane. */
static inline uint32_t *yard_tile_sweep_at(yard_tile_sweep *tile, int index)
{
    return tile->labels[index + YARD_SWEEP_MARGIN];
}

void yard_tile_sweep_load(yard_tile_sweep *tile, const yard_nav_tile *nav_tile);

/* A narrow sweep has twice the lanes, and finds distances without directions. No cell may cost more
 * than this, so that twice a step fits in 16 bits. */
enum { YARD_MAX_NARROW_COST = (YARD_NARROW_FAR - 1) / (2 * YARD_DIAGONAL_UNITS) };
void yard_tile_sweep_load_narrow(yard_tile_sweep *tile, const yard_nav_tile *nav_tile);

static inline uint16_t *yard_tile_sweep_narrow_at(yard_tile_sweep *tile, int index)
{
    return tile->narrow[index + YARD_SWEEP_MARGIN];
}

/* After a narrow run: false if a distance may have been too great, and so looks like no way. */
bool yard_tile_sweep_fits(const yard_tile_sweep *tile, const yard_nav_tile *nav_tile);

/* Makes every label far. Set the sources' labels to 0 next, and then run it. */
void yard_tile_sweep_clear(yard_tile_sweep *tile);

/* Gives every cell its label towards each lane's nearest source. `backwards` is the direction of
 * the first sweep, and changes only the time that it takes. */
void yard_tile_sweep_run(yard_tile_sweep *tile, const yard_kernels *kernels, bool backwards);
