/* Dijkstra from many cells over a block of tiles, with a bucket queue in place of a heap. Buckets
 * are no wider than the cheapest step, so the order inside one cannot matter. */
#pragma once
#include <math.h>

#include "maps/search/plot.h"
#include "maps/search/price.h"
#include "maps/search/stop.h"

#define YARD_UNFLOODED UINT64_MAX

/* What a step is worth for each unit of its two cells' mean cost. */
typedef struct {
    uint32_t straight, diagonal;
} yard_step_weights;

/* A zeroed one is ready for yard_flood_begin, and can be used again. */
typedef struct {
    yard_plot plot;
    yard_buckets buckets;
    /* For each cell of the plot, a wide mark: its distance, and the way to its nearest source in
     * the low bits as yard_mark_of has them. A source's is 0. */
    YARD_ARRAY(uint64_t) marks;
} yard_flood;

void yard_flood_clear(yard_flood *flood);

/* These two return false if memory ran out. A source must be a free cell of the plot. */
bool yard_flood_begin(yard_flood *flood, const yard_view *view, yard_block block);
bool yard_flood_add_source(yard_flood *flood, yard_cell cell);

YARD_MUST_USE yard_status yard_flood_run(yard_flood *flood, yard_step_weights weights,
                                         yard_stop stop);

static inline uint64_t yard_flood_mark(const yard_flood *flood, yard_cell cell)
{
    return flood->marks.items[yard_plot_index(&flood->plot, cell)];
}

/* With these weights a distance is a price. */
yard_step_weights yard_exact_weights(void);

/* What a mark made with those weights costs; infinite if there is no way. */
static inline double yard_flooded_cost(uint64_t mark)
{
    return mark == YARD_UNFLOODED ? INFINITY
                                  : yard_price_as_cost((int64_t)(mark >> YARD_MARK_SHIFT));
}
