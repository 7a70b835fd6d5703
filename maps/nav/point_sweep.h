/* The way of a point over a grid of squares. It may touch walls and run along them. It may not
 * touch a fence's end, nor a corner where two walls meet unless the profile passes between those.
 * It may touch the end of a ramp's line, and go on by either side. A point on a border may have the
 * floor of any free place that it touches. It touches what is within `tolerance`. */
#pragma once
#include "maps/nav/line.h"

bool yard_point_fits(const yard_nav_grid *nav, yard_point at, double tolerance);

/* Corners at the line's ends are left to the caller, as a path may begin or end on any. */
bool yard_point_can_sweep(const yard_nav_grid *nav, yard_segment line, double tolerance);

/* The rule for corners, where a line that it can sweep ends and that to `after` begins. */
bool yard_point_can_bend(const yard_nav_grid *nav, yard_segment line, yard_point after,
                         double tolerance);

/* Where a line comes onto another floor. */
typedef struct {
    double share;   /* of the line */
    yard_cell cell; /* the first on that floor */
} yard_floor_change;

/* Sets *change to the next after it on a line that a point can sweep. To get the first, which is
 * where the line leaves its start, give a negative share. False if there is no more. */
bool yard_point_next_floor(const yard_nav_grid *nav, yard_segment line, double tolerance,
                           yard_floor_change *change);
