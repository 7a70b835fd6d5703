/* How a path is chosen beside its cost: by its turns, and by chance. There is one exact method,
 * a search of the state lattice, and three cheap ones that improve a path that has been found. The
 * same seed always gives the same path. */
#pragma once
#include "maps/search/dijkstra.h"
#include "maps/search/exact.h"

typedef struct {
    yard_fixed_cost turn_cost;
    bool varies;
    uint64_t random;
    yard_run_path *draft; /* scratch */
    yard_stop stop;
} yard_style;

/* These replace `runs`, which must lead from the start to a goal. */

/* The state lattice: by the best of all paths to them, or any of the best with equal chance. Past
 * `max_expansions` it is left alone, with YARD_GAVE_UP. The budget is not used. The first two are
 * scratch. */
YARD_MUST_USE yard_status yard_style_exactly(yard_sweeping *sweeping, yard_dijkstra *dijkstra,
                                             const yard_exact_input *input,
                                             const yard_search_request *request, yard_style *style,
                                             yard_run_path *runs);

/* By the best path that joins some of its turning points, with at most one turn between two. */
YARD_MUST_USE yard_status yard_style_rejoin(const yard_nav_grid *nav, yard_cell from,
                                            yard_style *style, yard_run_path *runs);

/* By one that is better, stretch by stretch, within some cells to either side (band.h). */
YARD_MUST_USE yard_status yard_style_reroute(const yard_nav_grid *nav, yard_cell from,
                                             yard_style *style, yard_run_path *runs);

/* By one that is as expensive, with its steps in another order. */
YARD_MUST_USE yard_status yard_style_shuffle(const yard_nav_grid *nav, yard_cell from,
                                             yard_style *style, yard_run_path *runs);
