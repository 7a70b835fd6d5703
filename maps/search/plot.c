#include "maps/search/plot.h"

#include <stdlib.h>
#include <string.h>

static void lay_out_tile(yard_plot *plot, const yard_nav_tile *nav_tile, yard_cell tile)
{
    for (int y = 0; y < YARD_SPAN; y++) {
        yard_cell first = {tile.x * YARD_TILE, tile.y * YARD_TILE + y};
        yard_plot_cell *row = &plot->cells.items[yard_plot_index(plot, first)];
        for (int x = 0; x < YARD_SPAN; x++) {
            row[x].cost = nav_tile->cost[yard_cell_index(x, y)];
            row[x].moves |= nav_tile->moves[yard_cell_index(x, y)];
        }
    }
}

bool yard_plot_lay_out(yard_plot *plot, const yard_nav_data *nav)
{
    plot->width = nav->world.width * YARD_TILE + 1;
    plot->cheapest = nav->component_tree->cheapest;
    size_t count = (size_t)plot->width * ((size_t)nav->world.height * YARD_TILE + 1);
    if (!YARD_RESERVE(plot->cells, count))
        return false;
    plot->cells.count = count;
    memset(plot->cells.items, 0, count * sizeof *plot->cells.items);
    for (yard_cell tile = {0, 0}; tile.y < nav->world.height; tile.y++) {
        for (tile.x = 0; tile.x < nav->world.width; tile.x++) {
            const yard_nav_tile *nav_tile = yard_nav_tile_at(nav, tile);
            if (nav_tile->local_component_count > 0)
                lay_out_tile(plot, nav_tile, tile);
        }
    }
    for (const yard_link_edge *link_edge = nav->link_edges.items;
         link_edge < nav->link_edges.items + nav->link_edges.count; link_edge++) {
        plot->cells.items[yard_plot_index(plot, link_edge->from)].ends_a_link_edge = true;
        plot->cells.items[yard_plot_index(plot, link_edge->to)].ends_a_link_edge = true;
    }
    return true;
}
