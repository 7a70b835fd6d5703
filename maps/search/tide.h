/* Shortest distances from many cells over a block, a tile at a time. Inside a tile, fronts
 * advance a whole line at once, down, up, right and left, until nothing changes; the tile then
 * passes its borders to its neighbours. On open maps that is several times as fast as a flood. */
#pragma once
#include "maps/cache/view_internal.h"
#include "maps/search/heap.h"
#include "maps/search/stop.h"

typedef struct {
    uint32_t square; /* its place in `squares`, from 1; 0 if the tide has not come */
    uint32_t due;    /* its key in the queue; 0 if it is not there */
    uint64_t stale_rows, stale_columns; /* lines with marks that have not been spread */
} yard_tide_tile;

/* A zeroed one is ready for yard_tide_begin, and can be used again. */
typedef struct {
    const yard_view *view;
    yard_block block;
    yard_units units;
    YARD_ARRAY(yard_tide_tile) tiles;
    YARD_ARRAY(yard_square) squares;
    yard_heap queue;
} yard_tide;

void yard_tide_clear(yard_tide *tide);

/* These two return false if memory ran out. A source must be a free cell of the block; its
 * distance must fit a mark. */
bool yard_tide_begin(yard_tide *tide, const yard_view *view, yard_block block, yard_units units);
bool yard_tide_add_source(yard_tide *tide, yard_cell cell, uint32_t distance);

/* YARD_ERR_TOO_LARGE if a way is too dear for a mark or, with `may_give_up`, if the ways wind so
 * much that a flood is quicker. */
YARD_MUST_USE yard_status yard_tide_run(yard_tide *tide, bool may_give_up, yard_stop stop);

/* The marks of one row of a tile, or NULL if no way leads into the tile. */
const uint32_t *yard_tide_row(const yard_tide *tide, yard_cell tile, int y);
