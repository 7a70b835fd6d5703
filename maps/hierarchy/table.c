#include "maps/hierarchy/table.h"

#include <stdlib.h>

#include "maps/hierarchy/row_computation.h"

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
    uint32_t *distances = malloc((length + 1) * sizeof *distances);
    yard_row_computation row_computation;
    bool ok = yard_row_computation_begin(&row_computation, shape, kernels) && distances;
    for (uint32_t portal = 0; ok && portal < count; portal++)
        yard_row_computation_from(&row_computation, portal,
                                  distances + (size_t)portal * shape->stride);
    yard_row_computation_clear(&row_computation);
    yard_table *table = ok ? store(key, distances, length) : NULL;
    free(distances);
    if (table) {
        yard_cluster cluster = *shape;
        cluster.distances = yard_table_distances(table);
        table->outward = yard_outward_hash(&cluster);
    }
    return table;
}
