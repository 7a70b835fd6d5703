/* Thinning: dropping the points of a walk that a straight line can do without. The collider must
 * have room for the line, which may cost no more, and enter no more expensive cell, than the walk.
 */
#pragma once
#include "maps/nav/collider.h"

/* Where the unit overlaps a wall, it is backing out from one of the path's true ends. */
typedef enum { YARD_NO_OVERLAP, YARD_OVERLAPS_AT_START, YARD_OVERLAPS_AT_GOAL } yard_overlap;

typedef struct {
    yard_point point;
    double cost, steered_cost; /* from the walk's start; without the wall margin, and with it */
    uint32_t highest_cost;     /* of the cells since the point before, both included */
    yard_overlap overlaps;
    yard_point to_corner; /* of a wall that the walk bends round here, or 0 if none is known */
    /* For thinning: its place in the walk, and that of the furthest point that it has tried. */
    uint32_t number, tried;
} yard_waypoint;

typedef struct {
    YARD_ARRAY(yard_waypoint) points;
    /* The points of the ways from its true start and to its true end, up to a cell's centre. */
    size_t before_first, after_last;
    bool is_taut; /* so that a line will seldom skip more than one point */
} yard_walk;

/* The end of a line that has been measured in the grid. */
static inline yard_waypoint yard_waypoint_after(const yard_nav_grid *nav, const yard_waypoint *from,
                                                yard_point to, yard_line line,
                                                yard_overlap overlaps)
{
    const double cost =
        yard_nav_has_wall_margin(nav)
            ? yard_line_measure_allowed(nav->without_margin, from->point, to, UINT32_MAX).cost
            : line.cost;
    return (yard_waypoint){to, from->cost + cost, from->steered_cost + line.cost, line.highest_cost,
                           .overlaps = overlaps};
}

/* The same for one that the unit is known to have room for. */
static inline yard_waypoint yard_waypoint_at(const yard_nav_grid *nav, const yard_waypoint *from,
                                             yard_point to, yard_overlap overlaps)
{
    return yard_waypoint_after(
        nav, from, to, yard_line_measure_allowed(nav, from->point, to, UINT32_MAX), overlaps);
}

/* Appends what is left of the walk to `path`, which reaches it by `edge`. The walk is spoilt. False
 * if it is stopped or memory ran out. */
bool yard_thin(const yard_collider *collider, yard_walk *walk, uint32_t edge, yard_polyline *path,
               yard_stop stop);
