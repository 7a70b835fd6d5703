/* The points that `check` is given, as a path. A reply has more than the path that it tells of:
 * those where it changes floor or follows the ground. Its rounding may move one past a ramp's edge.
 */
#pragma once
#include "maps/nav/line.h"
#include "maps/query/probes/probes.h"

/* Reads them into `path`, up to the first that is outside the world. YARD_OUT_OF_BOUNDS if that
 * leaves none. */
YARD_MUST_USE yard_status yard_given_points(const yard_nav_grid *nav,
                                            const yard_points_check *check, yard_polyline *path,
                                            yard_stop stop);

/* Sets `bends` to the path without the points that lie on its straight lines and on their floors,
 * but for the centres of cells. False if it was stopped or memory ran out. */
bool yard_given_bends(const yard_nav_grid *nav, const yard_polyline *given, yard_polyline *bends,
                      yard_stop stop);

/* Which of the given points one of those is. */
size_t yard_given_index(const yard_polyline *given, const yard_polyline *bends, size_t bend);
