#include "maps/hierarchy/link_search.h"

enum { ROW_ITEM_NS = 10, COLUMN_ITEM_NS = 20, SETTLING_ITEM_NS = 1 }; /* for each link edge */

bool yard_link_search_begin(yard_link_search *search, yard_link_graph *graph,
                            yard_sweeping *sweeping, yard_stop stop,
                            yard_distance_query *from_start)
{
    size_t stride = graph->stride;
    if (!YARD_RESERVE(search->storage, 4 * stride))
        return false;
    uint32_t *rows = search->storage.items;
    *search = (yard_link_search){
        graph,           sweeping, stop,          YARD_OK,           !from_start,
        search->storage, rows,     rows + stride, rows + 2 * stride, .order = rows + 3 * stride};
    yard_row_clear(rows, 2 * stride);
    memcpy(search->edge_costs, graph->edge_costs, stride * sizeof *rows);
    if (from_start)
        yard_link_graph_measure(graph, from_start, search->before);
    return !from_start || !from_start->has_failed;
}

/* NULL if the search must end. */
static const uint32_t *row_of(yard_link_search *search, uint32_t edge)
{
    const uint32_t *row = search->link_graph->rows[edge];
    if (!row && yard_meter(search->stop, (size_t)search->link_graph->count * ROW_ITEM_NS))
        row = yard_link_graph_row(search->link_graph, search->sweeping, edge, search->stop);
    if (!row)
        search->status = yard_failure(search->stop);
    return row;
}

/* Forwards, the walks on from a link edge are its row; backwards, they are its column. */
static void expand(yard_link_search *search, uint32_t settled)
{
    const yard_link_graph *graph = search->link_graph;
    const yard_link_edge *edges = graph->hierarchy->grid->link_edges.items;
    uint32_t so_far = search->after[settled];
    const uint32_t *row = search->is_backward ? NULL : row_of(search, settled);
    if (row)
        graph->hierarchy->kernels->relax(search->before, row, so_far, graph->stride);
    for (uint32_t i = 0; search->is_backward && i < graph->count; i++) {
        if (search->edge_costs[i] == YARD_FAR ||
            edges[i].to_component != edges[settled].from_component)
            continue;
        if (!(row = row_of(search, i)))
            return;
        /* A walk that is too long for the tables must not pass for no way. */
        uint32_t offered = yard_lesser(YARD_FAR - 1 - search->edge_costs[i], so_far + row[settled]);
        search->before[i] = yard_lesser(search->before[i], offered);
    }
}

uint32_t yard_link_search_next(yard_link_search *search, uint32_t bound)
{
    const yard_link_graph *graph = search->link_graph;
    const yard_kernels *kernels = graph->hierarchy->kernels;
    if (!yard_meter(search->stop, (size_t)graph->count *
                                      (search->is_backward ? COLUMN_ITEM_NS : SETTLING_ITEM_NS)))
        search->status = YARD_STOPPED;
    else if (search->expanded_count < search->settled_count)
        expand(search, search->order[search->expanded_count]);
    if (search->status != YARD_OK)
        return YARD_NO_LINK_EDGE;
    search->expanded_count = search->settled_count;
    uint32_t min = kernels->min_sum(search->before, search->edge_costs, graph->count);
    if (min >= bound)
        return YARD_NO_LINK_EDGE;
    uint32_t edge = 0;
    while (search->before[edge] + search->edge_costs[edge] != min)
        edge++;
    search->after[edge] = min;
    search->edge_costs[edge] = YARD_FAR;
    return search->order[search->settled_count++] = edge;
}

uint32_t yard_link_search_previous(const yard_link_search *search, uint32_t edge)
{
    for (uint32_t i = 0; i < search->expanded_count; i++) {
        uint32_t earlier = search->order[i];
        /* GCC would read an atomic pointer plainly if it were subscripted. */
        const uint32_t *row = atomic_load(&search->link_graph->rows[earlier]);
        if (search->after[earlier] + row[edge] == search->before[edge])
            return earlier;
    }
    return YARD_NO_LINK_EDGE;
}
