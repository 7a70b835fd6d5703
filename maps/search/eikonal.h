/* Travel times from the goals, for a wave that is equally fast in every direction: the eikonal
 * equation |∇T| = cost, by first-order upwind differences. It is the fast marching method with an
 * untidy queue: buckets order the cells only roughly, and a cell that improves later is spread from
 * again. Its gradient favours neither the grid's axes nor any portal. Differences are taken across
 * a ramp as across any other side, so it does not show in the gradient either. */
#pragma once
#include <math.h>

#include "maps/base/buckets.h"
#include "maps/base/stop.h"
#include "maps/nav/cell_set.h"
#include "maps/nav/flat_grid.h"
#include "maps/search/upwind.h"

typedef struct {
    const yard_nav_grid *nav;
    const yard_cell_set *goals;
    const yard_flat_grid *flat_grid;
    double *times;           /* for each cell of the flat grid; a goal's starts as its bias */
    double *link_edge_times; /* what each offered its entry, if that was the best so far */

    yard_buckets *buckets;
    uint8_t *waiting; /* whether each cell is in a bucket */
    double buckets_per_time;
} yard_eikonal;

/* The last two are scratch, which it borrows until it is cleared. Clear it either way. */
YARD_MUST_USE yard_status yard_eikonal_run(yard_eikonal *eikonal, const yard_nav_grid *nav,
                                           const yard_cell_set *goals, yard_stop stop,
                                           yard_flat_grid *grid, yard_buckets *buckets);
void yard_eikonal_clear(yard_eikonal *eikonal);

/* Whether the cell is a goal that no other reached sooner. */
static inline bool yard_eikonal_starts_at(const yard_eikonal *eikonal, yard_cell cell)
{
    return yard_cell_set_holds(eikonal->goals, cell) &&
           eikonal->times[yard_flat_grid_index(eikonal->flat_grid, cell)] ==
               yard_fixed_to_real(yard_cell_set_bias(eikonal->goals, cell));
}

/* When it reached a neighbour; infinite if the step there is not allowed. `is_irregular` is the
 * cell's, and a constant wherever this is inlined. */
static inline __attribute__((always_inline)) double yard_eikonal_beside(const yard_eikonal *eikonal,
                                                                        uint32_t index,
                                                                        unsigned direction,
                                                                        bool is_irregular)
{
    const yard_flat_grid *grid = eikonal->flat_grid;
    if (!(grid->cells.items[index].moves >> direction & 1))
        return INFINITY;
    return eikonal->times[is_irregular ? yard_flat_grid_follow(grid, index, direction)
                                       : index + (uint32_t)yard_flat_grid_offset(grid, direction)];
}

static inline void yard_eikonal_around(const yard_eikonal *eikonal, uint32_t index,
                                       double around[YARD_DIRECTIONS])
{
    if (eikonal->flat_grid->cells.items[index].is_irregular) {
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++)
            around[direction] = yard_eikonal_beside(eikonal, index, direction, true);
        return;
    }
#pragma GCC unroll 8
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++)
        around[direction] = yard_eikonal_beside(eikonal, index, direction, false);
}
