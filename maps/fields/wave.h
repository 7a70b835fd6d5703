/* A wave that spreads from the goals equally fast in every direction: the eikonal equation, by
 * upwind differences. Grid paths and portals play no part in it, so it has no lanes or cuts. */
#pragma once
#include <math.h>

#include "maps/fields/goals.h"
#include "maps/search/searcher.h"

typedef struct {
    const yard_nav_data *nav;
    const yard_plot *plot;
    double *times; /* for each cell of the plot; 0 only at a goal */
    double
        *link_edge_times; /* what each link edge offered its entry, if that was the best so far */

    yard_buckets *buckets;
    bool *is_waiting;
    double buckets_per_time;
} yard_wave;

/* It borrows the searcher's memory. Clear it either way. */
YARD_MUST_USE yard_status yard_wave_run(yard_wave *wave, const yard_nav_data *nav,
                                        yard_searcher *searcher, const yard_cell_set *goals);
void yard_wave_clear(yard_wave *wave);

/* When it reached a neighbour; infinite if the step there is not allowed. */
static inline double yard_wave_beside(const yard_wave *wave, uint32_t index, unsigned direction)
{
    bool allowed = wave->plot->cells.items[index].moves >> direction & 1;
    return allowed ? wave->times[index + (uint32_t)yard_plot_offset(wave->plot, direction)]
                   : INFINITY;
}

/* The same for all of a hex's neighbours, clockwise. */
void yard_wave_around_hex(const yard_wave *wave, uint32_t index, double times[YARD_HEX_SIDES]);

static inline double yard_earlier(double a, double b)
{
    return a < b ? a : b;
}
