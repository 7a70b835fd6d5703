/* One thread's scratch memory for every algorithm. Only the entry points of queries see it: they
 * hand each algorithm its own scratch. JPS+ keeps scans in it, but no result depends on those. */
#pragma once
#include "maps/cache/nav_data_internal.h"
#include "maps/hierarchy/plan.h"
#include "maps/query/goal/places.h"
#include "maps/query/path_scratch.h"
#include "maps/search/dijkstra.h"
#include "maps/search/eikonal.h"
#include "maps/search/escape.h"
#include "maps/search/visibility/any_angle.h"

struct yard_searcher {
    yard_stop stop;

    /* A fast sweep or a bucket Dijkstra can be as large as the world, so there is one of each,
     * which fields, matrices and styles borrow. */
    yard_exact_search exact;
    yard_dijkstra dijkstra;
    yard_eikonal eikonal;
    yard_plan plan; /* the rows of a matrix borrow from it */
    yard_any_angle any_angle;
    yard_escape escape;
    yard_places places;
    yard_path_scratch path;
};

static inline yard_fixed_cost yard_budget_fixed_cost(double cost)
{
    return yard_real_to_fixed(cost + YARD_COST_ROUNDING, 0);
}
