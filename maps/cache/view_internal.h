/* What searches read of a view. Cells here are counted from the world's top-left cell. */
#pragma once
#include "maps/ground/hops.h"
#include "maps/ground/regions.h"
#include "maps/hierarchy/leaf.h"
#include "maps/view.h"

struct yard_view {
    yard_hash content; /* of the world and the profile */
    const yard_layers *layers;
    yard_view_spec spec;
    yard_rect bounds;
    yard_grid grid; /* for cells as they are counted here */
    yard_block world;
    const yard_kernels *kernels;
    unsigned build_threads;
    const yard_ground **grounds; /* row by row; `regions` keeps them alive */
    const yard_regions *regions;
    yard_hops hops;

    const yard_view *unsteered; /* which has the true costs: itself, unless it is YARD_STEERING */

    /* These are NULL at the depths that lack them. */
    const struct yard_jump_tile **jumps; /* row by row; also NULL where jumps cannot be used */
    const yard_part *jump_tree;          /* keeps them alive */
    struct yard_corner_graph *corners;
    const yard_cluster *clusters;
    const yard_leaf **leaves;     /* row by row; `clusters` keeps them alive */
    struct yard_transit *transit; /* also NULL if there are no hops */
};

static inline yard_cell yard_view_local(const yard_view *view, yard_cell absolute)
{
    return (yard_cell){absolute.x - view->bounds.x, absolute.y - view->bounds.y};
}

static inline yard_cell yard_view_absolute(const yard_view *view, yard_cell cell)
{
    return (yard_cell){cell.x + view->bounds.x, cell.y + view->bounds.y};
}

static inline yard_rect yard_view_cells(const yard_view *view)
{
    return (yard_rect){0, 0, view->bounds.width, view->bounds.height};
}

static inline bool yard_view_is_hex(const yard_view *view)
{
    return yard_grid_is_hex(view->grid);
}

static inline bool yard_view_steers(const yard_view *view)
{
    return view->spec.manner == YARD_STEERING;
}

/* Whether every free cell costs the same. */
static inline bool yard_view_is_even(const yard_view *view)
{
    return view->regions->cheapest >= view->regions->dearest;
}

static inline int32_t yard_view_unit_size(const yard_view *view)
{
    return (int32_t)view->spec.profile->traits.profile.size;
}

static inline yard_diagonal yard_view_diagonal(const yard_view *view)
{
    return yard_diagonal_for(&view->spec);
}

/* All steps then have length 1, so a walk costs what it would at the mean of each step's cells,
 * plus half its last cell, less half its first. The same walks are shortest either way. */
static inline bool yard_view_charges_entry(const yard_view *view)
{
    return view->spec.profile->traits.profile.charges_entry;
}

static inline size_t yard_view_tile_count(const yard_view *view)
{
    return (size_t)view->world.width * (size_t)view->world.height;
}

/* A pointer for each tile: those of `tiles`, or NULLs if that is NULL. NULL if memory ran out. */
void *yard_view_copy_of_tiles(const yard_view *view, const void *tiles);

static inline size_t yard_view_tile_number(const yard_view *view, yard_cell tile)
{
    return (size_t)tile.y * (size_t)view->world.width + (size_t)tile.x;
}

static inline const yard_ground *yard_view_ground(const yard_view *view, yard_cell tile)
{
    return view->grounds[yard_view_tile_number(view, tile)];
}

/* Whether a whole row of tiles has the same grounds in both views. */
static inline bool yard_view_has_same_row(const yard_view *view, const yard_view *base, int32_t y)
{
    size_t first = yard_view_tile_number(view, (yard_cell){0, y});
    return memcmp(view->grounds + first, base->grounds + first,
                  (size_t)view->world.width * sizeof(void *)) == 0;
}

/* 0 if the cell is blocked. */
static inline uint32_t yard_view_cost(const yard_view *view, yard_cell cell)
{
    return yard_view_ground(view, yard_tile_of(cell))->cost[yard_spot_of(cell)];
}

/* Equal for two free cells exactly if a walk, with no link, joins them; 0 for a blocked cell. */
static inline uint64_t yard_view_island(const yard_view *view, yard_cell cell)
{
    yard_cell tile = yard_tile_of(cell);
    uint16_t patch = yard_view_ground(view, tile)->patch[yard_spot_of(cell)];
    return patch == YARD_NO_PATCH ? 0
                                  : yard_regions_island(view->regions, view->world, tile, patch);
}

/* The sum of the costs of a step's two cells, or 0 if it is not allowed. It starts in the world. */
static inline uint32_t yard_view_step_toll(const yard_view *view, yard_cell from,
                                           unsigned direction)
{
    yard_cell to = yard_cell_moved(from, direction, 1);
    if ((to.x | to.y) < 0)
        return 0;
    yard_cell tile = yard_tile_of((yard_cell){yard_min(from.x, to.x), yard_min(from.y, to.y)});
    const yard_ground *ground = yard_view_ground(view, tile);
    int spot = yard_spot(from.x - tile.x * YARD_TILE, from.y - tile.y * YARD_TILE);
    return yard_ground_allows(ground, spot, direction)
               ? (uint32_t)ground->cost[spot] + ground->cost[spot + yard_spot_offset(direction)]
               : 0;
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

/* Appends those tiles. False if memory ran out. */
static inline bool yard_list_holders(yard_tile_list *tiles, yard_cell cell)
{
    yard_holder holders[4];
    int count = yard_holders_of(cell, holders);
    for (int i = 0; i < count; i++)
        if (!YARD_PUSH(*tiles, holders[i].tile))
            return false;
    return true;
}
