/* Reads a solved field: a region of it, or single cells. */
#include <stdlib.h>

#include "maps/base/order.h"
#include "maps/query/field/field.h"
#include "maps/query/field/field_internal.h"
#include "maps/query/field/values.h"

enum { FLOW_TILE_NS = 10000, CELL_NS = 2, SAMPLE_NS = 500, LISTED_TILES = 1 << 14 };

/* Threads that race for a slot have the same flow tile and base, so either may win. */
static bool fill_slots(yard_field *field, const yard_nav_data *data, yard_block run)
{
    yard_flow_tile_slot *slots[YARD_FLOW_TILE_BATCH];
    yard_tile_potentials tiles[YARD_FLOW_TILE_BATCH] = {0};
    size_t count = 0;
    for (yard_cell tile = {run.x, run.y}; tile.x < run.x + run.width; tile.x++) {
        slots[count] = &field->slots[yard_nav_tile_number(data->grid, tile)];
        if (!slots[count]->flow_tile)
            tiles[count++] = yard_potentials_of_tile(&field->potentials, data->hierarchy, tile);
    }
    yard_placed_tile placed[YARD_FLOW_TILE_BATCH];
    size_t made = yard_flow_tiles_derive(&field->cache->lru.interner, data->kernels, tiles, count,
                                         field->format, placed);
    field->cache->tiles_made += made;
    field->cache->tiles_reused += count - made;
    bool ok = true;
    for (size_t i = 0; i < count; i++) {
        ok &= placed[i].flow_tile != NULL;
        atomic_store_explicit(&slots[i]->base, placed[i].base, memory_order_relaxed);
        const yard_flow_tile *none = NULL;
        if (!atomic_compare_exchange_strong(&slots[i]->flow_tile, &none, placed[i].flow_tile))
            yard_interned_release(&field->cache->lru.interner, placed[i].flow_tile);
    }
    return ok;
}

static void write_run(const yard_field *field, const yard_nav_data *data, yard_block filled,
                      yard_block run, yard_rect region, uint8_t *cells)
{
    yard_placed_tile rows[2][1 + YARD_FLOW_TILE_BATCH] = {0};
    for (int up = 0; up < 2; up++) {
        for (int i = 0; i <= run.width; i++) {
            yard_cell tile = {run.x - 1 + i, run.y - up};
            if (!yard_rect_holds(filled, tile))
                continue;
            const yard_flow_tile_slot *slot = &field->slots[yard_nav_tile_number(data->grid, tile)];
            rows[up][i].flow_tile = slot->flow_tile;
            rows[up][i].base = slot->base;
        }
    }
    yard_flow_tiles_write(data->kernels, rows[0], rows[1], run, field->format, region, cells);
}

static yard_status read_flow_tiles(yard_field *field, const yard_nav_data *data, yard_rect region,
                                   uint8_t *cells, yard_stop stop)
{
    /* A region that begins on a border needs the tiles on its other side too. */
    yard_cell first =
        yard_tile_of((yard_cell){yard_max(region.x - 1, 0), yard_max(region.y - 1, 0)});
    yard_cell last =
        yard_tile_of((yard_cell){region.x + region.width - 1, region.y + region.height - 1});
    yard_block needed = {first.x, first.y, last.x - first.x + 1, last.y - first.y + 1};
    yard_status status =
        yard_potentials_extend_over(&field->potentials, data->hierarchy, needed, stop);
    if (status != YARD_OK)
        return status;
    for (yard_block run = {0, first.y, 0, 1}; run.y <= last.y; run.y++) {
        for (run.x = first.x; run.x <= last.x; run.x += run.width) {
            run.width = yard_min(YARD_FLOW_TILE_BATCH, last.x - run.x + 1);
            if (!yard_meter(stop, (size_t)run.width * FLOW_TILE_NS) ||
                !fill_slots(field, data, run))
                return yard_failure(stop);
            write_run(field, data, needed, run, region, cells);
        }
    }
    return YARD_OK;
}

bool yard_field_link_at(const yard_field *field, const yard_nav_data *data, size_t index,
                        yard_field_link *link)
{
    const yard_nav_grid *nav = data->grid;
    if (index >= field->link_edges.count)
        return false;
    const yard_link_edge *edge = &nav->link_edges.items[field->link_edges.items[index]];
    *link = (yard_field_link){edge->name, yard_nav_absolute(nav, edge->from),
                              yard_nav_absolute(nav, edge->to)};
    return true;
}

/* Turns costs that were solved at the mean of each step's cells into what is paid on entry. */
static void charge_entry(const yard_nav_grid *nav, yard_rect region, uint8_t *cells)
{
    for (yard_cell at = {0, region.y}; at.y < region.y + region.height; at.y++)
        for (at.x = region.x; at.x < region.x + region.width; at.x++, cells += sizeof(float))
            yard_store_cost(cells, yard_stored_cost(cells) - (float)yard_nav_cost(nav, at) / 2);
}

