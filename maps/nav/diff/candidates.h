/* The tiles whose cost rasters can differ between two versions of a world that have the same
 * bounds, floors and grid. Finding them takes time in proportion to the edits, unless the profile
 * has changed. */
#pragma once
#include "maps/base/stop.h"
#include "maps/nav/diff/side.h"

enum { YARD_MAX_TILES_A_SIDE = YARD_MAX_SIDE / YARD_TILE };

/* A bit for each tile of a floor of the largest world, row by row. */
typedef struct {
    uint64_t words[YARD_MAX_TILES_A_SIDE * YARD_MAX_TILES_A_SIDE / 64];
} yard_floor_tiles;

/* A zeroed one is empty. Tiles are counted on their own floor. */
typedef struct {
    yard_floor_tiles *floors[YARD_MAX_FLOORS]; /* NULL for one that has none */
} yard_tile_set;

void yard_tile_set_clear(yard_tile_set *set);

static inline bool yard_tile_set_has(const yard_tile_set *set, yard_cell tile, int32_t floor)
{
    int32_t number = tile.y * YARD_MAX_TILES_A_SIDE + tile.x;
    return set->floors[floor] && set->floors[floor]->words[number / 64] >> number % 64 & 1;
}

/* Adds them to `tiles`. False if memory ran out or it was stopped. */
bool yard_diff_candidates(yard_diff_side before, yard_diff_side after, yard_stop stop,
                          yard_tile_set *tiles);
