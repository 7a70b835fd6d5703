#include "maps/nav/flat_grid.h"

#include <stdlib.h>

enum { TILE_NS = 2000, EMPTY_TILE_NS = 5 };

void yard_flat_grid_clear(yard_flat_grid *grid)
{
    free(grid->cells.items);
    free(grid->page_of_tile.items);
    free(grid->tile_of_page.items);
    *grid = (yard_flat_grid){0};
}

bool yard_flat_grid_fits(const yard_nav_grid *nav, size_t max_cells)
{
    if (nav->floors.count == 1)
        return yard_rect_area(nav->bounds) <= max_cells;
    size_t cells = 0;
    for (size_t i = 0; i < yard_nav_tile_count(nav) && cells <= max_cells; i++)
        cells += nav->nav_tiles[i]->local_component_count > 0 ? YARD_TILE_CELLS : 0;
    return cells <= max_cells;
}

uint32_t yard_flat_grid_follow(const yard_flat_grid *grid, uint32_t index, unsigned direction)
{
    const yard_cell cell = yard_flat_grid_cell_at(grid, index);
    return yard_flat_grid_index(grid, grid->cells.items[index].has_ramp_steps
                                          ? yard_nav_neighbour(grid->nav, cell, direction)
                                          : yard_cell_moved(cell, direction, 1));
}

static yard_flat_grid_cell *cell_of(yard_flat_grid *grid, yard_cell tile, int cell_index)
{
    return &grid->cells.items[yard_flat_grid_index(grid, yard_cell_at_index(tile, cell_index))];
}

/* Its own cells, or with no pages its far borders too. */
static void lay_out_rows(yard_flat_grid *grid, yard_cell tile, int side)
{
    const yard_nav_tile *nav_tile = yard_nav_tile_at(grid->nav, tile);
    for (int y = 0; y < side; y++) {
        yard_flat_grid_cell *row = cell_of(grid, tile, yard_cell_index(0, y));
        for (int x = 0; x < side; x++) {
            row[x].cost = nav_tile->cost[yard_cell_index(x, y)];
            row[x].moves |= nav_tile->moves[yard_cell_index(x, y)];
        }
    }
}

static void lay_out_page(yard_flat_grid *grid, yard_cell tile)
{
    const yard_nav_tile *nav_tile = yard_nav_tile_at(grid->nav, tile);
    lay_out_rows(grid, tile, YARD_TILE);
    yard_flat_grid_cell *page = cell_of(grid, tile, 0);
    for (int i = 0; i < YARD_TILE; i++) {
        page[i].is_irregular = page[YARD_TILE_CELLS - 1 - i].is_irregular = true;
        page[i * YARD_TILE].is_irregular = page[i * YARD_TILE + YARD_TILE - 1].is_irregular = true;
    }
    for (yard_side side = YARD_RIGHT; side <= YARD_BOTTOM; side++) {
        for (int position = 0; position < YARD_SPAN; position++) {
            const int index = yard_side_cell_index(side, position);
            if (nav_tile->moves[index])
                cell_of(grid, tile, index)->moves |= nav_tile->moves[index];
        }
    }
    for (size_t i = 0; nav_tile->ramps && i < nav_tile->ramps->count; i++) {
        const yard_ramp_step *step = &nav_tile->ramps->steps[i];
        if (yard_ramp_step_cost_sum(grid->nav, tile, step)) {
            yard_flat_grid_cell *cell = cell_of(grid, tile, step->cell_index);
            cell->moves |= (uint8_t)(1U << step->direction);
            cell->is_irregular = cell->has_ramp_steps = true;
        }
    }
}

static bool number_pages(yard_flat_grid *grid, yard_stop stop)
{
    const yard_nav_grid *nav = grid->nav;
    if (!YARD_EXTEND(grid->page_of_tile, yard_nav_tile_count(nav)) ||
        !YARD_PUSH(grid->tile_of_page, (yard_cell){0, 0}))
        return false;
    for (yard_cell tile = {0, 0}; tile.y < nav->world.height; tile.y++) {
        for (tile.x = 0; tile.x < nav->world.width; tile.x++) {
            if (yard_nav_tile_at(nav, tile)->local_component_count == 0)
                continue;
            grid->page_of_tile.items[yard_nav_tile_number(nav, tile)] =
                (uint32_t)grid->tile_of_page.count;
            if (!YARD_PUSH(grid->tile_of_page, tile))
                return false;
        }
        if (!yard_meter(stop, (size_t)nav->world.width * EMPTY_TILE_NS))
            return false;
    }
    return true;
}

bool yard_flat_grid_lay_out(yard_flat_grid *grid, const yard_nav_grid *nav, yard_stop stop)
{
    const bool has_pages = nav->floors.count > 1;
    grid->nav = nav;
    grid->page_of_tile.count = grid->tile_of_page.count = 0;
    if (has_pages && !number_pages(grid, stop))
        return false;
    grid->width = has_pages ? YARD_TILE : nav->world.width * YARD_TILE + 1;
    size_t count = has_pages ? grid->tile_of_page.count * YARD_TILE_CELLS
                             : (size_t)grid->width * ((size_t)nav->world.height * YARD_TILE + 1);
    if (!YARD_RESERVE(grid->cells, count))
        return false;
    grid->cells.count = count;
    if (!yard_metered_fill(grid->cells.items, 0, count * sizeof *grid->cells.items, stop))
        return false;
    for (yard_cell tile = {0, 0}; tile.y < nav->world.height; tile.y++) {
        size_t work = 0;
        for (tile.x = 0; tile.x < nav->world.width; tile.x++) {
            const bool is_empty = yard_nav_tile_at(nav, tile)->local_component_count == 0;
            work += is_empty ? EMPTY_TILE_NS : TILE_NS;
            if (is_empty)
                continue;
            if (has_pages)
                lay_out_page(grid, tile);
            else
                lay_out_rows(grid, tile, YARD_SPAN);
        }
        if (!yard_meter(stop, work))
            return false;
    }
    for (const yard_link_edge *edge = nav->link_edges.items;
         edge < nav->link_edges.items + nav->link_edges.count; edge++) {
        grid->cells.items[yard_flat_grid_index(grid, edge->from)].ends_a_link_edge = true;
        grid->cells.items[yard_flat_grid_index(grid, edge->to)].ends_a_link_edge = true;
    }
    return true;
}
