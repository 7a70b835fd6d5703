#include "maps/kernels/tile_sweep.h"

#include <string.h>

/* Its loops have no branches, so that they are vectorised. */
static void load(yard_tile_sweep *tile, const yard_nav_tile *nav_tile, bool is_narrow)
{
    yard_units units = yard_table_units(nav_tile->is_hex);
    uint16_t padded[YARD_NAV_TILE_CELLS + 2 * YARD_SWEEP_MARGIN] = {0};
    const uint16_t *costs =
        memcpy(padded + YARD_SWEEP_MARGIN, nav_tile->cost, sizeof nav_tile->cost);
    uint8_t moves[YARD_NAV_TILE_CELLS];
    memcpy(moves, nav_tile->moves, sizeof moves);
    tile->is_narrow = is_narrow;
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        const uint16_t *next = costs + yard_cell_index_offset(direction);
        uint16_t length = (uint16_t)(yard_is_diagonal(direction) ? units.diagonal : units.straight);
        uint32_t way = yard_label_of(0, direction);
        uint8_t move = (uint8_t)(1U << direction);
        uint32_t *steps = tile->steps[direction];
        for (int i = 0; is_narrow && i < YARD_NAV_TILE_CELLS; i++) {
            uint16_t step = (uint16_t)((costs[i] + next[i]) * length + 1) / 2;
            step |= moves[i] & move ? 0 : YARD_NARROW_FAR;
            steps[i] = (uint32_t)step << 16 | step;
        }
        for (int i = 0; !is_narrow && i < YARD_NAV_TILE_CELLS; i++) {
            uint32_t step = ((uint32_t)(uint16_t)(costs[i] + next[i]) * length + 1) / 2;
            steps[i] = step << YARD_LABEL_SHIFT | (moves[i] & move ? way : YARD_LABEL_FAR);
        }
    }
}

void yard_tile_sweep_load(yard_tile_sweep *tile, const yard_nav_tile *nav_tile)
{
    load(tile, nav_tile, false);
}

void yard_tile_sweep_load_narrow(yard_tile_sweep *tile, const yard_nav_tile *nav_tile)
{
    load(tile, nav_tile, true);
}

void yard_tile_sweep_clear(yard_tile_sweep *tile)
{
    if (tile->is_narrow) {
        memset(tile->narrow, 0xFF, sizeof tile->narrow);
        return;
    }
    for (size_t i = 0; i < YARD_COUNT_OF(tile->labels); i++)
        for (int lane = 0; lane < YARD_LANES; lane++)
            tile->labels[i][lane] = YARD_LABEL_FAR;
}

void yard_tile_sweep_run(yard_tile_sweep *tile, const yard_kernels *kernels, bool backwards)
{
    kernels->sweep(tile, backwards, UINT64_MAX);
    for (uint64_t stale = UINT64_MAX; stale; backwards = !backwards)
        stale = kernels->sweep(tile, !backwards, stale);
}

bool yard_tile_sweep_fits(const yard_tile_sweep *tile, const yard_nav_tile *nav_tile)
{
    /* A distance that overflowed would be one step past one that did not. Adding 1 makes far 0. */
    uint16_t limit = (uint16_t)(YARD_NARROW_FAR - nav_tile->highest_cost * YARD_DIAGONAL_UNITS);
    uint16_t over[YARD_NARROW_LANES] = {0};
    for (size_t i = 0; i < YARD_COUNT_OF(tile->narrow); i++)
#pragma GCC unroll 1
        for (int lane = 0; lane < YARD_NARROW_LANES; lane++)
            over[lane] |= (uint16_t)(tile->narrow[i][lane] + 1) > limit;
    return memcmp(over, (uint16_t[YARD_NARROW_LANES]){0}, sizeof over) == 0;
}
