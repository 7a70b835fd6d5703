#include "maps/hierarchy/leaf.h"

#include <stdlib.h>
#include <string.h>

#include "maps/hierarchy/table.h"

enum { HELD_TILE, HELD_FIELDS };

/* All of a leaf that paths through it need. */
typedef struct {
    yard_interned interned;
    yard_hash outward;
    uint32_t longest;
    const uint32_t *first_run;
    const uint16_t *portals;
    const uint8_t *runs;
    uint32_t distances[]; /* and then those three arrays */
} leaf_table;

typedef struct {
    yard_interned interned;
    yard_compressed_field fields;
    uint32_t storage[];
} leaf_fields;

typedef struct {
    yard_boundary boundary;
    uint32_t count;
    uint16_t cells[YARD_MAX_PORTALS];
} portal_list;

void yard_leaf_scratch_clear(yard_leaf_scratch *scratch)
{
    free(scratch->fields.patterns.items);
    free(scratch->distances.items);
    free(scratch->first_run.items);
    free(scratch->runs.items);
}

static void list_portals(const uint64_t chosen[YARD_SIDES], portal_list *portals)
{
    *portals = (portal_list){0};
    for (yard_side side = 0; side < YARD_SIDES; side++) {
        for (uint64_t rest = chosen[side]; rest; rest &= rest - 1)
            portals->cells[portals->count++] =
                (uint16_t)yard_side_cell_index(side, __builtin_ctzll(rest));
        portals->boundary.start[side + 1] = portals->count;
    }
}

/* Whether a step from a cell index is on one of the shortest ways to the lane's portal. */
static bool leads_on(yard_tile_sweep *sweep, uint32_t lane, int index, unsigned direction)
{
    uint32_t step = sweep->steps[direction][index];
    uint32_t beyond = yard_tile_sweep_at(sweep, index + yard_cell_index_offset(direction))[lane];
    return step != YARD_LABEL_FAR && (beyond >> YARD_LABEL_SHIFT) + (step >> YARD_LABEL_SHIFT) ==
                                         yard_tile_sweep_at(sweep, index)[lane] >> YARD_LABEL_SHIFT;
}

/* Each run goes on for as long as it can, which saves turns. */
static bool trace_runs(yard_leaf_scratch *scratch, uint32_t lane, int index)
{
    yard_tile_sweep *sweep = &scratch->sweep;
    for (uint32_t label;
         (label = yard_tile_sweep_at(sweep, index)[lane]) != 0 && label != YARD_LABEL_FAR;) {
        unsigned direction = yard_label_direction(label);
        unsigned length = 0;
        for (; leads_on(sweep, lane, index, direction); length++)
            index += yard_cell_index_offset(direction);
        if (!YARD_PUSH(scratch->runs, (uint8_t)((length - 1) << YARD_RUN_SHIFT | direction)))
            return false;
    }
    return true;
}

/* Records the ways to a portal that the sweep has just found. */
static bool note_ways_to(yard_leaf_scratch *scratch, const portal_list *portals, uint32_t to)
{
    uint32_t lane = to % YARD_LANES;
    uint32_t *row = scratch->distances.items + to * yard_whole_lanes(portals->count);
    for (uint32_t from = 0; from < portals->count; from++) {
        row[from] =
            yard_label_distance(yard_tile_sweep_at(&scratch->sweep, portals->cells[from])[lane]);
        /* A corner can be a portal of two sides. Keeping the two apart means that every crossing
         * gets nearer, so that unpacking a path ends. */
        if (row[from] == 0 && from != to)
            row[from] = 1;
        if (from < to && !(YARD_PUSH(scratch->first_run, (uint32_t)scratch->runs.count) &&
                           trace_runs(scratch, lane, portals->cells[from])))
            return false;
    }
    return true;
}

static bool find_ways(yard_leaf_scratch *scratch, const yard_kernels *kernels,
                      const yard_nav_tile *tile, const portal_list *portals)
{
    scratch->runs.count = scratch->first_run.count = 0;
    size_t table_length = portals->count * yard_whole_lanes(portals->count);
    if (!yard_compressed_field_begin(&scratch->fields, portals->count) ||
        !YARD_RESERVE(scratch->distances, table_length))
        return false;
    scratch->distances.count = table_length;
    yard_row_clear(scratch->distances.items, table_length);
    yard_tile_sweep *sweep = &scratch->sweep;
    if (portals->count > 0)
        yard_tile_sweep_load(sweep, tile);
    for (uint32_t first = 0; first < portals->count; first += YARD_LANES) {
        uint32_t end = yard_lesser(first + YARD_LANES, portals->count);
        yard_tile_sweep_clear(sweep);
        for (uint32_t portal = first; portal < end; portal++)
            yard_tile_sweep_at(sweep, portals->cells[portal])[portal - first] = 0;
        yard_tile_sweep_run(sweep, kernels, false);
        yard_compressed_field_add(&scratch->fields, sweep, first);
        for (uint32_t portal = first; portal < end; portal++)
            if (!note_ways_to(scratch, portals, portal))
                return false;
    }
    return YARD_PUSH(scratch->first_run, (uint32_t)scratch->runs.count);
}

