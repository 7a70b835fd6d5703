#include "maps/nav/link_edges.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/order.h"

enum { SORTED_EDGE_NS = 40, DIGIT_BITS = 10, DIGITS = 1 << DIGIT_BITS };

void yard_link_edges_clear(yard_link_edges *edges)
{
    if (!edges->references || --*edges->references == 0) {
        free(edges->items);
        free(edges->by_end);
        free(edges->filter);
        free(edges->components);
        yard_reachability_clear(&edges->reachability);
        free(edges->blocked);
        free(edges->references);
    }
    *edges = (yard_link_edges){0};
}

/* Each has room for two items for every edge. */
typedef struct {
    uint64_t *keys;
    uint32_t *order, *spare;
} sorter;

/* Sets `order` to the places of the keys, least first, and equal ones in their own order. It is a
 * radix sort that skips the bits in which no keys differ: every edit of a link sorts, and qsort
 * would be most of its time. */
static void sort_keys(sorter *work, uint32_t count)
{
    const uint64_t *keys = work->keys;
    uint64_t varying = 0;
    for (uint32_t i = 0; i < count; i++) {
        work->order[i] = i;
        varying |= keys[i] ^ keys[0];
    }
    while (varying) {
        int shift = __builtin_ctzll(varying);
        varying &= ~((uint64_t)(DIGITS - 1) << shift);
        uint32_t starts[DIGITS + 1] = {0};
        for (uint32_t i = 0; i < count; i++)
            starts[(keys[i] >> shift) % DIGITS + 1]++;
        for (int digit = 0; digit < DIGITS; digit++)
            starts[digit + 1] += starts[digit];
        uint32_t *before = work->order;
        for (uint32_t i = 0; i < count; i++)
            work->spare[starts[(keys[before[i]] >> shift) % DIGITS]++] = before[i];
        work->order = work->spare;
        work->spare = before;
    }
}

static uint64_t reading_order(yard_cell cell)
{
    return (uint64_t)cell.y << 32 | (uint32_t)cell.x;
}

static size_t filter_bit(const yard_link_edges *edges, yard_cell cell)
{
    uint64_t hash = reading_order(cell) * UINT64_C(0x9E3779B97F4A7C15) >> 32;
    return hash * edges->filter_words * 64 >> 32;
}

static void fill_filter(yard_link_edges *edges)
{
    for (const yard_link_edge *edge = edges->items; edge < edges->items + edges->count; edge++) {
        for (int is_exit = 0; is_exit < 2; is_exit++) {
            size_t bit = filter_bit(edges, is_exit ? edge->to : edge->from);
            edges->filter[bit / 64] |= UINT64_C(1) << bit % 64;
        }
    }
}

static void sort_edges(yard_link_edges *edges, sorter *work)
{
    for (uint32_t i = 0; i < edges->count; i++)
        work->keys[i] = reading_order(edges->items[i].from);
    sort_keys(work, edges->count);
    /* Follows each cycle of the permutation. */
    for (uint32_t first = 0; first < edges->count; first++) {
        yard_link_edge held = edges->items[first];
        uint32_t at = first;
        for (uint32_t next; (next = work->order[at]) != first && next != at; at = next) {
            edges->items[at] = edges->items[next];
            work->order[at] = at;
        }
        edges->items[at] = held;
        work->order[at] = at;
    }
    for (uint32_t i = 0; i < edges->count; i++)
        work->keys[i] = reading_order(edges->items[i].to);
    sort_keys(work, edges->count);
    memcpy(edges->by_end, work->order, edges->count * sizeof *edges->by_end);
}

/* False if memory ran out. */
static bool join_components(yard_link_edges *edges, sorter *work)
{
    uint32_t count = 0;
    for (const yard_link_edge *edge = edges->items; edge < edges->items + edges->count; edge++) {
        if (edge->from_component != edge->to_component) {
            work->keys[count++] = edge->from_component;
            work->keys[count++] = edge->to_component;
        }
    }
    if (count == 0)
        return true;
    edges->components = malloc(count * sizeof *edges->components);
    if (!edges->components)
        return false;
    sort_keys(work, count);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t component = work->keys[work->order[i]];
        if (i == 0 || component != edges->components[edges->component_count - 1])
            edges->components[edges->component_count++] = component;
        work->spare[work->order[i]] = edges->component_count - 1;
    }
    bool ok = yard_reachability_find(&edges->reachability, edges->component_count, work->spare,
                                     count / 2);
    edges->bytes += count * sizeof *edges->components + edges->reachability.bytes;
    return ok;
}

bool yard_link_edges_reserve(yard_link_edges *edges, size_t max)
{
    yard_link_edges_clear(edges);
    edges->items = malloc(max * sizeof *edges->items);
    edges->by_end = malloc(max * sizeof *edges->by_end);
    edges->blocked = malloc(max * sizeof *edges->blocked);
    edges->filter_words = (uint32_t)(max / 2 + 1);
    edges->filter = calloc(edges->filter_words, sizeof *edges->filter);
    edges->bytes = max * (sizeof *edges->items + sizeof *edges->by_end + sizeof *edges->blocked) +
                   edges->filter_words * sizeof *edges->filter;
    return edges->items && edges->by_end && edges->blocked && edges->filter;
}

bool yard_link_edges_index(yard_link_edges *edges, yard_stop stop)
{
    size_t room = 2 * (size_t)edges->count + 1;
    uint64_t *keys = malloc(room * (sizeof(uint64_t) + 2 * sizeof(uint32_t)));
    if (!keys)
        return false;
    sorter work = {keys, (uint32_t *)(keys + room), (uint32_t *)(keys + room) + room};
    sort_edges(edges, &work);
    fill_filter(edges);
    yard_meter_only(stop, (size_t)edges->count * SORTED_EDGE_NS);
    bool ok = join_components(edges, &work);
    yard_meter_only(stop, (size_t)edges->component_count * SORTED_EDGE_NS);
    free(keys);
    edges->references = ok ? malloc(sizeof *edges->references) : NULL;
    if (edges->references)
        atomic_init(edges->references, 1);
    return edges->references != NULL;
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

uint32_t yard_link_edges_first_to(const yard_link_edges *edges, yard_cell cell)
{
    return first_not_before(edges, cell, true);
}

static yard_link_edge_span span_at(const yard_link_edges *edges, yard_cell cell, bool by_end)
{
    size_t bit = filter_bit(edges, cell);
    if (edges->count == 0 || !(edges->filter[bit / 64] >> bit % 64 & 1))
        return (yard_link_edge_span){0, 0};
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
                                          sizeof component, yard_ascending_uint64)
                                : NULL;
    return found ? (uint32_t)(found - edges->components) : edges->component_count;
}

uint64_t yard_link_edges_circuit(const yard_link_edges *edges, uint64_t component)
{
    uint32_t own = yard_link_edges_place(edges, component);
    return own < edges->component_count
               ? edges->components[edges->reachability.vertices[own].leader]
               : component;
}
