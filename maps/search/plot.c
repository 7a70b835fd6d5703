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
    plot->dearest = view->regions->dearest;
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
    return true;
}

void yard_buckets_clear(yard_buckets *buckets)
{
    for (size_t i = 0; i < buckets->size; i++)
        free(buckets->ring[i].items);
    free(buckets->ring);
    *buckets = (yard_buckets){0};
}

bool yard_buckets_begin(yard_buckets *buckets, size_t reach)
{
    if (buckets->size <= reach) {
        size_t size = 1;
        while (size <= reach)
            size *= 2;
        yard_buckets_clear(buckets);
        buckets->ring = calloc(size, sizeof *buckets->ring);
        buckets->size = buckets->ring ? size : 0;
    }
    for (size_t i = 0; i < buckets->size; i++)
        buckets->ring[i].count = 0;
    buckets->waiting = 0;
    return buckets->ring != NULL;
}
