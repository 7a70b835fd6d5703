#include "maps/query/field/flee.h"

#include <stdlib.h>

#include "maps/query/flee/flight.h"

enum { CELL_NS = 40 };

static void write_goal(yard_field_format format, bool is_free, uint8_t *cell)
{
    if (format == YARD_FIELD_COST)
        yard_store_cost(cell, is_free ? 0 : INFINITY);
    else if (!is_free)
        *cell = YARD_FIELD_NO_WAY;
    else
        *cell = format == YARD_FIELD_HEADING ? YARD_HEADING_AT_GOAL : YARD_DIRECTION_AT_GOAL;
}

static void write_place(const yard_flight *flight, yard_field_format format, yard_cell place,
                        uint8_t *cell)
{
    const yard_flight_node *node = yard_flight_node_at(flight, place);
    if (!node)
        write_goal(format, yard_nav_cost(flight->nav, place) > 0, cell);
    else if (format == YARD_FIELD_COST)
        yard_store_cost(cell, (float)node->cost);
    else if (node->way >= YARD_DIRECTIONS)
        write_goal(format, node->is_settled, cell);
    else
        *cell =
            format == YARD_FIELD_HEADING ? yard_flight_heading(flight, place) : (uint8_t)node->way;
}

static bool write_flight(const yard_flight *flight, yard_field_format format, uint8_t *cells,
                         yard_stop stop)
{
    const yard_cell_set *near = &flight->threats->near;
    for (size_t group = 0; group < near->groups.count; group++) {
        yard_rect tile = yard_tile_cells(near->groups.items[group].tile);
        for (int i = 0; i < YARD_TILE_CELLS; i++, cells += yard_field_cell_bytes(format))
            write_place(flight, format, (yard_cell){tile.x + i % YARD_TILE, tile.y + i / YARD_TILE},
                        cells);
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

yard_status yard_flee_field_solve(yard_flee_field *field, const yard_nav_grid *nav,
                                  const yard_field_query *query, yard_stop stop,
                                  yard_link_edge_list *taken)
{
    yard_threats threats = {0};
    yard_flight flight = {nav, &threats, query->partial,
                          .is_for_headings = query->format == YARD_FIELD_HEADING};
    yard_status status = find_threats(&threats, nav, query, stop);
    if (status == YARD_OK && yard_flight_solve(&flight, stop))
        field->cells = calloc(threats.near.groups.count * YARD_TILE_CELLS + 1,
                              yard_field_cell_bytes(query->format));
    bool ok = field->cells && write_flight(&flight, query->format, field->cells, stop) &&
              list_taken(&flight, taken);
    field->near = threats.near;
    threats.near = (yard_cell_set){0};
    yard_threats_clear(&threats);
    free(flight.nodes);
    return ok || status != YARD_OK ? status : yard_failure(stop);
}

void yard_flee_field_clear(yard_flee_field *field)
{
    yard_cell_set_clear(&field->near);
    free(field->cells);
    field->cells = NULL;
}

size_t yard_flee_field_bytes(const yard_flee_field *field, yard_field_format format)
{
    return yard_cell_set_bytes(&field->near) +
           field->near.groups.count * YARD_TILE_CELLS * yard_field_cell_bytes(format);
}

void yard_flee_field_read(const yard_flee_field *field, const yard_nav_grid *nav,
                          yard_field_format format, yard_rect row, uint8_t *cells)
{
    size_t size = yard_field_cell_bytes(format);
    for (yard_cell at = {row.x, row.y}; at.x < row.x + row.width;) {
        int32_t end = yard_min(row.x + row.width, (at.x | (YARD_TILE - 1)) + 1);
        const yard_cell_group *group = yard_cell_set_group(&field->near, yard_tile_of(at));
        uint32_t free_cells = yard_free_row(nav, yard_tile_of(at).x, at.y);
        if (group)
            memcpy(cells, field->cells + yard_near_index(&field->near, at) * size,
                   (size_t)(end - at.x) * size);
        for (; at.x < end; at.x++, cells += size)
            if (!group)
                write_goal(format, free_cells >> at.x % YARD_TILE & 1, cells);
    }
}
