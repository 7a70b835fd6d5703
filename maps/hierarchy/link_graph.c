#include "maps/hierarchy/link_graph.h"

#include <stdlib.h>

#include "maps/hierarchy/borders.h"
#include "maps/hierarchy/portals.h"
#include "maps/nav/fixed_cost.h"

enum {
    CLUTTER_NEAR_TILES = 6,
    ALWAYS_SHORT = 48,   /* cells apart; a nearer pair may have no whole tile between its ends */
    CLOSE_ENOUGH = 50,   /* a walk within 1/50 of the least possible needs no search */
    AIMED_SEARCHES = 24, /* each goes on from the last; after these, the whole block is searched */
};

uint64_t yard_floor_distance(const yard_nav_grid *nav, yard_cell from, yard_rect to)
{
    return (uint64_t)yard_fixed_to_units(yard_fixed_cost_floor(nav, from, to), YARD_STRAIGHT_UNITS);
}

bool yard_endpoint_set(yard_endpoint *link_node, const yard_hierarchy *hierarchy, yard_cell cell)
{
    link_node->cell = cell;
    link_node->component = yard_nav_component(hierarchy->grid, cell);
    if (!yard_upward_start(&link_node->upward, hierarchy, cell))
        return false;
    yard_upward_to(&link_node->upward, hierarchy->kernels, 0);
    return true;
}

void yard_endpoint_clear(yard_endpoint *link_node)
{
    free(link_node->upward.storage.items);
    *link_node = (yard_endpoint){0};
}

/* Obstacles on ground of one cost add a small detour at every border, so a trip from among them
 * must be longer for those at its ends not to show. */
int32_t yard_near_tiles(const yard_nav_grid *nav, yard_cell from)
{
    const yard_nav_tile *nav_tile = yard_nav_tile_at(nav, yard_tile_of(from));
    return nav_tile->cheapest == nav_tile->highest_cost && yard_has_obstacles(nav_tile)
               ? CLUTTER_NEAR_TILES
               : YARD_NEAR_TILES;
}

/* The distance from which a trip with an end at `cell` is left to the portals. It is a quarter more
 * than a long trip's, since the tables overrate a distance by the very detours in question. */
static uint64_t long_trip(const yard_nav_grid *nav, yard_cell cell)
{
    uint64_t rates = 0;
    for (int ring = 0; ring < YARD_NEAR_TILES; ring++)
        rates += yard_min_crossing_cost(
            nav, yard_rect_grown(yard_rect_of(yard_tile_of(cell)), ring + 1));
    return rates * (uint64_t)yard_near_tiles(nav, cell) * YARD_TILE * YARD_STRAIGHT_UNITS /
           YARD_NEAR_TILES * 5 / 4;
}

/* Portals' detours are bounded only for trips that cross a whole tile and cost enough. */
static bool is_short(const yard_nav_grid *nav, yard_cell from, yard_cell to, uint32_t distance)
{
    return yard_has_four_moves(nav) ||
           yard_rect_holds(yard_rect_grown(yard_rect_of(to), ALWAYS_SHORT - 1), from) ||
           distance == YARD_FAR || distance < long_trip(nav, from) || distance < long_trip(nav, to);
}

