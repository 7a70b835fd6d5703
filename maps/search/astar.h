/* Exact A* over the cells. */
#pragma once
#include "maps/cache/view_internal.h"
#include "maps/search/heap.h"
#include "maps/search/stop.h"
#include "maps/search/trail.h"

/* Scratch memory; a zeroed one is ready. Nodes come a tile at a time, so that a short search on a
 * large world stays small. */
typedef struct {
    YARD_ARRAY(uint32_t) page_of_tile; /* from 1; all 0 between searches */
    YARD_ARRAY(uint32_t) paged_tiles;
    YARD_ARRAY(uint64_t) nodes;
    yard_heap
        open; /* by the price of the whole path; then the rest of it, coarsely; then the cell */
} yard_astar;

void yard_astar_clear(yard_astar *search);

/* Sets `backwards` to a shortest path from `to` to `from`, two cells that a path joins.
 * YARD_STOPPED if `stop` says so; YARD_ERR_TOO_LARGE after `max_expansions` nodes. */
YARD_MUST_USE yard_status yard_astar_find(yard_astar *search, const yard_view *view, yard_cell from,
                                          yard_cell to, size_t max_expansions, yard_stop stop,
                                          yard_trail *backwards);
