#include "maps/search/heuristic.h"

#include <stdlib.h>

enum {
    ROUNDS_PER_TARGET = 3, /* a round may settle a link that is of no use */
    HORIZON = 2,           /* links this many times as far from the goals as the start are left */
};

void yard_heuristic_clear(yard_heuristic *heuristic)
{
    free(heuristic->targets.items);
    free(heuristic->shortcuts.items);
    *heuristic = (yard_heuristic){0};
}

static inline int64_t walk_floor(const yard_nav_grid *nav, bool is_in_plane, yard_cell from,
                                 yard_rect to)
{
    if (!is_in_plane)
        return yard_fixed_cost_floor(nav, from, to).fixed;
    yard_cell apart = yard_grid_apart(nav->layout, yard_cell_on_floor(nav->floors, from, 0),
                                      yard_rect_from_above(nav->floors, to));
    return (int64_t)(sqrt(apart.x * apart.x + apart.y * apart.y) * YARD_FIXED_ONE) *
           nav->component_tree->cheapest;
}

static int64_t estimate_so_far(const yard_heuristic *heuristic, const yard_nav_grid *nav,
                               bool is_in_plane, yard_cell cell)
{
    int64_t min = INT64_MAX;
    for (size_t i = 0; i < heuristic->targets.count; i++) {
        yard_heuristic_target target = heuristic->targets.items[i];
        int64_t cost = walk_floor(nav, is_in_plane, cell, target.box) + target.rest;
        min = cost < min ? cost : min;
    }
    return min;
}

static bool list_shortcuts(yard_heuristic *heuristic, const yard_nav_grid *nav,
                           yard_heuristic_links links, yard_stop stop)
{
    heuristic->shortcuts.count = 0;
    for (uint32_t i = 0; i < nav->link_edges.count; i++) {
        const yard_link_edge *edge = &nav->link_edges.items[i];
        yard_shortcut link = {
            links.is_reversed ? edge->to : edge->from,
            yard_cell_on_floor(nav->floors, links.is_reversed ? edge->from : edge->to, 0),
            yard_link_edge_fixed_cost(edge), 0};
        if (!yard_meter(stop, (1 + heuristic->targets.count) * YARD_HEURISTIC_TARGET_NS))
            return false;
        int64_t walk = walk_floor(nav, links.is_in_plane, link.from, yard_rect_of(link.to));
        if (link.cost >= walk)
            continue;
        double share = (double)link.cost / (double)walk;
        heuristic->least_share = share < heuristic->least_share ? share : heuristic->least_share;
        link.rest = link.cost + estimate_so_far(heuristic, nav, links.is_in_plane, link.to);
        if (!YARD_PUSH(heuristic->shortcuts, link))
            return false;
    }
    return true;
}

static yard_shortcut take_nearest(yard_heuristic *heuristic)
{
    yard_shortcut *items = heuristic->shortcuts.items;
    size_t best = 0;
    int64_t min = INT64_MAX;
    for (size_t i = 0; i < heuristic->shortcuts.count; i++) {
        if (items[i].rest < min) {
            min = items[i].rest;
            best = i;
        }
    }
    yard_shortcut nearest = items[best];
    items[best] = items[--heuristic->shortcuts.count];
    return nearest;
}

/* Dijkstra backwards over the shortcuts, with lower bounds for the walks between them. It is not
 * hierarchy/link_search.h: it needs lower bounds in 64 bits, on grids that have no tables. */
static bool add_links(yard_heuristic *heuristic, const yard_nav_grid *nav,
                      yard_heuristic_links links, yard_stop stop)
{
    heuristic->least_share = 1;
    if (links.max_targets == 0 || heuristic->targets.count == 0 || nav->link_edges.count == 0)
        return true;
    if (!list_shortcuts(heuristic, nav, links, stop))
        return false;
    const int64_t step = (int64_t)YARD_FIXED_ONE * nav->component_tree->cheapest;
    const size_t full = heuristic->targets.count + links.max_targets;
    const int64_t horizon =
        heuristic->shortcuts.count > links.max_targets
            ? HORIZON * estimate_so_far(heuristic, nav, links.is_in_plane, links.start)
            : INT64_MAX;
    for (uint32_t round = 0; heuristic->shortcuts.count > 0; round++) {
        if (!yard_meter(stop, (heuristic->shortcuts.count + heuristic->targets.count) *
                                  YARD_HEURISTIC_TARGET_NS))
            return false;
        const yard_shortcut next = take_nearest(heuristic);
        if (heuristic->targets.count == full || round == ROUNDS_PER_TARGET * links.max_targets ||
            next.rest > horizon)
            return YARD_PUSH(heuristic->targets,
                             (yard_heuristic_target){yard_nav_cells(nav), next.rest});
        if (next.rest >= estimate_so_far(heuristic, nav, links.is_in_plane, next.from))
            continue;
        const yard_rect entry = yard_rect_of(next.from);
        if (!YARD_PUSH(heuristic->targets, (yard_heuristic_target){entry, next.rest}))
            return false;
        const yard_cell below = yard_cell_on_floor(nav->floors, next.from, 0);
        for (size_t i = 0; i < heuristic->shortcuts.count; i++) {
            yard_shortcut *link = &heuristic->shortcuts.items[i];
            /* A quicker bound rules out most. */
            int32_t steps = yard_max(abs(link->to.x - below.x), abs(link->to.y - below.y));
            if (link->cost + steps * step + next.rest >= link->rest)
                continue;
            int64_t offered =
                link->cost + walk_floor(nav, links.is_in_plane, link->to, entry) + next.rest;
            link->rest = offered < link->rest ? offered : link->rest;
        }
    }
    return true;
}

bool yard_heuristic_begin(yard_heuristic *heuristic, const yard_nav_grid *nav,
                          const yard_cell_set *goals, yard_heuristic_links links, yard_stop stop)
{
    size_t count = goals ? goals->groups.count : 0;
    heuristic->count = heuristic->targets.count = 0;
    if (!YARD_RESERVE(heuristic->targets, count))
        return false;
    for (size_t i = 0; i < count; i++)
        heuristic->targets.items[heuristic->targets.count++] = (yard_heuristic_target){
            goals->groups.items[i].box, goals->groups.items[i].min_bias.fixed};
    bool ok = add_links(heuristic, nav, links, stop);
    heuristic->count = heuristic->targets.count;
    return ok;
}

bool yard_heuristic_begin_box(yard_heuristic *heuristic, const yard_nav_grid *nav, yard_rect goal,
                              yard_heuristic_links links, yard_stop stop)
{
    heuristic->targets.count = 0;
    bool ok = YARD_PUSH(heuristic->targets, (yard_heuristic_target){goal, 0}) &&
              add_links(heuristic, nav, links, stop);
    heuristic->count = heuristic->targets.count;
    return ok;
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
