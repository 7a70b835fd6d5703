/* The memory in which a path query keeps its goals and its result. Zeroed ones are ready. */
#pragma once
#include "maps/nav/cell_set.h"
#include "maps/nav/line.h"
#include "maps/nav/run_path.h"
#include "maps/query/query.h"
#include "maps/search/nearest.h"
#include "maps/search/smooth.h"

/* Where a path may end. */
typedef struct {
    yard_cell_set cells;
    bool is_partial; /* no goal can be reached, so the cells are only the nearest or farthest */
    int64_t gap;     /* from those to the query's goal, as base/grid.h measures it */
    yard_cell end;   /* the one that was chosen, unless the goal is one cell */
    /* Scratch. */
    yard_nearest_cells nearest;
} yard_path_goals;

/* A path on its way from the search to the reply. */
typedef struct {
    yard_path_goals goals;
    YARD_ARRAY(yard_point) goal_points; /* for a search in the plane, and then for its end */
    YARD_ARRAY(double) goal_bias;
    yard_run_path runs, draft;
    yard_path_ends ends;
    yard_polyline lines, rounded;
    /* What the arrays of a yard_path point into. */
    YARD_ARRAY(yard_absolute_cell) points;
    YARD_ARRAY(yard_point) plane_points;
    YARD_ARRAY(yard_path_link) links;
} yard_path_scratch;

static inline void yard_path_scratch_clear(yard_path_scratch *scratch)
{
    yard_cell_set_clear(&scratch->goals.cells);
    yard_nearest_clear(&scratch->goals.nearest);
    free(scratch->goal_points.items);
    free(scratch->goal_bias.items);
    free(scratch->runs.runs.items);
    free(scratch->draft.runs.items);
    free(scratch->lines.items);
    free(scratch->rounded.items);
    free(scratch->points.items);
    free(scratch->plane_points.items);
    free(scratch->links.items);
}
