#include "maps/search/plot.h"

#include <stdlib.h>
#include <string.h>

static void lay_out_tile(yard_plot *plot, const yard_ground *ground, yard_cell tile)
{
    for (int y = 0; y < YARD_SPAN; y++) {
        yard_cell first = {tile.x * YARD_TILE, tile.y * YARD_TILE + y};
        yard_plot_cell *row = &plot->cells.items[yard_plot_index(plot, first)];
        for (int x = 0; x < YARD_SPAN; x++) {
            row[x].cost = ground->cost[yard_spot(x, y)];
            row[x].moves |= ground->moves[yard_spot(x, y)];
        }
    }
}

bool yard_plot_lay_out(yard_plot *plot, const yard_view *view)
{
    plot->width = view->world.width * YARD_TILE + 1;
    plot->cheapest = view->regions->cheapest;
    size_t count = (size_t)plot->width * ((size_t)view->world.height * YARD_TILE + 1);
    if (!YARD_RESERVE(plot->cells, count))
        return false;
    plot->cells.count = count;
    memset(plot->cells.items, 0, count * sizeof *plot->cells.items);
    for (yard_cell tile = {0, 0}; tile.y < view->world.height; tile.y++) {
        for (tile.x = 0; tile.x < view->world.width; tile.x++) {
            const yard_ground *ground = yard_view_ground(view, tile);
            if (ground->patch_count > 0)
                lay_out_tile(plot, ground, tile);
        }
    }
    for (const yard_hop *hop = view->hops.items; hop < view->hops.items + view->hops.count; hop++) {
        plot->cells.items[yard_plot_index(plot, hop->from)].ends_a_hop = true;
        plot->cells.items[yard_plot_index(plot, hop->to)].ends_a_hop = true;
    }
    return true;
}
