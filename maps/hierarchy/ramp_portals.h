/* Chooses the steps by which the hierarchy's paths may pass between two floors of a column. Steps
 * that lie side by side on both floors form a run, which gets its ends and some between, as on a
 * border (portals.h). These portals add nothing to the tables above the column, so they are closer.
 *
 * Where costs vary, or runs are many, the step with the longest detour is added in turn. A step's
 * detour is the extra cost of going from its start to its end by way of a chosen one. */
#pragma once
#include "maps/hierarchy/detours.h"
#include "maps/hierarchy/leaf.h"

/* The steps start on the lower floor, and the most useful come first. */
typedef struct {
    yard_interned interned;
    /* So many join all the local components that any steps join. If that is over
     * YARD_MAX_RAMP_ENDS, some are missing. */
    uint32_t required;
    uint32_t count;
    yard_ramp_step steps[];
} yard_ramp_portals;

typedef struct {
    const yard_nav_tile *lower, *upper;
    int32_t climb;
    yard_surroundings around;
} yard_floor_pair;

/* In the tables' units; 0 if it is not a step from the lower tile to the upper, or not allowed. */
uint32_t yard_ramp_step_units(const yard_floor_pair *pair, yard_ramp_step step);

/* A reference, or NULL if memory ran out. `sweep` is scratch. It is never stopped. */
const yard_ramp_portals *yard_ramp_portals_derive(yard_interner *interner,
                                                  const yard_kernels *kernels,
                                                  const yard_floor_pair *pair,
                                                  yard_tile_sweep *sweep, yard_stop stop);
