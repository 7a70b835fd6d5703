/* The memory in which a path query keeps its goals and its result. Zeroed ones are ready. */
#pragma once
#include "maps/nav/cell_set.h"
#include "maps/nav/line.h"
#include "maps/nav/run_path.h"
#include "maps/query/flee/threats.h"
#include "maps/query/query.h"
#include "maps/query/turn.h"
#include "maps/search/nearest.h"
#include "maps/search/smooth.h"

/* Where a path may end. */
typedef struct {
    yard_cell_set cells;
    bool is_partial;  /* no goal can be reached, so the cells are only the nearest or farthest */
    int64_t gap;      /* from those to the query's goal, as base/grid.h measures it */
    yard_cell end;    /* the one that was chosen, unless the goal is one cell */
    bool has_threats; /* the unit flees, and is not yet far enough */
    yard_threats threats;
    /* Scratch. */
    yard_nearest_cells nearest;
} yard_path_goals;

typedef YARD_ARRAY(yard_breach) yard_breach_list;

/* A path on its way from the search to the reply. */
typedef struct {
    yard_path_goals goals;
    YARD_ARRAY(yard_point) goal_points; /* for a search in the plane, and then for its end */
    YARD_ARRAY(double) goal_bias;
    yard_run_path runs, draft;
    yard_path_ends ends;
    yard_polyline lines, rounded;
    yard_turn turn;
    yard_cell_list trace;
    yard_cell_set opened, toggled; /* places that would be closed, and those to build again */
    /* What the arrays of a yard_path point into. */
    YARD_ARRAY(yard_absolute_cell) points;
    YARD_ARRAY(yard_absolute_point) plane_points;
    YARD_ARRAY(yard_path_link) links;
    yard_breach_list breaches;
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
    free(scratch->breaches.items);
    yard_threats_clear(&scratch->goals.threats);
    free(scratch->turn.components.items);
    free(scratch->trace.items);
    yard_cell_set_clear(&scratch->opened);
    yard_cell_set_clear(&scratch->toggled);
}
