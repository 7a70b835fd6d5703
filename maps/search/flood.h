/* Dijkstra from many cells over the whole world, with a bucket queue in place of a heap. Buckets
 * are no wider than the cheapest step, so the order inside one cannot matter. */
#pragma once
#include <math.h>

#include "maps/base/buckets.h"
#include "maps/search/cell_set.h"
#include "maps/search/plot.h"
#include "maps/search/price.h"
#include "maps/search/stop.h"

#define YARD_UNFLOODED UINT64_MAX

/* A zeroed one is ready for yard_flood_begin, and can be used again. */
typedef struct {
    const yard_nav_data *nav;
    bool is_inward; /* prices are of the ways to the sources, not from them */
    yard_plot plot;
    yard_buckets buckets;
    /* For each cell of the plot, a wide mark: its price, and the way to its nearest source in
     * the low bits as yard_mark_of has them. A source's is 0. */
    YARD_ARRAY(uint64_t) marks;
    YARD_ARRAY(uint64_t)
    link_edge_marks; /* what each link edge offered, if that was the best so far */
} yard_flood;

void yard_flood_clear(yard_flood *flood);

/* These return false if memory ran out. A source must be a free cell. */
bool yard_flood_begin(yard_flood *flood, const yard_nav_data *nav, bool is_inward);
bool yard_flood_add_source(yard_flood *flood, yard_cell cell);
bool yard_flood_add_sources(yard_flood *flood, const yard_cell_set *cells);

YARD_MUST_USE yard_status yard_flood_run(yard_flood *flood, yard_stop stop);

static inline uint64_t yard_flood_mark(const yard_flood *flood, yard_cell cell)
{
    return flood->marks.items[yard_plot_index(&flood->plot, cell)];
}

/* After an inward flood: whether the way from a link edge's entry is that link edge. */
static inline bool yard_flood_takes(const yard_flood *flood, uint32_t link_edge)
{
    uint64_t offered = flood->link_edge_marks.items[link_edge];
    return offered != YARD_UNFLOODED &&
           offered == yard_flood_mark(flood, flood->nav->link_edges.items[link_edge].from);
}

/* Infinite if there is no way. */
static inline double yard_flooded_cost(uint64_t mark)
{
    return mark == YARD_UNFLOODED ? INFINITY
                                  : yard_price_as_cost((int64_t)(mark >> YARD_MARK_SHIFT));
}
