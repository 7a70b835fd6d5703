#include "maps/hierarchy/table.h"

#include <stdlib.h>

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
    if (portal < yard_boundary_cut(&cluster->boundary))
        return (yard_hash){0, 0};
    /* Its length tells it from the others. */
    yard_row rest = yard_cluster_row_onwards(cluster, portal);
    return yard_hash_of(rest.items, (yard_boundary_total(&cluster->boundary) - portal) *
                                        yard_row_item_size(rest));
}

yard_hash yard_outward_hash(const yard_cluster *cluster)
{
    uint32_t form[YARD_SIDES + 1] = {[YARD_SIDES] = cluster->distances.is_narrow};
    for (unsigned side = 0; side < YARD_SIDES; side++)
        form[side] = yard_boundary_on(&cluster->boundary, side);
    yard_hash sum = yard_hash_of(form, sizeof form);
    for (uint32_t portal = 0; portal < yard_boundary_total(&cluster->boundary); portal++)
        sum = yard_hash_plus(sum, yard_outward_hash_of_row(cluster, portal));
    return sum;
}

yard_table *yard_table_allocate(yard_hash key, size_t length, uint32_t longest, bool is_narrow)
{
    /* The spare lanes let a kernel read past the end of the last row. */
    size_t bytes = (length + YARD_LANES) * yard_row_item_size((yard_row){.is_narrow = is_narrow});
    yard_table *table = yard_interned_allocate(key, sizeof *table + bytes);
    if (table) {
        table->longest = longest;
        table->is_narrow = is_narrow;
    }
    return table;
}

/* A shortest way goes back and forth over the cut, and between crossings it stays in one half,
 * whose table has that distance. So each half in turn lowers the other's distances through the cut,
 * until one has nothing to offer. */
void yard_table_find_row(const yard_cluster *cluster, const yard_kernels *kernels, uint32_t portal,
                         uint32_t *row)
{
    const yard_cluster *const *halves = cluster->halves;
    uint32_t *inner[2] = {row + cluster->stride, row + cluster->stride + halves[0]->stride};
    int half = yard_cluster_in_half(cluster, 0, portal) == YARD_NOT_IN_HALF;
    yard_row own = yard_cluster_row(halves[half], yard_cluster_in_half(cluster, half, portal));
    yard_row_read(own, inner[half], halves[half]->stride);
    yard_row_clear(inner[!half], halves[!half]->stride);
    for (bool is_lowered = true; is_lowered; half = !half) {
        yard_entrance cut = {yard_cluster_cut_in(cluster, !half),
                             yard_boundary_cut(&cluster->boundary),
                             inner[half] + yard_cluster_cut_in(cluster, half)};
        is_lowered = yard_cluster_enter(halves[!half], kernels, cut, inner[!half]);
    }
    yard_row_clear(row, cluster->stride);
    for (half = 0; half < 2; half++)
        yard_cluster_take_half(cluster, half, inner[half], row);
}

static yard_table *store(yard_hash key, const uint32_t *distances, size_t length)
{
    uint32_t longest = yard_longest_of(distances, length);
    yard_table *table = yard_table_allocate(key, length, longest, longest < YARD_NARROW_FAR);
    for (size_t i = 0; table && i < length; i++)
        yard_table_set(table, i, distances[i]);
    return table;
}

yard_table *yard_table_build(yard_hash key, const yard_kernels *kernels, const yard_cluster *shape)
{
    uint32_t count = yard_boundary_total(&shape->boundary);
    size_t length = (size_t)count * shape->stride;
    uint32_t *distances = malloc((length + yard_table_row_scratch(shape)) * sizeof *distances);
    if (!distances)
        return NULL;
    for (uint32_t portal = 0; portal < count; portal++)
        yard_table_find_row(shape, kernels, portal, distances + (size_t)portal * shape->stride);
    yard_table *table = store(key, distances, length);
    free(distances);
    if (table) {
        yard_cluster cluster = *shape;
        cluster.distances = yard_table_distances(table);
        table->outward = yard_outward_hash(&cluster);
    }
    return table;
}
