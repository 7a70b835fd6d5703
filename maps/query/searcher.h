/* One thread's scratch memory for every algorithm. Only the entry points of queries see it: they
 * hand each algorithm its own part. Nothing in it carries over from one query to the next. */
#pragma once
#include "maps/cache/nav_data_internal.h"
#include "maps/hierarchy/plan.h"
#include "maps/query/path_scratch.h"
#include "maps/search/dijkstra.h"
#include "maps/search/escape.h"
#include "maps/search/visibility/any_angle.h"

typedef YARD_ARRAY(yard_point) yard_point_list;

/* For the rows of a matrix. */
typedef struct {
    yard_endpoint start;
    yard_link_search link_search;
    yard_sweeping sweeping;
} yard_matrix_scratch;

struct yard_searcher {
    yard_stop stop;

    /* A fast sweep or a bucket Dijkstra can be as large as the world, so there is one of each,
     * which fields, matrices and styles borrow. */
    yard_exact_search exact;
    yard_dijkstra dijkstra;
    yard_plan plan;
    yard_any_angle any_angle;
    yard_nearest_cells nearest;
    yard_escape escape;
    yard_matrix_scratch matrix;

    /* The stages of a path. */
    yard_path_goals goals;
    yard_point_list goal_points;
    yard_run_path run_path, draft;
    yard_polyline lines;
    yard_path_buffers output;
};

static inline yard_fixed_cost yard_budget_fixed_cost(double cost)
{
    return yard_real_to_fixed(cost + YARD_COST_ROUNDING, 0);
}
