/* One tile's side of a border. Positions run along the border, and rows away from it. */
#pragma once
#include "maps/ground/ground.h"

typedef struct {
    const yard_nav_tile *nav_tile;
    yard_side side;
    unsigned along, inwards;
} yard_bank;

static inline yard_bank yard_bank_of(const yard_nav_tile *nav_tile, yard_side side)
{
    static const unsigned inwards[YARD_SIDES] = {YARD_SOUTH, YARD_WEST, YARD_NORTH, YARD_EAST};
    return (yard_bank){nav_tile, side, yard_side_direction(side), inwards[side]};
}

static inline int yard_bank_cell_index(const yard_bank *bank, int position, int row)
{
    return yard_side_cell_index(bank->side, position) + row * yard_cell_index_offset(bank->inwards);
}

/* 0 if the cell is blocked. */
static inline uint32_t yard_bank_cost(const yard_bank *bank, int position, int row)
{
    return bank->nav_tile->cost[yard_bank_cell_index(bank, position, row)];
}
