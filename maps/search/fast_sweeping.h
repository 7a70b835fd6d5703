/* Shortest distances from many cells over a block, by fast sweeping: Gauss-Seidel passes in
 * alternating directions, until nothing changes. Ours solves the grid's own shortest paths, not the
 * eikonal equation, and works a tile at a time. Inside a tile a whole line advances at once, down,
 * up, right and left; the tile then passes its borders to its neighbours, which wait in a priority
 * queue, and its ramp steps to the tiles above and below. On open maps that is several times as
 * fast as Dijkstra.
 *
 * Invariant: a label is the length of a real way, and only falls. One that has not been offered to
 * its neighbours lies on a stale line, so all are exact when no line is stale. */
#pragma once
#include "maps/base/distance.h"
#include "maps/base/heap.h"
#include "maps/base/stop.h"
#include "maps/kernels/kernels.h"
#include "maps/search/heuristic.h"

typedef struct {
    yard_cell place;       /* in the stack */
    uint32_t number;       /* its place in `slots` */
    uint32_t page;         /* its place in `pages`, from 1; 0 until it needs one */
    uint32_t due;          /* its key in the queue; 0 if it is not there */
    uint32_t min;          /* while it is due: no way to the target by its new labels is shorter */
    uint32_t first_exit;   /* a link edge that ends in it, from 1; 0 if none does */
    uint8_t untaken_sides; /* a bit for each whose labels are still only in the neighbour's page */
    uint64_t stale_rows, stale_columns; /* lines with labels that have not been spread */
} yard_sweeping_tile;

static inline yard_units yard_fine_units(bool is_hex)
{
    return (yard_units){YARD_FINE_STRAIGHT, is_hex ? YARD_FINE_STRAIGHT : YARD_FINE_DIAGONAL};
}

/* Keeps a fast sweep to the tiles that a way to one cell could pass, as A* would. Labels are
 * then exact on every such way that is within the bound, and too high or missing elsewhere. */
typedef struct {
    yard_cell cell;
    uint32_t bound;     /* 0 for no target */
    bool only_shortest; /* lower the bound to the cell's own distance */
    size_t max_visits;
} yard_sweeping_target;

enum { YARD_MAX_RINGS = 128 };

/* A lower bound on the way from a cell to the target: see sweeping/estimate.c. */
typedef struct {
    yard_cell centre;     /* the target, on floor 0 */
    int64_t along, aside; /* for each step along the farther axis and the nearer */
    int32_t rings;        /* negative until it is set for the target */
    uint32_t surcharges[YARD_MAX_RINGS + 1]; /* by ring, up to `rings` */
} yard_sweeping_estimates;

typedef struct {
    uint32_t next_exit; /* another edge that ends in the same tile, from 1; 0 after the last */
    uint32_t distance;  /* to which it last lowered its entry, or YARD_FAR */
} yard_sweeping_link;

/* A zeroed one is ready for yard_sweeping_begin, and can be used again. */
typedef struct {
    const yard_nav_grid *nav;
    const yard_kernels *kernels;
    yard_block block; /* of columns */
    yard_units units;
    yard_sweeping_target target;          /* set it, if at all, after yard_sweeping_begin */
    YARD_ARRAY(yard_sweeping_tile) tiles; /* those that it has touched */
    /* For each tile of the block, floor by floor, its place in `tiles` from 1, or 0. */
    YARD_ARRAY(uint32_t) slots;
    YARD_ARRAY(yard_padded_tile) pages;
    yard_heap queue;
    yard_cell first_source;
    uint32_t highest_entry; /* of the labels that tiles have been given */
    yard_sweeping_estimates rest;
    YARD_ARRAY(yard_sweeping_link) links; /* for each link edge; empty unless they are taken */
    yard_heuristic from_target;           /* by way of those */
    bool has_met_edge;     /* it visited a tile beside one of the world that the block leaves out */
    bool has_skipped_link; /* the way through one was too expensive for a label */
} yard_sweeping;

void yard_sweeping_clear(yard_sweeping *sweeping);
/* Clears it if it has grown unusually large. */
void yard_sweeping_trim(yard_sweeping *sweeping);

/* These three return false if memory ran out. A sweep covers the columns of a block's tiles, on all
 * floors. A source must be a free cell of those; its distance must fit a label. */
bool yard_sweeping_begin(yard_sweeping *sweeping, const yard_nav_grid *nav,
                         const yard_kernels *kernels, yard_block block, yard_units units);
bool yard_sweeping_add_source(yard_sweeping *sweeping, yard_cell cell, uint32_t distance);

/* What a sweep leaves out of a link edge's fixed cost, which it rounds down to fine units. */
static inline int64_t yard_sweeping_rounding(const yard_link_edge *edge)
{
    return yard_link_edge_fixed_cost(edge) % YARD_FINE_FIXED_COST;
}

/* Makes a sweep of the whole world in fine units take links. Its target, if any, is set and cannot
 * then change. `source` is near its sources. False if it is stopped or memory ran out. */
bool yard_sweeping_take_links(yard_sweeping *sweeping, yard_cell source, yard_stop stop);

/* Whether the way from a link edge's entry takes it, in a sweep that takes links. */
bool yard_sweeping_takes(const yard_sweeping *sweeping, uint32_t edge);

/* Whether the way from a cell takes a link edge there, and which. */
bool yard_sweeping_link_from(const yard_sweeping *sweeping, yard_cell cell, uint32_t *edge);

/* What a goal's label starts at, in units of which a step has `straight`: its bias and, for units
 * that pay on entry, half its cost. */
uint32_t yard_goal_distance(const yard_nav_grid *nav, const yard_cell_set *goals, yard_cell goal,
                            uint32_t straight);

/* Whether the way from a cell with this label ends there. It leads on from a goal whose bias is
 * more than the way to another. */
bool yard_label_ends_at(const yard_nav_grid *nav, const yard_cell_set *goals, yard_cell cell,
                        uint32_t label, uint32_t straight);

/* Those in the block. */
bool yard_sweeping_add_goals(yard_sweeping *sweeping, const yard_cell_set *goals, yard_stop stop);

/* YARD_GAVE_UP if a way is too expensive for a label or, with `may_give_up`, if the ways wind
 * so much that a bucket Dijkstra is quicker; also past the target's `max_visits`. */
YARD_MUST_USE yard_status yard_sweeping_run(yard_sweeping *sweeping, bool may_give_up,
                                            yard_stop stop);

/* After a run with a target, makes it ready to run on to another target or to none, keeping what it
 * has found. False if memory ran out. */
bool yard_sweeping_retarget(yard_sweeping *sweeping, yard_sweeping_target target);

/* The labels of one row of a tile, or NULL if the sweep has not reached the tile. */
const uint32_t *yard_sweeping_row(const yard_sweeping *sweeping, yard_cell tile, int y);

/* The least that any tile of the block has for a cell of the world. */
uint32_t yard_sweeping_label(const yard_sweeping *sweeping, yard_cell cell);

static inline bool yard_sweeping_ends_at(const yard_sweeping *sweeping, const yard_cell_set *goals,
                                         yard_cell cell)
{
    return yard_cell_set_holds(goals, cell) &&
           yard_label_ends_at(sweeping->nav, goals, cell, yard_sweeping_label(sweeping, cell),
                              sweeping->units.straight);
}
