/* Whether a disc can move along a straight line without overlapping a blocked cell, a fence or the
 * outside of the world. The area that it sweeps is a capsule. On squares it is tested one row of
 * cells at a time against the bits of that row's free cells.
 *
 * A navigation grid places a large unit by its top-left cell, and has its obstacles grown to match.
 * So for a unit of size s, a disc of radius r in the grid stands for one of radius r + (s - 1) / 2
 * about the unit's centre. */
#pragma once
#include "maps/nav/line.h"

/* In a navigation grid of squares, the radius of a disc as wide as the unit, whatever its size. */
#define YARD_UNIT_RADIUS 0.5

/* An overlap of less than this is only touching. */
#define YARD_TOUCHING 1e-7

/* Touching an obstacle is allowed. `radius` is at least 0.001. The line is on one floor, and a ramp
 * stops it as a fence does (surface_disc.h). */
bool yard_disc_can_sweep(const yard_nav_grid *nav, yard_point from, yard_point to, double radius);

/* As yard_line_measure, but the line is allowed only if a disc of this radius can follow it. A
 * radius of 0 is a point, which may pass wherever the profile's diagonal rule allows. */
yard_line yard_line_measure_for_disc(const yard_nav_grid *nav, yard_point from, yard_point to,
                                     double radius, uint32_t highest_cost);
