/* One tile's side of a border. Positions run along the border, and rows away from it. */
#pragma once
#include "maps/nav/tile.h"

typedef struct {
    const yard_nav_tile *nav_tile;
    yard_side side;
    unsigned along, inwards;
} yard_border_strip;

static inline yard_border_strip yard_strip_of(const yard_nav_tile *tile, yard_side side)
{
    static const unsigned inwards[YARD_SIDES] = {YARD_SOUTH, YARD_WEST, YARD_NORTH, YARD_EAST};
    return (yard_border_strip){tile, side, yard_side_direction(side), inwards[side]};
}

static inline int yard_strip_cell_index(const yard_border_strip *strip, int position, int row)
{
    return yard_side_cell_index(strip->side, position) +
           row * yard_cell_index_offset(strip->inwards);
}

/* 0 if the cell is blocked. */
static inline uint32_t yard_strip_cost(const yard_border_strip *strip, int position, int row)
{
    return strip->nav_tile->cost[yard_strip_cell_index(strip, position, row)];
}
