#include "maps/nav/flat_grid.h"

enum { TILE_NS = 2000 };

static void lay_out_tile(yard_flat_grid *grid, const yard_nav_tile *nav_tile, yard_cell tile)
{
    for (int y = 0; y < YARD_SPAN; y++) {
        yard_cell first = {tile.x * YARD_TILE, tile.y * YARD_TILE + y};
        yard_flat_grid_cell *row = &grid->cells.items[yard_flat_grid_index(grid, first)];
        for (int x = 0; x < YARD_SPAN; x++) {
            row[x].cost = nav_tile->cost[yard_cell_index(x, y)];
            row[x].moves |= nav_tile->moves[yard_cell_index(x, y)];
        }
    }
}

bool yard_flat_grid_lay_out(yard_flat_grid *grid, const yard_nav_grid *nav, yard_stop stop)
{
    grid->width = nav->world.width * YARD_TILE + 1;
    size_t count = (size_t)grid->width * ((size_t)nav->world.height * YARD_TILE + 1);
    if (!YARD_RESERVE(grid->cells, count))
        return false;
    grid->cells.count = count;
    if (!yard_metered_fill(grid->cells.items, 0, count * sizeof *grid->cells.items, stop))
        return false;
    for (yard_cell tile = {0, 0}; tile.y < nav->world.height; tile.y++) {
        for (tile.x = 0; tile.x < nav->world.width; tile.x++) {
            const yard_nav_tile *nav_tile = yard_nav_tile_at(nav, tile);
            if (nav_tile->local_component_count > 0)
                lay_out_tile(grid, nav_tile, tile);
        }
        if (!yard_meter(stop, (size_t)nav->world.width * TILE_NS))
            return false;
    }
    for (const yard_link_edge *edge = nav->link_edges.items;
         edge < nav->link_edges.items + nav->link_edges.count; edge++) {
        grid->cells.items[yard_flat_grid_index(grid, edge->from)].ends_a_link_edge = true;
        grid->cells.items[yard_flat_grid_index(grid, edge->to)].ends_a_link_edge = true;
    }
    return true;
}
