#include "maps/hierarchy/link_graph.h"

#include <stdlib.h>

enum {
    /* A larger cluster is quicker to search, and slower to build again after an edit. */
    MAX_ROOT_NODES = 128,
    MAX_CLUSTER_NODES = 64, /* or one column's, however many they are */
    EDGE_NS = 100,
    CLUSTER_NS = 500,
};

typedef struct {
    yard_cell cell;
    uint32_t number; /* in reading order */
} link_node;

typedef struct {
    link_node *items;
    uint32_t count;
} node_span;

typedef struct {
    yard_link_graph *graph;
    link_node *spare;
    uint32_t *slot_of_node;
} layout;

yard_link_graph *yard_link_graph_create(const yard_hierarchy *hierarchy, atomic_size_t *account)
{
    yard_link_graph *graph = malloc(sizeof *graph);
    if (graph) {
        *graph = (yard_link_graph){hierarchy, .account = account};
        yard_link_graph_count_bytes(graph, sizeof *graph);
    }
    return graph;
}

/* Lists the distinct cells of the edges' ends, by merging the grid's two orders of them, and sets
 * each edge's `ends` to their numbers. */
static uint32_t list_nodes(yard_link_graph *graph, link_node *nodes)
{
    const yard_link_edges *edges = &graph->hierarchy->grid->link_edges;
    const yard_short_links *links = &graph->hierarchy->links;
    for (uint32_t i = 0; i < links->remaining_count; i++)
        graph->edges[links->remaining[i]].units =
            yard_link_edge_units(&edges->items[links->remaining[i]]);
    uint32_t count = 0;
    for (uint32_t entries = 0, exits = 0; entries < edges->count || exits < edges->count;) {
        bool is_exit =
            entries == edges->count ||
            (exits < edges->count && yard_cell_compare(edges->items[edges->by_end[exits]].to,
                                                       edges->items[entries].from) < 0);
        uint32_t edge = is_exit ? edges->by_end[exits++] : entries++;
        if (!graph->edges[edge].units)
            continue;
        yard_cell cell = is_exit ? edges->items[edge].to : edges->items[edge].from;
        if (count == 0 || !yard_cell_equal(cell, nodes[count - 1].cell)) {
            nodes[count] = (link_node){cell, count};
            count++;
        }
        graph->edges[edge].ends[is_exit] = count - 1;
    }
    return count;
}

/* Gives slots to its nodes and portals, and writes the portals' to `row`. */
static bool add_cluster(const layout *work, yard_link_cluster part, node_span nodes, uint32_t *row)
{
    yard_link_graph *graph = work->graph;
    uint32_t number = (uint32_t)graph->clusters.count;
    part.first_slot = (uint32_t)graph->slots.count;
    part.node_count = nodes.count;
    part.node_stride = (uint32_t)yard_whole_lanes(nodes.count);
    part.skipped = yard_boundary_cut(&part.cluster->boundary) / YARD_LANES * YARD_LANES;
    part.portal_stride = part.level > 0 ? part.cluster->stride - part.skipped : 0;
    size_t end = (size_t)part.first_slot + yard_link_cluster_stride(&part);
    if (!YARD_RESERVE(graph->slots, end) || !YARD_EXTEND(graph->cells, end) ||
        !YARD_PUSH(graph->clusters, part))
        return false;
    while (graph->slots.count < end)
        graph->slots.items[graph->slots.count++] =
            (yard_link_slot){number, YARD_NO_SLOT, {YARD_NO_LINK_EDGE, YARD_NO_LINK_EDGE}};
    for (uint32_t i = 0; i < nodes.count; i++) {
        graph->cells.items[part.first_slot + i] = nodes.items[i].cell;
        work->slot_of_node[nodes.items[i].number] = part.first_slot + i;
    }
    for (uint32_t i = 0; i < part.portal_stride; i++)
        row[part.skipped + i] = part.first_slot + part.node_stride + i;
    yard_block block = part.block;
    for (yard_cell tile = {0, block.y}; tile.y < block.y + block.height; tile.y++)
        for (tile.x = block.x; tile.x < block.x + block.width; tile.x++)
            graph->cluster_of_column[yard_nav_tile_number(graph->hierarchy->grid, tile)] =
                (uint16_t)number;
    return true;
}

