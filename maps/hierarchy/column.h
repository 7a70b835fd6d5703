/* In a world with several floors, the cluster between a column's leaves and the binary tree. Each
 * of its sides has its floors' in turn. Its cut is all their inner portals, since ways change floor
 * there: by the ramp steps that ramp_portals.h chose, and by short links. */
#pragma once
#include "maps/hierarchy/leaf.h"

typedef struct {
    const yard_leaf *leaf;
    /* The column's number for the leaf's first inner portal, and for the first on each side. */
    uint32_t placed[1 + YARD_SIDES];
    uint32_t strides_before; /* of the lower floors' leaves, added up */
} yard_column_floor;

/* A way up to another floor. It has no padding, so it can be hashed. */
typedef struct {
    uint16_t floors[2], ends[2]; /* the ends have their leaves' numbers */
    uint32_t units;
    int32_t shift; /* as a leaf's edge has it; 0 for a ramp step */
} yard_column_edge;

typedef struct {
    const yard_column_edge *items;
    uint32_t count;
} yard_column_edges;

typedef struct yard_column {
    yard_cluster cluster; /* it has no halves, and no patch */
    yard_column_edges edges;
    int32_t floor_count;
    yard_column_floor floors[];
} yard_column;

typedef struct {
    const yard_leaf *const *leaves;
    int32_t floor_count;
    yard_column_edges edges;
    bool is_too_dense, is_of_instance; /* as in a cluster */
    const void *kept;                  /* a node to keep alive, or NULL */
} yard_column_source;

/* A reference, which keeps the leaves alive. NULL if memory ran out. It is never stopped. */
const yard_column *yard_column_derive(yard_interner *interner, const yard_kernels *kernels,
                                      const yard_column_source *source, yard_stop stop);

/* A cluster's *parts* are its halves or, in a column, its floors' leaves. A leaf has none. */
static inline int32_t yard_cluster_part_count(const yard_cluster *cluster)
{
    if (cluster->column)
        return cluster->column->floor_count;
    return cluster->halves[0] ? 2 : 0;
}

static inline const yard_cluster *yard_cluster_part(const yard_cluster *cluster, int32_t part)
{
    return cluster->column ? &cluster->column->floors[part].leaf->cluster : cluster->halves[part];
}

/* The number that a floor's leaf has for one of the column's portals, or YARD_NOT_IN_HALF. */
uint32_t yard_column_in_floor(const yard_column *column, int32_t floor, uint32_t portal);

/* The other way round. */
uint32_t yard_column_of_floor(const yard_column *column, int32_t floor, uint32_t portal);

int32_t yard_column_floor_with(const yard_column *column, uint32_t portal);

/* As yard_cluster_take_half, for a floor's leaf. */
void yard_column_take_floor(const yard_column *column, int32_t floor, const uint32_t *inner,
                            uint32_t *row);

/* Copies from `row`, which has a distance for each of the column's portals, all of one leaf's. */
void yard_column_give_floor(const yard_column *column, int32_t floor, const uint32_t *row,
                            uint32_t *inner);

/* These four do for any part what cluster.h does for a half. */

static inline uint32_t yard_cluster_in_part(const yard_cluster *cluster, int32_t part,
                                            uint32_t portal)
{
    return cluster->column ? yard_column_in_floor(cluster->column, part, portal)
                           : yard_cluster_in_half(cluster, part, portal);
}

/* The portals of the cut that a part has, with their distances in its row. */
static inline yard_entrance yard_cluster_cut_of_part(const yard_cluster *cluster, int32_t part,
                                                     const uint32_t *inner)
{
    if (!cluster->column)
        return (yard_entrance){0, yard_boundary_cut(&cluster->boundary),
                               inner + yard_cluster_cut_in(cluster, part)};
    const yard_column_floor *own = &cluster->column->floors[part];
    return (yard_entrance){own->placed[0], yard_boundary_cut(&own->leaf->cluster.boundary), inner};
}

static inline void yard_cluster_lift_part_cut(const yard_cluster *cluster,
                                              const yard_kernels *kernels, int32_t part,
                                              const uint32_t *inner, uint32_t *row)
{
    yard_cluster_enter(cluster, kernels, yard_cluster_cut_of_part(cluster, part, inner), row);
}

static inline void yard_cluster_take_part(const yard_cluster *cluster, int32_t part,
                                          const uint32_t *inner, uint32_t *row)
{
    if (cluster->column)
        yard_column_take_floor(cluster->column, part, inner, row);
    else
        yard_cluster_take_half(cluster, part, inner, row);
}
