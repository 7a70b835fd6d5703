/* The costs from one cell after another to the same list of cells, as yard_path_find gives them
 * with YARD_OUTPUT_COST. */
#pragma once
#include "maps/query/path/types.h"

typedef struct yard_targets yard_targets;

/* Does each target's share of the work once. The navigation grid must stay open while they are
 * used; any number of threads may use them. With `are_sources`, which needs YARD_MODE_EXACT, the
 * costs are of the ways from them instead. */
YARD_MUST_USE yard_status yard_targets_create(const yard_nav_data *data, yard_searcher *searcher,
                                              yard_mode mode, bool are_sources,
                                              const yard_absolute_cell *cells, size_t count,
                                              yard_targets **out);

/* Accepts NULL. */
void yard_targets_destroy(yard_targets *targets);

/* Writes a cost for each target: infinity if there is no path, or an end is blocked or outside. */
YARD_MUST_USE yard_status yard_targets_measure(const yard_targets *targets, yard_searcher *searcher,
                                               yard_absolute_cell from, double *costs);
