/* What searches read of a view. Cells here are counted from the world's top-left cell. */
#pragma once
#include "maps/ground/regions.h"
#include "maps/hierarchy/leaf.h"
#include "maps/view.h"

struct yard_view {
    yard_hash content; /* of the bounds and the cells */
    yard_rect bounds;
    yard_block world;
    const yard_kernels *kernels;
    const yard_ground **grounds; /* row by row; `regions` keeps them alive */
    const yard_regions *regions;
    const yard_cluster *clusters; /* NULL at depth YARD_VIEW_REGIONS */
    const yard_leaf **leaves;     /* row by row; `clusters` keeps them alive */
};

static inline yard_cell yard_view_local(const yard_view *view, yard_cell absolute)
{
    return (yard_cell){absolute.x - view->bounds.x, absolute.y - view->bounds.y};
}

static inline size_t yard_view_tile_count(const yard_view *view)
{
    return (size_t)view->world.width * (size_t)view->world.height;
}

static inline size_t yard_view_tile_number(const yard_view *view, yard_cell tile)
{
    return (size_t)tile.y * (size_t)view->world.width + (size_t)tile.x;
}

static inline const yard_ground *yard_view_ground(const yard_view *view, yard_cell tile)
{
    return view->grounds[yard_view_tile_number(view, tile)];
}

/* 0 if the cell is blocked. */
static inline uint32_t yard_view_cost(const yard_view *view, yard_cell cell)
{
    return yard_view_ground(view, yard_tile_of(cell))->cost[yard_spot_of(cell)];
}

/* Equal for two free cells exactly if a path joins them; 0 for a blocked cell. */
static inline uint64_t yard_view_island(const yard_view *view, yard_cell cell)
{
    yard_cell tile = yard_tile_of(cell);
    uint16_t patch = yard_view_ground(view, tile)->patch[yard_spot_of(cell)];
    return patch == YARD_NO_PATCH ? 0
                                  : yard_regions_island(view->regions, view->world, tile, patch);
}

/* A tile that holds a cell, and the cell's spot in it. */
typedef struct {
    yard_cell tile;
    int spot;
} yard_holder;

/* A cell on a border is in two tiles, and one on a corner in four. Its own tile comes first. */
static inline int yard_holders_of(yard_cell cell, yard_holder holders[4])
{
    yard_cell own = yard_tile_of(cell);
    int in_left = cell.x > 0 && cell.x % YARD_TILE == 0;
    int in_upper = cell.y > 0 && cell.y % YARD_TILE == 0;
    int count = 0;
    for (int up = 0; up <= in_upper; up++)
        for (int left = 0; left <= in_left; left++)
            holders[count++] =
                (yard_holder){{own.x - left, own.y - up},
                              yard_spot_of(cell) + yard_spot(left * YARD_TILE, up * YARD_TILE)};
    return count;
}
