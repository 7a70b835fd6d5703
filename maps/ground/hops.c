#include "maps/ground/hops.h"

#include <stdlib.h>
#include <string.h>

#include "maps/cache/view_internal.h"

typedef struct {
    yard_hops *hops;
    const yard_view *view;
} collector;

void yard_hops_clear(yard_hops *hops)
{
    free(hops->items);
    free(hops->by_end);
    free(hops->islands);
    free(hops->reaches);
    *hops = (yard_hops){0};
}

static bool collect(void *context, const yard_feature *link)
{
    const collector *into = context;
    const yard_view *view = into->view;
    const yard_cell ends[2] = {yard_view_local(view, link->traits.link.from),
                               yard_view_local(view, link->traits.link.to)};
    const uint64_t islands[2] = {yard_view_island(view, ends[0]), yard_view_island(view, ends[1])};
    if (!islands[0] || !islands[1] || yard_cell_equal(ends[0], ends[1]) ||
        !yard_feature_acts_on(link, view->spec.profile))
        return true;
    double cost = link->traits.link.cost + link->traits.link.cost_millionths / 1e6;
    for (int back = 0; back <= (link->traits.link.both_ways != 0); back++)
        into->hops->items[into->hops->count++] =
            (yard_hop){ends[back], ends[!back], islands[back], islands[!back], cost, link->name};
    return true;
}

static int by_start(const void *first, const void *second)
{
    const yard_hop *a = first;
    const yard_hop *b = second;
    int order = yard_cell_compare(a->from, b->from);
    return order ? order : strcmp(a->name, b->name);
}

static int by_end(const void *first, const void *second, void *hops)
{
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    int order = yard_cell_compare(((const yard_hop *)hops)[a].to, ((const yard_hop *)hops)[b].to);
    return order ? order : (int)a - (int)b;
}

static int ascending(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static void list_islands(yard_hops *hops)
{
    size_t count = 0;
    for (const yard_hop *hop = hops->items; hop < hops->items + hops->count; hop++) {
        if (hop->from_island != hop->to_island) {
            hops->islands[count++] = hop->from_island;
            hops->islands[count++] = hop->to_island;
        }
    }
    qsort(hops->islands, count, sizeof *hops->islands, ascending);
    for (size_t i = 0; i < count; i++)
        if (i == 0 || hops->islands[i] != hops->islands[hops->island_count - 1])
            hops->islands[hops->island_count++] = hops->islands[i];
}

/* The hops out of each island, as linked lists whose numbers count from 1. */
typedef struct {
    uint32_t *first, *next, *target, *stack;
} island_graph;

static void mark_reached(yard_hops *hops, const island_graph *graph, uint32_t source)
{
    size_t waiting = 0;
    size_t row = (size_t)source * hops->island_count;
    hops->reaches[(row + source) / 64] |= UINT64_C(1) << (row + source) % 64;
    for (graph->stack[waiting++] = source; waiting > 0;) {
        for (uint32_t hop = graph->first[graph->stack[--waiting]]; hop;
             hop = graph->next[hop - 1]) {
            uint32_t target = graph->target[hop - 1];
            if (yard_hops_lead(hops, source, target))
                continue;
            hops->reaches[(row + target) / 64] |= UINT64_C(1) << (row + target) % 64;
            graph->stack[waiting++] = target;
        }
    }
}

static bool find_reaches(yard_hops *hops)
{
    size_t islands = hops->island_count;
    size_t words = islands * islands / 64 + 1;
    hops->reaches = calloc(words, sizeof *hops->reaches);
    hops->bytes += words * sizeof *hops->reaches;
    uint32_t *numbers = calloc(2 * (islands + hops->count) + 1, sizeof *numbers);
    if (!hops->reaches || !numbers) {
        free(numbers);
        return false;
    }
    island_graph graph = {.first = numbers,
                          .stack = numbers + islands,
                          .next = numbers + 2 * islands,
                          .target = numbers + 2 * islands + hops->count};
    for (uint32_t i = 0; i < hops->count; i++) {
        if (hops->items[i].from_island == hops->items[i].to_island)
            continue;
        uint32_t *first = &graph.first[yard_hops_island_place(hops, hops->items[i].from_island)];
        graph.target[i] = yard_hops_island_place(hops, hops->items[i].to_island);
        graph.next[i] = *first;
        *first = i + 1;
    }
    for (uint32_t source = 0; source < islands; source++)
        mark_reached(hops, &graph, source);
    free(numbers);
    return true;
}

bool yard_hops_find(yard_hops *hops, const yard_view *view)
{
    const yard_catalog *links = view->layers->features[YARD_LINK];
    if (!links)
        return true;
    size_t most = 2 * (size_t)links->count;
    hops->items = calloc(most, sizeof *hops->items);
    hops->by_end = calloc(most, sizeof *hops->by_end);
    hops->islands = calloc(2 * most, sizeof *hops->islands);
    hops->bytes = most * (sizeof *hops->items + sizeof *hops->by_end + 2 * sizeof *hops->islands);
    if (!hops->items || !hops->by_end || !hops->islands)
        return false;
    yard_catalog_each(links, collect, &(collector){hops, view});
    qsort(hops->items, hops->count, sizeof *hops->items, by_start);
    for (uint32_t i = 0; i < hops->count; i++)
        hops->by_end[i] = i;
    qsort_r(hops->by_end, hops->count, sizeof *hops->by_end, by_end, hops->items);
    list_islands(hops);
    return find_reaches(hops);
}

static uint32_t first_not_before(const yard_hops *hops, yard_cell cell, bool by_ends)
{
    uint32_t low = 0;
    for (uint32_t high = hops->count; low < high;) {
        uint32_t middle = (low + high) / 2;
        if (yard_cell_compare(by_ends ? hops->items[hops->by_end[middle]].to
                                      : hops->items[middle].from,
                              cell) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

uint32_t yard_hops_first_from(const yard_hops *hops, yard_cell cell)
{
    return first_not_before(hops, cell, false);
}

static yard_hop_span span_at(const yard_hops *hops, yard_cell cell, bool by_end)
{
    return (yard_hop_span){first_not_before(hops, cell, by_end),
                           first_not_before(hops, yard_cell_moved(cell, YARD_EAST, 1), by_end)};
}

yard_hop_span yard_hops_from(const yard_hops *hops, yard_cell cell)
{
    return span_at(hops, cell, false);
}

yard_hop_span yard_hops_to(const yard_hops *hops, yard_cell cell)
{
    return span_at(hops, cell, true);
}

uint32_t yard_hops_island_place(const yard_hops *hops, uint64_t island)
{
    const uint64_t *found = hops->island_count ? bsearch(&island, hops->islands, hops->island_count,
                                                         sizeof island, ascending)
                                               : NULL;
    return found ? (uint32_t)(found - hops->islands) : hops->island_count;
}

uint64_t yard_hops_circuit(const yard_hops *hops, uint64_t island)
{
    uint32_t own = yard_hops_island_place(hops, island);
    for (uint32_t other = 0; own < hops->island_count && other < own; other++)
        if (yard_hops_lead(hops, own, other) && yard_hops_lead(hops, other, own))
            return hops->islands[other];
    return island;
}
