/* Cells, waypoints or a cost for a query that has positions. */
#pragma once
#include "maps/query/path/ends.h"

/* Sets scratch->ends for a path between these cells, and adds what they cost to the path's cost. */
YARD_MUST_USE yard_status yard_add_cost_of_ends(yard_path_scratch *scratch,
                                                const yard_nav_grid *nav,
                                                const yard_path_query *query, yard_cell first,
                                                yard_cell last, yard_path *path, yard_stop stop);

/* After that, turns the path's cells into their centres in the plane, and joins those to its ends.
 */
YARD_MUST_USE yard_status yard_join_cells_to_ends(yard_path_scratch *scratch,
                                                  const yard_nav_grid *nav,
                                                  const yard_path_query *query, yard_path *path);
