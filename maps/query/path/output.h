/* Fills in a yard_path from the result of a search. Its arrays are then those of `scratch`. */
#pragma once
#include "maps/query/path/types.h"
#include "maps/query/path_scratch.h"

/* From `scratch->runs`: the cost, and the cells, waypoints or smoothed points. */
YARD_MUST_USE yard_status yard_output_runs(yard_path_scratch *scratch, const yard_nav_grid *nav,
                                           const yard_path_query *query, yard_cell start,
                                           yard_path *path, yard_stop stop);

/* From `scratch->lines`: the cost and points, rounded if the query says so and its budget allows.
 */
YARD_MUST_USE yard_status yard_output_lines(yard_path_scratch *scratch, const yard_nav_grid *nav,
                                            const yard_path_query *query, yard_path *path,
                                            yard_stop stop);
