#include "maps/hierarchy/leaf.h"

#include <stdlib.h>
#include <string.h>

#include "maps/hierarchy/table.h"

enum { HELD_TILE, HELD_FIELDS };
enum { MAX_EDGES = YARD_MAX_LINK_ENDS + YARD_SIDES * YARD_MAX_LINK_PORTALS };

/* All of a leaf that paths through it need. */
typedef struct {
    yard_interned interned;
    yard_hash outward;
    uint32_t longest;
    const uint32_t *walks;
    const yard_leaf_edge *edges;
    const yard_ramp_end *ramps;
    const uint32_t *first_run;
    const uint16_t *portals;
    const uint8_t *runs;
    uint32_t distances[]; /* and then those arrays; with no links, these are the walks too */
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
    uint32_t edge_count;
    yard_leaf_edge edges[MAX_EDGES]; /* between portals' numbers */
    yard_ramp_ends ramps;
} portal_list;

void yard_leaf_scratch_clear(yard_leaf_scratch *scratch)
{
    free(scratch->fields.patterns.items);
    free(scratch->distances.items);
    free(scratch->first_run.items);
    free(scratch->runs.items);
}

/* The number of a link's end, which is listed if no other is on its cell. */
static uint16_t number_end(portal_list *portals, uint16_t index)
{
    uint16_t number = 0;
    while (number < portals->count && portals->cells[number] != index)
        number++;
    if (number == portals->count)
        portals->cells[portals->count++] = index;
    return number;
}

static void list_portals(const yard_leaf_source *source, portal_list *portals)
{
    const yard_leaf_edges edges = source->edges;
    *portals = (portal_list){.edge_count = edges.count, .ramps = source->ramps};
    uint32_t of_links[YARD_SIDES] = {0};
    for (uint32_t i = 0; i < edges.count; i++) {
        portals->edges[i] = edges.items[i];
        for (uint16_t *end = portals->edges[i].ends; end < portals->edges[i].ends + 2; end++) {
            if (*end < YARD_NAV_TILE_CELLS)
                *end = number_end(portals, *end);
            else if (end == portals->edges[i].ends || *end != edges.items[i].ends[0])
                of_links[(*end - YARD_NAV_TILE_CELLS) / YARD_MAX_LINK_PORTALS]++;
        }
    }
    for (uint32_t i = 0; i < source->ramps.count; i++)
        portals->cells[portals->count++] = source->ramps.items[i].cell_index;
    portals->boundary.start[0] = portals->count;
    uint32_t first_of_links[YARD_SIDES];
    for (yard_side side = 0; side < YARD_SIDES; side++) {
        for (uint64_t rest = source->positions[side]; rest; rest &= rest - 1)
            portals->cells[portals->count++] =
                (uint16_t)yard_side_cell_index(side, __builtin_ctzll(rest));
        first_of_links[side] = portals->count;
        for (uint32_t i = 0; i < of_links[side]; i++)
            portals->cells[portals->count++] = YARD_NO_CELL;
        portals->boundary.start[side + 1] = portals->count;
    }
    for (uint32_t i = 0; i < edges.count; i++)
        for (int end = 0; end < 2; end++) {
            int place = edges.items[i].ends[end] - YARD_NAV_TILE_CELLS;
            if (place >= 0)
                portals->edges[i].ends[end] =
                    (uint16_t)(first_of_links[place / YARD_MAX_LINK_PORTALS] +
                               (uint32_t)(place % YARD_MAX_LINK_PORTALS));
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
        uint16_t cell = portals->cells[from];
        if (cell != YARD_NO_CELL)
            row[from] = yard_label_distance(yard_tile_sweep_at(&scratch->sweep, cell)[lane]);
        /* A corner can be a portal of two sides. Keeping the two apart means that every crossing
         * gets nearer, so that unpacking a path ends. */
        if (row[from] == 0 && from != to)
            row[from] = 1;
        if (from < to && !(YARD_PUSH(scratch->first_run, (uint32_t)scratch->runs.count) &&
                           (cell == YARD_NO_CELL || trace_runs(scratch, lane, cell))))
            return false;
    }
    row[to] = 0;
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
            if (portals->cells[portal] != YARD_NO_CELL)
                yard_tile_sweep_at(sweep, portals->cells[portal])[portal - first] = 0;
        yard_tile_sweep_run(sweep, kernels, false);
        yard_compressed_field_add(&scratch->fields, sweep, first);
        for (uint32_t portal = first; portal < end; portal++)
            if (!note_ways_to(scratch, portals, portal))
                return false;
    }
    return YARD_PUSH(scratch->first_run, (uint32_t)scratch->runs.count);
}

