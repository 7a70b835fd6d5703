#include "maps/nav/link_edges.h"

#include <stdlib.h>
#include <string.h>

void yard_link_edges_clear(yard_link_edges *link_edges)
{
    free(link_edges->items);
    free(link_edges->by_end);
    free(link_edges->components);
    free(link_edges->reaches);
    *link_edges = (yard_link_edges){0};
}

static int by_start(const void *first, const void *second)
{
    const yard_link_edge *a = first;
    const yard_link_edge *b = second;
    int order = yard_cell_compare(a->from, b->from);
    return order ? order : strcmp(a->name, b->name);
}

static int by_end(const void *first, const void *second, void *link_edges)
{
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    int order = yard_cell_compare(((const yard_link_edge *)link_edges)[a].to,
                                  ((const yard_link_edge *)link_edges)[b].to);
    return order ? order : (int)a - (int)b;
}

static int ascending(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void list_components(yard_link_edges *link_edges)
{
    size_t count = 0;
    for (const yard_link_edge *link_edge = link_edges->items;
         link_edge < link_edges->items + link_edges->count; link_edge++) {
        if (link_edge->from_component != link_edge->to_component) {
            link_edges->components[count++] = link_edge->from_component;
            link_edges->components[count++] = link_edge->to_component;
        }
    }
    qsort(link_edges->components, count, sizeof *link_edges->components, ascending);
    for (size_t i = 0; i < count; i++)
        if (i == 0 ||
            link_edges->components[i] != link_edges->components[link_edges->component_count - 1])
            link_edges->components[link_edges->component_count++] = link_edges->components[i];
}

/* The link edges out of each component, as linked lists whose numbers count from 1. */
typedef struct {
    uint32_t *first, *next, *target, *stack;
} component_graph;

static void label_reached(yard_link_edges *link_edges, const component_graph *graph,
                          uint32_t source)
{
    size_t waiting = 0;
    size_t row = (size_t)source * link_edges->component_count;
    link_edges->reaches[(row + source) / 64] |= UINT64_C(1) << (row + source) % 64;
    for (graph->stack[waiting++] = source; waiting > 0;) {
        for (uint32_t link_edge = graph->first[graph->stack[--waiting]]; link_edge;
             link_edge = graph->next[link_edge - 1]) {
            uint32_t target = graph->target[link_edge - 1];
            if (yard_link_edges_lead(link_edges, source, target))
                continue;
            link_edges->reaches[(row + target) / 64] |= UINT64_C(1) << (row + target) % 64;
            graph->stack[waiting++] = target;
        }
    }
}

static bool find_reaches(yard_link_edges *link_edges)
{
    size_t components = link_edges->component_count;
    size_t words = components * components / 64 + 1;
    link_edges->reaches = calloc(words, sizeof *link_edges->reaches);
    link_edges->bytes += words * sizeof *link_edges->reaches;
    uint32_t *numbers = calloc(2 * (components + link_edges->count) + 1, sizeof *numbers);
    if (!link_edges->reaches || !numbers) {
        free(numbers);
        return false;
    }
    component_graph graph = {.first = numbers,
                             .stack = numbers + components,
                             .next = numbers + 2 * components,
                             .target = numbers + 2 * components + link_edges->count};
    for (uint32_t i = 0; i < link_edges->count; i++) {
        if (link_edges->items[i].from_component == link_edges->items[i].to_component)
            continue;
        uint32_t *first =
            &graph.first[yard_link_edges_place(link_edges, link_edges->items[i].from_component)];
        graph.target[i] = yard_link_edges_place(link_edges, link_edges->items[i].to_component);
        graph.next[i] = *first;
        *first = i + 1;
    }
    for (uint32_t source = 0; source < components; source++)
        label_reached(link_edges, &graph, source);
    free(numbers);
    return true;
}

bool yard_link_edges_reserve(yard_link_edges *link_edges, size_t max)
{
    link_edges->items = calloc(max, sizeof *link_edges->items);
    link_edges->by_end = calloc(max, sizeof *link_edges->by_end);
    link_edges->components = calloc(2 * max, sizeof *link_edges->components);
    link_edges->bytes = max * (sizeof *link_edges->items + sizeof *link_edges->by_end +
                               2 * sizeof *link_edges->components);
    return link_edges->items && link_edges->by_end && link_edges->components;
}

bool yard_link_edges_index(yard_link_edges *link_edges)
{
    qsort(link_edges->items, link_edges->count, sizeof *link_edges->items, by_start);
    for (uint32_t i = 0; i < link_edges->count; i++)
        link_edges->by_end[i] = i;
    qsort_r(link_edges->by_end, link_edges->count, sizeof *link_edges->by_end, by_end,
            link_edges->items);
    list_components(link_edges);
    return find_reaches(link_edges);
}

static uint32_t first_not_before(const yard_link_edges *link_edges, yard_cell cell, bool by_ends)
{
    uint32_t low = 0;
    for (uint32_t high = link_edges->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (yard_cell_compare(by_ends ? link_edges->items[link_edges->by_end[middle]].to
                                      : link_edges->items[middle].from,
                              cell) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t yard_link_edges_first_from(const yard_link_edges *link_edges, yard_cell cell)
{
    return first_not_before(link_edges, cell, false);
}

static yard_link_edge_span span_at(const yard_link_edges *link_edges, yard_cell cell, bool by_end)
{
    return (yard_link_edge_span){
        first_not_before(link_edges, cell, by_end),
        first_not_before(link_edges, yard_cell_moved(cell, YARD_EAST, 1), by_end)};
}

yard_link_edge_span yard_link_edges_from(const yard_link_edges *link_edges, yard_cell cell)
{
    return span_at(link_edges, cell, false);
}

yard_link_edge_span yard_link_edges_to(const yard_link_edges *link_edges, yard_cell cell)
{
    return span_at(link_edges, cell, true);
}

uint32_t yard_link_edges_place(const yard_link_edges *link_edges, uint64_t component)
{
    const uint64_t *found = link_edges->component_count
                                ? bsearch(&component, link_edges->components,
                                          link_edges->component_count, sizeof component, ascending)
                                : NULL;
    return found ? (uint32_t)(found - link_edges->components) : link_edges->component_count;
}

uint64_t yard_link_edges_circuit(const yard_link_edges *link_edges, uint64_t component)
{
    uint32_t own = yard_link_edges_place(link_edges, component);
    for (uint32_t other = 0; own < link_edges->component_count && other < own; other++)
        if (yard_link_edges_lead(link_edges, own, other) &&
            yard_link_edges_lead(link_edges, other, own))
            return link_edges->components[other];
    return component;
}
