#include "maps/query/field/flee.h"

#include <stdlib.h>

#include "maps/query/flee/flight.h"

enum { CELL_NS = 40 };

static void write_place(const yard_flight *flight, yard_field_format format, yard_cell place,
                        uint8_t *cell)
{
    const yard_flight_node *node = yard_flight_node_at(flight, place);
    if (!node)
        yard_write_goal_if_free(format, yard_nav_cost(flight->nav, place) > 0, cell);
    else if (format == YARD_FIELD_COST)
        yard_store_cost(cell, (float)node->cost);
    else if (node->way >= YARD_DIRECTIONS)
        yard_write_goal_if_free(format, node->is_settled, cell);
    else
        *cell =
            format == YARD_FIELD_HEADING ? yard_flight_heading(flight, place) : (uint8_t)node->way;
}

static bool write_flight(const yard_flight *flight, const yard_field_pages *pages, yard_stop stop)
{
    for (size_t page = 0; page < pages->tiles.count; page++) {
        yard_rect tile = yard_tile_cells(pages->tiles.items[page]);
        uint8_t *cells = yard_field_page(pages, page);
        for (int i = 0; i < YARD_TILE_CELLS; i++, cells += yard_field_cell_bytes(pages->format))
            write_place(flight, pages->format,
                        (yard_cell){tile.x + i % YARD_TILE, tile.y + i / YARD_TILE}, cells);
        if (!yard_meter(stop, YARD_TILE_CELLS * CELL_NS))
            return false;
    }
    return true;
}

static bool list_taken(const yard_flight *flight, yard_link_edge_list *taken)
{
    const yard_link_edges *edges = &flight->nav->link_edges;
    for (uint32_t edge = 0; edge < edges->count; edge++) {
        const yard_flight_node *entry = yard_flight_node_at(flight, edges->items[edge].from);
        if (entry && entry->way == YARD_FLIGHT_FIRST_LINK_EDGE + edge && !YARD_PUSH(*taken, edge))
            return false;
    }
    return true;
}

static yard_status find_threats(yard_threats *threats, const yard_nav_grid *nav,
                                const yard_field_query *query, yard_stop stop)
{
    if (!yard_threats_are_inside(nav, &query->goal))
        return YARD_OUT_OF_BOUNDS;
    if (!yard_threats_begin(threats, nav, &query->goal, NULL, stop) ||
        !yard_threats_find_near(threats, nav, &query->goal, stop))
        return yard_failure(stop);
    for (yard_cell tile = {0, 0}; tile.y < nav->world.height; tile.y++) {
        for (tile.x = 0; tile.x < nav->world.width; tile.x++) {
            const yard_cell_group *near =
                query->partial ? NULL : yard_cell_set_group(&threats->near, tile);
            for (int y = 0; y < YARD_TILE; y++)
                if (yard_nav_tile_at(nav, tile)->free_rows[y] & ~(near ? near->rows[y] : 0))
                    return YARD_OK;
            if (!yard_meter(stop, CELL_NS))
                return YARD_STOPPED;
        }
    }
    return YARD_GOAL_BLOCKED;
}

yard_status yard_flee_field_check(const yard_nav_grid *nav, const yard_field_query *query,
                                  yard_stop stop)
{
    yard_threats threats = {0};
    yard_status status = find_threats(&threats, nav, query, stop);
    yard_threats_clear(&threats);
    return status;
}

yard_status yard_flee_field_solve(yard_field_pages *pages, const yard_nav_grid *nav,
                                  const yard_field_query *query, yard_stop stop,
                                  yard_link_edge_list *taken)
{
    yard_threats threats = {0};
    yard_flight flight = {nav, &threats, query->partial,
                          .is_for_headings = query->format == YARD_FIELD_HEADING};
    yard_status status = find_threats(&threats, nav, query, stop);
    if (status == YARD_OK &&
        !(yard_flight_solve(&flight, stop) &&
          yard_field_pages_create(pages, nav, query->format, &threats.near, stop) &&
          write_flight(&flight, pages, stop) && list_taken(&flight, taken)))
        status = yard_failure(stop);
    yard_threats_clear(&threats);
    free(flight.nodes);
    return status;
}
