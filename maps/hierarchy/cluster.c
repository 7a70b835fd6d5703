#include "maps/hierarchy/cluster.h"

/* A table is a part of its own, named by its halves' outward distances. An edit that leaves those
 * unchanged finds every table above it already built. */
typedef struct {
    yard_part part;
    yard_hash outward;
    uint32_t longest;
    uint32_t distances[];
} table;

void yard_row_clear(uint32_t *row, size_t length)
{
    for (size_t i = 0; i < length; i++)
        row[i] = YARD_FAR;
}

yard_hash yard_cluster_hash_outward(const yard_cluster *cluster)
{
    uint32_t counts[YARD_SIDES];
    for (unsigned side = 0; side < YARD_SIDES; side++)
        counts[side] = yard_outline_on(&cluster->outline, side);
    yard_hash hash = yard_hash_of(counts, sizeof counts);
    uint32_t total = yard_outline_total(&cluster->outline);
    for (uint32_t portal = yard_outline_seam(&cluster->outline); portal < total; portal++)
        hash = yard_hash_extend(hash, yard_cluster_row(cluster, portal) + portal,
                                (total - portal) * sizeof(uint32_t));
    return hash;
}

uint32_t yard_cluster_longest(const yard_cluster *cluster)
{
    /* Adding 1 wraps YARD_FAR round to the least number of all. */
    int32_t longest = 1;
    for (size_t i = 0; i < (size_t)yard_outline_total(&cluster->outline) * cluster->stride; i++)
        longest = yard_max(longest, (int32_t)(cluster->distances[i] + 1));
    return (uint32_t)longest - 1;
}

void yard_cluster_take_half(const yard_cluster *cluster, int half, const uint32_t *inner,
                            uint32_t *row)
{
    const yard_outline *outline = &cluster->halves[half]->outline;
    for (unsigned side = 0; side < YARD_SIDES; side++) {
        uint32_t *to = row + cluster->outline.placed[half][side];
        const uint32_t *from = inner + outline->start[side];
        size_t count = yard_outline_on(outline, side);
        for (size_t i = 0; i < count; i++)
            to[i] = from[i] < to[i] ? from[i] : to[i];
    }
}

void yard_cluster_lift_seam(const yard_cluster *cluster, const yard_kernels *kernels, int half,
                            const uint32_t *inner, uint32_t *row)
{
    /* A way that leaves the half does so at the seam. A portal there that is already reached as
     * cheaply through another has nothing to add. */
    const uint32_t *to_seam = yard_cluster_seam_of(cluster, half, inner);
    for (uint32_t portal = 0; portal < yard_outline_seam(&cluster->outline); portal++)
        if (to_seam[portal] < row[portal])
            kernels->relax(row, yard_cluster_row(cluster, portal), to_seam[portal],
                           cluster->stride);
}

/* Floyd-Warshall, which needs no pivots but the seam's portals. */
static void fill_seam_rows(const yard_cluster *cluster, const yard_kernels *kernels,
                           uint32_t *distances)
{
    uint32_t seam = yard_outline_seam(&cluster->outline);
    size_t stride = cluster->stride;
    for (int half = 0; half < 2; half++)
        for (uint32_t portal = 0; portal < seam; portal++)
            yard_cluster_take_half(cluster, half,
                                   yard_cluster_row(cluster->halves[half],
                                                    yard_cluster_in_half(cluster, half, portal)),
                                   distances + portal * stride);
    for (uint32_t pivot = 0; pivot < seam; pivot++) {
        for (uint32_t portal = 0; portal < seam; portal++) {
            uint32_t *row = distances + portal * stride;
            if (portal != pivot && row[pivot] < YARD_FAR)
                kernels->relax(row, distances + pivot * stride, row[pivot], stride);
        }
    }
}

static void fill_side_rows(const yard_cluster *cluster, const yard_kernels *kernels,
                           uint32_t *distances)
{
    const yard_outline *outline = &cluster->outline;
    for (uint32_t portal = yard_outline_seam(outline); portal < yard_outline_total(outline);
         portal++) {
        int half = yard_cluster_in_half(cluster, 0, portal) == YARD_NOT_IN_HALF;
        const uint32_t *inner =
            yard_cluster_row(cluster->halves[half], yard_cluster_in_half(cluster, half, portal));
        yard_cluster_lift(cluster, kernels, half, inner,
                          distances + (size_t)portal * cluster->stride);
    }
}

/* `shape` is the cluster without its distances. */
static const table *table_for(yard_parts *parts, const yard_kernels *kernels, yard_cluster *shape)
{
    yard_hash halves = yard_hash_join(shape->halves[0]->outward, shape->halves[1]->outward);
    yard_hash key =
        yard_part_key(YARD_PART_TABLE, yard_hash_extend(halves, &shape->wide, sizeof shape->wide));
    const table *known = yard_part_find(parts, key);
    if (known)
        return known;
    size_t length = (size_t)yard_outline_total(&shape->outline) * shape->stride;
    table *fresh = yard_part_allocate(key, sizeof *fresh + length * sizeof(uint32_t));
    if (!fresh)
        return NULL;
    shape->distances = fresh->distances;
    yard_row_clear(fresh->distances, length);
    fill_seam_rows(shape, kernels, fresh->distances);
    fill_side_rows(shape, kernels, fresh->distances);
    fresh->outward = yard_cluster_hash_outward(shape);
    fresh->longest = yard_cluster_longest(shape);
    return yard_part_publish(parts, fresh);
}

const yard_cluster *yard_cluster_join(yard_parts *parts, const yard_kernels *kernels,
                                      const yard_cluster *first, const yard_cluster *second,
                                      bool wide)
{
    yard_hash halves = yard_hash_join(yard_part_name(first), yard_part_name(second));
    yard_hash key = yard_part_key(YARD_PART_CLUSTER, yard_hash_extend(halves, &wide, sizeof wide));
    const yard_cluster *known = yard_part_find(parts, key);
    if (known)
        return known;
    yard_cluster shape = {.halves = {first, second}, .wide = wide};
    shape.outline = yard_outline_join(&first->outline, &second->outline, wide);
    shape.stride = (uint32_t)yard_whole_lanes(yard_outline_total(&shape.outline));
    shape.strides_below =
        shape.stride +
        (first->strides_below > second->strides_below ? first : second)->strides_below;
    const table *found = table_for(parts, kernels, &shape);
    yard_cluster *cluster = found ? yard_part_allocate(key, sizeof *cluster) : NULL;
    if (!cluster) {
        yard_part_release(parts, found);
        return NULL;
    }
    shape.part = cluster->part;
    *cluster = shape;
    cluster->distances = found->distances;
    cluster->outward = found->outward;
    cluster->leaf_strides = first->leaf_strides + second->leaf_strides;
    cluster->longest_climb =
        found->longest +
        (first->longest_climb > second->longest_climb ? first : second)->longest_climb;
    cluster->part.held[0] = yard_part_retain(first);
    cluster->part.held[1] = yard_part_retain(second);
    cluster->part.held[2] = found;
    return yard_part_publish(parts, cluster);
}
