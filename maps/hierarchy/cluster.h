/* A block of the hierarchy, with the distance inside it between every two of its portals. */
#pragma once
#include "maps/ground/outline.h"
#include "maps/kernels/kernels.h"

typedef struct yard_cluster {
    yard_part part;
    const struct yard_cluster *halves[2]; /* NULL in a leaf */
    yard_outline outline;                 /* of the portals */
    bool wide;
    uint32_t stride;           /* whole lanes; the padding is YARD_FAR */
    uint32_t strides_below;    /* the most that the strides add up to, from here down to a leaf */
    uint32_t leaf_strides;     /* of all the leaves below, added up */
    uint64_t longest_climb;    /* no shortest way from a portal below to one here is longer */
    const uint32_t *distances; /* a symmetric table */
    yard_hash outward;         /* of the distances between the sides: all that a parent needs */
} yard_cluster;

/* A reference to the cluster over two halves, which it keeps alive. NULL if memory ran out. */
const yard_cluster *yard_cluster_join(yard_parts *parts, const yard_kernels *kernels,
                                      const yard_cluster *first, const yard_cluster *second,
                                      bool wide);

/* What `outward` must be, once the outline and the distances are set. */
yard_hash yard_cluster_hash_outward(const yard_cluster *cluster);

/* The greatest of the distances that are not YARD_FAR. */
uint32_t yard_cluster_longest(const yard_cluster *cluster);

static inline const uint32_t *yard_cluster_row(const yard_cluster *cluster, uint32_t portal)
{
    return cluster->distances + (size_t)portal * cluster->stride;
}

/* The number that a half has for one of the cluster's portals, or YARD_NOT_IN_HALF. */
static inline uint32_t yard_cluster_in_half(const yard_cluster *cluster, int half, uint32_t portal)
{
    return yard_outline_in_half(&cluster->outline, half, &cluster->halves[half]->outline, portal);
}

/* The part of a half's row that is about the seam. */
static inline const uint32_t *yard_cluster_seam_of(const yard_cluster *cluster, int half,
                                                   const uint32_t *row)
{
    return row + cluster->halves[half]->outline.start[yard_seam_side(cluster->wide, half)];
}

void yard_row_clear(uint32_t *row, size_t length);

/* `inner` has the distances from something in a half to that half's portals, inside the half.
 * These two, in this order, lower `row` to its distances to the cluster's portals, inside the
 * cluster: by the ways that touch the seam, and by those that need not. */
void yard_cluster_lift_seam(const yard_cluster *cluster, const yard_kernels *kernels, int half,
                            const uint32_t *inner, uint32_t *row);
void yard_cluster_take_half(const yard_cluster *cluster, int half, const uint32_t *inner,
                            uint32_t *row);

static inline void yard_cluster_lift(const yard_cluster *cluster, const yard_kernels *kernels,
                                     int half, const uint32_t *inner, uint32_t *row)
{
    yard_cluster_lift_seam(cluster, kernels, half, inner, row);
    yard_cluster_take_half(cluster, half, inner, row);
}
