/* Shortest paths. */
#pragma once
#include "maps/search/searcher.h"

/* Sets searcher->trail to a shortest path to any of searcher->goals, or leaves it alone and answers
 * as yard_astar_find. */
YARD_MUST_USE yard_status yard_exact_trail(const yard_nav_data *nav, yard_searcher *searcher,
                                           yard_cell from, int64_t budget, size_t max_expansions);

/* Runs searcher->tide from searcher->goals over all the ways from `from` that cost at most
 * `budget`, or only over the shortest. It takes no links. Answers as yard_tide_run does. */
YARD_MUST_USE yard_status yard_exact_tide(const yard_nav_data *nav, yard_searcher *searcher,
                                          yard_cell from, int64_t budget, bool only_shortest,
                                          size_t max_expansions);

/* Adds to searcher->trail a shortest walk between two cells of one component, not yet straightened.
 */
YARD_MUST_USE yard_status yard_exact_add_walk(const yard_nav_data *nav, yard_searcher *searcher,
                                              yard_cell from, yard_cell to);
