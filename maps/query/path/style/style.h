/* How a path is chosen beside its cost: by its turns, and by chance. */
#pragma once
#include "maps/query/searcher.h"

typedef struct {
    int64_t turn_fixed_cost;
    bool varies;
    uint64_t random;
} yard_style;

/* These replace searcher->run_path, which must lead from `from` to one of searcher->goals. */

/* By the best of all paths to them, or any of the best with equal chance. Past `max_expansions` it
 * is left alone, with YARD_ERR_TOO_LARGE. */
YARD_MUST_USE yard_status yard_style_exactly(const yard_nav_data *nav, yard_searcher *searcher,
                                             yard_cell from, yard_style *style,
                                             size_t max_expansions);

/* By the best path that joins some of its turning points, with at most one turn between two. */
YARD_MUST_USE yard_status yard_style_rejoin(const yard_nav_data *nav, yard_searcher *searcher,
                                            yard_cell from, yard_style *style);

/* By one that is as expensive, with its steps in another order. */
YARD_MUST_USE yard_status yard_style_shuffle(const yard_nav_data *nav, yard_searcher *searcher,
                                             yard_cell from, yard_style *style);
