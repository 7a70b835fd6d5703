#include "maps/hierarchy/table.h"

#include <stdlib.h>
#include <string.h>

uint32_t yard_longest_of(const uint32_t *distances, size_t count)
{
    /* Adding 1 wraps YARD_FAR round to the least number of all. */
    int32_t longest = 1;
    for (size_t i = 0; i < count; i++)
        longest = yard_max(longest, (int32_t)(distances[i] + 1));
    return (uint32_t)longest - 1;
}

yard_hash yard_outward_hash_of_row(const yard_cluster *cluster, uint32_t portal)
{
    if (portal < yard_outline_seam(&cluster->outline))
        return (yard_hash){0, 0};
    /* The rest of the row is in the rows before it. Its length tells it from the others. */
    yard_row rest = yard_row_from(yard_cluster_row(cluster, portal), portal);
    return yard_hash_of(rest.items, (yard_outline_total(&cluster->outline) - portal) *
                                        yard_row_item_size(rest));
}

yard_hash yard_outward_hash(const yard_cluster *cluster)
{
    uint32_t form[YARD_SIDES + 1] = {[YARD_SIDES] = cluster->distances.is_narrow};
    for (unsigned side = 0; side < YARD_SIDES; side++)
        form[side] = yard_outline_on(&cluster->outline, side);
    yard_hash sum = yard_hash_of(form, sizeof form);
    for (uint32_t portal = 0; portal < yard_outline_total(&cluster->outline); portal++)
        sum = yard_hash_plus(sum, yard_outward_hash_of_row(cluster, portal));
    return sum;
}

static void read_half_row(const yard_cluster *cluster, int half, uint32_t portal, uint32_t *inner)
{
    const yard_cluster *own = cluster->halves[half];
    yard_row_read(yard_cluster_row(own, yard_cluster_in_half(cluster, half, portal)), inner,
                  own->stride);
}

/* Floyd-Warshall, which needs no pivots but the seam's portals. */
static void fill_seam_rows(const yard_cluster *cluster, const yard_kernels *kernels,
                           uint32_t *distances, uint32_t *inner)
{
    uint32_t seam = yard_outline_seam(&cluster->outline);
    size_t stride = cluster->stride;
    for (int half = 0; half < 2; half++) {
        for (uint32_t portal = 0; portal < seam; portal++) {
            read_half_row(cluster, half, portal, inner);
            yard_cluster_take_half(cluster, half, inner, distances + portal * stride);
        }
    }
    for (uint32_t pivot = 0; pivot < seam; pivot++) {
        for (uint32_t portal = 0; portal < seam; portal++) {
            uint32_t *row = distances + portal * stride;
            if (portal != pivot && row[pivot] < YARD_FAR)
                kernels->relax(row, distances + pivot * stride, row[pivot], stride);
        }
    }
}

static void fill_side_rows(const yard_cluster *cluster, const yard_kernels *kernels,
                           uint32_t *distances, uint32_t *inner)
{
    const yard_outline *outline = &cluster->outline;
    for (uint32_t portal = yard_outline_seam(outline); portal < yard_outline_total(outline);
         portal++) {
        int half = yard_cluster_in_half(cluster, 0, portal) == YARD_NOT_IN_HALF;
        read_half_row(cluster, half, portal, inner);
        yard_cluster_lift(cluster, kernels, half, inner,
                          distances + (size_t)portal * cluster->stride);
    }
}

static yard_table *store(yard_hash key, const uint32_t *distances, size_t length)
{
    uint32_t longest = yard_longest_of(distances, length);
    yard_row stored = {.is_narrow = longest < YARD_NARROW_FAR};
    yard_table *table =
        yard_part_allocate(key, sizeof *table + length * yard_row_item_size(stored));
    if (!table)
        return NULL;
    table->longest = longest;
    table->is_narrow = stored.is_narrow;
    if (!table->is_narrow)
        memcpy(table->storage, distances, length * sizeof *distances);
    uint16_t *narrow = (uint16_t *)table->storage;
    for (size_t i = 0; stored.is_narrow && i < length; i++)
        narrow[i] = (uint16_t)distances[i]; /* YARD_FAR becomes YARD_NARROW_FAR */
    return table;
}

yard_table *yard_table_build(yard_hash key, const yard_kernels *kernels, const yard_cluster *shape)
{
    size_t length = (size_t)yard_outline_total(&shape->outline) * shape->stride;
    uint32_t *distances = malloc((length + shape->strides_below + YARD_LANES) * sizeof *distances);
    if (!distances)
        return NULL;
    yard_cluster cluster = *shape;
    cluster.distances = (yard_row){.items = distances};
    yard_row_clear(distances, length);
    fill_seam_rows(&cluster, kernels, distances, distances + length);
    fill_side_rows(&cluster, kernels, distances, distances + length);
    yard_table *table = store(key, distances, length);
    free(distances);
    if (table) {
        cluster.distances = yard_table_distances(table);
        table->outward = yard_outward_hash(&cluster);
    }
    return table;
}
