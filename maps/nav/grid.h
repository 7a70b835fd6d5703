/* What searches read of a navigation grid. Cells here are counted from the world's top-left cell.
 */
#pragma once
#include "maps/cache/nav_data.h"
#include "maps/hierarchy/leaf.h"
#include "maps/nav/component_tree.h"
#include "maps/nav/link_edges.h"

struct yard_nav_data {
    yard_hash content; /* of the world and the profile */
    const yard_layers *layers;
    yard_nav_spec spec;
    yard_rect bounds;
    yard_grid grid; /* for cells as they are counted here */
    yard_block world;
    const yard_kernels *kernels;
    unsigned build_threads;
    const yard_nav_tile **nav_tiles; /* row by row; `component_tree` keeps them alive */
    const yard_component_tree *component_tree;
    yard_link_edges link_edges;

    const yard_nav_data
        *without_margin; /* which has the true costs: itself, unless it is YARD_WITH_WALL_MARGIN */

    /* These are NULL at the depths that lack them. */
    const struct yard_jump_tile **jumps; /* row by row; also NULL where jumps cannot be used */
    const yard_interned *jump_tree;      /* keeps them alive */
    struct yard_corner_graph *corners;
    const yard_cluster *clusters;
    const yard_leaf **leaves;           /* row by row; `clusters` keeps them alive */
    struct yard_link_graph *link_graph; /* also NULL if there are no link edges */
};

static inline yard_cell yard_nav_local(const yard_nav_data *nav, yard_cell absolute)
{
    return (yard_cell){absolute.x - nav->bounds.x, absolute.y - nav->bounds.y};
}

static inline yard_cell yard_nav_absolute(const yard_nav_data *nav, yard_cell cell)
{
    return (yard_cell){cell.x + nav->bounds.x, cell.y + nav->bounds.y};
}

static inline yard_rect yard_nav_cells(const yard_nav_data *nav)
{
    return (yard_rect){0, 0, nav->bounds.width, nav->bounds.height};
}

static inline bool yard_nav_is_hex(const yard_nav_data *nav)
{
    return yard_grid_is_hex(nav->grid);
}

static inline bool yard_nav_has_wall_margin(const yard_nav_data *nav)
{
    return nav->spec.variant == YARD_WITH_WALL_MARGIN;
}

/* Whether every free cell costs the same. */
static inline bool yard_nav_is_even(const yard_nav_data *nav)
{
    return nav->component_tree->cheapest >= nav->component_tree->highest_cost;
}

static inline int32_t yard_nav_unit_size(const yard_nav_data *nav)
{
    return (int32_t)nav->spec.profile->traits.profile.size;
}

static inline yard_diagonal yard_nav_diagonal(const yard_nav_data *nav)
{
    return yard_diagonal_for(&nav->spec);
}

/* All steps then have length 1, so a walk costs what it would at the mean of each step's cells,
 * plus half its last cell, less half its first. The same walks are shortest either way. */
static inline bool yard_nav_charges_entry(const yard_nav_data *nav)
{
    return nav->spec.profile->traits.profile.charges_entry;
}

static inline size_t yard_nav_tile_count(const yard_nav_data *nav)
{
    return (size_t)nav->world.width * (size_t)nav->world.height;
}

/* A pointer for each tile: those of `tiles`, or NULLs if that is NULL. NULL if memory ran out. */
void *yard_nav_copy_of_tiles(const yard_nav_data *nav, const void *tiles);

static inline size_t yard_nav_tile_number(const yard_nav_data *nav, yard_cell tile)
{
    return (size_t)tile.y * (size_t)nav->world.width + (size_t)tile.x;
}

static inline const yard_nav_tile *yard_nav_tile_at(const yard_nav_data *nav, yard_cell tile)
{
    return nav->nav_tiles[yard_nav_tile_number(nav, tile)];
}

/* Whether a whole row of tiles has the same grounds in both navigation grids. */
static inline bool yard_nav_has_same_row(const yard_nav_data *nav, const yard_nav_data *base,
                                         int32_t y)
{
    size_t first = yard_nav_tile_number(nav, (yard_cell){0, y});
    return memcmp(nav->nav_tiles + first, base->nav_tiles + first,
                  (size_t)nav->world.width * sizeof(void *)) == 0;
}

/* 0 if the cell is blocked. */
static inline uint32_t yard_nav_cost(const yard_nav_data *nav, yard_cell cell)
{
    return yard_nav_tile_at(nav, yard_tile_of(cell))->cost[yard_cell_index_of(cell)];
}

/* Equal for two free cells exactly if a walk, with no link, joins them; 0 for a blocked cell. */
static inline uint64_t yard_nav_component(const yard_nav_data *nav, yard_cell cell)
{
    yard_cell tile = yard_tile_of(cell);
    uint16_t local_component =
        yard_nav_tile_at(nav, tile)->local_component[yard_cell_index_of(cell)];
    return local_component == YARD_NO_LOCAL_COMPONENT
               ? 0
               : yard_component_tree_find(nav->component_tree, nav->world, tile, local_component);
}

/* The sum of the costs of a step's two cells, or 0 if it is not allowed. It starts in the world. */
static inline uint32_t yard_nav_step_edge_cost(const yard_nav_data *nav, yard_cell from,
                                               unsigned direction)
{
    yard_cell to = yard_cell_moved(from, direction, 1);
    if ((to.x | to.y) < 0)
        return 0;
    yard_cell tile = yard_tile_of((yard_cell){yard_min(from.x, to.x), yard_min(from.y, to.y)});
    const yard_nav_tile *nav_tile = yard_nav_tile_at(nav, tile);
    int cell_index = yard_cell_index(from.x - tile.x * YARD_TILE, from.y - tile.y * YARD_TILE);
    return yard_nav_tile_allows(nav_tile, cell_index, direction)
               ? (uint32_t)nav_tile->cost[cell_index] +
                     nav_tile->cost[cell_index + yard_cell_index_offset(direction)]
               : 0;
}

/* A tile that holds a cell, and the cell's cell index in it. */
typedef struct {
    yard_cell tile;
    int cell_index;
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
            holders[count++] = (yard_holder){{own.x - left, own.y - up},
                                             yard_cell_index_of(cell) +
                                                 yard_cell_index(left * YARD_TILE, up * YARD_TILE)};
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
