/* A cluster of the hierarchy as a part of the link graph. Its *nodes* are the cells in it on which
 * links end. Its table has the distances inside it between them, and from each to its portals. They
 * are not charged, so they are symmetric. The table is interned under the cluster and the cells, so
 * it outlives every edit elsewhere. */
#pragma once
#include "maps/hierarchy/distance_query.h"

typedef struct {
    yard_interned interned;
    uint32_t distances[]; /* each node's row to all the slots, then each portal's to the nodes */
} yard_link_table;

/* It has a *slot* for each node and then for each portal, both padded to whole lanes. */
typedef struct {
    const yard_cluster *cluster;
    yard_block block;
    int level;
    uint32_t first_slot; /* among the graph's */
    uint32_t node_count, node_stride;
    /* Only the sides' portals need slots, and the root's none. The lanes of a row that hold only
     * the cut's are skipped. */
    uint32_t skipped, portal_stride;
    const yard_link_table *table; /* a reference; NULL until it is built */
} yard_link_cluster;

static inline uint32_t yard_link_cluster_stride(const yard_link_cluster *part)
{
    return part->node_stride + part->portal_stride;
}

/* Of the slots for portals, those that are not padding. */
static inline uint32_t yard_link_cluster_portals(const yard_link_cluster *part)
{
    return part->portal_stride ? yard_boundary_total(&part->cluster->boundary) - part->skipped : 0;
}

/* Where a slot's row begins in the table. Slots are counted from the cluster's first here. */
static inline size_t yard_link_cluster_row(const yard_link_cluster *part, uint32_t slot)
{
    return slot < part->node_stride ? (size_t)slot * yard_link_cluster_stride(part)
                                    : (size_t)part->node_count * yard_link_cluster_stride(part) +
                                          (size_t)(slot - part->node_stride) * part->node_stride;
}

/* The cluster's own number for the portal in a slot. */
static inline uint32_t yard_link_cluster_portal(const yard_link_cluster *part, uint32_t slot)
{
    return slot - part->node_stride + part->skipped;
}

static inline uint32_t yard_link_cluster_distance(const yard_link_cluster *part, uint32_t from,
                                                  uint32_t to)
{
    if (from < part->node_stride || to < part->node_stride)
        return part->table->distances[yard_link_cluster_row(part, from) + to];
    return yard_cluster_distance(part->cluster, yard_link_cluster_portal(part, from),
                                 yard_link_cluster_portal(part, to));
}

/* How far a table has come. A zeroed one is ready. */
typedef struct {
    yard_link_table *table;
    YARD_ARRAY(yard_endpoint) nodes; /* searched up to the cluster's level */
    uint32_t finished_rows;
    yard_sweeping sweeping;
} yard_link_table_draft;

void yard_link_table_draft_clear(yard_link_table_draft *draft);

/* Finds or builds the table. If it was built, the draft's first `nodes` are the cluster's until its
 * next use. False if it was stopped or memory ran out; another call then resumes it. */
bool yard_link_cluster_build(yard_link_cluster *part, const yard_hierarchy *hierarchy,
                             const yard_cell *cells, yard_link_table_draft *draft, yard_stop stop);
