/* Chooses the cells of a tile border through which the hierarchy's paths may cross it. */
#pragma once
#include "maps/hierarchy/detours.h"

/* All that decides a border's portals. */
typedef struct {
    const yard_ground *before, *after; /* to its left or above it, and the other */
    yard_surroundings around;
} yard_border;

/* A bit for each position along the border that is a portal. `side` is that of `before`. Every free
 * cell of the border is connected to a portal inside each of the two tiles, so no way is lost.
 * Unless the two tiles have one cost and nothing around is cheaper, the invariant of detours.h
 * holds too. `sweep` is scratch. */
uint64_t yard_portals_choose(const yard_border *border, yard_side side, const yard_kernels *kernels,
                             yard_sweep *sweep);
