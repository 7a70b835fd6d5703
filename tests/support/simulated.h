/* Simulated maps and edits, each a function of its seed. */
#pragma once
#include "maps/world/change.h"
#include "tests/support/grid.h"
#include "tests/support/rng.h"

typedef enum {
    LAND_OPEN,
    LAND_SCATTERED_10, /* the percentage of cells that are walls */
    LAND_SCATTERED_25,
    LAND_SCATTERED_40, /* falls apart into many regions */
    LAND_ROOMS,
    LAND_MAZE,
    LAND_ROADS, /* cheap roads over fields, swamps and ponds */
    LAND_RANDOM_COSTS,
    LAND_BIOMES, /* plains, forest, hills and lakes, mingling at their edges */
    LAND_SLOPES, /* rolling hills: the steeper the more expensive, up to cliffs */
    LAND_COUNT,
} land;

const char *land_name(land kind);

/* Whether every free cell costs the same. */
bool land_is_uniform(land kind);

grid simulated_map(land kind, yard_rect bounds, rng *random);
yard_snapshot *simulated_world(land kind, yard_rect bounds, rng *random);

/* Sides from 1 to `max_side`, often right at a tile's edge; an origin that is often not 0. */
yard_rect simulated_bounds(int32_t max_side, rng *random);

/* Its shape borrows `points`, so it must stay where it was made. */
typedef struct {
    yard_change change;
    yard_absolute_cell points[6];
} simulated_change;

/* Any shape, often on a tile's border or over the world's edge: a wall, open ground or a cost. */
void simulate_change(yard_rect bounds, rng *random, simulated_change *out);

/* Replaces *world with its next version, one to three simulated changes later. */
void simulate_edit(yard_snapshot **world, rng *random);
