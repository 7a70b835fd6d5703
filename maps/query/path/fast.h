/* Nearly shortest paths, from the hierarchy. */
#pragma once
#include "maps/query/searcher.h"

/* Whether a distance from the tables is close enough to stand for the cost of the path. */
bool yard_fast_is_far(const yard_nav_data *nav, yard_cell from, yard_cell to, uint32_t distance);

/* Sets searcher->run_path to the path of searcher->plan. It costs no more than the plan's distance.
 */
YARD_MUST_USE yard_status yard_fast_run_path(const yard_nav_data *nav, yard_searcher *searcher,
                                             yard_cell from);
