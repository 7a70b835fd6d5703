/* A search chooses among goals by their cells, and so can miss the best by a cell or two. */
#pragma once
#include "maps/query/path/ends.h"

/* Turns scratch->lines to another of the query's true goals, if a straight line to that from its
 * start or its last bend is better. Only the nearest few are tried. */
void yard_choose_true_goal(yard_path_scratch *scratch, const yard_collider *collider,
                           const yard_path_query *query, yard_path *path, yard_stop stop);
