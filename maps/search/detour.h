/* How near a cell of another floor is to a goal that cannot be reached: the length of the straight
 * lines from the goal to a ramp, on from ramp to ramp, and then to the cell, all through any walls.
 * So a unit that is shut out of a house waits by its stairs, and not on the same floor of another.
 * No detour is shorter than the distance of a cell that is in range. */
#pragma once
#include "maps/nav/grid.h"

/* The shortest way from a centre over one ramp step. */
typedef struct {
    yard_cell centre, end;
    double length;
} yard_detour;

typedef struct {
    const yard_cell *centres;
    size_t centre_count;
    double best; /* only shorter ways matter; it may be infinite */
    /* It may lower *best. False if it was stopped or memory ran out. */
    bool (*visit)(void *context, yard_detour detour, double *best);
    void *context;
    yard_stop stop;
} yard_detour_query;

/* Visits those that are shorter than the best, some more than once. Only the 2,048 ramp steps
 * nearest to the centres count. False if it was stopped or memory ran out. */
bool yard_detours_each(const yard_nav_grid *nav, const yard_detour_query *query);
