#include "maps/search/relay.h"

bool yard_relay_begin(yard_relay *relay, yard_ruler *from_start)
{
    const yard_transit *transit = from_start->view->transit;
    size_t stride = transit->stride;
    if (!YARD_RESERVE(relay->storage, 4 * stride))
        return false;
    relay->to_entry = relay->storage.items;
    relay->to_exit = relay->to_entry + stride;
    relay->tolls = memcpy(relay->to_exit + stride, transit->tolls, stride * sizeof(uint32_t));
    relay->order = relay->tolls + stride;
    relay->settled_count = relay->relayed_count = 0;
    relay->out_of_memory = false;
    yard_row_clear(relay->to_exit, stride);
    yard_transit_measure(from_start, relay->to_entry);
    return !from_start->out_of_memory;
}

uint32_t yard_relay_next(yard_relay *relay, const yard_view *view, yard_tide *tide, uint32_t bound)
{
    const yard_transit *transit = view->transit;
    if (relay->relayed_count < relay->settled_count) {
        uint32_t last = relay->order[relay->relayed_count];
        const uint32_t *row = yard_transit_row(view, tide, last);
        relay->out_of_memory = !row;
        if (!row)
            return YARD_NO_HOP;
        view->kernels->relax(relay->to_entry, row, relay->to_exit[last], transit->stride);
        relay->relayed_count++;
    }
    uint32_t least = view->kernels->least_sum(relay->to_entry, relay->tolls, transit->count);
    if (least >= bound)
        return YARD_NO_HOP;
    uint32_t hop = 0;
    while (relay->to_entry[hop] + relay->tolls[hop] != least)
        hop++;
    relay->to_exit[hop] = least;
    relay->tolls[hop] = YARD_FAR;
    return relay->order[relay->settled_count++] = hop;
}

uint32_t yard_relay_previous(const yard_relay *relay, const yard_view *view, uint32_t hop)
{
    for (uint32_t i = 0; i < relay->relayed_count; i++) {
        uint32_t before = relay->order[i];
        /* GCC would read an atomic pointer plainly if it were subscripted. */
        const uint32_t *row = atomic_load(&view->transit->rows[before]);
        if (relay->to_exit[before] + row[hop] == relay->to_entry[hop])
            return before;
    }
    return YARD_NO_HOP;
}
