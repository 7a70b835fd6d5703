#include "maps/hierarchy/link_search.h"

bool yard_link_search_begin(yard_link_search *link_search, yard_link_graph *link_graph,
                            yard_distance_query *from_start)
{
    link_search->link_graph = link_graph;
    size_t stride = link_graph->stride;
    if (!YARD_RESERVE(link_search->storage, 4 * stride))
        return false;
    link_search->to_entry = link_search->storage.items;
    link_search->to_exit = link_search->to_entry + stride;
    link_search->edge_costs =
        memcpy(link_search->to_exit + stride, link_graph->edge_costs, stride * sizeof(uint32_t));
    link_search->order = link_search->edge_costs + stride;
    link_search->settled_count = link_search->expanded_count = 0;
    link_search->out_of_memory = false;
    yard_row_clear(link_search->to_exit, stride);
    yard_link_graph_measure(link_graph, from_start, link_search->to_entry);
    return !from_start->out_of_memory;
}

uint32_t yard_link_search_next(yard_link_search *link_search, yard_sweeping *sweeping,
                               uint32_t bound)
{
    yard_link_graph *link_graph = link_search->link_graph;
    const yard_kernels *kernels = link_graph->hierarchy->kernels;
    if (link_search->expanded_count < link_search->settled_count) {
        uint32_t last = link_search->order[link_search->expanded_count];
        const uint32_t *row = yard_link_graph_row(link_graph, sweeping, last);
        link_search->out_of_memory = !row;
        if (!row)
            return YARD_NO_LINK_EDGE;
        kernels->relax(link_search->to_entry, row, link_search->to_exit[last], link_graph->stride);
        link_search->expanded_count++;
    }
    uint32_t min =
        kernels->min_sum(link_search->to_entry, link_search->edge_costs, link_graph->count);
    if (min >= bound)
        return YARD_NO_LINK_EDGE;
    uint32_t link_edge = 0;
    while (link_search->to_entry[link_edge] + link_search->edge_costs[link_edge] != min)
        link_edge++;
    link_search->to_exit[link_edge] = min;
    link_search->edge_costs[link_edge] = YARD_FAR;
    return link_search->order[link_search->settled_count++] = link_edge;
}

uint32_t yard_link_search_previous(const yard_link_search *link_search, uint32_t link_edge)
{
    for (uint32_t i = 0; i < link_search->expanded_count; i++) {
        uint32_t before = link_search->order[i];
        /* GCC would read an atomic pointer plainly if it were subscripted. */
        const uint32_t *row = atomic_load(&link_search->link_graph->rows[before]);
        if (link_search->to_exit[before] + row[link_edge] == link_search->to_entry[link_edge])
            return before;
    }
    return YARD_NO_LINK_EDGE;
}
