/* Reachability with no search: a tree that numbers what is connected inside each block. */
#pragma once
#include "maps/ground/outline.h"

/* Regions that touch the block's sides are open, and are numbered before the closed ones. */
typedef struct yard_regions {
    yard_part part;
    const struct yard_regions *halves[2]; /* NULL in a tile */
    yard_outline outline;                 /* of the runs of free cells */
    uint32_t open_count;
    uint16_t cheapest, dearest; /* as in a ground tile */
    bool has_fences;
    uint32_t *region_of_run;
    uint32_t *region_from[2]; /* by each half's open region; in a tile, [0] by patch */
    uint32_t numbers[];       /* holds the three arrays */
} yard_regions;

/* These return a reference, or NULL if memory ran out. The result keeps its inputs alive. */
const yard_regions *yard_regions_of_tile(yard_parts *parts, const yard_ground *ground);
const yard_regions *yard_regions_join(yard_parts *parts, const yard_regions *first,
                                      const yard_regions *second, bool wide);

/* A number that is equal for two patches exactly if a path joins them. It is never 0. */
uint64_t yard_regions_island(const yard_regions *root, yard_block world, yard_cell tile,
                             uint16_t patch);
