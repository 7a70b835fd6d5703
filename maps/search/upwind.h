/* First-order upwind differences for the eikonal equation, at one cell. `around` has, for each
 * change in [x, y], the time at which the wave reached that neighbour: infinite if it has not, or
 * if the step there is not allowed. */
#pragma once
#include <math.h>

#include "maps/base/grid.h"

static inline double yard_earlier(double a, double b)
{
    return a < b ? a : b;
}

/* When the wave reaches a cell of this cost. A square's comes from the earlier neighbour on each
 * axis. */
static inline double yard_arrival_at_square(double across, double down, double cost)
{
    double gap = fabs(across - down);
    return gap >= cost ? yard_earlier(across, down) + cost
                       : (across + down + sqrt(2 * cost * cost - gap * gap)) / 2;
}

double yard_arrival_at_hex(yard_grid grid, yard_cell cell, const double around[YARD_DIRECTIONS],
                           double cost);

/* The heading of steepest descent from a cell that has an earlier neighbour. It points only at
 * earlier neighbours, so a unit that follows headings from anywhere in a square cell enters no wall
 * and cannot circle. */
uint8_t yard_upwind_heading(yard_grid grid, yard_cell cell, double time,
                            const double around[YARD_DIRECTIONS]);
