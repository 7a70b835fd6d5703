/* Dijkstra over a view's hops, from one station: each call settles the hop whose exit is nearest.
 */
#pragma once
#include "maps/hierarchy/transit.h"

#define YARD_NO_HOP UINT32_MAX

/* Scratch memory; a zeroed one is ready. Each array has a number for each hop. */
typedef struct {
    YARD_ARRAY(uint32_t) storage;
    uint32_t *to_entry, *to_exit; /* `to_exit` is YARD_FAR until the hop is settled */
    uint32_t *tolls;              /* YARD_FAR once it is */
    uint32_t *order;
    uint32_t settled_count, relayed_count;
    bool out_of_memory;
} yard_relay;

/* The view must have hops. False if memory ran out. */
bool yard_relay_begin(yard_relay *relay, yard_ruler *from_start);

/* The next hop, or YARD_NO_HOP if no exit is nearer than `bound`. It overwrites the tide. */
uint32_t yard_relay_next(yard_relay *relay, const yard_view *view, yard_tide *tide, uint32_t bound);

/* The hop before a settled one on the way to it, or YARD_NO_HOP. */
uint32_t yard_relay_previous(const yard_relay *relay, const yard_view *view, uint32_t hop);
