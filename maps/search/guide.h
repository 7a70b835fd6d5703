/* A*'s estimate: the least, over some beacons, of the floor price to one and what is still to pay
 * from there. Goals are beacons, and so is the entry of each link. It never falls by more than a
 * step's price. */
#pragma once
#include "maps/search/cell_set.h"
#include "maps/search/price.h"

typedef struct {
    yard_rect box;
    int64_t rest;
} yard_beacon;

/* Scratch memory; a zeroed one is ready. */
typedef struct {
    YARD_ARRAY(yard_beacon) beacons; /* all of them, and then each tile's choice */
    size_t count;
} yard_guide;

typedef struct {
    uint32_t first, count;
} yard_beacon_span;

/* These return false if memory ran out. With no goals, the estimate is 0. */
bool yard_guide_begin(yard_guide *guide, const yard_nav_data *nav, const yard_cell_set *goals,
                      bool takes_links);

/* Chooses those that can be the least for a cell of this tile. */
bool yard_guide_choose(yard_guide *guide, const yard_nav_data *nav, yard_cell tile,
                       yard_beacon_span *chosen);

static inline int64_t yard_guide_estimate(const yard_guide *guide, const yard_nav_data *nav,
                                          yard_beacon_span span, yard_cell cell)
{
    int64_t least = span.count ? INT64_MAX : 0;
    for (uint32_t i = span.first; i < span.first + span.count; i++) {
        int64_t price =
            yard_price_floor(nav, cell, guide->beacons.items[i].box) + guide->beacons.items[i].rest;
        least = price < least ? price : least;
    }
    return least;
}
