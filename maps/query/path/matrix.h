/* Many-to-many costs, a row at a time, equal to what yard_path_find gives with YARD_OUTPUT_COST.
 * In fast mode each target's upward search is done once, and a pair then costs one meeting of
 * two searches, as in many-to-many routing on a hierarchy. Near pairs are left to
 * yard_path_find. In exact mode a row is one Dijkstra search of the world. */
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
