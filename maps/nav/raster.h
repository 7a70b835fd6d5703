/* What a tile's cells are to one kind of unit, once terrain, areas, fences, ramps and the unit's
 * size are taken together. A navigation tile is a function of this alone, so profiles and floors
 * that agree on a tile share it. */
#pragma once
#include "maps/world/layout.h"

/* A raster also has the first row and column of its neighbours. A cell index counts its cells in
 * reading order. */
enum { YARD_SPAN = YARD_TILE + 1, YARD_NAV_TILE_CELLS = YARD_SPAN * YARD_SPAN };

/* A climb is the number of floors that a step goes up. This one is that of a step which leads
 * nowhere: a ramp has taken its place, or it is a diagonal past the end of a ramp. */
enum { YARD_CLOSED_SIDE = INT8_MIN };

/* The steps of the cells beside ramps, which `flags` cannot express. It has no padding. */
typedef struct {
    int8_t lowest, highest; /* the climbs to the floors that the raster depends on */
    /* A bit for each direction: whether this decides that step, and whether it is allowed. */
    uint8_t decided[YARD_NAV_TILE_CELLS], allowed[YARD_NAV_TILE_CELLS];
    int8_t climbs[YARD_NAV_TILE_CELLS][YARD_DIRECTIONS]; /* whether or not it is allowed */
} yard_raster_ramps;

typedef struct {
    uint16_t cost[YARD_NAV_TILE_CELLS]; /* 0 is blocked */
    uint8_t flags[YARD_NAV_TILE_CELLS];
    uint8_t grid; /* for cells counted from the tile's corner */
    uint8_t diagonal;
    bool is_near_ramp;
    yard_raster_ramps ramps; /* unset unless it is */
} yard_cost_raster;
