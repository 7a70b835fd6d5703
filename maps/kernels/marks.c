#include "maps/kernels/marks.h"

void yard_sweep_set_ground(yard_sweep *tile, const yard_ground *ground)
{
    yard_units units = yard_table_units(ground->is_hex);
    tile->free_count = 0;
    for (int spot = 0; spot < YARD_SPOTS; spot++) {
        if (!ground->moves[spot])
            continue;
        tile->free_spots[tile->free_count++] = (uint16_t)spot;
#pragma GCC unroll 8
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            uint32_t step = YARD_MARK_FAR;
            if (yard_ground_allows(ground, spot, direction)) {
                uint32_t next = ground->cost[spot + yard_spot_offset(direction)];
                step = yard_mark_of(yard_step_units(units, direction, ground->cost[spot] + next),
                                    direction);
            }
            tile->steps[spot][direction] = step;
        }
    }
}

void yard_sweep_clear(yard_sweep *tile)
{
    for (size_t i = 0; i < YARD_COUNT_OF(tile->marks); i++)
        for (int lane = 0; lane < YARD_LANES; lane++)
            tile->marks[i][lane] = YARD_MARK_FAR;
}

void yard_sweep_run(yard_sweep *tile, const yard_kernels *kernels)
{
    kernels->sweep(tile, false);
    for (bool backwards = true; kernels->sweep(tile, backwards);)
        backwards = !backwards;
}
