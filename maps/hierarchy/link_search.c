/* With `charge: enter`, a walk costs the tables' distance, plus its last cell's entry units, less
 * its first's. A *label* is a distance with a node's own share of that taken out, so that rows can
 * be added to it as they are, and a *key* is the distance plus `max_entry_units`. A portal's cell
 * is not known, so its key is its label, which may be too low. It is then settled early, and again
 * if its label falls. Nodes are still settled in order, and once. */
#include "maps/hierarchy/link_search.h"

#include <stdlib.h>

#include "maps/hierarchy/near_walks.h"

enum { SLOT_ARRAYS = 6, STEP_NS = 100, EDGE_NS = 10 };

void yard_link_search_clear(yard_link_search *search)
{
    free(search->storage.items);
    free(search->clusters.items);
    free(search->sources.items);
    free(search->queue.items);
    *search = (yard_link_search){0};
}

/* A cell's label less its distance. */
static uint32_t label_offset(const yard_link_search *search, yard_cell cell)
{
    if (!search->max_entry_units)
        return 0;
    uint32_t units = yard_entry_units(search->graph->hierarchy->grid, cell);
    return search->is_backward ? units : search->max_entry_units - units;
}

static uint32_t node_offset(const yard_link_search *search, uint32_t slot)
{
    return label_offset(search, search->graph->cells.items[slot]);
}

/* Its earlier words stay in the heap, and are passed over. */
static void queue_cluster(yard_link_search *search, uint32_t cluster, uint32_t key)
{
    if (key == search->clusters.items[cluster].key)
        return;
    search->clusters.items[cluster].key = key;
    if (key < YARD_FAR && !yard_word_heap_push(&search->queue, (uint64_t)key << 32 | cluster))
        search->status = YARD_ERR_NOMEM;
}

static void queue_least(yard_link_search *search, uint32_t cluster)
{
    const yard_link_cluster *part = &search->graph->clusters.items[cluster];
    queue_cluster(search, cluster,
                  search->graph->hierarchy->kernels->min_sum(search->labels + part->first_slot,
                                                             search->key_offsets + part->first_slot,
                                                             yard_link_cluster_stride(part)));
}

/* Lowers a node's label, which must be greater. */
static void lower(yard_link_search *search, uint32_t slot, uint32_t label, uint32_t last_edge)
{
    search->labels[slot] = search->offers[slot] = label;
    search->offered_by[slot] = last_edge;
    uint32_t cluster = search->graph->slots.items[slot].cluster;
    queue_cluster(
        search, cluster,
        yard_lesser(search->clusters.items[cluster].key, label + search->key_offsets[slot]));
}

void yard_link_search_offer(yard_link_search *search, uint32_t slot, uint32_t distance)
{
    uint32_t label = distance + node_offset(search, slot);
    if (label < search->labels[slot])
        lower(search, slot, label, YARD_NO_LINK_EDGE);
}

/* Walks to the slots of the start's cluster, and to the near nodes of others. */
static bool leave_start(yard_link_search *search, yard_distance_query *query)
{
    yard_link_graph *graph = search->graph;
    const yard_nav_grid *nav = graph->hierarchy->grid;
    const yard_endpoint *start = query->from;
    const yard_link_cluster *own = yard_link_graph_cluster_at(graph, yard_tile_of(start->cell));
    const uint32_t *to_portals = start->upward.rows[own->level] + own->skipped;
    uint32_t start_label = label_offset(search, start->cell);
    for (uint32_t i = 0; i < yard_link_cluster_portals(own); i++)
        search->labels[own->first_slot + own->node_stride + i] =
            yard_lesser(YARD_FAR, start_label + to_portals[i]);
    for (uint32_t i = 0; i < graph->clusters.count; i++) {
        const yard_link_cluster *part = &graph->clusters.items[i];
        if (part != own && !yard_link_cluster_is_near(part, nav, start->cell))
            continue;
        for (uint32_t slot = part->first_slot; slot < part->first_slot + part->node_count; slot++) {
            if (!yard_link_graph_has_edges(graph, slot, false) ||
                (part != own &&
                 !yard_is_near(nav, start->cell, yard_rect_of(graph->cells.items[slot]))))
                continue;
            const yard_endpoint *entry = yard_link_graph_endpoint(graph, slot, search->stop);
            if (!entry)
                return false;
            search->labels[slot] = yard_lesser(YARD_FAR, yard_distance_query_to(query, entry) +
                                                             node_offset(search, slot));
        }
        queue_least(search, i);
    }
    return !query->has_failed && search->status == YARD_OK;
}

