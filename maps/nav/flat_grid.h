/* A navigation grid laid out as one array, for searches that visit all of its cells. A zeroed one
 * is empty. */
#pragma once
#include "maps/nav/grid.h"

typedef struct {
    uint16_t cost;
    uint8_t moves;
    bool ends_a_link_edge;
} yard_flat_grid_cell;

typedef struct {
    int32_t width; /* whole tiles, and the far border */
    YARD_ARRAY(yard_flat_grid_cell) cells;
} yard_flat_grid;

/* False if it was stopped or memory ran out. */
bool yard_flat_grid_lay_out(yard_flat_grid *grid, const yard_nav_grid *nav, yard_stop stop);

static inline uint32_t yard_flat_grid_index(const yard_flat_grid *grid, yard_cell cell)
{
    return (uint32_t)(cell.y * grid->width + cell.x);
}

static inline int32_t yard_flat_grid_offset(const yard_flat_grid *grid, unsigned direction)
{
    return yard_step(direction).y * grid->width + yard_step(direction).x;
}

static inline yard_cell yard_flat_grid_cell_at(const yard_flat_grid *grid, uint32_t index)
{
    return (yard_cell){(int32_t)index % grid->width, (int32_t)index / grid->width};
}
