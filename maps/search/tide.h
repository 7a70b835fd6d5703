/* Shortest distances from many cells over a block, a tile at a time. Inside a tile, fronts
 * advance a whole line at once, down, up, right and left, until nothing changes; the tile then
 * passes its borders to its neighbours. On open maps that is several times as fast as a flood. */
#pragma once
#include "maps/base/heap.h"
#include "maps/search/cell_set.h"
#include "maps/search/stop.h"

typedef struct {
    uint32_t square; /* its place in `squares`, from 1; 0 if the tide has not come */
    uint32_t due;    /* its key in the queue; 0 if it is not there */
    uint32_t
        least; /* in an aimed tide, while it is due: no way to the aim by its news is shorter */
    uint64_t stale_rows, stale_columns; /* lines with marks that have not been spread */
} yard_tide_tile;

/* Their ratio is √2 to two parts in a million. A unit is then worth this price, or a shade less. */
enum { YARD_FINE_STRAIGHT = 816, YARD_FINE_DIAGONAL = 1154, YARD_FINE_PRICE = 1154 };

static inline yard_units yard_fine_units(bool is_hex)
{
    return (yard_units){YARD_FINE_STRAIGHT, is_hex ? YARD_FINE_STRAIGHT : YARD_FINE_DIAGONAL};
}

/* Keeps a tide to the tiles that a way to one cell could pass, as A* would. Marks are
 * then exact on every such way that is within the bound, and too high or missing elsewhere. */
typedef struct {
    yard_cell cell;
    uint32_t bound;     /* 0 if the tide is not aimed */
    bool only_shortest; /* lower the bound to the cell's own distance */
    size_t max_visits;
} yard_tide_aim;

/* A zeroed one is ready for yard_tide_begin, and can be used again. */
typedef struct {
    const yard_view *view;
    yard_block block;
    yard_units units;
    yard_tide_aim aim; /* set it, if at all, after yard_tide_begin */
    YARD_ARRAY(yard_tide_tile) tiles;
    YARD_ARRAY(yard_square) squares;
    yard_heap queue;
} yard_tide;

void yard_tide_clear(yard_tide *tide);

/* These three return false if memory ran out. A source must be a free cell of the block; its
 * distance must fit a mark. */
bool yard_tide_begin(yard_tide *tide, const yard_view *view, yard_block block, yard_units units);
bool yard_tide_add_source(yard_tide *tide, yard_cell cell, uint32_t distance);

/* Those in the block. For units that pay on entry, each starts at half its cost. */
bool yard_tide_add_goals(yard_tide *tide, const yard_cell_set *goals);

/* YARD_ERR_TOO_LARGE if a way is too dear for a mark or, with `may_give_up`, if the ways wind so
 * much that a flood is quicker; also past the aim's `max_visits`. */
YARD_MUST_USE yard_status yard_tide_run(yard_tide *tide, bool may_give_up, yard_stop stop);

/* Makes an aimed tide that has run ready to run again, to another aim or to none, keeping what it
 * has found. False if memory ran out. */
bool yard_tide_aim_again(yard_tide *tide, yard_tide_aim aim);

/* The marks of one row of a tile, or NULL if no way leads into the tile. */
const uint32_t *yard_tide_row(const yard_tide *tide, yard_cell tile, int y);

/* The least that any tile of the block has for a cell of the world. */
uint32_t yard_tide_mark(const yard_tide *tide, yard_cell cell);
