/* A wave that spreads from the goals equally fast in every direction: the eikonal equation, by
 * upwind differences. Grid paths and portals play no part in it, so it has no lanes or cuts. */
#pragma once
#include <math.h>

#include "maps/base/buckets.h"
#include "maps/base/stop.h"
#include "maps/nav/cell_set.h"
#include "maps/nav/flat_grid.h"

typedef struct {
    const yard_nav_grid *nav;
    const yard_flat_grid *flat_grid;
    double *times; /* for each cell of the flat grid; 0 only at a goal */
    double
        *link_edge_times; /* what each link edge offered its entry, if that was the best so far */

    yard_buckets *buckets;
    bool *is_waiting;
    double buckets_per_time;
} yard_eikonal;

/* The last two are scratch, which it borrows until it is cleared. Clear it either way. */
YARD_MUST_USE yard_status yard_eikonal_run(yard_eikonal *eikonal, const yard_nav_grid *nav,
                                           const yard_cell_set *goals, yard_stop stop,
                                           yard_flat_grid *grid, yard_buckets *buckets);
void yard_eikonal_clear(yard_eikonal *eikonal);

/* When it reached a neighbour; infinite if the step there is not allowed. */
static inline double yard_eikonal_beside(const yard_eikonal *eikonal, uint32_t index,
                                         unsigned direction)
{
    bool allowed = eikonal->flat_grid->cells.items[index].moves >> direction & 1;
    return allowed
               ? eikonal
                     ->times[index + (uint32_t)yard_flat_grid_offset(eikonal->flat_grid, direction)]
               : INFINITY;
}

/* The same for all of a hex's neighbours, clockwise. */
void yard_eikonal_around_hex(const yard_eikonal *eikonal, uint32_t index,
                             double times[YARD_HEX_SIDES]);

static inline double yard_earlier(double a, double b)
{
    return a < b ? a : b;
}
