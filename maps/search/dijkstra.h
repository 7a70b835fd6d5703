/* Dijkstra from many cells over the whole world, with Dial's buckets in place of a heap. Buckets
 * are no wider than the cheapest step, so the order inside one cannot matter. Only a link can cost
 * less, and the cell that it improves is queued again. */
#pragma once
#include <math.h>

#include "maps/base/buckets.h"
#include "maps/base/stop.h"
#include "maps/kernels/kernels.h"
#include "maps/nav/cell_set.h"
#include "maps/nav/fixed_cost.h"
#include "maps/nav/flat_grid.h"

#define YARD_UNREACHED UINT64_MAX

/* A zeroed one is ready for yard_dijkstra_begin, and can be used again. */
typedef struct {
    const yard_nav_grid *nav;
    bool is_inward; /* costs are of the ways to the sources, not from them */
    yard_flat_grid flat_grid;
    yard_buckets buckets;
    /* For each cell of the flat grid, a wide label: its fixed-point cost, and the way to its
     * nearest source in the low bits as yard_label_of has them. A source's starts as its bias. */
    YARD_ARRAY(uint64_t) labels;
    YARD_ARRAY(uint64_t) link_edge_labels; /* what each offered, if that was the best so far */
} yard_dijkstra;

void yard_dijkstra_clear(yard_dijkstra *dijkstra);
/* Clears it if it has grown unusually large. */
void yard_dijkstra_trim(yard_dijkstra *dijkstra);

/* These return false if they are stopped or memory ran out. A source must be a free cell. */
bool yard_dijkstra_begin(yard_dijkstra *dijkstra, const yard_nav_grid *nav, bool is_inward,
                         yard_stop stop);
bool yard_dijkstra_add_source(yard_dijkstra *dijkstra, yard_cell cell);
bool yard_dijkstra_add_sources(yard_dijkstra *dijkstra, const yard_cell_set *cells, yard_stop stop);

YARD_MUST_USE yard_status yard_dijkstra_run(yard_dijkstra *dijkstra, yard_stop stop);

static inline uint64_t yard_dijkstra_label(const yard_dijkstra *dijkstra, yard_cell cell)
{
    return dijkstra->labels.items[yard_flat_grid_index(&dijkstra->flat_grid, cell)];
}

/* After an inward search: whether the way from a link edge's entry is that link edge. */
static inline bool yard_dijkstra_takes(const yard_dijkstra *dijkstra, uint32_t edge)
{
    uint64_t offered = dijkstra->link_edge_labels.items[edge];
    return offered != YARD_UNREACHED &&
           offered == yard_dijkstra_label(dijkstra, dijkstra->nav->link_edges.items[edge].from);
}

/* Infinite if there is no way. */
static inline double yard_dijkstra_cost(uint64_t label)
{
    return label == YARD_UNREACHED
               ? INFINITY
               : yard_fixed_to_real((yard_fixed_cost){(int64_t)(label >> YARD_LABEL_SHIFT)});
}
