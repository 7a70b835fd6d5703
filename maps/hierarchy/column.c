#include "maps/hierarchy/column.h"

#include <stdlib.h>

#include "maps/hierarchy/table.h"

enum { HELD_LEAVES, HELD_KEPT };
enum { SPANS = 1 + YARD_SIDES }; /* of a floor's portals: the inner ones, and each side's */

/* A leaf's number for the first portal of a span. */
static uint32_t span_start(const yard_leaf *leaf, unsigned span)
{
    return span ? leaf->cluster.boundary.start[span - 1] : 0;
}

static uint32_t span_length(const yard_leaf *leaf, unsigned span)
{
    return leaf->cluster.boundary.start[span] - span_start(leaf, span);
}

static unsigned span_with(const yard_boundary *boundary, uint32_t portal)
{
    unsigned span = 0;
    while (portal >= boundary->start[span])
        span++;
    return span;
}

uint32_t yard_column_in_floor(const yard_column *column, int32_t floor, uint32_t portal)
{
    const yard_column_floor *own = &column->floors[floor];
    const unsigned span = span_with(&column->cluster.boundary, portal);
    const uint32_t position = portal - own->placed[span];
    return position < span_length(own->leaf, span) ? span_start(own->leaf, span) + position
                                                   : YARD_NOT_IN_HALF;
}

uint32_t yard_column_of_floor(const yard_column *column, int32_t floor, uint32_t portal)
{
    const yard_column_floor *own = &column->floors[floor];
    const unsigned span = span_with(&own->leaf->cluster.boundary, portal);
    return own->placed[span] + portal - span_start(own->leaf, span);
}

int32_t yard_column_floor_with(const yard_column *column, uint32_t portal)
{
    const unsigned span = span_with(&column->cluster.boundary, portal);
    int32_t floor = 0;
    while (floor + 1 < column->floor_count && column->floors[floor + 1].placed[span] <= portal)
        floor++;
    return floor;
}

void yard_column_take_floor(const yard_column *column, int32_t floor, const uint32_t *inner,
                            uint32_t *row)
{
    const yard_column_floor *own = &column->floors[floor];
    for (unsigned span = 0; span < SPANS; span++) {
        uint32_t *to = row + own->placed[span];
        const uint32_t *from = inner + span_start(own->leaf, span);
        for (size_t i = 0, count = span_length(own->leaf, span); i < count; i++)
            to[i] = yard_lesser(from[i], to[i]);
    }
}

void yard_column_give_floor(const yard_column *column, int32_t floor, const uint32_t *row,
                            uint32_t *inner)
{
    const yard_column_floor *own = &column->floors[floor];
    for (unsigned span = 0; span < SPANS; span++)
        memcpy(inner + span_start(own->leaf, span), row + own->placed[span],
               span_length(own->leaf, span) * sizeof *row);
}

/* These two work on `inner`, which has a row for each floor's leaf in turn. */

static void enter_leaf(const yard_column *column, const yard_kernels *kernels, int32_t floor,
                       uint32_t portal, uint32_t distance, uint32_t *inner)
{
    const yard_cluster *leaf = &column->floors[floor].leaf->cluster;
    yard_row_relax(kernels, inner + column->floors[floor].strides_before,
                   yard_cluster_row(leaf, portal), distance, leaf->stride);
}

/* Takes the edges upwards from the lowest, or downwards from the highest. */
static bool cross_edges(const yard_column *column, const yard_kernels *kernels, bool is_down,
                        uint32_t *inner)
{
    bool is_lowered = false;
    for (uint32_t i = 0; i < column->edges.count; i++) {
        const yard_column_edge *edge =
            &column->edges.items[is_down ? column->edges.count - 1 - i : i];
        const uint32_t *from = inner + column->floors[edge->floors[is_down]].strides_before;
        const uint32_t *to = inner + column->floors[edge->floors[!is_down]].strides_before;
        const uint32_t distance = from[edge->ends[is_down]] + edge->units;
        if (distance < to[edge->ends[!is_down]]) {
            enter_leaf(column, kernels, edge->floors[!is_down], edge->ends[!is_down], distance,
                       inner);
            is_lowered = true;
        }
    }
    return is_lowered;
}

/* Bellman-Ford over the edges, with the leaves' tables for the ways between them. */
static void find_row(const yard_column *column, const yard_kernels *kernels, uint32_t portal,
                     uint32_t *row, yard_stop stop)
{
    uint32_t *inner = row + column->cluster.stride;
    yard_row_clear(row, (size_t)column->cluster.stride + column->cluster.leaf_strides);
    const int32_t own = yard_column_floor_with(column, portal);
    enter_leaf(column, kernels, own, yard_column_in_floor(column, own, portal), 0, inner);
    for (bool is_lowered = true; is_lowered;) {
        is_lowered = cross_edges(column, kernels, false, inner);
        is_lowered |= cross_edges(column, kernels, true, inner);
        yard_meter_only(stop, column->cluster.stride + 20 * (size_t)column->edges.count);
    }
    for (int32_t floor = 0; floor < column->floor_count; floor++)
        if (column->floors[floor].leaf->cluster.stride > 0)
            yard_column_take_floor(column, floor, inner + column->floors[floor].strides_before,
                                   row);
}