uint32_t yard_distance_query_refine(yard_distance_query *distance_query, yard_cell to,
                                    uint32_t distance)
{
    const yard_nav_grid *nav = distance_query->hierarchy->grid;
    yard_cell from = distance_query->from->cell;
    if (distance_query->out_of_memory || !yard_is_near(nav, from, yard_rect_of(to)))
        return distance;
    uint64_t floor = yard_floor_distance(nav, from, yard_rect_of(to));
    if (distance <= floor + floor / CLOSE_ENOUGH || !is_short(nav, from, to, distance))
        return distance;
    yard_sweeping *sweeping = distance_query->sweeping;
    if (distance_query->near_searches <= AIMED_SEARCHES) {
        yard_sweeping_target aim = {0};
        if (distance_query->near_searches < AIMED_SEARCHES)
            aim = (yard_sweeping_target){to, distance, true, SIZE_MAX};
        bool ok;
        if (distance_query->near_searches++ == 0) {
            ok = yard_hierarchy_begin_sweep(distance_query->hierarchy, sweeping,
                                            yard_near_block(nav, from)) &&
                 yard_sweeping_add_source(sweeping, from, 0);
            sweeping->aim = aim;
        } else {
            ok = yard_sweeping_aim_again(sweeping, aim);
        }
        /* A way that is too expensive for a label is missing, and the others are right. */
        distance_query->out_of_memory |=
            !ok || yard_sweeping_run(sweeping, false, (yard_stop){0}) == YARD_ERR_NOMEM;
    }
    return distance_query->out_of_memory
               ? distance
               : yard_lesser(distance, yard_label_distance(yard_sweeping_label(sweeping, to)));
}

uint32_t yard_distance_query_inside(yard_distance_query *distance_query, yard_cell to)
{
    yard_cell tile = yard_tile_of(to);
    if (!yard_cell_equal(tile, yard_tile_of(distance_query->from->cell)))
        return YARD_FAR;
    if (!distance_query->has_own_tile) {
        /* Labels that are too expensive for a larger fast sweep are still right inside one tile. */
        distance_query->out_of_memory |=
            !yard_hierarchy_begin_sweep(distance_query->hierarchy, distance_query->sweeping,
                                        yard_rect_of(tile)) ||
            !yard_sweeping_add_source(distance_query->sweeping, distance_query->from->cell, 0) ||
            yard_sweeping_run(distance_query->sweeping, false, (yard_stop){0}) == YARD_ERR_NOMEM;
        distance_query->has_own_tile = true;
    }
    if (distance_query->out_of_memory)
        return YARD_FAR;
    return yard_walk_charged(
        distance_query->hierarchy->grid,
        yard_label_distance(
            yard_sweeping_row(distance_query->sweeping, tile, to.y % YARD_TILE)[to.x % YARD_TILE]),
        distance_query->from->cell, to);
}

uint32_t yard_distance_query_to(yard_distance_query *distance_query, const yard_endpoint *to)
{
    if (to->component != distance_query->from->component)
        return YARD_FAR;
    yard_meeting meeting = yard_upward_meet_whole(&distance_query->from->upward, &to->upward,
                                                  distance_query->hierarchy->kernels);
    uint32_t distance =
        yard_walk_charged(distance_query->hierarchy->grid,
                          yard_distance_query_refine(distance_query, to->cell, meeting.distance),
                          distance_query->from->cell, to->cell);
    return yard_nav_is_even(distance_query->hierarchy->grid)
               ? yard_lesser(distance, yard_distance_query_inside(distance_query, to->cell))
               : distance;
}

static void count_bytes(yard_link_graph *link_graph, size_t bytes)
{
    link_graph->bytes += bytes;
    *link_graph->account += bytes;
}

/* Link edges that start or end on a cell where one starts all share its link node. */
static const yard_endpoint *link_node_for(yard_link_graph *link_graph, const yard_nav_grid *nav,
                                          yard_cell cell, uint32_t link_edge)
{
    yard_link_edge_span leaving = yard_link_edges_from(&nav->link_edges, cell);
    yard_endpoint *link_node =
        &link_graph->link_nodes[leaving.first < leaving.end ? leaving.first
                                                            : link_graph->count + link_edge];
    if (link_node->component)
        return link_node;
    if (!yard_endpoint_set(link_node, link_graph->hierarchy, cell))
        return NULL;
    count_bytes(link_graph, link_node->upward.storage.capacity * sizeof(uint32_t));
    return link_node;
}

