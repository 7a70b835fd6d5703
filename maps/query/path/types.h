/* A path query and its result. */
#pragma once
#include "maps/query/goal/goal.h"

/* The navigation grid that paths of a mode need. */
static inline yard_nav_spec yard_path_nav(yard_mode mode)
{
    static const yard_nav_depth depths[] = {YARD_NAV_HIERARCHY, YARD_NAV_JUMPS, YARD_NAV_CORNERS};
    return (yard_nav_spec){.depth = depths[mode], .variant = YARD_WITH_WALL_MARGIN};
}

typedef enum {
    YARD_OUTPUT_WAYPOINTS, /* the ends and the turning points */
    YARD_OUTPUT_CELLS,
    YARD_OUTPUT_COST,   /* no points; in fast mode, an upper bound on the path's cost */
    YARD_OUTPUT_SMOOTH, /* points in the plane */
} yard_output;

enum {
    YARD_MAX_TURN_COST = 10000,
    YARD_MAX_TURN_RADIUS = YARD_MAX_SIDE,
    YARD_MAX_STYLED_STATES = 1 << 22, /* that an exact search with turns or variety settles */
    YARD_MAX_RIM_CELLS = 1 << 22,     /* around a query's goals, with links counted for each */
};

typedef struct {
    yard_absolute_cell from;
    yard_goal goal;
    /* If so, a path in the plane starts at `from_point`, for which `from` is the place (place.h),
     * and its points are the unit's centre. */
    bool has_positions;
    yard_absolute_point from_point;
    yard_mode mode;
    yard_output output;
    bool partial;  /* if need be, end as near to the goal as can be reached; or as far away */
    bool escape;   /* from a blocked start, begin at the nearest free cell on its side of fences */
    bool one_turn; /* a zone of control ends the move; not with YARD_MODE_ANY_ANGLE */
    bool has_budget;
    double max_cost;
    double turn_cost;   /* for each 45°, or 60° on hexes, in choosing the path */
    double turn_radius; /* for points in the plane; 0 leaves the bends sharp */
    bool varies;        /* the seed chooses among paths that are as good */
    uint64_t seed;
} yard_path_query;

static inline bool yard_path_is_in_plane(const yard_path_query *query)
{
    return query->output == YARD_OUTPUT_SMOOTH || query->mode == YARD_MODE_ANY_ANGLE;
}

static inline bool yard_path_is_within_budget(const yard_path_query *query, double cost)
{
    return !query->has_budget || cost <= query->max_cost + YARD_COST_ROUNDING;
}

/* Its arrays are the searcher's, until its next search. */
typedef struct {
    double cost;
    const yard_absolute_cell *points;
    const yard_absolute_point
        *plane_points; /* in place of those, if the path is smooth or any-angle */
    size_t point_count;
    const yard_path_link *links;
    size_t link_count;
    const yard_breach *breaches;
    size_t breach_count;
    size_t goal; /* an index in the goal's `cells` */
    bool is_partial;
    /* Its first point is the query's `from_point`, and its last is that of its goal. */
    bool starts_at_position, ends_at_position;
} yard_path;
