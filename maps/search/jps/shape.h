/* Where one tile's jump points are. A jump point is a cell at which a shortest path that takes its
 * diagonals first may have to turn. They are found from the allowed moves alone, so fences, large
 * units and the three rules that have diagonals need nothing of their own. To a run, a ramp is a
 * fence, and a cell with a ramp step is a jump point from every side. */
#pragma once
#include "maps/nav/grid.h"

enum { YARD_STRAIGHTS = 4 };

/* Arrays are by direction / 2. A straight direction's have a word for each row or column, with its
 * cells in the order that the direction meets them. */
typedef struct {
    yard_interned interned;
    bool has_diagonal_points;
    struct {
        uint32_t walls; /* cells with no move on */
        uint32_t jump_points;
    } lines[YARD_STRAIGHTS][YARD_TILE];
    /* By row, left to right. */
    uint32_t diagonal_walls[YARD_STRAIGHTS][YARD_TILE], diagonal_points[YARD_STRAIGHTS][YARD_TILE];
    uint32_t ramp_ends[YARD_TILE];       /* the cells that have a ramp step */
    uint8_t moves[YARD_TILE][YARD_TILE]; /* those that leave the tile too */
} yard_jump_shape;

/* A reference. It depends on the navigation tile and the three to its left and above it. NULL if
 * memory ran out. */
const yard_jump_shape *yard_jump_shape_derive(yard_interner *interner, const yard_nav_grid *nav,
                                              yard_cell tile);

/* Where a straight run must stop. */
static inline uint32_t yard_jump_stops(const yard_jump_shape *shape, unsigned straight, int line)
{
    return shape->lines[straight][line].walls | shape->lines[straight][line].jump_points;
}

static inline unsigned yard_turned(unsigned direction, int eighths)
{
    return (direction + (unsigned)(eighths + YARD_DIRECTIONS)) % YARD_DIRECTIONS;
}

/* The rules take a bit, or a word of them, for each move that they ask about. */

/* After a straight step: the move aside is forced unless the cell before could cut across to there.
 * So is the diagonal on that side, also if the way by the side cell is shut. */
static inline uint32_t yard_forces_aside(uint32_t aside, uint32_t cut)
{
    return aside & ~cut;
}

static inline uint32_t yard_forces_diagonal(uint32_t diagonal, uint32_t aside, uint32_t cut)
{
    return diagonal & ~(cut & aside);
}

/* After a diagonal step: one at right angles is forced if the cell behind it is shut. */
static inline uint32_t yard_forces_across(uint32_t across, uint32_t behind)
{
    return across & ~behind;
}
