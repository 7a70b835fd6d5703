#include "maps/hierarchy/difference.h"

#include <stdlib.h>
#include <string.h>

#include "maps/hierarchy/align.h"

enum {
    MIN_PORTALS = 32, /* a smaller table is hardly larger than a patch */
    MIN_SAVING = 2,   /* a patch is at least this many times smaller than its table */
};

typedef struct {
    yard_patch patch; /* with no changes yet */
    uint32_t count;   /* of portals */
    yard_match_list matches;
    uint32_t *first_change;
    YARD_ARRAY(uint16_t) columns;
} draft;

/* Matches the portals with the base's, and through those with its reference's. */
static bool match_with_reference(draft *work, const yard_cluster *shape, const yard_cluster *base)
{
    uint32_t numbers[YARD_MAX_PATCHED_ROW_BYTES / sizeof(uint16_t)];
    memset(numbers, 0xFF, work->count * sizeof *numbers);
    yard_match_list *matches = &work->matches;
    if (!yard_match_portals(matches, base, shape))
        return false;
    for (const yard_match *run = matches->items; run < matches->items + matches->count; run++)
        for (uint32_t i = 0; i < run->count; i++)
            numbers[run->later + i] = base->patch
                                          ? yard_patch_in_reference(base->patch, run->earlier + i)
                                          : run->earlier + i;
    matches->count = 0;
    for (uint32_t portal = 0; portal < work->count; portal++) {
        if (numbers[portal] == YARD_UNMATCHED)
            continue;
        if (portal > 0 && numbers[portal - 1] != YARD_UNMATCHED &&
            numbers[portal] == numbers[portal - 1] + 1)
            matches->items[matches->count - 1].count++;
        else if (!YARD_PUSH(*matches, (yard_match){numbers[portal], portal, 1}))
            return false;
    }
    yard_patch *patch = &work->patch;
    patch->matches = matches->items;
    patch->match_count = (uint32_t)matches->count;
    patch->is_renumbered = matches->count != 1 || numbers[0] != 0 ||
                           matches->items[0].count != work->count ||
                           patch->stride != patch->reference_stride;
    return matches->count > 0;
}

/* Appends the columns where two rows differ, padding included. It compares a word at a time. */
static size_t list_columns(yard_row now, yard_row before, uint32_t stride, uint16_t *columns)
{
    size_t size = yard_row_item_size(now);
    uint32_t in_word = (uint32_t)(sizeof(uint64_t) / size);
    size_t count = 0;
    for (uint32_t first = 0; first < stride; first += in_word) {
        const char *a = (const char *)now.items + first * size;
        const char *b = (const char *)before.items + first * size;
        if (memcmp(a, b, sizeof(uint64_t)) == 0)
            continue;
        for (uint32_t i = 0; i < in_word; i++) {
            columns[count] = (uint16_t)(first + i);
            count += now.is_narrow ? ((const uint16_t *)a)[i] != ((const uint16_t *)b)[i]
                                   : ((const uint32_t *)a)[i] != ((const uint32_t *)b)[i];
        }
    }
    return count;
}

static size_t bytes_of(const draft *work)
{
    return sizeof(yard_table) + sizeof(yard_patch) + work->matches.count * sizeof(yard_match) +
           (work->count + 1) * sizeof *work->first_change +
           work->columns.count * (yard_row_item_size(work->patch.reference) + sizeof(uint16_t));
}

static bool list_changes(draft *work, const yard_table *whole, yard_stop stop)
{
    uint32_t stride = work->patch.stride;
    work->first_change[0] = 0;
    for (uint32_t portal = 0; portal < work->count; portal++) {
        if (!YARD_RESERVE(work->columns, work->columns.count + stride))
            return false;
        yard_row_buffer buffer;
        yard_row before = yard_patch_unchanged_row(&work->patch, portal, &buffer);
        yard_row now = yard_row_from(yard_table_distances(whole), (size_t)portal * stride);
        if (memcmp(now.items, before.items, stride * yard_row_item_size(now)) != 0)
            work->columns.count +=
                list_columns(now, before, stride, work->columns.items + work->columns.count);
        work->first_change[portal + 1] = (uint32_t)work->columns.count;
        if (bytes_of(work) > whole->interned.bytes / MIN_SAVING)
            return false;
        yard_meter_only(stop, stride);
    }
    return true;
}