/* Keeps each half's in their order. */
static void split_nodes(const layout *work, node_span nodes, yard_block block, node_span halves[2])
{
    uint32_t first_count = 0;
    for (uint32_t i = 0; i < nodes.count; i++) {
        link_node node = nodes.items[i];
        nodes.items[first_count] = work->spare[i - first_count] = node;
        first_count += yard_block_half_with(
                           block, yard_column_with(work->graph->hierarchy->grid, node.cell)) == 0;
    }
    halves[0] = (node_span){nodes.items, first_count};
    halves[1] = (node_span){nodes.items + first_count, nodes.count - first_count};
    memcpy(halves[1].items, work->spare, halves[1].count * sizeof *work->spare);
}

/* Adds the graph's clusters that lie in this one, and writes the slots of its sides' portals to
 * `row`, after which there is room for the rows below. False if memory ran out. */
static bool add_clusters(const layout *work, yard_link_cluster whole, node_span nodes,
                         uint32_t *row)
{
    if (nodes.count <= (whole.level ? MAX_CLUSTER_NODES : MAX_ROOT_NODES) ||
        yard_block_is_tile(whole.block))
        return add_cluster(work, whole, nodes, row);
    const yard_cluster *cluster = whole.cluster;
    node_span nodes_in[2];
    split_nodes(work, nodes, whole.block, nodes_in);
    uint32_t *below = row + cluster->stride;
    for (int half = 0; half < 2; half++) {
        const yard_link_cluster next = {cluster->halves[half], yard_block_half(whole.block, half),
                                        .level = whole.level + 1};
        if (!add_clusters(work, next, nodes_in[half], below))
            return false;
        yard_link_slot *slots = work->graph->slots.items;
        const uint32_t *on_cut = below + yard_cluster_cut_in(cluster, half);
        for (uint32_t i = 0; half && i < yard_boundary_cut(&cluster->boundary); i++) {
            slots[row[i]].twin = on_cut[i];
            slots[on_cut[i]].twin = row[i];
        }
        const yard_boundary *boundary = &next.cluster->boundary;
        for (unsigned side = 0; side < YARD_SIDES; side++)
            memcpy(row + cluster->boundary.placed[half][side], below + boundary->start[side],
                   yard_boundary_on(boundary, side) * sizeof *row);
    }
    return true;
}

static void attach_edges(const layout *work)
{
    yard_link_graph *graph = work->graph;
    const yard_short_links *links = &graph->hierarchy->links;
    for (uint32_t i = links->remaining_count; i-- > 0;) {
        yard_link_graph_edge *edge = &graph->edges[links->remaining[i]];
        for (int end = 0; end < 2; end++) {
            edge->ends[end] = work->slot_of_node[edge->ends[end]];
            uint32_t *first = &graph->slots.items[edge->ends[end]].first_edge[end];
            edge->next[end] = *first;
            *first = links->remaining[i];
        }
    }
    for (int is_backward = 0; is_backward < 2; is_backward++)
        for (uint32_t slot = 0; slot < graph->slots.count; slot++)
            graph->dead_ends[is_backward][slot] =
                graph->slots.items[slot].twin != YARD_NO_SLOT ||
                        yard_link_graph_has_edges(graph, slot, is_backward)
                    ? 0
                    : YARD_FAR;
}

static void free_layout(yard_link_graph *graph)
{
    free(graph->clusters.items);
    free(graph->cluster_of_column);
    free(graph->slots.items);
    free(graph->cells.items);
    free(graph->edges);
    free(graph->dead_ends[0]);
    free(graph->caches);
    *graph->account -= graph->bytes - sizeof *graph;
    *graph = (yard_link_graph){graph->hierarchy, .bytes = sizeof *graph, .account = graph->account};
}

/* Sets everything but the tables, or nothing if memory ran out. */
static bool lay_out(yard_link_graph *graph)
{
    const yard_hierarchy *hierarchy = graph->hierarchy;
    const yard_nav_grid *nav = hierarchy->grid;
    size_t max_nodes = 2 * (size_t)hierarchy->links.remaining_count;
    link_node *nodes = malloc(2 * max_nodes * sizeof *nodes);
    uint32_t *numbers = calloc(max_nodes + hierarchy->root->strides_below, sizeof *numbers);
    graph->edges = calloc(nav->link_edges.count, sizeof *graph->edges);
    graph->cluster_of_column =
        malloc(yard_rect_area(nav->columns) * sizeof *graph->cluster_of_column);
    const layout work = {graph, nodes ? nodes + max_nodes : NULL, numbers};
    bool ok = nodes && numbers && graph->edges && graph->cluster_of_column &&
              add_clusters(&work, (yard_link_cluster){hierarchy->root, .block = nav->columns},
                           (node_span){nodes, list_nodes(graph, nodes)}, numbers + max_nodes);
    size_t slots = graph->slots.count;
    ok = ok && slots > 0 && (graph->dead_ends[0] = malloc(2 * slots * sizeof(uint32_t))) &&
         (graph->caches = calloc(slots, sizeof *graph->caches));
    if (ok) {
        graph->dead_ends[1] = graph->dead_ends[0] + slots;
        attach_edges(&work);
        yard_link_graph_count_bytes(
            graph, nav->link_edges.count * sizeof *graph->edges +
                       yard_rect_area(nav->columns) * sizeof *graph->cluster_of_column +
                       graph->clusters.capacity * sizeof(yard_link_cluster) +
                       graph->slots.capacity * sizeof(yard_link_slot) +
                       graph->cells.capacity * sizeof(yard_cell) +
                       slots * (2 * sizeof(uint32_t) + sizeof *graph->caches));
    } else {
        free_layout(graph);
    }
    free(nodes);
    free(numbers);
    return ok;
}

