/* The points that `check` is given, as a path. A reply has more than the path that it tells of:
 * those where it changes floor or follows the ground. Its rounding may move one past a ramp's edge.
 */
#pragma once
#include "maps/nav/line.h"

/* A local point that was given after `before`, or first if that is NULL. */
yard_point yard_given_point(const yard_nav_grid *nav, const yard_point *before, yard_point point,
                            bool is_inner);

/* Sets `bends` to the path without the points that lie on its straight lines and on their floors,
 * but for the centres of cells. False if it was stopped or memory ran out. */
bool yard_given_bends(const yard_nav_grid *nav, const yard_polyline *given, yard_polyline *bends,
                      yard_stop stop);

/* Which of the given points one of those is. */
size_t yard_given_index(const yard_polyline *given, const yard_polyline *bends, size_t bend);