/* Floyd-Warshall. Only a link's end can be of use in the middle of a way. */
static void close_over_links(uint32_t *table, const yard_kernels *kernels,
                             const portal_list *portals)
{
    size_t stride = yard_whole_lanes(portals->count);
    for (uint32_t i = 0; i < portals->edge_count; i++)
        for (int end = 0; end < 2; end++) {
            const yard_leaf_edge *edge = &portals->edges[i];
            uint32_t *distance = &table[edge->ends[end] * stride + edge->ends[!end]];
            *distance = yard_lesser(*distance, edge->units);
        }
    for (size_t via = 0; via < yard_boundary_cut(&portals->boundary) - portals->ramps.count; via++)
        for (size_t from = 0; from < portals->count; from++)
            if (from != via && table[from * stride + via] != YARD_FAR)
                kernels->relax(table + from * stride, table + via * stride,
                               table[from * stride + via], stride);
}

/* `shape` is the leaf's cluster without its distances. NULL if memory ran out. */
static const leaf_table *store_table(yard_interner *interner, const yard_kernels *kernels,
                                     yard_hash key, yard_cluster shape,
                                     const yard_leaf_scratch *scratch, const portal_list *portals)
{
    size_t table_bytes = scratch->distances.count * sizeof(uint32_t);
    size_t pair_bytes = scratch->first_run.count * sizeof(uint32_t);
    size_t portal_bytes = portals->count * sizeof(uint16_t);
    size_t edge_bytes = portals->edge_count * sizeof *portals->edges;
    size_t ramp_bytes = portals->ramps.count * sizeof(yard_ramp_end);
    size_t link_bytes = edge_bytes ? table_bytes + edge_bytes : 0;
    leaf_table *table =
        yard_interned_allocate(key, sizeof *table + table_bytes + link_bytes + pair_bytes +
                                        ramp_bytes + portal_bytes + scratch->runs.count);
    if (!table)
        return NULL;
    char *storage = (char *)table->distances;
    shape.distances.items = yard_take(&storage, table_bytes, scratch->distances.items);
    table->walks =
        edge_bytes ? yard_take(&storage, table_bytes, scratch->distances.items) : table->distances;
    table->edges = yard_take(&storage, edge_bytes, portals->edges);
    close_over_links(table->distances, kernels, portals);
    table->first_run = yard_take(&storage, pair_bytes, scratch->first_run.items);
    table->ramps = yard_take(&storage, ramp_bytes, portals->ramps.items);
    table->portals = yard_take(&storage, portal_bytes, portals->cells);
    table->runs = yard_take(&storage, scratch->runs.count, scratch->runs.items);
    table->outward = yard_outward_hash(&shape);
    table->longest = yard_longest_of(table->distances, scratch->distances.count);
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
    portal_list list = {.count = yard_leaf_portal_count(leaf)};
    memcpy(list.cells, leaf->portals, list.count * sizeof *list.cells);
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
    table = store_table(interner, kernels, key, leaf->cluster, scratch, portals);
    if (table && store_fields(interner, leaf, scratch))
        return table;
    yard_interned_release(interner, table);
    return NULL;
}

bool yard_leaf_is_made_of(const yard_leaf *leaf, const yard_leaf_source *source)
{
    const yard_ramp_ends ramps = source->ramps;
    return leaf->nav_tile == source->nav_tile && source->edges.count == 0 &&
           leaf->edges.count == 0 &&
           memcmp(leaf->positions, source->positions, sizeof leaf->positions) == 0 &&
           leaf->ramps.count == ramps.count &&
           (ramps.count == 0 ||
            memcmp(leaf->ramps.items, ramps.items, ramps.count * sizeof *ramps.items) == 0);
}

