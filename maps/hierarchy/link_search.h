/* Dijkstra over the link graph, in the tables' units. The graph is dense, so it scans an array and
 * has no heap. It runs forwards from a cell, for paths and matrices, or backwards from the goals of
 * a field. */
#pragma once
#include "maps/hierarchy/link_graph.h"

#define YARD_NO_LINK_EDGE UINT32_MAX

/* Scratch memory; a zeroed one is ready. Each array has a number for each link edge. */
typedef struct {
    yard_link_graph *link_graph;
    yard_sweeping *sweeping; /* overwritten by each step */
    yard_stop stop;
    yard_status status; /* why it ended early, if it did */
    bool is_backward;
    YARD_ARRAY(uint32_t) storage;
    uint32_t *before;     /* the distance to its near end: its entry, or backwards its exit */
    uint32_t *after;      /* with its own cost; YARD_FAR until it is settled */
    uint32_t *edge_costs; /* YARD_FAR once it is */
    uint32_t *order;
    uint32_t settled_count, expanded_count;
} yard_link_search;

/* With no `from_start` it runs backwards, and the caller fills `before` next. False if it was
 * stopped or memory ran out. */
bool yard_link_search_begin(yard_link_search *search, yard_link_graph *graph,
                            yard_sweeping *sweeping, yard_stop stop,
                            yard_distance_query *from_start);

/* Settles the link edge whose `after` is least. YARD_NO_LINK_EDGE if none is under `bound`. */
uint32_t yard_link_search_next(yard_link_search *search, uint32_t bound);

/* Drops the link edge that was just settled, so that no way uses it. */
static inline void yard_link_search_drop(yard_link_search *search)
{
    search->after[search->order[--search->settled_count]] = YARD_FAR;
}

/* Forwards: the link edge before a settled one on the way to it, or YARD_NO_LINK_EDGE. */
uint32_t yard_link_search_previous(const yard_link_search *search, uint32_t edge);