/* A reference, or NULL if memory ran out. */
static const yard_table *table_for(yard_interner *interner, const yard_kernels *kernels,
                                   const yard_column *column, yard_stop stop)
{
    const yard_hash key = yard_interned_key(YARD_INTERNED_TABLE, yard_interned_name(column));
    const yard_table *known = yard_interned_find(interner, key);
    if (known)
        return known;
    const yard_cluster *shape = &column->cluster;
    const uint32_t count = yard_boundary_total(&shape->boundary);
    uint32_t *rows =
        malloc(((size_t)count * shape->stride + shape->leaf_strides + 1) * sizeof *rows);
    if (!rows)
        return NULL;
    for (uint32_t portal = 0; portal < count; portal++)
        find_row(column, kernels, portal, rows + (size_t)portal * shape->stride, stop);
    yard_table *table = yard_table_store(
        key, shape, rows, yard_longest_of(rows, (size_t)count * shape->stride), stop);
    free(rows);
    return table ? yard_interned_publish(interner, table) : NULL;
}

static void number_portals(yard_column *column)
{
    yard_cluster *cluster = &column->cluster;
    uint32_t next = 0;
    for (unsigned span = 0; span < SPANS; span++) {
        for (int32_t floor = 0; floor < column->floor_count; floor++) {
            column->floors[floor].placed[span] = next;
            next += span_length(column->floors[floor].leaf, span);
        }
        cluster->boundary.start[span] = next;
    }
    cluster->stride = (uint32_t)yard_whole_lanes(next);
    for (int32_t floor = 0; floor < column->floor_count; floor++) {
        column->floors[floor].strides_before = cluster->leaf_strides;
        yard_cluster_count_part(cluster, &column->floors[floor].leaf->cluster);
    }
}

static yard_hash key_of(const yard_column_source *source)
{
    yard_hash names[YARD_MAX_FLOORS];
    for (int32_t floor = 0; floor < source->floor_count; floor++)
        names[floor] = yard_interned_name(source->leaves[floor]);
    yard_hash key = yard_hash_of(names, (size_t)source->floor_count * sizeof *names);
    if (source->edges.count > 0)
        key = yard_hash_extend(key, source->edges.items,
                               source->edges.count * sizeof *source->edges.items);
    return yard_interned_key(YARD_INTERNED_COLUMN, yard_hash_extend(key, &source->is_too_dense,
                                                                    sizeof source->is_too_dense));
}

const yard_column *yard_column_derive(yard_interner *interner, const yard_kernels *kernels,
                                      const yard_column_source *source, yard_stop stop)
{
    const yard_hash key = key_of(source);
    const yard_column *known = yard_interned_find(interner, key);
    if (known)
        return known;
    const size_t floor_bytes = (size_t)source->floor_count * sizeof(yard_column_floor);
    const size_t edge_bytes = source->edges.count * sizeof(yard_column_edge);
    yard_column *column = yard_interned_allocate(key, sizeof *column + floor_bytes + edge_bytes);
    if (!column)
        return NULL;
    char *storage = (char *)column->floors + floor_bytes;
    yard_cluster *cluster = &column->cluster;
    *column = (yard_column){
        {cluster->interned, .column = column, .is_of_instance = source->is_of_instance,
         .is_too_dense = source->is_too_dense},
        {yard_take(&storage, edge_bytes, source->edges.items), source->edges.count},
        source->floor_count};
    for (int32_t floor = 0; floor < source->floor_count; floor++)
        column->floors[floor] = (yard_column_floor){.leaf = source->leaves[floor]};
    const yard_table *table = NULL;
    if (!source->is_too_dense) {
        number_portals(column);
        table = table_for(interner, kernels, column, stop);
    }
    if (table || source->is_too_dense)
        cluster->interned.held[HELD_LEAVES] = yard_interned_hold_all(
            interner, (const void *const *)source->leaves, (size_t)source->floor_count);
    if (!cluster->interned.held[HELD_LEAVES]) {
        yard_interned_release(interner, table);
        free(column);
        return NULL;
    }
    cluster->interned.held[HELD_KEPT] = yard_interned_retain(source->kept);
    if (table)
        yard_cluster_finish(cluster, table);
    return yard_interned_publish(interner, column);
}
