#include "maps/search/flood.h"

#include <stdlib.h>
#include <string.h>

#include "maps/kernels/marks.h"

enum { CELLS_PER_STOP_CHECK = 1 << 16 };

void yard_flood_clear(yard_flood *flood)
{
    free(flood->plot.cells.items);
    free(flood->marks.items);
    yard_buckets_clear(&flood->buckets);
    *flood = (yard_flood){0};
}

bool yard_flood_begin(yard_flood *flood, const yard_view *view)
{
    yard_plot *plot = &flood->plot;
    /* A bucket is over half the cheapest step wide, and a diagonal under 1.5 straight steps. */
    if (!yard_plot_lay_out(plot, view) || !YARD_RESERVE(flood->marks, plot->cells.count) ||
        !yard_buckets_begin(&flood->buckets, 3 * plot->dearest / plot->cheapest + 2))
        return false;
    memset(flood->marks.items, 0xFF, plot->cells.count * sizeof(uint64_t));
    return true;
}

bool yard_flood_add_source(yard_flood *flood, yard_cell cell)
{
    uint32_t index = yard_plot_index(&flood->plot, cell);
    flood->marks.items[index] = 0;
    return yard_buckets_put(&flood->buckets, 0, index);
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
#pragma GCC unroll 8
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        if (!(moves >> direction & 1))
            continue;
        int32_t offset = yard_plot_offset(&shape, direction);
        uint64_t reached =
            distance + (cost + cell[offset].cost) * (uint64_t)yard_price_weight(direction);
        uint64_t offered = reached << YARD_MARK_SHIFT | yard_mark_of(0, yard_opposite(direction));
        uint64_t before = mark[offset];
        if (offered >= before)
            continue;
        mark[offset] = offered;
        if (offered >> shift != before >> shift &&
            !yard_buckets_put(&flood->buckets, offered >> shift, index + (uint32_t)offset))
            return false;
    }
    return true;
}

yard_status yard_flood_run(yard_flood *flood, yard_stop stop)
{
    uint64_t cheapest_step = UINT64_C(2) * YARD_STRAIGHT_PRICE * flood->plot.cheapest;
    int shift = 63 - __builtin_clzll(cheapest_step) + YARD_MARK_SHIFT;
    size_t unchecked = 0;
    for (uint64_t number = 0; flood->buckets.waiting > 0; number++) {
        yard_bucket *bucket = yard_buckets_at(&flood->buckets, number);
        for (size_t i = 0; i < bucket->count; i++) {
            uint32_t index = bucket->items[i];
            /* A cell that has since moved to an earlier bucket was dealt with there. */
            if (flood->marks.items[index] >> shift == number && !spread_from(flood, index, shift))
                return YARD_ERR_NOMEM;
        }
        unchecked += bucket->count;
        yard_buckets_empty(&flood->buckets, bucket);
        if (unchecked >= CELLS_PER_STOP_CHECK && yard_stop_asked(stop))
            return YARD_STOPPED;
        unchecked %= CELLS_PER_STOP_CHECK;
    }
    return YARD_OK;
}
