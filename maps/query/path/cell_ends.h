/* Cells or waypoints for a query that has positions. */
#pragma once
#include "maps/query/path/ends.h"

/* Turns the path's cells into their centres in the plane, and joins those to its true ends. */
YARD_MUST_USE yard_status yard_join_cells_to_ends(yard_path_scratch *scratch,
                                                  const yard_nav_grid *nav,
                                                  const yard_path_query *query, yard_path *path,
                                                  yard_stop stop);
