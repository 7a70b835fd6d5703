/* Dijkstra over the link graph, in the tables' units. It runs forwards from a cell, for paths and
 * matrices, or backwards from the goals of a field.
 *
 * A node that a link edge reaches first, or a portal by which a cluster is entered, lowers all that
 * cluster's slots by one row. A node that is walked to only takes its link edges, since whatever
 * reached it has offered the walks on. Slots are not queued: a heap has each cluster under its
 * least key, and the slot is found by a scan. */
#pragma once
#include "maps/base/word_heap.h"
#include "maps/hierarchy/link_graph.h"

/* A slot whose row has been relaxed. */
typedef struct {
    uint32_t slot; /* counted from its cluster's first */
    uint32_t label;
    uint32_t last_edge; /* on the way to it */
    uint32_t earlier;   /* the one before it in its cluster, from 1; or 0 */
} yard_link_source;

typedef struct {
    uint32_t key;         /* under which it is queued, or YARD_FAR */
    uint32_t last_source; /* from 1 */
    bool is_wanted;
} yard_link_cluster_state;

/* Scratch memory; a zeroed one is ready. */
typedef struct {
    yard_link_graph *graph;
    yard_sweeping *sweeping; /* overwritten by each step */
    yard_stop stop;
    yard_status status; /* why it ended early, if it did */
    bool is_backward;
    bool is_traced;
    uint32_t max_entry_units; /* 0 unless cells differ in theirs */

    /* These have a number for each slot. */
    uint32_t *labels;
    uint32_t *key_offsets; /* YARD_FAR unless it is waiting to be settled */
    /* A node's last label from a link edge or a near walk, and the last edge on that way. For a
     * portal, the first is the label with which it was settled. */
    uint32_t *offers, *offered_by;
    uint32_t *after; /* the distance of a node that a link edge reached first, or YARD_FAR */
    uint32_t *is_reported;
    YARD_ARRAY(uint32_t) storage;

    YARD_ARRAY(yard_link_cluster_state) clusters;
    YARD_ARRAY(yard_link_source) sources;
    yard_word_heap queue;
} yard_link_search;

void yard_link_search_clear(yard_link_search *search);

/* With no `from_start` it runs backwards, and the caller offers the nodes their distances next.
 * False if it was stopped or memory ran out. */
bool yard_link_search_begin(yard_link_search *search, yard_link_graph *graph,
                            yard_sweeping *sweeping, yard_stop stop,
                            yard_distance_query *from_start);

/* The distance of a node by walking alone. */
void yard_link_search_offer(yard_link_search *search, uint32_t slot, uint32_t distance);

/* Before the first step: asks for every link edge that may be the last on the best way to a cell of
 * this tile. */
void yard_link_search_want(yard_link_search *search, yard_cell tile);

/* Goes on to the next link edge that is wanted, and gives none twice. Backwards, those are all that
 * beat walking. YARD_NO_LINK_EDGE if no more ways are under `bound`. */
uint32_t yard_link_search_next(yard_link_search *search, uint32_t bound);

/* Of an edge that it gave: the slot of its exit or, backwards, of its entry. */
static inline uint32_t yard_link_search_far_end(const yard_link_search *search, uint32_t edge)
{
    return search->graph->edges[edge].ends[!search->is_backward];
}

/* Forwards: the link edge before one that it gave on the way to it, or YARD_NO_LINK_EDGE. */
uint32_t yard_link_search_previous(const yard_link_search *search, uint32_t edge);

/* Forwards, when it has ended: the distance to a cell by the portals of its cluster. */
uint32_t yard_link_search_through_portals(const yard_link_search *search, const yard_endpoint *to);
