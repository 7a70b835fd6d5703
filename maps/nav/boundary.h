/* How a block numbers the things on its borders, be they portals or runs of free cells: first those
 * on the cut between its halves, then each side's, left to right or top to bottom. */
#pragma once
#include "maps/nav/tile.h"

#define YARD_NOT_IN_HALF UINT32_MAX

typedef struct {
    uint32_t start[YARD_SIDES + 1]; /* of each side, then the total; the cut ends at start[0] */
    uint32_t placed[2][YARD_SIDES]; /* this block's number for the first on each half's side */
} yard_boundary;

static inline uint32_t yard_boundary_cut(const yard_boundary *boundary)
{
    return boundary->start[0];
}

static inline uint32_t yard_boundary_total(const yard_boundary *boundary)
{
    return boundary->start[YARD_SIDES];
}

static inline uint32_t yard_boundary_on(const yard_boundary *boundary, unsigned side)
{
    return boundary->start[side + 1] - boundary->start[side];
}

/* The side of a half that is the cut. */
static inline yard_side yard_cut_side(bool wide, int half)
{
    if (wide)
        return half ? YARD_LEFT : YARD_RIGHT;
    return half ? YARD_TOP : YARD_BOTTOM;
}

yard_boundary yard_boundary_join(const yard_boundary *first, const yard_boundary *second,
                                 bool wide);

/* The number that a half has for one of the block's, or YARD_NOT_IN_HALF. */
static inline uint32_t yard_boundary_in_half(const yard_boundary *boundary, int half,
                                             const yard_boundary *of_half, uint32_t number)
{
    for (unsigned side = 0; side < YARD_SIDES; side++) {
        uint32_t position = number - boundary->placed[half][side];
        if (position < yard_boundary_on(of_half, side))
            return of_half->start[side] + position;
    }
    return YARD_NOT_IN_HALF;
}

/* The other way round, for one that is on a side of the half. */
static inline uint32_t yard_boundary_of_half(const yard_boundary *boundary, int half,
                                             const yard_boundary *of_half, uint32_t number)
{
    unsigned side = 0;
    while (number >= of_half->start[side + 1])
        side++;
    return boundary->placed[half][side] + number - of_half->start[side];
}
