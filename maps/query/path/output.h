/* Fills in a yard_path from what a search has left in the searcher. */
#pragma once
#include "maps/nav/clearance.h"
#include "maps/query/searcher.h"

/* The radius, in the navigation grid, that a path in the plane keeps clear. Any-angle paths are for
 * a point.
 */
static inline double yard_path_clearance(const yard_path_query *query)
{
    return query->mode == YARD_MODE_ANY_ANGLE ? 0 : YARD_UNIT_RADIUS;
}

/* From searcher->run_path: its cost, and unless only that is wanted its cells or waypoints. */
YARD_MUST_USE yard_status yard_output_cells(const yard_nav_data *nav, yard_searcher *searcher,
                                            yard_cell start, yard_output output, yard_path *path);

/* From searcher->lines, rounded if the query says so and its budget allows. */
YARD_MUST_USE yard_status yard_output_points(const yard_nav_data *nav, yard_searcher *searcher,
                                             const yard_path_query *query, yard_path *path);
