/* Line of sight between the centres of two cells, by exact grid traversal. A line is walked from
 * one cell that it enters to the next, in integers. Where it only touches a corner or runs along an
 * edge, it passes between two cells, and the way round by one of them must be open. It is the same
 * in both directions. It follows ramps, and a closed side stops it. */
#pragma once
#include "maps/base/plane.h"
#include "maps/nav/obstacles.h"

/* Whether it is clear once it has left `from`, which may itself be blocked. If not, *hit is the
 * first cell that is in the way, or behind a fence or a closed side. If the line ends above or
 * below `to`, *hit is the cell that it ends on. */
bool yard_line_of_sight(yard_obstacles *obstacles, yard_cell from, yard_cell to, yard_cell *hit);

/* The same between any two local points, and from the first cell on. Along an edge it is in the
 * cell to the right or below. */
bool yard_line_of_sight_between(yard_obstacles *obstacles, yard_point from, yard_point to,
                                yard_cell *hit);

/* The same two for lines that pass through walls and fences. */
bool yard_line_leads(const yard_nav_grid *nav, yard_cell from, yard_cell to);
bool yard_line_leads_between(const yard_nav_grid *nav, yard_point from, yard_point to);

/* A point in a cell, which does not block the view from it. */
typedef struct {
    yard_cell cell;
    yard_point offset; /* from its centre, in the plane */
} yard_viewpoint;

static inline bool yard_viewpoint_is_centred(yard_viewpoint viewpoint)
{
    return viewpoint.offset.x == 0 && viewpoint.offset.y == 0;
}

static inline yard_point yard_viewpoint_eye(yard_grid grid, yard_viewpoint viewpoint)
{
    return yard_point_plus(yard_plane_centre(grid, viewpoint.cell), viewpoint.offset, 1);
}

/* Whether the line to a cell's centre is clear, by whichever of the two tests above applies. */
bool yard_viewpoint_sees(yard_obstacles *obstacles, yard_viewpoint viewpoint, yard_cell cell);