static bool fill(yard_link_graph *link_graph, const yard_nav_grid *nav)
{
    size_t count = link_graph->count;
    link_graph->entries = calloc(2 * count, sizeof(yard_endpoint *));
    link_graph->link_nodes = calloc(2 * count, sizeof *link_graph->link_nodes);
    link_graph->rows = calloc(count, sizeof *link_graph->rows);
    link_graph->edge_costs = calloc(link_graph->stride, sizeof *link_graph->edge_costs);
    if (!link_graph->entries || !link_graph->link_nodes || !link_graph->rows ||
        !link_graph->edge_costs)
        return false;
    count_bytes(link_graph, 2 * count * (sizeof(yard_endpoint) + 2 * sizeof(void *)));
    link_graph->exits = link_graph->entries + count;
    yard_row_clear(link_graph->edge_costs, link_graph->stride);
    for (uint32_t i = 0; i < count; i++) {
        const yard_link_edge *link_edge = &nav->link_edges.items[i];
        link_graph->edge_costs[i] =
            (uint32_t)yard_max(1, (int32_t)yard_real_to_table(link_edge->cost).units);
        link_graph->entries[i] = link_node_for(link_graph, nav, link_edge->from, i);
        link_graph->exits[i] =
            link_graph->entries[i] ? link_node_for(link_graph, nav, link_edge->to, i) : NULL;
        if (!link_graph->exits[i])
            return false;
    }
    return true;
}

yard_link_graph *yard_link_graph_create(const yard_hierarchy *hierarchy, atomic_size_t *account)
{
    const yard_nav_grid *nav = hierarchy->grid;
    yard_link_graph *link_graph = malloc(sizeof *link_graph);
    if (!link_graph)
        return NULL;
    *link_graph = (yard_link_graph){.hierarchy = hierarchy,
                                    .count = nav->link_edges.count,
                                    .stride = (uint32_t)yard_whole_lanes(nav->link_edges.count)};
    link_graph->account = account;
    if (fill(link_graph, nav))
        return link_graph;
    yard_link_graph_destroy(link_graph);
    return NULL;
}

void yard_link_graph_destroy(yard_link_graph *link_graph)
{
    if (!link_graph)
        return;
    for (size_t i = 0; link_graph->link_nodes && i < 2 * (size_t)link_graph->count; i++)
        yard_endpoint_clear(&link_graph->link_nodes[i]);
    for (size_t i = 0; link_graph->rows && i < link_graph->count; i++)
        free(link_graph->rows[i]);
    *link_graph->account -= link_graph->bytes;
    free(link_graph->entries);
    free(link_graph->link_nodes);
    free((void *)link_graph->rows);
    free(link_graph->edge_costs);
    free(link_graph);
}

void yard_link_graph_measure(const yard_link_graph *link_graph, yard_distance_query *distance_query,
                             uint32_t *row)
{
    for (uint32_t link_edge = 0; link_edge < link_graph->stride; link_edge++)
        row[link_edge] =
            link_edge < link_graph->count
                ? yard_distance_query_to(distance_query, link_graph->entries[link_edge])
                : YARD_FAR;
}

const uint32_t *yard_link_graph_row(yard_link_graph *link_graph, yard_sweeping *sweeping,
                                    uint32_t link_edge)
{
    uint32_t *known = link_graph->rows[link_edge];
    if (known)
        return known;
    uint32_t *row = calloc(link_graph->stride, sizeof *row);
    yard_distance_query distance_query = {.hierarchy = link_graph->hierarchy,
                                          .sweeping = sweeping,
                                          .from = link_graph->exits[link_edge]};
    if (row)
        yard_link_graph_measure(link_graph, &distance_query, row);
    if (!row || distance_query.out_of_memory ||
        !atomic_compare_exchange_strong(&link_graph->rows[link_edge], &known, row)) {
        free(row);
        return known;
    }
    count_bytes(link_graph, link_graph->stride * sizeof *row);
    return row;
}