/* `shape` is the leaf's cluster without its distances. NULL if memory ran out. */
static const leaf_table *store_table(yard_interner *interner, yard_hash key, yard_cluster shape,
                                     const yard_leaf_scratch *scratch, const portal_list *portals)
{
    size_t table_bytes = scratch->distances.count * sizeof(uint32_t);
    size_t pair_bytes = scratch->first_run.count * sizeof(uint32_t);
    size_t portal_bytes = portals->count * sizeof(uint16_t);
    leaf_table *table = yard_interned_allocate(key, sizeof *table + table_bytes + pair_bytes +
                                                        portal_bytes + scratch->runs.count);
    if (!table)
        return NULL;
    char *storage = (char *)table->distances;
    shape.distances.items = yard_take(&storage, table_bytes, scratch->distances.items);
    table->first_run = yard_take(&storage, pair_bytes, scratch->first_run.items);
    table->portals = yard_take(&storage, portal_bytes, portals->cells);
    table->runs = yard_take(&storage, scratch->runs.count, scratch->runs.items);
    table->outward = yard_outward_hash(&shape);
    table->longest = yard_longest_of(scratch->distances.items, scratch->distances.count);
    return yard_interned_publish(interner, table);
}

/* The leaf may be published, and another thread may get there first. False if memory ran out. */
static bool store_fields(yard_interner *interner, yard_leaf *leaf, const yard_leaf_scratch *scratch)
{
    leaf_fields *fresh = yard_interned_allocate(
        yard_interned_key(YARD_INTERNED_LEAF_FIELDS, yard_interned_name(leaf)),
        sizeof *fresh + yard_compressed_field_bytes(&scratch->fields));
    if (!fresh)
        return false;
    fresh->fields = yard_compressed_field_finish(&scratch->fields, fresh->storage);
    const leaf_fields *stored = yard_interned_publish(interner, fresh);
    pthread_mutex_lock(&interner->lock);
    bool is_first = !leaf->has_fields;
    if (is_first) {
        leaf->cluster.interned.held[HELD_FIELDS] = stored;
        leaf->fields = stored->fields;
        leaf->has_fields = true;
    }
    pthread_mutex_unlock(&interner->lock);
    if (!is_first)
        yard_interned_release(interner, stored);
    return true;
}

bool yard_leaf_load_fields(yard_interner *interner, const yard_kernels *kernels,
                           const yard_leaf *leaf)
{
    yard_leaf_scratch *scratch = calloc(1, sizeof *scratch);
    if (!scratch)
        return false;
    portal_list list;
    list_portals(leaf->positions, &list);
    bool ok = find_ways(scratch, kernels, leaf->nav_tile, &list) &&
              store_fields(interner, (yard_leaf *)leaf, scratch);
    yard_leaf_scratch_clear(scratch);
    free(scratch);
    yard_unchecked_ns += YARD_LEAF_NS; /* for the caller's next stop check */
    return ok;
}

/* A reference to the leaf's table. If that has to be found, the leaf gets its fields too. */
static const leaf_table *table_for(yard_interner *interner, const yard_kernels *kernels,
                                   yard_leaf_scratch *scratch, yard_leaf *leaf,
                                   const portal_list *portals)
{
    yard_hash key = yard_interned_key(YARD_INTERNED_LEAF_TABLE, yard_interned_name(leaf));
    const leaf_table *table = yard_interned_find(interner, key);
    if (table || !find_ways(scratch, kernels, leaf->nav_tile, portals))
        return table;
    table = store_table(interner, key, leaf->cluster, scratch, portals);
    if (table && store_fields(interner, leaf, scratch))
        return table;
    yard_interned_release(interner, table);
    return NULL;
}

const yard_leaf *yard_leaf_derive(yard_interner *interner, const yard_kernels *kernels,
                                  yard_leaf_scratch *scratch, const yard_nav_tile *tile,
                                  const uint64_t portals[YARD_SIDES])
{
    yard_hash input =
        yard_hash_extend(yard_interned_name(tile), portals, YARD_SIDES * sizeof *portals);
    yard_hash key = yard_interned_key(YARD_INTERNED_LEAF, input);
    const yard_leaf *known = yard_interned_find(interner, key);
    if (known)
        return known;
    yard_leaf *leaf = yard_interned_allocate(key, sizeof *leaf);
    if (!leaf)
        return NULL;
    portal_list list;
    list_portals(portals, &list);
    yard_cluster *cluster = &leaf->cluster;
    *leaf = (yard_leaf){{cluster->interned, .boundary = list.boundary}, .nav_tile = tile};
    memcpy(leaf->positions, portals, sizeof leaf->positions);
    cluster->stride = cluster->strides_below = cluster->leaf_strides =
        (uint32_t)yard_whole_lanes(list.count);
    const leaf_table *table = table_for(interner, kernels, scratch, leaf, &list);
    if (!table) {
        free(leaf);
        return NULL;
    }
    cluster->interned.held[HELD_TILE] = yard_interned_retain(tile);
    cluster->interned.held[YARD_HELD_TABLE] = table;
    cluster->distances.items = table->distances;
    cluster->outward = table->outward;
    cluster->longest_upward = cluster->longest = table->longest;
    leaf->portals = table->portals;
    leaf->first_run = table->first_run;
    leaf->runs = table->runs;
    return yard_interned_publish(interner, leaf);
}
