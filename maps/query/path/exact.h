/* Shortest paths. */
#pragma once
#include "maps/query/searcher.h"

/* Sets searcher->run_path to a shortest path to any of searcher->goals, or leaves it alone and
 * answers as yard_astar_find. */
YARD_MUST_USE yard_status yard_exact_run_path(const yard_nav_data *nav, yard_searcher *searcher,
                                              yard_cell from, int64_t budget,
                                              size_t max_expansions);

/* Runs searcher->sweeping from searcher->goals over all the ways from `from` that cost at most
 * `budget`, or only over the shortest. It takes no links. Answers as yard_sweeping_run does. */
YARD_MUST_USE yard_status yard_exact_sweeping(const yard_nav_data *nav, yard_searcher *searcher,
                                              yard_cell from, int64_t budget, bool only_shortest,
                                              size_t max_expansions);

/* Adds to searcher->run_path a shortest walk between two cells of one component, not yet
 * straightened.
 */
YARD_MUST_USE yard_status yard_exact_add_walk(const yard_nav_data *nav, yard_searcher *searcher,
                                              yard_cell from, yard_cell to);
