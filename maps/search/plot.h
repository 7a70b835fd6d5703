/* A world's ground laid out as one array, for searches that visit all
 * of its cells. A zeroed one is empty. */
#pragma once
#include "maps/cache/view_internal.h"

typedef struct {
    uint16_t cost;
    uint8_t moves;
    bool ends_a_link_edge;
} yard_plot_cell;

typedef struct {
    int32_t width; /* whole tiles, and the far border */
    uint32_t cheapest;
    YARD_ARRAY(yard_plot_cell) cells;
} yard_plot;

/* False if memory ran out. */
bool yard_plot_lay_out(yard_plot *plot, const yard_nav_data *nav);

static inline uint32_t yard_plot_index(const yard_plot *plot, yard_cell cell)
{
    return (uint32_t)(cell.y * plot->width + cell.x);
}

static inline int32_t yard_plot_offset(const yard_plot *plot, unsigned direction)
{
    return yard_step(direction).y * plot->width + yard_step(direction).x;
}

static inline yard_cell yard_plot_cell_at(const yard_plot *plot, uint32_t index)
{
    return (yard_cell){(int32_t)index % plot->width, (int32_t)index / plot->width};
}
