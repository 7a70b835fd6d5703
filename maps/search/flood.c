#include "maps/search/flood.h"

#include <stdlib.h>
#include <string.h>

#include "maps/kernels/marks.h"

enum { CELLS_PER_STOP_CHECK = 1 << 16 };

void yard_flood_clear(yard_flood *flood)
{
    free(flood->plot.cells.items);
    free(flood->marks.items);
    free(flood->link_edge_marks.items);
    yard_buckets_clear(&flood->buckets);
    memset(flood, 0, sizeof *flood);
}

bool yard_flood_begin(yard_flood *flood, const yard_nav_data *nav, bool is_inward)
{
    yard_plot *plot = &flood->plot;
    flood->nav = nav;
    flood->is_inward = is_inward;
    yard_buckets_begin(&flood->buckets);
    if (!yard_plot_lay_out(plot, nav) || !YARD_RESERVE(flood->marks, plot->cells.count) ||
        !YARD_RESERVE(flood->link_edge_marks, (size_t)nav->link_edges.count + 1))
        return false;
    memset(flood->marks.items, 0xFF, plot->cells.count * sizeof(uint64_t));
    memset(flood->link_edge_marks.items, 0xFF, nav->link_edges.count * sizeof(uint64_t));
    return true;
}

bool yard_flood_add_source(yard_flood *flood, yard_cell cell)
{
    uint32_t index = yard_plot_index(&flood->plot, cell);
    flood->marks.items[index] = 0;
    return yard_buckets_put(&flood->buckets, 0, index);
}

static bool add_source(void *flood, yard_cell cell)
{
    return yard_flood_add_source(flood, cell);
}

bool yard_flood_add_sources(yard_flood *flood, const yard_cell_set *cells)
{
    return yard_cell_set_each(cells, flood->nav->world, add_source, flood);
}

/* A cheap link edge can better a cell of the bucket in hand, so its far end is always put again. */
static bool spread_by_link_edges(yard_flood *flood, uint32_t index, int shift)
{
    const yard_link_edges *link_edges = &flood->nav->link_edges;
    yard_cell cell = yard_plot_cell_at(&flood->plot, index);
    bool inward = flood->is_inward;
    yard_link_edge_span span =
        inward ? yard_link_edges_to(link_edges, cell) : yard_link_edges_from(link_edges, cell);
    for (uint32_t i = span.first; i < span.end; i++) {
        uint32_t number = inward ? link_edges->by_end[i] : i;
        const yard_link_edge *link_edge = &link_edges->items[number];

        uint32_t beyond = yard_plot_index(&flood->plot, inward ? link_edge->from : link_edge->to);
        uint64_t offered = ((flood->marks.items[index] >> YARD_MARK_SHIFT) +
                            (uint64_t)yard_link_edge_price(link_edge))
                           << YARD_MARK_SHIFT;
        if (offered >> YARD_MARK_SHIFT >= flood->marks.items[beyond] >> YARD_MARK_SHIFT)
            continue;
        flood->marks.items[beyond] = flood->link_edge_marks.items[number] = offered;
        if (!yard_buckets_put(&flood->buckets, offered >> shift, beyond))
            return false;
    }
    return true;
}

/* `shift` turns a mark into the number of its bucket. */
static inline bool spread_from(yard_flood *flood, uint32_t index, int shift)
{
    const yard_plot_cell *cell = &flood->plot.cells.items[index];
    uint64_t *mark = &flood->marks.items[index];
    uint64_t distance = *mark >> YARD_MARK_SHIFT;
    unsigned moves = cell->moves;
    uint64_t cost = cell->cost;
    yard_plot shape = flood->plot;
    bool is_hex = yard_nav_is_hex(flood->nav);
    /* The halves of a step that are charged at this cell's cost; the rest are at the other's. */
    uint64_t own = yard_nav_charges_entry(flood->nav) ? 2 * (uint64_t)flood->is_inward : 1;
#pragma GCC unroll 8
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        if (!(moves >> direction & 1))
            continue;
        int32_t offset = yard_plot_offset(&shape, direction);
        uint64_t reached = distance + (own * cost + (2 - own) * cell[offset].cost) *
                                          (uint64_t)yard_price_weight(is_hex, direction);
        uint64_t offered = reached << YARD_MARK_SHIFT | yard_mark_of(0, yard_opposite(direction));
        uint64_t before = mark[offset];
        if (offered >= before)
            continue;
        mark[offset] = offered;
        if (offered >> shift != before >> shift &&
            !yard_buckets_put(&flood->buckets, offered >> shift, index + (uint32_t)offset))
            return false;
    }
    return !cell->ends_a_link_edge || spread_by_link_edges(flood, index, shift);
}

yard_status yard_flood_run(yard_flood *flood, yard_stop stop)
{
    uint64_t cheapest_step = UINT64_C(2) * YARD_STRAIGHT_PRICE * flood->plot.cheapest;
    int shift = 63 - __builtin_clzll(cheapest_step) + YARD_MARK_SHIFT;
    size_t unchecked = 0;
    for (const yard_bucket *bucket; yard_buckets_advance(&flood->buckets, &bucket);) {
        if (!bucket)
            return YARD_OK;
        for (size_t i = 0; i < bucket->count; i++) {
            uint32_t index = bucket->items[i];
            /* A cell that has since moved to an earlier bucket was dealt with there. */
            if (flood->marks.items[index] >> shift == flood->buckets.now &&
                !spread_from(flood, index, shift))
                return YARD_ERR_NOMEM;
        }
        unchecked += bucket->count;
        if (unchecked >= CELLS_PER_STOP_CHECK && yard_stop_asked(stop))
            return YARD_STOPPED;
        unchecked %= CELLS_PER_STOP_CHECK;
    }
    return YARD_ERR_NOMEM;
}
