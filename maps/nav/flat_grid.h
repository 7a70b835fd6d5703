/* A navigation grid laid out as one array, for searches that visit all of its cells. One floor is
 * laid out row by row. Of several, only the tiles that have free cells are, each as a page of its
 * own. Either way, indexes are consecutive along a tile's row. A zeroed one is empty. */
#pragma once
#include "maps/nav/grid.h"

typedef struct {
    uint16_t cost;
    uint8_t moves; /* over ramps too */
    bool ends_a_link_edge : 1;
    bool is_irregular : 1; /* a move may leave its page */
    bool has_ramp_steps : 1;
} yard_flat_grid_cell;

typedef struct {
    const yard_nav_grid *nav;
    int32_t width; /* of a page, or else of whole tiles and the far border */
    YARD_ARRAY(yard_flat_grid_cell) cells;
    /* Both are empty for one floor. Page 0 stands for all the tiles that have no free cell. */
    YARD_ARRAY(uint32_t) page_of_tile;
    yard_tile_list tile_of_page;
} yard_flat_grid;

/* Whether laying it out would take no more than about so many cells. */
bool yard_flat_grid_fits(const yard_nav_grid *nav, size_t max_cells);

/* False if it was stopped or memory ran out. */
bool yard_flat_grid_lay_out(yard_flat_grid *grid, const yard_nav_grid *nav, yard_stop stop);
void yard_flat_grid_clear(yard_flat_grid *grid);

static inline uint32_t yard_flat_grid_index(const yard_flat_grid *grid, yard_cell cell)
{
    if (grid->page_of_tile.count == 0)
        return (uint32_t)(cell.y * grid->width + cell.x);
    return grid->page_of_tile.items[yard_nav_tile_number(grid->nav, yard_tile_of(cell))] *
               YARD_TILE_CELLS +
           (uint32_t)((cell.y & (YARD_TILE - 1)) * YARD_TILE + (cell.x & (YARD_TILE - 1)));
}

/* For the index of a free cell. */
static inline yard_cell yard_flat_grid_cell_at(const yard_flat_grid *grid, uint32_t index)
{
    if (grid->page_of_tile.count == 0)
        return (yard_cell){(int32_t)index % grid->width, (int32_t)index / grid->width};
    const yard_cell tile = grid->tile_of_page.items[index / YARD_TILE_CELLS];
    return (yard_cell){tile.x * YARD_TILE + (int32_t)(index % YARD_TILE),
                       tile.y * YARD_TILE + (int32_t)(index / YARD_TILE % YARD_TILE)};
}

/* What a move adds to the index of a cell that is not irregular. */
static inline int32_t yard_flat_grid_offset(const yard_flat_grid *grid, unsigned direction)
{
    return yard_step(direction).y * grid->width + yard_step(direction).x;
}

uint32_t yard_flat_grid_follow(const yard_flat_grid *grid, uint32_t index, unsigned direction);
