/* libtcod's searches, as a peer. It cuts corners, so its paths are a little shorter than ours. */
#pragma once
#include "tests/support/scenario.h"

/* Mean CPU seconds: over every `stride`th query, and for the whole map from each goal. */
double tcod_astar_seconds(const scenario *loaded, size_t stride);
double tcod_dijkstra_seconds(const grid *map, const yard_absolute_cell *goals, size_t count);
