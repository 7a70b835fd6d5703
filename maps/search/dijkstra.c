#include "maps/search/dijkstra.h"

#include <stdlib.h>
#include <string.h>

#include "maps/kernels/tile_sweep.h"

enum { CELL_NS = 30, METERED_CELLS = 1024, KEPT_CELLS = 5 << 20 };

void yard_dijkstra_clear(yard_dijkstra *dijkstra)
{
    yard_flat_grid_clear(&dijkstra->flat_grid);
    free(dijkstra->labels.items);
    free(dijkstra->link_edge_labels.items);
    yard_buckets_clear(&dijkstra->buckets);
    memset(dijkstra, 0, sizeof *dijkstra);
}

void yard_dijkstra_trim(yard_dijkstra *dijkstra)
{
    if (dijkstra->flat_grid.cells.capacity > KEPT_CELLS)
        yard_dijkstra_clear(dijkstra);
}

bool yard_dijkstra_begin(yard_dijkstra *dijkstra, const yard_nav_grid *nav, bool is_inward,
                         yard_stop stop)
{
    yard_flat_grid *grid = &dijkstra->flat_grid;
    dijkstra->nav = nav;
    dijkstra->is_inward = is_inward;
    yard_buckets_begin(&dijkstra->buckets);
    if (!yard_flat_grid_lay_out(grid, nav, stop) ||
        !YARD_RESERVE(dijkstra->labels, grid->cells.count) ||
        !YARD_RESERVE(dijkstra->link_edge_labels, (size_t)nav->link_edges.count + 1))
        return false;
    memset(dijkstra->link_edge_labels.items, 0xFF, nav->link_edges.count * sizeof(uint64_t));
    return yard_metered_fill(dijkstra->labels.items, 0xFF, grid->cells.count * sizeof(uint64_t),
                             stop);
}

/* What turns a label into the number of its bucket. */
static int bucket_shift(const yard_nav_grid *nav)
{
    uint64_t cheapest_step = (uint64_t)YARD_FIXED_ONE * nav->component_tree->cheapest;
    return 63 - __builtin_clzll(cheapest_step) + YARD_LABEL_SHIFT;
}

static bool start_at(yard_dijkstra *dijkstra, yard_cell cell, yard_fixed_cost cost)
{
    uint32_t index = yard_flat_grid_index(&dijkstra->flat_grid, cell);
    uint64_t label = dijkstra->labels.items[index] = (uint64_t)cost.fixed << YARD_LABEL_SHIFT;
    return yard_buckets_put(&dijkstra->buckets, label >> bucket_shift(dijkstra->nav), index);
}

bool yard_dijkstra_add_source(yard_dijkstra *dijkstra, yard_cell cell)
{
    return start_at(dijkstra, cell, (yard_fixed_cost){0});
}

typedef struct {
    yard_dijkstra *dijkstra;
    const yard_cell_set *cells;
} source_adder;

static bool add_source(void *context, yard_cell cell)
{
    const source_adder *adder = context;
    return start_at(adder->dijkstra, cell, yard_cell_set_bias(adder->cells, cell));
}

bool yard_dijkstra_add_sources(yard_dijkstra *dijkstra, const yard_cell_set *cells, yard_stop stop)
{
    return yard_cell_set_each(cells, dijkstra->nav->world, add_source,
                              &(source_adder){dijkstra, cells}, stop);
}

/* A cheap link edge can better a cell of the bucket in hand, so its far end is always put again. */
static bool spread_by_link_edges(yard_dijkstra *dijkstra, uint32_t index, int shift)
{
    const yard_link_edges *edges = &dijkstra->nav->link_edges;
    yard_cell cell = yard_flat_grid_cell_at(&dijkstra->flat_grid, index);
    bool inward = dijkstra->is_inward;
    yard_link_edge_span span =
        inward ? yard_link_edges_to(edges, cell) : yard_link_edges_from(edges, cell);
    for (uint32_t i = span.first; i < span.end; i++) {
        uint32_t number = inward ? edges->by_end[i] : i;
        const yard_link_edge *edge = &edges->items[number];

        uint32_t beyond =
            yard_flat_grid_index(&dijkstra->flat_grid, inward ? edge->from : edge->to);
        uint64_t offered = ((dijkstra->labels.items[index] >> YARD_LABEL_SHIFT) +
                            (uint64_t)yard_link_edge_fixed_cost(edge))
                           << YARD_LABEL_SHIFT;
        if (offered >> YARD_LABEL_SHIFT >= dijkstra->labels.items[beyond] >> YARD_LABEL_SHIFT)
            continue;
        dijkstra->labels.items[beyond] = dijkstra->link_edge_labels.items[number] = offered;
        if (!yard_buckets_put(&dijkstra->buckets, offered >> shift, beyond))
            return false;
    }
    return true;
}

static inline __attribute__((always_inline)) bool
spread_from(yard_dijkstra *dijkstra, uint32_t index, int shift, bool is_irregular)
{
    const yard_flat_grid_cell *cell = &dijkstra->flat_grid.cells.items[index];
    uint64_t *label = &dijkstra->labels.items[index];
    uint64_t distance = *label >> YARD_LABEL_SHIFT;
    unsigned moves = cell->moves;
    uint64_t cost = cell->cost;
    yard_flat_grid shape = dijkstra->flat_grid;
    bool is_hex = yard_nav_is_hex(dijkstra->nav);
    /* The halves of a step that are charged at this cell's cost; the rest are at the other's. */
    uint64_t own = yard_nav_charges_entry(dijkstra->nav) ? 2 * (uint64_t)dijkstra->is_inward : 1;
#pragma GCC unroll 8
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        if (!(moves >> direction & 1))
            continue;
        int64_t offset =
            is_irregular
                ? (int64_t)yard_flat_grid_follow(&dijkstra->flat_grid, index, direction) - index
                : yard_flat_grid_offset(&shape, direction);
        uint64_t reached = distance + (own * cost + (2 - own) * cell[offset].cost) *
                                          (uint64_t)yard_fixed_cost_weight(is_hex, direction);
        uint64_t offered = reached << YARD_LABEL_SHIFT | yard_label_of(0, yard_opposite(direction));
        uint64_t before = label[offset];
        if (offered >= before)
            continue;
        label[offset] = offered;
        if (offered >> shift != before >> shift &&
            !yard_buckets_put(&dijkstra->buckets, offered >> shift, index + (uint32_t)offset))
            return false;
    }
    return !cell->ends_a_link_edge || spread_by_link_edges(dijkstra, index, shift);
}

yard_status yard_dijkstra_run(yard_dijkstra *dijkstra, yard_stop stop)
{
    int shift = bucket_shift(dijkstra->nav);
    size_t taken = 0;
    for (const yard_bucket *bucket; yard_buckets_advance(&dijkstra->buckets, &bucket);) {
        if (!bucket)
            return YARD_OK;
        for (size_t i = 0; i < bucket->count; i++) {
            uint32_t index = bucket->items[i];
            /* A cell that has since moved to an earlier bucket was dealt with there. */
            if (dijkstra->labels.items[index] >> shift == dijkstra->buckets.now &&
                !(dijkstra->flat_grid.cells.items[index].is_irregular
                      ? spread_from(dijkstra, index, shift, true)
                      : spread_from(dijkstra, index, shift, false)))
                return YARD_ERR_NOMEM;
            if (++taken % METERED_CELLS == 0 && !yard_meter(stop, METERED_CELLS * CELL_NS))
                return YARD_STOPPED;
        }
    }
    return YARD_ERR_NOMEM;
}
