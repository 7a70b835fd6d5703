/* Bounds the detours that portals force on paths where costs differ.
 *
 * A long trip costs at least what it takes to get YARD_NEAR_TILES tiles' width away at the
 * crossing costs (nav/tile.h) of the surroundings. Shorter trips are searched cell by cell, so
 * portals need only serve the long ones.
 *
 * The invariant: take any free cell of the border, and any cell on the perimeter of either tile.
 * Going from the first to the second by way of some portal, reached inside the other tile, adds at
 * most 1/YARD_DETOUR_SHARE of the least that a long trip through those two cells can cost.
 *
 * So the walk to a portal is bounded by its cost and not by its length. Expensive ground gets close
 * portals if cheap ground is near, since a few steps on it can then be most of a trip's cost. */
#pragma once
#include "maps/hierarchy/perimeter.h"

enum { YARD_NEAR_TILES = 4, YARD_DETOUR_SHARE = 12, YARD_FOUR_MOVE_SHARE = 16 };

/* The lowest crossing cost of the tiles that a trip from a border can be in during its first
 * YARD_TILE steps, its next YARD_TILE, and so on. */
typedef struct {
    uint16_t rates[YARD_NEAR_TILES];
    uint16_t share; /* YARD_DETOUR_SHARE, or the stricter one of a world with no diagonals */
} yard_surroundings;

/* `portals`, a bit for each position, with those added that the invariant needs. */
uint64_t yard_detours_bound(const yard_perimeter perimeters[2], yard_surroundings around,
                            uint64_t portals, const yard_kernels *kernels);
