#include "maps/nav/link_edges.h"

#include <stdlib.h>
#include <string.h>

enum { VISIT_NS = 5, SORTED_EDGE_NS = 200 };

void yard_link_edges_clear(yard_link_edges *edges)
{
    free(edges->items);
    free(edges->by_end);
    free(edges->components);
    free(edges->reaches);
    *edges = (yard_link_edges){0};
}

static int by_start(const void *first, const void *second)
{
    const yard_link_edge *a = first;
    const yard_link_edge *b = second;
    int order = yard_cell_compare(a->from, b->from);
    return order ? order : strcmp(a->name, b->name);
}

static int by_end(const void *first, const void *second, void *edges)
{
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    int order = yard_cell_compare(((const yard_link_edge *)edges)[a].to,
                                  ((const yard_link_edge *)edges)[b].to);
    return order ? order : (int)a - (int)b;
}

static int ascending(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void list_components(yard_link_edges *edges)
{
    size_t count = 0;
    for (const yard_link_edge *edge = edges->items; edge < edges->items + edges->count; edge++) {
        if (edge->from_component != edge->to_component) {
            edges->components[count++] = edge->from_component;
            edges->components[count++] = edge->to_component;
        }
    }
    qsort(edges->components, count, sizeof *edges->components, ascending);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || edges->components[i] != edges->components[edges->component_count - 1])
            edges->components[edges->component_count++] = edges->components[i];
}

/* The link edges out of each component, as linked lists whose numbers count from 1. */
typedef struct {
    uint32_t *first, *next, *target, *stack;
} component_graph;

/* Returns the number of edges that it followed. */
static size_t mark_reached(yard_link_edges *edges, const component_graph *graph, uint32_t source)
{
    size_t waiting = 0;
    size_t visits = 0;
    size_t row = (size_t)source * edges->component_count;
    edges->reaches[(row + source) / 64] |= UINT64_C(1) << (row + source) % 64;
    for (graph->stack[waiting++] = source; waiting > 0;) {
        for (uint32_t edge = graph->first[graph->stack[--waiting]]; edge;
             edge = graph->next[edge - 1]) {
            visits++;
            uint32_t target = graph->target[edge - 1];
            if (yard_link_edges_lead(edges, source, target))
                continue;
            edges->reaches[(row + target) / 64] |= UINT64_C(1) << (row + target) % 64;
            graph->stack[waiting++] = target;
        }
    }
    return visits;
}

bool yard_link_edges_close(yard_link_edges *edges, yard_stop stop)
{
    size_t components = edges->component_count;
    if (components == 0)
        return true;
    uint32_t *numbers = calloc(2 * (components + edges->count), sizeof *numbers);
    if (!numbers)
        return false;
    component_graph graph = {.first = numbers,
                             .stack = numbers + components,
                             .next = numbers + 2 * components,
                             .target = numbers + 2 * components + edges->count};
    for (uint32_t i = 0; i < edges->count; i++) {
        if (edges->items[i].from_component == edges->items[i].to_component)
            continue;
        uint32_t *first =
            &graph.first[yard_link_edges_place(edges, edges->items[i].from_component)];
        graph.target[i] = yard_link_edges_place(edges, edges->items[i].to_component);
        graph.next[i] = *first;
        *first = i + 1;
    }
    bool ok = true;
    while (ok && edges->closed_count < components)
        ok = yard_meter(stop, VISIT_NS * mark_reached(edges, &graph, edges->closed_count++));
    free(numbers);
    return ok;
}

bool yard_link_edges_reserve(yard_link_edges *edges, size_t max)
{
    yard_link_edges_clear(edges);
    edges->items = calloc(max, sizeof *edges->items);
    edges->by_end = calloc(max, sizeof *edges->by_end);
    edges->components = calloc(2 * max, sizeof *edges->components);
    edges->bytes =
        max * (sizeof *edges->items + sizeof *edges->by_end + 2 * sizeof *edges->components);
    return edges->items && edges->by_end && edges->components;
}

bool yard_link_edges_index(yard_link_edges *edges, yard_stop stop)
{
    qsort(edges->items, edges->count, sizeof *edges->items, by_start);
    yard_meter_only(stop, (size_t)edges->count * SORTED_EDGE_NS);
    for (uint32_t i = 0; i < edges->count; i++)
        edges->by_end[i] = i;
    qsort_r(edges->by_end, edges->count, sizeof *edges->by_end, by_end, edges->items);
    yard_meter_only(stop, (size_t)edges->count * SORTED_EDGE_NS);
    list_components(edges);
    size_t words = (size_t)edges->component_count * edges->component_count / 64 + 1;
    edges->reaches = calloc(words, sizeof *edges->reaches);
    edges->bytes += words * sizeof *edges->reaches;
    return edges->reaches != NULL;
}

static uint32_t first_not_before(const yard_link_edges *edges, yard_cell cell, bool by_ends)
{
    uint32_t low = 0;
    for (uint32_t high = edges->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (yard_cell_compare(by_ends ? edges->items[edges->by_end[middle]].to
                                      : edges->items[middle].from,
                              cell) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t yard_link_edges_first_from(const yard_link_edges *edges, yard_cell cell)
{
    return first_not_before(edges, cell, false);
}

static yard_link_edge_span span_at(const yard_link_edges *edges, yard_cell cell, bool by_end)
{
    return (yard_link_edge_span){
        first_not_before(edges, cell, by_end),
        first_not_before(edges, yard_cell_moved(cell, YARD_EAST, 1), by_end)};
}

yard_link_edge_span yard_link_edges_from(const yard_link_edges *edges, yard_cell cell)
{
    return span_at(edges, cell, false);
}

yard_link_edge_span yard_link_edges_to(const yard_link_edges *edges, yard_cell cell)
{
    return span_at(edges, cell, true);
}

uint32_t yard_link_edges_place(const yard_link_edges *edges, uint64_t component)
{
    const uint64_t *found = edges->component_count
                                ? bsearch(&component, edges->components, edges->component_count,
                                          sizeof component, ascending)
                                : NULL;
    return found ? (uint32_t)(found - edges->components) : edges->component_count;
}

uint64_t yard_link_edges_circuit(const yard_link_edges *edges, uint64_t component)
{
    uint32_t own = yard_link_edges_place(edges, component);
    for (uint32_t other = 0; own < edges->component_count && other < own; other++)
        if (yard_link_edges_lead(edges, own, other) && yard_link_edges_lead(edges, other, own))
            return edges->components[other];
    return component;
}