static void mark_goals(const yard_field *field, const yard_nav_data *data, yard_rect region,
                       uint8_t *cells)
{
    const yard_cell_set *goals = &field->goals;
    yard_rect near = yard_rect_overlap(region, goals->box);
    for (yard_cell at = {0, near.y}; at.y < near.y + near.height; at.y++)
        for (at.x = near.x; at.x < near.x + near.width; at.x++)
            if (yard_cell_set_holds(goals, at) &&
                (yard_cell_set_bias(goals, at).fixed == 0 ||
                 yard_label_ends_at(data->grid, goals, at,
                                    yard_potentials_label(&field->potentials, data->hierarchy, at),
                                    YARD_STRAIGHT_UNITS)))
                cells[yard_rect_index(region, at)] = YARD_DIRECTION_AT_GOAL;
}

static void mark_links(const yard_field *field, const yard_nav_grid *nav, yard_rect region,
                       uint8_t *cells)
{
    const yard_link_edges *edges = &nav->link_edges;
    yard_cell last = {region.x + region.width - 1, region.y + region.height - 1};
    for (uint32_t i = yard_link_edges_first_from(edges, (yard_cell){region.x, region.y});
         i < edges->count && yard_cell_compare(edges->items[i].from, last) <= 0; i++) {
        yard_cell at = edges->items[i].from;
        if (yard_rect_holds(region, at) &&
            bsearch(&i, field->link_edges.items, field->link_edges.count, sizeof i,
                    yard_ascending_uint32))
            cells[(at.y - region.y) * region.width + (at.x - region.x)] =
                field->format == YARD_FIELD_HEADING ? YARD_HEADING_TAKE_LINK
                                                    : YARD_DIRECTION_TAKE_LINK;
    }
}

static void finish_cells(const yard_field *field, const yard_nav_data *data, yard_rect region,
                         uint8_t *cells)
{
    const yard_nav_grid *nav = data->grid;
    if (field->goals.groups.count > 0 && field->format != YARD_FIELD_COST)
        mark_goals(field, data, region, cells);
    else if (field->goals.groups.count > 0 && yard_nav_charges_entry(nav))
        charge_entry(nav, region, cells);
    if (field->link_edges.count > 0 && field->format != YARD_FIELD_COST)
        mark_links(field, nav, region, cells);
}

yard_status yard_field_read_region(yard_field *field, const yard_nav_data *data, yard_rect region,
                                   int32_t floor, uint8_t *cells, yard_stop stop)
{
    const yard_nav_grid *nav = data->grid;
    const yard_cell first = yard_nav_local(nav, (yard_absolute_cell){region.x, region.y, floor});
    region = (yard_rect){first.x, first.y, region.width, region.height};
    yard_status status = YARD_OK;
    if (field->slots)
        status = read_flow_tiles(field, data, region, cells, stop);
    else if (!yard_field_pages_read(&field->pages, nav, region, cells, stop))
        status = YARD_STOPPED;
    size_t row_bytes = (size_t)region.width * yard_field_cell_bytes(field->format);
    for (int32_t y = 0; status == YARD_OK && y < region.height; y++, cells += row_bytes) {
        finish_cells(field, data, (yard_rect){region.x, region.y + y, region.width, 1}, cells);
        status = yard_meter(stop, row_bytes * CELL_NS) ? YARD_OK : YARD_STOPPED;
    }
    return status;
}

static double value_at(const yard_field *field, const yard_nav_data *data, yard_absolute_cell at)
{
    const yard_nav_grid *nav = data->grid;
    bool is_cost = field->format == YARD_FIELD_COST;
    if (!yard_nav_holds(nav, at))
        return is_cost ? INFINITY : (double)YARD_FIELD_NO_WAY;
    yard_cell cell = yard_nav_local(nav, at);
    uint8_t value[sizeof(float)] = {0};
    if (!field->slots) {
        yard_field_pages_read_part(&field->pages, nav, yard_rect_of(cell), value, 0);
    } else {
        uint32_t label = yard_potentials_label(&field->potentials, data->hierarchy, cell);
        if (is_cost)
            yard_store_cost(value, yard_cost_of_label(label, YARD_STRAIGHT_UNITS));
        else
            value[0] = yard_direction_of_label(label);
    }
    finish_cells(field, data, yard_rect_of(cell), value);
    return is_cost ? yard_stored_cost(value) : (double)value[0];
}

yard_status yard_field_read_cells(yard_field *field, const yard_nav_data *data,
                                  const yard_absolute_cell *cells, size_t count, double *values,
                                  yard_stop stop)
{
    yard_tile_list tiles = {0};
    yard_status status = YARD_OK;
    for (size_t first = 0, end = 0; status == YARD_OK && first < count; first = end) {
        /* A part at a time, since sorting the tiles down the hierarchy is not metered. */
        bool ok = true;
        for (tiles.count = 0; ok && end < count && tiles.count < LISTED_TILES; end++)
            ok = !field->slots || !yard_nav_holds(data->grid, cells[end]) ||
                 yard_list_tiles_with(&tiles, yard_nav_local(data->grid, cells[end]));
        status = ok ? YARD_OK : YARD_ERR_NOMEM;
        if (ok && tiles.count > 0)
            status = yard_potentials_extend(&field->potentials, data->hierarchy,
                                            (yard_tile_span){tiles.items, tiles.count}, stop);
        for (size_t i = first; status == YARD_OK && i < end; i++) {
            values[i] = value_at(field, data, cells[i]);
            status = yard_meter(stop, SAMPLE_NS) ? YARD_OK : YARD_STOPPED;
        }
    }
    free(tiles.items);
    return status;
}
