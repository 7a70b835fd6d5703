/* How far a segment is from the blocked cells, fences and border of a navigation grid, on squares
 * or hexes. It lies on one floor, and a ramp counts as a fence (surface_disc.h). The time is in
 * proportion to the area that is within `max` of it. */
#pragma once
#include "maps/nav/line.h"

/* At most `max`, and 0 if it starts on blocked ground. */
double yard_wall_distance(const yard_nav_grid *nav, yard_segment segment, double max);

/* Whether that is less than `max`. It stops at the first such wall. */
bool yard_wall_is_within(const yard_nav_grid *nav, yard_segment segment, double max);
