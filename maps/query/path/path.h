/* Paths from a cell to a goal. */
#pragma once
#include "maps/query/path/types.h"

/* Why a navigation grid cannot answer queries with this mode and output, or NULL. */
const char *yard_path_why_unsupported(const yard_nav_data *data, const yard_path_query *query);

/* Answers as yard_nav_reach does, or with YARD_OVER_BUDGET, and fills *path on YARD_OK.
 * YARD_ERR_TOO_LARGE past YARD_MAX_RIM_CELLS, or with a turn cost past YARD_MAX_STYLED_STATES. */
YARD_MUST_USE yard_status yard_path_find(const yard_nav_data *data, yard_searcher *searcher,
                                         const yard_path_query *query, yard_path *path);

/* Answers as that would, with no search. The start is a free cell. */
YARD_MUST_USE yard_status yard_path_exists(const yard_nav_data *data, yard_searcher *searcher,
                                           yard_absolute_cell from, const yard_goal *goal);
