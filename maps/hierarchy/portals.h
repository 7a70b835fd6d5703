/* Chooses the cells of a tile border through which the hierarchy's paths may cross it. */
#pragma once
#include "maps/kernels/kernels.h"

/* A bit for each position along the border that is a portal. `before` is the tile to its left or
 * above it, and `side` is that tile's side. Every free cell of the border is connected to a portal
 * inside each of the two tiles, so no way is lost. `sweep` is scratch. */
uint64_t yard_portals_choose(const yard_ground *before, const yard_ground *after, yard_side side,
                             const yard_kernels *kernels, yard_sweep *sweep);
