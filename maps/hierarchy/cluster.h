/* A node of the hierarchy: a block of tiles, with the distance inside it between every two of its
 * portals. Those are the portals on its four sides and on its cut, the line between its halves;
 * nav/boundary.h numbers them. */
#pragma once
#include "maps/hierarchy/patch.h"
#include "maps/nav/boundary.h"

typedef struct yard_cluster {
    yard_interned interned;
    const struct yard_cluster *halves[2]; /* NULL in a leaf or a column */
    const struct yard_column *column;     /* if it is one, or a stand-in for one; else NULL */
    yard_boundary boundary;               /* of the portals */
    bool wide;
    bool is_too_dense;      /* it has no portals and no table; see hierarchy.h */
    bool is_of_instance;    /* it was first built for one; see hierarchy.h */
    uint32_t stride;        /* whole lanes; the padding is YARD_FAR */
    uint32_t strides_below; /* the most that the strides add up to, from here down to a leaf */
    uint32_t leaf_strides;  /* of all the leaves below, added up */
    /* The square of the number of walls' corners in each leaf below, added up; it saturates. */
    uint16_t clutter;
    /* Repairing only raises these two, so they vary with the cache's history: no result may. */
    uint32_t longest;        /* no distance in the table is greater, but for YARD_FAR */
    uint64_t longest_upward; /* no shortest way from a portal below to one here is longer */
    yard_row distances;      /* a symmetric table, row after row; with a patch, its reference */
    const yard_patch *patch; /* or NULL */
    yard_hash outward;       /* of the distances between the sides: all that a parent needs */
} yard_cluster;

/* Counts a half, or a column's leaf, in what a new cluster has below it. */
static inline void yard_cluster_count_part(yard_cluster *cluster, const yard_cluster *part)
{
    cluster->leaf_strides += part->leaf_strides;
    cluster->clutter = (uint16_t)yard_min(cluster->clutter + part->clutter, UINT16_MAX);
    if (part->strides_below > cluster->strides_below)
        cluster->strides_below = part->strides_below;
    if (part->longest_upward > cluster->longest_upward)
        cluster->longest_upward = part->longest_upward;
}

/* Only for a cluster with no patch. */
static inline yard_row yard_cluster_row(const yard_cluster *cluster, uint32_t portal)
{
    return yard_row_from(cluster->distances, (size_t)portal * cluster->stride);
}

/* The row may be in `buffer`. */
static inline yard_row yard_cluster_read_row(const yard_cluster *cluster, uint32_t portal,
                                             yard_row_buffer *buffer)
{
    return cluster->patch ? yard_patch_row(cluster->patch, portal, cluster->stride, buffer)
                          : yard_cluster_row(cluster, portal);
}

/* The same, for only the distances to the cut. */
static inline yard_row yard_cluster_read_to_cut(const yard_cluster *cluster, uint32_t portal,
                                                yard_row_buffer *buffer)
{
    return cluster->patch ? yard_patch_row(cluster->patch, portal,
                                           yard_boundary_cut(&cluster->boundary), buffer)
                          : yard_cluster_row(cluster, portal);
}

static inline uint32_t yard_cluster_distance(const yard_cluster *cluster, uint32_t from,
                                             uint32_t to)
{
    return cluster->patch ? yard_patch_distance(cluster->patch, from, to)
                          : yard_row_at(yard_cluster_row(cluster, from), to);
}

/* A portal's row from its own place on. The rest is in the rows before it. */
static inline yard_row yard_cluster_row_onwards(const yard_cluster *cluster, uint32_t portal)
{
    return yard_row_from(yard_cluster_row(cluster, portal), portal);
}

/* Of the cut's rows, which come first in the table. */
static inline size_t yard_cluster_cut_bytes(const yard_cluster *cluster)
{
    return (size_t)yard_boundary_cut(&cluster->boundary) * cluster->stride *
           yard_row_item_size(cluster->distances);
}

/* The number that a half has for one of the cluster's portals, or YARD_NOT_IN_HALF. */
static inline uint32_t yard_cluster_in_half(const yard_cluster *cluster, int half, uint32_t portal)
{
    return yard_boundary_in_half(&cluster->boundary, half, &cluster->halves[half]->boundary,
                                 portal);
}

/* A half's number for the first portal of the cut. */
static inline uint32_t yard_cluster_cut_in(const yard_cluster *cluster, int half)
{
    return cluster->halves[half]->boundary.start[yard_cut_side(cluster->wide, half)];
}

/* Some neighbouring portals of a cluster, and the distance to each from something outside it. */
typedef struct {
    uint32_t first, count;
    const uint32_t *distances;
} yard_entrance;

/* Lowers `row`, which has a distance for each portal, by the ways through those. Returns whether
 * there were any. */
bool yard_cluster_enter(const yard_cluster *cluster, const yard_kernels *kernels,
                        yard_entrance entrance, uint32_t *row);

/* The least distance to a portal by way of one on a side, whose distances are in `row`. */
uint32_t yard_cluster_through_sides(const yard_cluster *cluster, const yard_kernels *kernels,
                                    uint32_t portal, const uint32_t *row);

/* `inner` has the distances from something in a half to that half's portals, inside the half.
 * These two, in this order, lower `row` to its distances to the cluster's portals, inside the
 * cluster: by the ways that touch the cut, and by those that need not. */
static inline void yard_cluster_lift_cut(const yard_cluster *cluster, const yard_kernels *kernels,
                                         int half, const uint32_t *inner, uint32_t *row)
{
    yard_entrance cut = {0, yard_boundary_cut(&cluster->boundary),
                         inner + yard_cluster_cut_in(cluster, half)};
    yard_cluster_enter(cluster, kernels, cut, row);
}

void yard_cluster_take_half(const yard_cluster *cluster, int half, const uint32_t *inner,
                            uint32_t *row);