static void free_endpoint(yard_endpoint *endpoint)
{
    if (endpoint)
        yard_endpoint_clear(endpoint);
    free(endpoint);
}

/* Takes over `found`, and leaves it zeroed. Another thread may have been first. */
static const yard_endpoint *keep_endpoint(yard_link_graph *graph, uint32_t slot,
                                          yard_endpoint *found)
{
    yard_endpoint *kept = malloc(sizeof *kept);
    if (!kept) {
        yard_endpoint_clear(found);
        return NULL;
    }
    *kept = *found;
    *found = (yard_endpoint){0};
    yard_endpoint *known = NULL;
    if (!atomic_compare_exchange_strong(&graph->caches[slot].endpoint, &known, kept)) {
        free_endpoint(kept);
        return known;
    }
    yard_link_graph_count_bytes(graph,
                                sizeof *kept + kept->upward.storage.capacity * sizeof(uint32_t));
    return kept;
}

bool yard_link_graph_build(yard_link_graph *graph, yard_stop stop)
{
    if (!yard_hierarchy_has_tables(graph->hierarchy))
        return true;
    if (!graph->caches &&
        (!lay_out(graph) ||
         !yard_meter(stop, (size_t)graph->hierarchy->links.remaining_count * EDGE_NS)))
        return false;
    for (size_t i = 0; i < graph->clusters.count; i++) {
        yard_link_cluster *part = &graph->clusters.items[i];
        if (part->table || part->node_count == 0)
            continue;
        if (!yard_link_cluster_build(part, graph->hierarchy, graph->cells.items + part->first_slot,
                                     &graph->draft, stop))
            return false;
        /* The root's nodes have been searched all the way up. */
        for (uint32_t slot = 0; part->level == 0 && slot < graph->draft.finished_rows; slot++)
            if (!keep_endpoint(graph, slot, &graph->draft.nodes.items[slot]))
                return false;
        if (!yard_meter(stop, CLUSTER_NS))
            return false;
    }
    yard_link_table_draft_clear(&graph->draft);
    return true;
}

void yard_link_graph_destroy(yard_link_graph *graph)
{
    if (!graph)
        return;
    yard_link_table_draft_clear(&graph->draft);
    for (size_t i = 0; i < graph->clusters.count; i++)
        yard_interned_release(graph->hierarchy->interner, graph->clusters.items[i].table);
    for (size_t slot = 0; slot < graph->slots.count; slot++) {
        yard_link_node_cache *cache = &graph->caches[slot];
        /* A node's near walks are found from its endpoint. */
        if (!cache->endpoint)
            continue;
        free_endpoint(cache->endpoint);
        for (int is_backward = 0; is_backward < 2; is_backward++) {
            yard_link_walks *walks = atomic_load(&cache->near_walks[is_backward]);
            if (walks)
                yard_interned_release(graph->hierarchy->interner, walks->searched);
            free(walks);
        }
    }
    free_layout(graph);
    *graph->account -= sizeof *graph;
    free(graph);
}

const yard_endpoint *yard_link_graph_endpoint(yard_link_graph *graph, uint32_t slot, yard_stop stop)
{
    const yard_endpoint *known = graph->caches[slot].endpoint;
    if (known)
        return known;
    yard_endpoint found = {0};
    if (yard_meter(stop, yard_endpoint_ns(graph->hierarchy)) &&
        yard_endpoint_set(&found, graph->hierarchy, graph->cells.items[slot]))
        return keep_endpoint(graph, slot, &found);
    yard_endpoint_clear(&found);
    return NULL;
}
