/* How a block numbers the things on its borders, be they portals or runs of free cells: first those
 * on the seam between its halves, then each side's, left to right or top to bottom. */
#pragma once
#include "maps/ground/ground.h"

#define YARD_NOT_IN_HALF UINT32_MAX

typedef struct {
    uint32_t start[YARD_SIDES + 1]; /* of each side, then the total; the seam ends at start[0] */
    uint32_t placed[2][YARD_SIDES]; /* this block's number for the first on each half's side */
} yard_outline;

static inline uint32_t yard_outline_seam(const yard_outline *outline)
{
    return outline->start[0];
}

static inline uint32_t yard_outline_total(const yard_outline *outline)
{
    return outline->start[YARD_SIDES];
}

static inline uint32_t yard_outline_on(const yard_outline *outline, unsigned side)
{
    return outline->start[side + 1] - outline->start[side];
}

/* The side of a half that is the seam. */
static inline yard_side yard_seam_side(bool wide, int half)
{
    if (wide)
        return half ? YARD_LEFT : YARD_RIGHT;
    return half ? YARD_TOP : YARD_BOTTOM;
}

yard_outline yard_outline_join(const yard_outline *first, const yard_outline *second, bool wide);

/* The number that a half has for one of the block's, or YARD_NOT_IN_HALF. */
static inline uint32_t yard_outline_in_half(const yard_outline *outline, int half,
                                            const yard_outline *of_half, uint32_t number)
{
    for (unsigned side = 0; side < YARD_SIDES; side++) {
        uint32_t position = number - outline->placed[half][side];
        if (position < yard_outline_on(of_half, side))
            return of_half->start[side] + position;
    }
    return YARD_NOT_IN_HALF;
}

/* The other way round, for one that is on a side of the half. */
static inline uint32_t yard_outline_of_half(const yard_outline *outline, int half,
                                            const yard_outline *of_half, uint32_t number)
{
    unsigned side = 0;
    while (number >= of_half->start[side + 1])
        side++;
    return outline->placed[half][side] + number - of_half->start[side];
}
