/* The memory in which a path query keeps its goals and its result. Zeroed ones are ready. */
#pragma once
#include "maps/nav/cell_set.h"
#include "maps/nav/line.h"
#include "maps/query/query.h"
#include "maps/search/nearest.h"

/* Where a path may end. */
typedef struct {
    yard_cell_set cells;
    bool is_partial; /* no goal can be reached, so the cells are only the nearest or farthest */
    int64_t gap;     /* from those to the query's goal, as base/grid.h measures it */
    /* Scratch. */
    yard_cell_list centres;
    yard_nearest_cells nearest;
} yard_path_goals;

/* What the arrays of a yard_path point into. */
typedef struct {
    YARD_ARRAY(yard_absolute_cell) points;
    YARD_ARRAY(yard_point) plane_points;
    YARD_ARRAY(yard_path_link) links;
    yard_polyline rounded; /* scratch */
} yard_path_buffers;
