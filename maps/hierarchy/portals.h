/* Chooses a border's portals: the cells at which the hierarchy's paths may cross it, which HPA*
 * calls transitions. As there, a short run of free cells gets one in its middle, and a long run
 * gets its ends and some between. Those are the preferred cells, and on open, even ground they are
 * the portals.
 *
 * Tables grow with the square of the number of portals, so elsewhere they are rationed: one stands
 * in for all the nearby cells that are connected to it close to the border. Where costs vary,
 * portals go first where cheap ways cross (crossings.h), and then where detours would be too long
 * (detours.h). */
#pragma once
#include "maps/hierarchy/detours.h"

/* Whether a tile has a blocked cell or a fence. */
static inline bool yard_has_obstacles(const yard_nav_tile *tile)
{
    uint32_t always_free = UINT32_MAX;
    for (int y = 0; y < YARD_TILE; y++)
        always_free &= tile->free_rows[y];
    return always_free != UINT32_MAX || tile->has_fences;
}

/* All that decides a border's portals. */
typedef struct {
    const yard_nav_tile *before, *after; /* to its left or above it, and the other */
    yard_surroundings around;
    bool tries_clutter; /* choose among obstacles by trying trips, as where costs differ */
} yard_border;

/* A bit for each position along the border that is a portal. `side` is that of `before`. Every free
 * cell of the border is connected to a portal inside each of the two tiles, so no way is lost.
 * Unless the two tiles have one cost and no crossing cost around is lower, the invariant of
 * detours.h holds too. `sweep` is scratch. */
uint64_t yard_portals_choose(const yard_border *border, yard_side side, const yard_kernels *kernels,
                             yard_tile_sweep *sweep);
