#include "maps/hierarchy/distance_query.h"

#include <stdlib.h>

#include "maps/hierarchy/borders.h"
#include "maps/hierarchy/portals.h"
#include "maps/nav/fixed_cost.h"

enum {
    ALWAYS_SHORT = 48,      /* cells apart; a nearer pair may have no whole tile between its ends */
    CLOSE_ENOUGH = 50,      /* a walk within 1/50 of the least possible needs no search */
    DIRECTED_SEARCHES = 24, /* each goes on from the last; then the whole block is searched */
};

uint64_t yard_floor_distance(const yard_nav_grid *nav, yard_cell from, yard_rect to)
{
    return (uint64_t)yard_fixed_to_units(yard_fixed_cost_floor(nav, from, to), YARD_STRAIGHT_UNITS);
}

bool yard_endpoint_set_below(yard_endpoint *node, const yard_hierarchy *hierarchy, yard_cell cell,
                             int level)
{
    node->cell = cell;
    node->component = yard_hierarchy_component(hierarchy, cell);
    if (!yard_upward_start(&node->upward, hierarchy, cell))
        return false;
    yard_upward_to(&node->upward, hierarchy->kernels, level);
    return true;
}

void yard_endpoint_clear(yard_endpoint *node)
{
    free(node->upward.storage.items);
    *node = (yard_endpoint){0};
}

/* Obstacles on ground of one cost add a small detour at every border, so a trip from among them
 * must be longer for those at its ends not to show. */
int32_t yard_near_tiles(const yard_nav_grid *nav, yard_cell from)
{
    const yard_nav_tile *tile = yard_nav_tile_at(nav, yard_tile_of(from));
    return tile->cheapest == tile->highest_cost && yard_has_obstacles(tile) ? YARD_MAX_NEAR_TILES
                                                                            : YARD_NEAR_TILES;
}

/* The distance from which a trip with an end at `cell` is left to the portals. It is a quarter more
 * than a long trip's, since the tables overrate a distance by the very detours in question. */
static uint64_t long_trip(const yard_nav_grid *nav, yard_cell cell)
{
    uint64_t costs = 0;
    for (int ring = 0; ring < YARD_NEAR_TILES; ring++)
        costs += yard_min_crossing_cost(
            nav, yard_rect_grown(yard_rect_of(yard_column_with(nav, cell)), ring + 1));
    return costs * (uint64_t)yard_near_tiles(nav, cell) * YARD_TILE * YARD_STRAIGHT_UNITS /
           YARD_NEAR_TILES * 5 / 4;
}

/* Portals' detours are bounded only for trips that cross a whole tile and cost enough. */
static bool is_always_short(const yard_nav_grid *nav, yard_cell from, yard_cell to)
{
    const yard_cell level = yard_cell_on_floor(nav->floors, to, yard_floor_of(nav->floors, from));
    return yard_has_four_moves(nav) ||
           yard_rect_holds(yard_rect_grown(yard_rect_of(level), ALWAYS_SHORT - 1), from);
}

static bool is_short(const yard_nav_grid *nav, yard_cell from, yard_cell to, uint32_t distance)
{
    return is_always_short(nav, from, to) || distance == YARD_FAR ||
           distance < long_trip(nav, from) || distance < long_trip(nav, to);
}

bool yard_walk_always_needs_search(const yard_nav_grid *nav, yard_cell from, yard_cell to)
{
    if (!yard_is_near(nav, from, yard_rect_of(to)) || !is_always_short(nav, from, to))
        return false;
    /* Half of each end's cost is in every walk. */
    const uint32_t above_cheapest =
        yard_nav_cost(nav, from) + yard_nav_cost(nav, to) - 2U * nav->component_tree->cheapest;
    return above_cheapest * YARD_STRAIGHT_UNITS / 2 >
           yard_floor_distance(nav, from, yard_rect_of(to)) / CLOSE_ENOUGH;
}

bool yard_walk_needs_search(const yard_nav_grid *nav, yard_cell from, yard_cell to,
                            uint32_t distance)
{
    if (!yard_is_near(nav, from, yard_rect_of(to)))
        return false;
    uint64_t floor = yard_floor_distance(nav, from, yard_rect_of(to));
    return distance > floor + floor / CLOSE_ENOUGH && is_short(nav, from, to, distance);
}

uint32_t yard_distance_query_refine(yard_distance_query *query, yard_cell to, uint32_t distance)
{
    const yard_nav_grid *nav = query->hierarchy->grid;
    yard_cell from = query->from->cell;
    if (query->has_failed || !yard_walk_needs_search(nav, from, to, distance))
        return distance;
    yard_sweeping *sweeping = query->sweeping;
    unsigned directed = query->has_many_near ? 0 : DIRECTED_SEARCHES;
    if (query->near_searches <= directed) {
        yard_sweeping_target target = {0};
        if (query->near_searches < directed)
            target = (yard_sweeping_target){to, distance, true, SIZE_MAX};
        bool ok;
        if (query->near_searches++ == 0) {
            ok = yard_hierarchy_begin_sweep(query->hierarchy, sweeping,
                                            yard_near_block(nav, from)) &&
                 yard_sweeping_add_source(sweeping, from, 0);
            sweeping->target = target;
        } else {
            ok = yard_sweeping_retarget(sweeping, target);
        }
        /* A way that is too expensive for a label is missing, and the others are right. */
        query->has_failed |= !ok || yard_sweeping_run(sweeping, false, query->stop) >= YARD_STOPPED;
    }
    return query->has_failed
               ? distance
               : yard_lesser(distance, yard_label_distance(yard_sweeping_label(sweeping, to)));
}

uint32_t yard_distance_query_inside(yard_distance_query *query, yard_cell to)
{
    yard_cell tile = yard_tile_of(to);
    if (!yard_cell_equal(tile, yard_tile_of(query->from->cell)))
        return YARD_FAR;
    if (!query->has_own_tile) {
        /* Labels that are too expensive for a larger fast sweep are still right inside one tile. */
        query->has_failed |= !yard_hierarchy_begin_sweep(
                                 query->hierarchy, query->sweeping,
                                 yard_rect_of(yard_column_with(query->hierarchy->grid, to))) ||
                             !yard_sweeping_add_source(query->sweeping, query->from->cell, 0) ||
                             yard_sweeping_run(query->sweeping, false, query->stop) >= YARD_STOPPED;
        query->has_own_tile = true;
    }
    if (query->has_failed)
        return YARD_FAR;
    uint32_t label = yard_sweeping_row(query->sweeping, tile, to.y % YARD_TILE)[to.x % YARD_TILE];
    return yard_walk_charged(query->hierarchy->grid, yard_label_distance(label), query->from->cell,
                             to);
}

uint32_t yard_distance_query_to(yard_distance_query *query, const yard_endpoint *to)
{
    if (to->component != query->from->component || !yard_distance_query_meter(query))
        return YARD_FAR;
    yard_meeting meeting =
        yard_upward_meet_whole(&query->from->upward, &to->upward, query->hierarchy->kernels);
    const yard_nav_grid *nav = query->hierarchy->grid;
    uint32_t walk = yard_distance_query_refine(query, to->cell, meeting.distance);
    walk = yard_walk_charged(nav, walk, query->from->cell, to->cell);
    return yard_nav_is_even(nav) ? yard_lesser(walk, yard_distance_query_inside(query, to->cell))
                                 : walk;
}
