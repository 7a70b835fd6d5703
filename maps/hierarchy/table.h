/* A cluster's distance table. It is interned apart from its cluster, under a hash of the halves'
 * outward distances: those between the portals on their sides, which are all that it is built from.
 * So an edit that leaves those unchanged finds every table above it already built. */
#pragma once
#include "maps/base/meter.h"
#include "maps/hierarchy/cluster.h"

enum {
    YARD_HELD_TABLE = 2,     /* among the nodes that a cluster holds */
    YARD_HELD_REFERENCE = 0, /* and among a table's, if it is a patch */
};

typedef struct {
    yard_interned interned;
    yard_hash outward;
    uint32_t longest; /* no distance but YARD_FAR is greater */
    bool is_narrow;
    _Alignas(yard_patch) uint32_t storage[]; /* the distances, or a patch and its arrays */
} yard_table;

/* Only for a whole table. */
static inline yard_row yard_table_distances(const yard_table *table)
{
    return (yard_row){table->storage, table->is_narrow};
}

/* It takes no reference of its own. */
void yard_cluster_set_table(yard_cluster *cluster, const yard_table *table);

/* The same for a new cluster, whose parts have been counted. */
void yard_cluster_finish(yard_cluster *cluster, const yard_table *table);

/* A stand-in that borrows the cluster's halves and table. */
yard_cluster yard_cluster_copy(const yard_cluster *cluster);

/* The distance must fit. */
static inline void yard_table_set(yard_table *table, size_t index, uint32_t distance)
{
    if (table->is_narrow) /* YARD_FAR becomes YARD_NARROW_FAR */
        ((uint16_t *)table->storage)[index] = (uint16_t)distance;
    else
        table->storage[index] = distance;
}

/* An unpublished table whose distances and hash are yet to be set. NULL if memory ran out. */
yard_table *yard_table_allocate(yard_hash key, size_t length, uint32_t longest, bool is_narrow);

/* An unpublished table with these rows, each of a whole stride. NULL if memory ran out. It is not
 * stopped, so that a build which has come this far need not do it twice. */
yard_table *yard_table_store(yard_hash key, const yard_cluster *shape, const uint32_t *rows,
                             uint32_t longest, yard_stop stop);

/* An unpublished table. `shape` is the cluster without its distances, and its halves have no
 * patches. NULL if it was stopped or memory ran out. The rows found so far are then in *unfinished,
 * which starts as NULL, for another call to go on from or for the caller to free. */
yard_table *yard_table_build(yard_hash key, const yard_kernels *kernels, const yard_cluster *shape,
                             yard_stop stop, void **unfinished);

/* Finds one row of a cluster's table from its halves' tables alone. It fills a whole stride, and
 * overwrites yard_table_row_scratch more numbers after it. */
void yard_table_find_row(const yard_cluster *cluster, const yard_kernels *kernels, uint32_t portal,
                         uint32_t *row);

/* About how long that takes. */
static inline size_t yard_table_row_ns(const yard_cluster *cluster)
{
    return (size_t)cluster->stride * (4 + yard_boundary_cut(&cluster->boundary) / 16);
}

static inline size_t yard_table_row_scratch(const yard_cluster *cluster)
{
    return (size_t)cluster->halves[0]->stride + cluster->halves[1]->stride + 1;
}

/* The greatest of some distances that are not YARD_FAR. */
uint32_t yard_longest_of(const uint32_t *distances, size_t count);

/* What a cluster's `outward` must be, once its boundary and distances are set. It is a sum over the
 * rows, so that one can be replaced. */
yard_hash yard_outward_hash(const yard_cluster *cluster);
yard_hash yard_outward_hash_of_row(const yard_cluster *cluster, uint32_t portal);
