/* Dijkstra over a navigation grid's link edges, from one link node: each call settles the link edge
 * whose exit is nearest.
 */
#pragma once
#include "maps/hierarchy/link_graph.h"

#define YARD_NO_LINK_EDGE UINT32_MAX

/* Scratch memory; a zeroed one is ready. Each array has a number for each link edge. */
typedef struct {
    yard_link_graph *link_graph;
    YARD_ARRAY(uint32_t) storage;
    uint32_t *to_entry, *to_exit; /* `to_exit` is YARD_FAR until the link edge is settled */
    uint32_t *edge_costs;         /* YARD_FAR once it is */
    uint32_t *order;
    uint32_t settled_count, expanded_count;
    bool out_of_memory;
} yard_link_search;

/*  False if memory ran out. */
bool yard_link_search_begin(yard_link_search *link_search, yard_link_graph *link_graph,
                            yard_distance_query *from_start);

/* The next link edge, or YARD_NO_LINK_EDGE if no exit is nearer than `bound`. It overwrites the
 * fast sweep. */
uint32_t yard_link_search_next(yard_link_search *link_search, yard_sweeping *sweeping,
                               uint32_t bound);

/* The link edge before a settled one on the way to it, or YARD_NO_LINK_EDGE. */
uint32_t yard_link_search_previous(const yard_link_search *link_search, uint32_t link_edge);
