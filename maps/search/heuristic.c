#include "maps/search/heuristic.h"

/* Settling a link looks at every other, so only those nearest to the goals are. */
enum { MAX_SETTLED = 256 };

/* Dijkstra backwards over the links, with lower bounds for the walks between them. It is not
 * hierarchy/link_search.h: it needs lower bounds in 64 bits, on grids that have no tables. */
static bool settle_links(const yard_nav_grid *nav, yard_heuristic_target *links, yard_stop stop)
{
    const yard_link_edge *edges = nav->link_edges.items;
    bool is_settled[2 * YARD_MAX_LINKS];
    memset(is_settled, 0, nav->link_edges.count);
    for (uint32_t round = 0; round < nav->link_edges.count && round <= MAX_SETTLED; round++) {
        if (!yard_meter(stop, (size_t)nav->link_edges.count * 2 * YARD_HEURISTIC_TARGET_NS))
            return false;
        uint32_t next = UINT32_MAX;
        for (uint32_t i = 0; i < nav->link_edges.count; i++)
            if (!is_settled[i] && (next == UINT32_MAX || links[i].rest < links[next].rest))
                next = i;
        is_settled[next] = true;
        for (uint32_t i = 0; i < nav->link_edges.count; i++) {
            /* In the last round, any link that is left could lead straight into another. */
            int64_t walk = round < MAX_SETTLED
                               ? yard_fixed_cost_floor(nav, edges[i].to, links[next].box).fixed
                               : 0;
            int64_t offered = yard_link_edge_fixed_cost(&edges[i]) + walk + links[next].rest;
            links[i].rest = offered < links[i].rest ? offered : links[i].rest;
        }
    }
    return true;
}

bool yard_heuristic_begin(yard_heuristic *heuristic, const yard_nav_grid *nav,
                          const yard_cell_set *goals, bool takes_links, yard_stop stop)
{
    uint32_t goal_count = goals ? (uint32_t)goals->groups.count : 0;
    uint32_t link_count = goals && takes_links ? nav->link_edges.count : 0;
    heuristic->count = heuristic->targets.count = 0;
    if (!YARD_RESERVE(heuristic->targets, (size_t)goal_count + link_count))
        return false;
    yard_heuristic_target *targets = heuristic->targets.items;
    for (uint32_t i = 0; i < goal_count; i++)
        targets[i] = (yard_heuristic_target){goals->groups.items[i].box,
                                             goals->groups.items[i].min_bias.fixed};
    for (uint32_t i = 0; i < link_count; i++) {
        const yard_link_edge *edge = &nav->link_edges.items[i];
        if (!yard_meter(stop, (size_t)goal_count * YARD_HEURISTIC_TARGET_NS))
            return false;
        int64_t walk =
            yard_heuristic_estimate(heuristic, nav, (yard_heuristic_span){0, goal_count}, edge->to);
        targets[goal_count + i] = (yard_heuristic_target){yard_rect_of(edge->from),
                                                          yard_link_edge_fixed_cost(edge) + walk};
    }
    if (link_count && !settle_links(nav, targets + goal_count, stop))
        return false;
    heuristic->count = heuristic->targets.count = goal_count + link_count;
    return true;
}

bool yard_heuristic_choose(yard_heuristic *heuristic, const yard_nav_grid *nav, yard_cell tile,
                           yard_heuristic_span *chosen)
{
    *chosen = (yard_heuristic_span){0, (uint32_t)heuristic->count};
    if (heuristic->count <= 1)
        return true;
    /* No cell of the tile is further from its middle than this, even with no diagonals. */
    int64_t radius = (int64_t)YARD_TILE * YARD_FIXED_ONE * nav->component_tree->cheapest;
    yard_cell middle = {tile.x * YARD_TILE + YARD_TILE / 2, tile.y * YARD_TILE + YARD_TILE / 2};
    int64_t bound = yard_heuristic_estimate(heuristic, nav, *chosen, middle) + 2 * radius;
    *chosen = (yard_heuristic_span){(uint32_t)heuristic->targets.count, 0};
    for (size_t i = 0; i < heuristic->count; i++) {
        yard_heuristic_target target = heuristic->targets.items[i];
        if (yard_fixed_cost_floor(nav, middle, target.box).fixed + target.rest > bound)
            continue;
        if (!YARD_PUSH(heuristic->targets, target))
            return false;
        chosen->count++;
    }
    return true;
}
