/* Chooses the cells of a tile border through which the hierarchy's paths may cross it. */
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
 * Unless the two tiles have one cost and no going rate around is lower, the invariant of detours.h
 * holds too. `sweep` is scratch. */
uint64_t yard_portals_choose(const yard_border *border, yard_side side, const yard_kernels *kernels,
                             yard_tile_sweep *sweep);
