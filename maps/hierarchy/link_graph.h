/* The links that the hierarchy's tables do not include, as an overlay graph like CRP's. The tree is
 * cut into the largest clusters that hold few of their ends (link_cluster.h). A walk between two
 * ends in one cluster is in its table, and any other passes from cluster to cluster by the portals
 * on their sides. So the graph's size is linear in the links, its walks are as short as the
 * hierarchy's own, and an edit builds only the table of the cluster that it changes. With few links
 * the root is the only cluster.
 *
 * Once it is built, any number of threads may use it. */
#pragma once
#include "maps/hierarchy/link_cluster.h"

#define YARD_NO_LINK_EDGE UINT32_MAX
#define YARD_NO_SLOT UINT32_MAX

/* Pairs here are indexed by whether a search runs backwards. */
typedef struct {
    uint32_t cluster;
    uint32_t twin;          /* a portal's slot in the cluster beyond it, or YARD_NO_SLOT */
    uint32_t first_edge[2]; /* of those that leave a node, and of those that enter it */
} yard_link_slot;

typedef struct {
    uint32_t ends[2]; /* the slots of its entry and its exit */
    uint32_t next[2]; /* the next edge with the same one */
    uint32_t units;
} yard_link_graph_edge;

typedef struct {
    uint32_t slot, distance;
} yard_link_walk;

typedef struct {
    const void *searched; /* a reference to the interned node that they came from, or NULL */
    size_t count;
    yard_link_walk items[];
} yard_link_walks;

/* What is found for a node when any thread first needs it. */
typedef struct {
    _Atomic(yard_endpoint *) endpoint;
    _Atomic(yard_link_walks *) near_walks[2]; /* see near_walks.h */
} yard_link_node_cache;

typedef struct {
    const yard_hierarchy *hierarchy; /* which must outlive it */
    YARD_ARRAY(yard_link_cluster) clusters;
    uint16_t *cluster_of_column;
    YARD_ARRAY(yard_link_slot) slots;
    YARD_ARRAY(yard_cell) cells; /* for each slot; only a node's is set */
    yard_link_graph_edge *edges; /* for each of the grid's; only those in the graph are set */
    /* For each slot, 0 if a search goes on from it when it has walked there, or else YARD_FAR. */
    uint32_t *dead_ends[2];
    yard_link_node_cache *caches; /* for each slot; NULL until all the above are set */

    yard_link_table_draft draft;
    atomic_size_t bytes, *account;
} yard_link_graph;

/* A graph that is yet to be built. It adds the memory that it takes, now or later, to *account.
 * NULL if memory ran out. */
yard_link_graph *yard_link_graph_create(const yard_hierarchy *hierarchy, atomic_size_t *account);

/* False if it was stopped or memory ran out; another call then resumes it. */
bool yard_link_graph_build(yard_link_graph *graph, yard_stop stop);

/* Accepts NULL. */
void yard_link_graph_destroy(yard_link_graph *graph);

static inline const yard_link_cluster *yard_link_graph_cluster_at(const yard_link_graph *graph,
                                                                  yard_cell tile)
{
    const yard_nav_grid *nav = graph->hierarchy->grid;
    return &graph->clusters.items[graph->cluster_of_column[yard_nav_tile_number(
        nav, yard_nav_column_of(nav, tile))]];
}

/* Whether a node has edges that leave it or, backwards, enter it. */
static inline bool yard_link_graph_has_edges(const yard_link_graph *graph, uint32_t slot,
                                             bool is_backward)
{
    return graph->slots.items[slot].first_edge[is_backward] != YARD_NO_LINK_EDGE;
}

static inline void yard_link_graph_count_bytes(yard_link_graph *graph, size_t bytes)
{
    graph->bytes += bytes;
    *graph->account += bytes;
}

/* NULL if it was stopped or memory ran out. */
const yard_endpoint *yard_link_graph_endpoint(yard_link_graph *graph, uint32_t slot,
                                              yard_stop stop);