bool yard_link_search_begin(yard_link_search *search, yard_link_graph *graph,
                            yard_sweeping *sweeping, yard_stop stop,
                            yard_distance_query *from_start)
{
    const yard_nav_grid *nav = graph->hierarchy->grid;
    size_t slots = graph->slots.count;
    if (!YARD_RESERVE(search->storage, SLOT_ARRAYS * slots) ||
        !YARD_RESERVE(search->clusters, graph->clusters.count) || !yard_meter(stop, 2 * slots))
        return false;
    search->graph = graph;
    search->sweeping = sweeping;
    search->stop = stop;
    search->status = YARD_OK;
    search->is_backward = !from_start;
    search->is_traced = false;
    search->max_entry_units = yard_nav_charges_entry(nav) && !yard_nav_is_even(nav)
                                  ? nav->component_tree->highest_cost * (YARD_STRAIGHT_UNITS / 2U)
                                  : 0;
    search->labels = search->storage.items;
    search->after = search->labels + slots;
    search->offers = search->after + slots;
    search->is_reported = search->offers + slots;
    search->key_offsets = search->is_reported + slots;
    search->offered_by = search->key_offsets + slots;
    yard_row_clear(search->labels, 3 * slots);
    memset(search->is_reported, 0, slots * sizeof(uint32_t));
    memcpy(search->key_offsets, graph->dead_ends[search->is_backward], slots * sizeof(uint32_t));
    search->sources.count = search->queue.count = 0;
    for (size_t i = 0; i < graph->clusters.count; i++) {
        search->clusters.items[i] =
            (yard_link_cluster_state){YARD_FAR, .is_wanted = search->is_backward};
        const yard_link_cluster *part = &graph->clusters.items[i];
        uint32_t end = search->max_entry_units ? part->first_slot + part->node_count : 0;
        for (uint32_t slot = part->first_slot; slot < end; slot++)
            if (search->key_offsets[slot] == 0)
                search->key_offsets[slot] = search->max_entry_units - node_offset(search, slot);
    }
    return !from_start || leave_start(search, from_start);
}

void yard_link_search_want(yard_link_search *search, yard_cell tile)
{
    const yard_link_graph *graph = search->graph;
    const yard_nav_grid *nav = graph->hierarchy->grid;
    /* On uneven ground, an exit in another cluster may be near. */
    for (size_t i = 0; !search->is_traced && !yard_nav_is_even(nav) && i < graph->clusters.count;
         i++)
        search->clusters.items[i].is_wanted = true;
    search->clusters.items[yard_link_graph_cluster_at(graph, tile) - graph->clusters.items]
        .is_wanted = true;
    search->is_traced = true;
}

/* The last link edge on a way through a source that gives a slot its label. If there is none, the
 * start gave it. */
static uint32_t edge_before_walk(const yard_link_search *search, uint32_t slot)
{
    uint32_t cluster = search->graph->slots.items[slot].cluster;
    const yard_link_cluster *part = &search->graph->clusters.items[cluster];
    uint32_t label = search->labels[slot];
    for (uint32_t next = search->clusters.items[cluster].last_source; next;) {
        const yard_link_source *source = &search->sources.items[next - 1];
        if (source->label +
                yard_link_cluster_distance(part, slot - part->first_slot, source->slot) ==
            label)
            return source->last_edge;
        next = source->earlier;
    }
    return YARD_NO_LINK_EDGE;
}

uint32_t yard_link_search_previous(const yard_link_search *search, uint32_t edge)
{
    uint32_t entry = search->graph->edges[edge].ends[0];
    return search->offers[entry] == search->labels[entry] ? search->offered_by[entry]
                                                          : edge_before_walk(search, entry);
}

/* Lowers the labels of a slot's cluster by the walks from it. */
static void walk_from(yard_link_search *search, uint32_t slot, uint32_t last_edge)
{
    const yard_link_graph *graph = search->graph;
    const yard_kernels *kernels = graph->hierarchy->kernels;
    uint32_t cluster = graph->slots.items[slot].cluster;
    const yard_link_cluster *part = &graph->clusters.items[cluster];
    uint32_t own = slot - part->first_slot;
    uint32_t *labels = search->labels + part->first_slot;
    uint32_t label = labels[own];
    bool is_node = own < part->node_stride;
    if (part->node_count > 0)
        kernels->relax(labels, part->table->distances + yard_link_cluster_row(part, own), label,
                       is_node ? yard_link_cluster_stride(part) : part->node_stride);
    if (!is_node) {
        yard_row_buffer buffer;
        yard_row row =
            yard_cluster_read_row(part->cluster, yard_link_cluster_portal(part, own), &buffer);
        yard_row_relax(kernels, labels + part->node_stride, yard_row_from(row, part->skipped),
                       label, part->portal_stride);
    }
    uint32_t end = search->max_entry_units ? part->first_slot + yard_link_cluster_stride(part) : 0;
    for (uint32_t portal = part->first_slot + part->node_stride; portal < end; portal++)
        if (search->labels[portal] < search->offers[portal])
            search->key_offsets[portal] = graph->dead_ends[0][portal];
    if (!search->is_traced)
        return;
    uint32_t *last = &search->clusters.items[cluster].last_source;
    if (YARD_PUSH(search->sources, (yard_link_source){own, label, last_edge, *last}))
        *last = (uint32_t)search->sources.count;
    else
        search->status = YARD_ERR_NOMEM;
}

