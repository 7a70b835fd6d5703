/* Headings: the direction of steepest descent of the travel time from the goals, which solves
 * the eikonal equation. */
#include "maps/query/field/dense.h"
#include "maps/search/eikonal.h"

enum { CELL_NS = 30 };

static uint8_t heading_at(const yard_eikonal *eikonal, yard_cell cell)
{
    uint32_t index = yard_flat_grid_index(eikonal->flat_grid, cell);
    double time = eikonal->times[index];
    if (isinf(time) || yard_eikonal_starts_at(eikonal, cell))
        return isinf(time) ? YARD_FIELD_NO_WAY : YARD_HEADING_AT_GOAL;
    double around[YARD_DIRECTIONS];
    yard_eikonal_around(eikonal, index, around);
    return yard_upwind_heading(eikonal->nav->layout, cell, time, around);
}

static void write_page(const yard_eikonal *eikonal, yard_cell tile, uint8_t *cells)
{
    const uint32_t *free_rows = yard_nav_tile_at(eikonal->nav, tile)->free_rows;
    memset(cells, YARD_FIELD_NO_WAY, YARD_TILE_CELLS);
    for (int y = 0; y < YARD_TILE; y++) {
        for (uint32_t rest = free_rows[y]; rest; rest &= rest - 1) {
            const int x = __builtin_ctz(rest);
            cells[y * YARD_TILE + x] =
                heading_at(eikonal, (yard_cell){tile.x * YARD_TILE + x, tile.y * YARD_TILE + y});
        }
    }
}

static bool list_taken(const yard_eikonal *eikonal, yard_link_edge_list *taken)
{
    const yard_link_edges *edges = &eikonal->nav->link_edges;
    yard_cell last = {-1, -1};
    for (uint32_t edge = 0; edge < edges->count; edge++) {
        yard_cell entry = edges->items[edge].from;
        double time = eikonal->link_edge_times[edge];
        if (time == 0 || time != eikonal->times[yard_flat_grid_index(eikonal->flat_grid, entry)] ||
            yard_cell_equal(entry, last))
            continue;
        last = entry;
        if (!YARD_PUSH(*taken, edge))
            return false;
    }
    return true;
}

yard_status yard_solve_headings(const yard_dense_request *request, yard_link_edge_list *taken)
{
    const yard_nav_grid *nav = request->grid;
    yard_eikonal eikonal;
    yard_status status =
        yard_eikonal_run(&eikonal, nav, request->goals, request->stop,
                         &request->dijkstra->flat_grid, &request->dijkstra->buckets);
    const yard_field_pages *pages = request->pages;
    for (size_t page = 0; status == YARD_OK && page < pages->tiles.count; page++) {
        write_page(&eikonal, pages->tiles.items[page], yard_field_page(pages, page));
        status = yard_meter(request->stop, YARD_TILE_CELLS * CELL_NS) ? YARD_OK : YARD_STOPPED;
    }
    if (status == YARD_OK && !list_taken(&eikonal, taken))
        status = YARD_ERR_NOMEM;
    yard_eikonal_clear(&eikonal);
    return status;
}
