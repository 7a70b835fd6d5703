/* Nearly shortest paths, from the hierarchy: the refinement step of HPA*. A plan
 * (hierarchy/plan.h) has chosen the links and the goal. Each walk between them is unpacked from
 * the tables, and the whole is straightened. Portals matter most to short paths, so one that may
 * be over 2% too long is searched exactly, with a limit on the work. */
#pragma once
#include "maps/cache/nav_data_internal.h"
#include "maps/hierarchy/plan.h"

/* Whether the world has so few corners that an exact search is the quicker. It does not depend on
 * what is cached. */
bool yard_fast_prefers_jumps(const yard_hierarchy *hierarchy, const yard_cell_set *goals);

/* Whether a distance from the tables is close enough to stand for the cost of the path. */
bool yard_fast_is_far(const yard_hierarchy *hierarchy, yard_cell from, yard_cell to,
                      yard_table_distance distance);

/* Sets `runs` to the path of a plan that was made for the request's start and goals, and uses
 * the plan up. It costs no more than the plan's distance, whatever the budget. */
YARD_MUST_USE yard_status yard_fast_run_path(yard_plan *plan, yard_exact_search *exact,
                                             const yard_nav_data *data,
                                             const yard_search_request *request,
                                             yard_run_path *runs);