static yard_table *assemble(const draft *work, const yard_table *whole, const yard_table *reference)
{
    yard_table *table = yard_interned_allocate(yard_interned_name(whole), bytes_of(work));
    if (!table)
        return NULL;
    table->interned.held[YARD_HELD_REFERENCE] = yard_interned_retain(reference);
    table->outward = whole->outward;
    table->longest = whole->longest;
    table->is_narrow = whole->is_narrow;
    yard_patch *patch = (yard_patch *)(void *)table->storage;
    *patch = work->patch;
    char *storage = (char *)(patch + 1);
    patch->matches = yard_take(&storage, work->matches.count * sizeof(yard_match), patch->matches);
    patch->first_change =
        yard_take(&storage, (work->count + 1) * sizeof(uint32_t), work->first_change);
    size_t size = yard_row_item_size(patch->reference);
    void *distances = yard_take(&storage, work->columns.count * size, NULL);
    patch->distances = distances;
    patch->columns =
        yard_take(&storage, work->columns.count * sizeof(uint16_t), work->columns.items);
    for (size_t portal = 0, i = 0; portal < work->count; portal++) {
        for (; i < work->first_change[portal + 1]; i++) {
            size_t index = portal * patch->stride + work->columns.items[i];
            if (whole->is_narrow)
                ((uint16_t *)distances)[i] = ((const uint16_t *)whole->storage)[index];
            else
                ((uint32_t *)distances)[i] = whole->storage[index];
        }
    }
    return table;
}

yard_table *yard_table_as_patch(const yard_table *whole, const yard_cluster *shape,
                                const yard_cluster *base, yard_stop stop)
{
    draft work = {{base->distances, base->patch ? base->patch->reference_stride : base->stride,
                   .stride = shape->stride},
                  .count = yard_boundary_total(&shape->boundary)};
    if (work.count < MIN_PORTALS || whole->is_narrow != base->distances.is_narrow ||
        shape->stride * yard_row_item_size(base->distances) > YARD_MAX_PATCHED_ROW_BYTES)
        return NULL;
    const yard_table *reference = base->interned.held[YARD_HELD_TABLE];
    if (base->patch)
        reference = reference->interned.held[YARD_HELD_REFERENCE];
    work.first_change = malloc((work.count + 1) * sizeof *work.first_change);
    bool ok = work.first_change && match_with_reference(&work, shape, base) &&
              list_changes(&work, whole, stop);
    yard_table *table = ok ? assemble(&work, whole, reference) : NULL;
    free(work.first_change);
    free(work.matches.items);
    free(work.columns.items);
    return table;
}

bool yard_expand(yard_expanded *expanded, const yard_cluster *cluster, yard_stop stop)
{
    expanded->cluster = yard_cluster_copy(cluster);
    if (!cluster->patch)
        return true;
    uint32_t count = yard_boundary_total(&cluster->boundary);
    yard_table *table = expanded->table =
        yard_table_allocate((yard_hash){0, 0}, (size_t)count * cluster->stride, cluster->longest,
                            cluster->distances.is_narrow);
    if (!table)
        return false;
    table->outward = cluster->outward;
    size_t bytes = cluster->stride * yard_row_item_size(cluster->distances);
    for (uint32_t portal = 0; portal < count; portal++) {
        void *place = (char *)table->storage + portal * bytes;
        yard_row row = yard_patch_row(cluster->patch, portal, cluster->stride, place);
        if (row.items != place)
            memcpy(place, row.items, bytes);
        yard_meter_only(stop, bytes / 4);
    }
    yard_cluster_set_table(&expanded->cluster, table);
    return true;
}
