/* Nearly shortest paths, from the hierarchy. Both calls take two cells that a path joins, and the
 * meeting of their climbs. */
#pragma once
#include "maps/search/searcher.h"

typedef struct {
    yard_cell from, to;
    const yard_climb *from_climb, *to_climb;
    yard_meeting meeting;
} yard_fast_query;

/* Sets searcher->trail. */
YARD_MUST_USE yard_status yard_fast_trail(const yard_view *view, yard_searcher *searcher,
                                          const yard_fast_query *query);

/* No less than that trail's cost. */
YARD_MUST_USE yard_status yard_fast_cost(const yard_view *view, yard_searcher *searcher,
                                         const yard_fast_query *query, double *cost);

/* Sets searcher->trail to a shortest path, or leaves it alone and answers as yard_astar_find. */
YARD_MUST_USE yard_status yard_exact_trail(const yard_view *view, yard_searcher *searcher,
                                           yard_cell from, yard_cell to, size_t max_expansions);