/* Four cells meet at a corner or a fence's end if steps join some of them along each axis, but not
 * all. */
static uint16_t clutter_of(const yard_nav_tile *tile)
{
    int32_t corners = 0;
    for (int y = 0; y < YARD_TILE; y++) {
        const uint8_t *moves = &tile->moves[yard_cell_index(0, y)];
        for (int x = 0; x < YARD_TILE; x++) {
            const int across =
                (moves[x] >> YARD_EAST & 1) + (moves[x + YARD_SPAN] >> YARD_EAST & 1);
            const int down = (moves[x] >> YARD_SOUTH & 1) + (moves[x + 1] >> YARD_SOUTH & 1);
            corners += (across > 0) & (down > 0) & (across + down < 4);
        }
    }
    return (uint16_t)yard_min(corners * corners, UINT16_MAX);
}

const yard_leaf *yard_leaf_derive(yard_interner *interner, const yard_kernels *kernels,
                                  yard_leaf_scratch *scratch, const yard_leaf_source *source)
{
    const yard_nav_tile *tile = source->nav_tile;
    const yard_leaf_edges edges = source->edges;
    const yard_ramp_ends ramps = source->ramps;
    yard_hash input = yard_hash_extend(yard_interned_name(tile), source->positions,
                                       YARD_SIDES * sizeof *source->positions);
    if (edges.count > 0 || ramps.count > 0)
        input = yard_hash_extend(input, &ramps.count, sizeof ramps.count);
    if (edges.count > 0)
        input = yard_hash_extend(input, edges.items, edges.count * sizeof *edges.items);
    if (ramps.count > 0)
        input = yard_hash_extend(input, ramps.items, ramps.count * sizeof *ramps.items);
    yard_hash key = yard_interned_key(YARD_INTERNED_LEAF, input);
    const yard_leaf *known = yard_interned_find(interner, key);
    if (known)
        return known;
    yard_leaf *leaf = yard_interned_allocate(key, sizeof *leaf);
    if (!leaf)
        return NULL;
    portal_list list;
    list_portals(source, &list);
    yard_cluster *cluster = &leaf->cluster;
    *leaf = (yard_leaf){{cluster->interned, .boundary = list.boundary}, .nav_tile = tile};
    memcpy(leaf->positions, source->positions, sizeof leaf->positions);
    cluster->stride = cluster->strides_below = cluster->leaf_strides =
        (uint32_t)yard_whole_lanes(list.count);
    cluster->clutter = clutter_of(tile);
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
    leaf->walks = table->walks;
    leaf->edges = (yard_leaf_edges){table->edges, list.edge_count};
    leaf->ramps = (yard_ramp_ends){table->ramps, ramps.count};
    return yard_interned_publish(interner, leaf);
}

void yard_leaf_add_links(const yard_leaf *leaf, const yard_kernels *kernels, uint32_t *row)
{
    uint32_t count = yard_leaf_portal_count(leaf);
    uint32_t ends = yard_leaf_link_end_count(leaf);
    if (ends > 0)
        yard_row_clear(row + count, leaf->cluster.stride - count);
    for (uint32_t end = 0; end < ends; end++)
        if (row[end] != YARD_FAR)
            yard_row_relax(kernels, row, yard_cluster_row(&leaf->cluster, end), row[end],
                           leaf->cluster.stride);
}

yard_leaf_way yard_leaf_way_to(const yard_leaf *leaf, uint32_t portal, int index)
{
    yard_leaf_way best = {yard_label_distance(yard_leaf_label(leaf, portal, index)), portal};
    for (uint32_t end = 0; end < yard_leaf_link_end_count(leaf); end++) {
        uint32_t distance = yard_label_distance(yard_leaf_label(leaf, end, index)) +
                            yard_cluster_distance(&leaf->cluster, end, portal);
        if (distance < best.distance)
            best = (yard_leaf_way){distance, end};
    }
    return best;
}