/* This and the next return the last link edge of a way that has come into a cluster, if any. */
static uint32_t settle_portal(yard_link_search *search, uint32_t slot, uint32_t twin)
{
    uint32_t label = search->offers[slot] = search->labels[slot];
    if (label >= search->labels[twin])
        return YARD_NO_LINK_EDGE;
    uint32_t last_edge = search->is_traced ? edge_before_walk(search, slot) : YARD_NO_LINK_EDGE;
    search->labels[twin] = search->offers[twin] = label;
    search->key_offsets[twin] = YARD_FAR;
    walk_from(search, twin, last_edge);
    queue_least(search, search->graph->slots.items[twin].cluster);
    return last_edge;
}

static void take_near_walks(yard_link_search *search, uint32_t slot, uint32_t last_edge)
{
    const yard_link_walks *walks = yard_near_walks_find(search->graph, slot, search->is_backward,
                                                        search->sweeping, search->stop);
    if (!walks || !yard_meter(search->stop, walks->count * EDGE_NS)) {
        search->status = yard_failure(search->stop);
        return;
    }
    for (const yard_link_walk *walk = walks->items; walk < walks->items + walks->count; walk++)
        if (search->labels[slot] + walk->distance < search->labels[walk->slot])
            lower(search, walk->slot, search->labels[slot] + walk->distance, last_edge);
}

static uint32_t settle_node(yard_link_search *search, uint32_t slot)
{
    const yard_link_graph *graph = search->graph;
    bool is_backward = search->is_backward;
    uint32_t distance = search->labels[slot] - node_offset(search, slot);
    for (uint32_t edge = graph->slots.items[slot].first_edge[is_backward];
         edge != YARD_NO_LINK_EDGE; edge = graph->edges[edge].next[is_backward]) {
        uint32_t end = yard_link_search_far_end(search, edge);
        uint32_t offset = node_offset(search, end);
        uint32_t label = distance + graph->edges[edge].units + offset;
        if (label < search->labels[end]) {
            search->key_offsets[end] = search->max_entry_units - offset;
            lower(search, end, label, edge);
        }
    }
    uint32_t edge =
        search->offers[slot] == search->labels[slot] ? search->offered_by[slot] : YARD_NO_LINK_EDGE;
    if (edge == YARD_NO_LINK_EDGE || yard_link_search_far_end(search, edge) != slot)
        return YARD_NO_LINK_EDGE;
    search->after[slot] = distance;
    walk_from(search, slot, edge);
    if (!yard_nav_is_even(graph->hierarchy->grid))
        take_near_walks(search, slot, edge);
    return edge;
}

uint32_t yard_link_search_next(yard_link_search *search, uint32_t bound)
{
    const yard_link_graph *graph = search->graph;
    while (search->status == YARD_OK && search->queue.count > 0 &&
           search->queue.items[0] >> 32 < (uint64_t)bound + search->max_entry_units) {
        uint64_t word = yard_word_heap_pop(&search->queue);
        uint32_t cluster = (uint32_t)word;
        uint32_t key = (uint32_t)(word >> 32);
        if (key != search->clusters.items[cluster].key)
            continue;
        const yard_link_cluster *part = &graph->clusters.items[cluster];
        uint32_t slot = part->first_slot + graph->hierarchy->kernels->find_sum(
                                               search->labels + part->first_slot,
                                               search->key_offsets + part->first_slot, key);
        search->key_offsets[slot] = YARD_FAR;
        uint32_t twin = graph->slots.items[slot].twin;
        uint32_t edge =
            twin == YARD_NO_SLOT ? settle_node(search, slot) : settle_portal(search, slot, twin);
        search->clusters.items[cluster].key = YARD_FAR;
        queue_least(search, cluster);
        if (!yard_meter(search->stop, STEP_NS + yard_link_cluster_stride(part)))
            search->status = YARD_STOPPED;
        uint32_t entered = twin == YARD_NO_SLOT ? cluster : graph->slots.items[twin].cluster;
        if (edge == YARD_NO_LINK_EDGE || !search->clusters.items[entered].is_wanted ||
            search->status != YARD_OK)
            continue;
        uint32_t *is_reported = &search->is_reported[yard_link_search_far_end(search, edge)];
        if (!*is_reported) {
            *is_reported = true;
            return edge;
        }
    }
    return YARD_NO_LINK_EDGE;
}

uint32_t yard_link_search_through_portals(const yard_link_search *search, const yard_endpoint *to)
{
    const yard_link_cluster *part =
        yard_link_graph_cluster_at(search->graph, yard_tile_of(to->cell));
    if (part->portal_stride == 0)
        return YARD_FAR;
    uint32_t label = search->graph->hierarchy->kernels->min_sum(
        search->labels + part->first_slot + part->node_stride,
        to->upward.rows[part->level] + part->skipped, yard_link_cluster_portals(part));
    return label == YARD_FAR ? YARD_FAR : label - label_offset(search, to->cell);
}
