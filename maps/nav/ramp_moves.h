/* The steps from one cell that lead to other floors. */
#pragma once
#include "maps/nav/grid.h"

/* A bit for the direction of each that is allowed. */
static inline unsigned yard_nav_ramp_moves(const yard_nav_grid *nav, yard_cell cell)
{
    yard_cell_in_tile homes[4];
    unsigned moves = 0;
    for (int i = yard_tiles_with(cell, homes); i-- > 0;) {
        const yard_tile_ramps *ramps = yard_nav_tile_at(nav, homes[i].tile)->ramps;
        const int index = homes[i].cell_index;
        for (int n = ramps ? __builtin_popcount(ramps->directions[index]) : 0; n-- > 0;) {
            const yard_ramp_step *step = &ramps->steps[ramps->first[index] + n];
            if (yard_ramp_step_cost_sum(nav, homes[i].tile, step))
                moves |= 1U << step->direction;
        }
    }
    return moves;
}
