/* An island is walkable ground that steps join, and that no step leaves. */
#pragma once
#include "bake/spans.h"

typedef struct {
    size_t count, cells; /* of those that are kept */
    size_t largest;      /* its cells */
    size_t dropped, dropped_cells;
} yard_islands;

/* Drops the islands that are too small or too narrow for the agent, such as the tops of tables and
 * walls: their spans lose their steps, and get a clearance of 0. False if memory ran out. */
bool yard_islands_sift(yard_level *level, const yard_bake_options *options, uint8_t *clearances,
                       yard_islands *islands);
