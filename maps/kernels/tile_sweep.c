#include "maps/kernels/tile_sweep.h"

void yard_tile_sweep_load(yard_tile_sweep *tile, const yard_nav_tile *nav_tile)
{
    yard_units units = yard_table_units(nav_tile->is_hex);
    tile->free_count = 0;
    for (int index = 0; index < YARD_NAV_TILE_CELLS; index++) {
        if (!nav_tile->moves[index])
            continue;
        tile->free_cells[tile->free_count++] = (uint16_t)index;
#pragma GCC unroll 8
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
            uint32_t step = YARD_LABEL_FAR;
            if (yard_nav_tile_allows(nav_tile, index, direction)) {
                uint32_t next = nav_tile->cost[index + yard_cell_index_offset(direction)];
                step = yard_label_of(
                    yard_step_units(units, direction, nav_tile->cost[index] + next), direction);
            }
            tile->steps[index][direction] = step;
        }
    }
}

void yard_tile_sweep_clear(yard_tile_sweep *tile)
{
    for (size_t i = 0; i < YARD_COUNT_OF(tile->labels); i++)
        for (int lane = 0; lane < YARD_LANES; lane++)
            tile->labels[i][lane] = YARD_LABEL_FAR;
}

void yard_tile_sweep_run(yard_tile_sweep *tile, const yard_kernels *kernels, bool backwards)
{
    kernels->sweep(tile, backwards);
    while (kernels->sweep(tile, !backwards))
        backwards = !backwards;
}
