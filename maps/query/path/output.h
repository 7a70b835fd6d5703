/* Fills in a yard_path from the result of a search. Its arrays are then those of `buffers`. */
#pragma once
#include "maps/nav/clearance.h"
#include "maps/nav/run_path.h"
#include "maps/query/path/types.h"
#include "maps/query/path_scratch.h"

/* The radius, in the navigation grid, that a path in the plane keeps clear. Any-angle paths are for
 * a point.
 */
static inline double yard_path_clearance(const yard_path_query *query)
{
    return query->mode == YARD_MODE_ANY_ANGLE ? 0 : YARD_UNIT_RADIUS;
}

/* Its cost, and unless only that is wanted its cells or waypoints. */
YARD_MUST_USE yard_status yard_output_cells(yard_path_buffers *buffers, const yard_nav_grid *nav,
                                            yard_cell start, const yard_run_path *run_path,
                                            yard_output output, yard_path *path);

/* Its cost and points, rounded if the query says so and its budget allows. */
YARD_MUST_USE yard_status yard_output_points(yard_path_buffers *buffers, const yard_nav_grid *nav,
                                             const yard_path_query *query,
                                             const yard_polyline *lines, yard_path *path);
