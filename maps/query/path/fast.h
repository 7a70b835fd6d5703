/* Nearly shortest paths, from the hierarchy. */
#pragma once
#include "maps/cache/nav_data_internal.h"
#include "maps/hierarchy/plan.h"

/* Whether a distance from the tables is close enough to stand for the cost of the path. */
bool yard_fast_is_far(const yard_nav_grid *nav, yard_cell from, yard_cell to,
                      yard_table_distance distance);

/* Sets `run_path` to the path of a plan that was made for the request's start and goals, and uses
 * the plan up. It costs no more than the plan's distance, whatever the budget. `exact` is scratch.
 */
YARD_MUST_USE yard_status yard_fast_run_path(yard_plan *plan, yard_exact_search *exact,
                                             const yard_nav_data *data,
                                             const yard_search_request *request,
                                             yard_run_path *run_path);
