/* The visibility graph, with only the edges that a taut path can use: those that pass both of their
 * corners without pointing into either. A path keeps to one quadrant of directions as it rounds a
 * corner, so each has two lists, one for each way past it.
 *
 * A list is found when any thread first needs it. It records the tiles that it depends on and their
 * content, so a later version of the world takes over every list that its edits did not touch. */
#pragma once
#include "maps/search/visibility/scan.h"

typedef struct {
    int16_t x, y;  /* the corner that it leads to */
    uint16_t slot; /* in that one's tile: the list to go on by */
} yard_corner_edge;

typedef struct {
    atomic_uint references;
    uint32_t count;
    yard_block tiles;
    uint64_t content;
    /* 1 if a path turns clockwise round the corner, -1 if anticlockwise, and 0 at a pinch, where it
     * may turn either way. */
    int winding;
    yard_corner_edge edges[]; /* the sharpest turn round the corner first */
} yard_corner_list;

/* The corners that have the coordinates of one tile's cells. The nth in reading order has the slots
 * 2n, for going down past it, and 2n + 1, for going up. */
typedef struct {
    atomic_uint references;
    uint32_t slot_count;
    uint32_t rows[YARD_TILE];
    uint32_t falling[YARD_TILE]; /* those whose blocked cell is to the north-west or south-east */
    uint16_t first_of_row[YARD_TILE];
    _Atomic(yard_corner_list *) lists[];
} yard_corner_tile;

typedef struct {
    const yard_nav_grid *grid; /* which must outlive it */
    atomic_size_t *account;
    size_t own_bytes;
    _Atomic(yard_corner_tile *) *tiles;
    yard_corner_tile **inherited; /* each tile as an earlier version had it, or NULL */
    uint64_t *sums;               /* of a hash of each tile, over all above and left */
} yard_corner_graph;

/* `base` is the graph of a navigation grid with the same size and rules, or NULL. It adds the
 * memory that it takes, now or later, to *account. NULL if memory ran out. */
yard_corner_graph *yard_corner_graph_create(const yard_nav_grid *nav, const yard_corner_graph *base,
                                            atomic_size_t *account);

/* Accepts NULL. */
void yard_corner_graph_destroy(yard_corner_graph *graph);

/* These two return NULL if memory ran out. */
const yard_corner_tile *yard_corners_in(const yard_corner_graph *graph, yard_cell tile);
const yard_corner_list *yard_corner_edges(const yard_corner_graph *graph, yard_scan *scan,
                                          const yard_corner_tile *tile, yard_corner_edge corner);

/* The slot for a path that passes a corner going this way. */
uint16_t yard_corner_slot(const yard_corner_tile *tile, yard_cell corner, yard_point heading);
