#include "maps/hierarchy/table.h"

#include <stdlib.h>
#include <string.h>

void yard_cluster_set_table(yard_cluster *cluster, const yard_table *table)
{
    bool is_patch = table->interned.held[YARD_HELD_REFERENCE] != NULL;
    cluster->interned.held[YARD_HELD_TABLE] = table;
    cluster->patch = is_patch ? (const void *)table->storage : NULL;
    cluster->distances = is_patch ? cluster->patch->reference : yard_table_distances(table);
    cluster->outward = table->outward;
    cluster->longest = table->longest;
}

void yard_cluster_finish(yard_cluster *cluster, const yard_table *table)
{
    yard_cluster_set_table(cluster, table);
    cluster->strides_below += cluster->stride;
    cluster->longest_upward += table->longest;
}

/* It leaves out the interner's fields, which other threads may be changing. */
yard_cluster yard_cluster_copy(const yard_cluster *cluster)
{
    yard_cluster copy = {.interned.held[YARD_HELD_TABLE] = cluster->interned.held[YARD_HELD_TABLE]};
    memcpy((char *)&copy + sizeof copy.interned, (const char *)cluster + sizeof copy.interned,
           sizeof copy - sizeof copy.interned);
    return copy;
}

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

static yard_hash hash_of_form(const yard_cluster *cluster)
{
    uint32_t form[YARD_SIDES + 1] = {[YARD_SIDES] = cluster->distances.is_narrow};
    for (unsigned side = 0; side < YARD_SIDES; side++)
        form[side] = yard_boundary_on(&cluster->boundary, side);
    return yard_hash_of(form, sizeof form);
}

yard_hash yard_outward_hash(const yard_cluster *cluster)
{
    yard_hash sum = hash_of_form(cluster);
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

/* A table's first rows, in 32 bits. */
typedef struct {
    uint32_t count, longest;
    uint32_t distances[];
} found_rows;

yard_table *yard_table_store(yard_hash key, const yard_cluster *shape, const uint32_t *rows,
                             uint32_t longest, yard_stop stop)
{
    size_t stride = shape->stride;
    uint32_t count = yard_boundary_total(&shape->boundary);
    yard_table *table =
        yard_table_allocate(key, count * stride, longest, longest < YARD_NARROW_FAR);
    if (!table)
        return NULL;
    yard_cluster cluster = *shape;
    cluster.distances = yard_table_distances(table);
    yard_hash outward = hash_of_form(&cluster);
    for (uint32_t portal = 0; portal < count; portal++) {
        for (size_t i = portal * stride; i < (portal + 1) * stride; i++)
            yard_table_set(table, i, rows[i]);
        outward = yard_hash_plus(outward, yard_outward_hash_of_row(&cluster, portal));
        yard_meter_only(stop, stride);
    }
    table->outward = outward;
    return table;
}

yard_table *yard_table_build(yard_hash key, const yard_kernels *kernels, const yard_cluster *shape,
                             yard_stop stop, void **unfinished)
{
    uint32_t count = yard_boundary_total(&shape->boundary);
    found_rows *rows = *unfinished;
    if (!rows) {
        size_t length = (size_t)count * shape->stride + yard_table_row_scratch(shape);
        if (!(*unfinished = rows = malloc(sizeof *rows + length * sizeof *rows->distances)))
            return NULL;
        *rows = (found_rows){0};
    }
    for (; rows->count < count; rows->count++) {
        if (!yard_meter(stop, yard_table_row_ns(shape)))
            return NULL;
        uint32_t *row = rows->distances + (size_t)rows->count * shape->stride;
        yard_table_find_row(shape, kernels, rows->count, row);
        uint32_t longest = yard_longest_of(row, shape->stride);
        rows->longest = longest > rows->longest ? longest : rows->longest;
    }
    return yard_table_store(key, shape, rows->distances, rows->longest, stop);
}
