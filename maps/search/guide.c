#include "maps/search/guide.h"

/* Settling a link looks at every other, so only those nearest to the goals are. */
enum { MOST_SETTLED = 256 };

static int64_t lesser(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* Dijkstra backwards over the links, with floor prices for the walks between them. */
static void settle_links(const yard_view *view, yard_beacon *links)
{
    const yard_hop *hops = view->hops.items;
    bool is_settled[2 * YARD_MAX_LINKS];
    memset(is_settled, 0, view->hops.count);
    for (uint32_t round = 0; round < view->hops.count && round <= MOST_SETTLED; round++) {
        uint32_t next = UINT32_MAX;
        for (uint32_t i = 0; i < view->hops.count; i++)
            if (!is_settled[i] && (next == UINT32_MAX || links[i].rest < links[next].rest))
                next = i;
        is_settled[next] = true;
        for (uint32_t i = 0; i < view->hops.count; i++) {
            /* In the last round, any link that is left could lead straight into another. */
            int64_t walk =
                round < MOST_SETTLED ? yard_price_floor(view, hops[i].to, links[next].box) : 0;
            links[i].rest =
                lesser(links[i].rest, yard_hop_price(&hops[i]) + walk + links[next].rest);
        }
    }
}

bool yard_guide_begin(yard_guide *guide, const yard_view *view, const yard_cell_set *goals,
                      bool takes_links)
{
    uint32_t goal_count = goals ? (uint32_t)goals->groups.count : 0;
    uint32_t link_count = goals && takes_links ? view->hops.count : 0;
    guide->count = guide->beacons.count = 0;
    if (!YARD_RESERVE(guide->beacons, (size_t)goal_count + link_count))
        return false;
    yard_beacon *beacons = guide->beacons.items;
    for (uint32_t i = 0; i < goal_count; i++)
        beacons[i] = (yard_beacon){goals->groups.items[i].box, 0};
    for (uint32_t i = 0; i < link_count; i++) {
        const yard_hop *hop = &view->hops.items[i];
        int64_t walk = yard_guide_estimate(guide, view, (yard_beacon_span){0, goal_count}, hop->to);
        beacons[goal_count + i] =
            (yard_beacon){yard_rect_of(hop->from), yard_hop_price(hop) + walk};
    }
    if (link_count)
        settle_links(view, beacons + goal_count);
    guide->count = guide->beacons.count = goal_count + link_count;
    return true;
}

bool yard_guide_choose(yard_guide *guide, const yard_view *view, yard_cell tile,
                       yard_beacon_span *chosen)
{
    *chosen = (yard_beacon_span){0, (uint32_t)guide->count};
    if (guide->count <= 1)
        return true;
    /* No cell of the tile is further from its middle than this, even with no diagonals. */
    int64_t radius = INT64_C(2) * YARD_TILE * YARD_STRAIGHT_PRICE * view->regions->cheapest;
    yard_cell middle = {tile.x * YARD_TILE + YARD_TILE / 2, tile.y * YARD_TILE + YARD_TILE / 2};
    int64_t bound = yard_guide_estimate(guide, view, *chosen, middle) + 2 * radius;
    *chosen = (yard_beacon_span){(uint32_t)guide->beacons.count, 0};
    for (size_t i = 0; i < guide->count; i++) {
        yard_beacon beacon = guide->beacons.items[i];
        if (yard_price_floor(view, middle, beacon.box) + beacon.rest > bound)
            continue;
        if (!YARD_PUSH(guide->beacons, beacon))
            return false;
        chosen->count++;
    }
    return true;
}
