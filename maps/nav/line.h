/* Straight lines over a navigation grid, and paths made of them.
 *
 * Points here are local: they are counted from the world's top-left cell, and a unit that is placed
 * on a cell is at that cell's centre, whatever its size. Lines follow ramps, as
 * surface_line.h says. */
#pragma once
#include "maps/base/absolute_point.h"
#include "maps/nav/surface_line.h"

static inline bool yard_is_cell_centre(const yard_nav_grid *nav, yard_point point)
{
    const yard_point centre = yard_plane_centre(nav->layout, yard_plane_cell(nav->layout, point));
    return point.x == centre.x && point.y == centre.y;
}

/* The centre of its cell, if a point is that but for rounding. */
yard_point yard_snapped_to_centre(const yard_nav_grid *nav, yard_point point);

/* An absolute point is in the plane of maps/base/frame.h, and may be the centre of the unit itself.
 * It then has the floor under that. It is snapped to a cell's centre. */
yard_point yard_point_local(const yard_nav_grid *nav, yard_absolute_point absolute,
                            bool is_unit_centre);
yard_absolute_point yard_point_absolute(const yard_nav_grid *nav, yard_point local,
                                        bool is_unit_centre);

/* Whether an absolute point, which need not be finite, is over a cell of the world. */
bool yard_nav_holds_point(const yard_nav_grid *nav, yard_absolute_point absolute);

/* The same, or on its border but for rounding. */
bool yard_nav_touches_point(const yard_nav_grid *nav, yard_absolute_point absolute);

/* 0 outside the world. */
static inline uint32_t yard_nav_cost_anywhere(const yard_nav_grid *nav, yard_cell cell)
{
    return yard_rect_holds(yard_nav_cells(nav), cell) ? yard_nav_cost(nav, cell) : 0;
}

/* The cost of the cell under a point. A large unit can be over a cell where it cannot be placed,
 * beside a wall, and then pays for the ground under its centre. It is never 0. */
uint32_t yard_cost_at(const yard_nav_grid *nav, yard_point point);

typedef struct {
    double cost; /* each cell's times the length in it; infinite if the line is not allowed */
    uint32_t highest_cost, cheapest; /* of those cells */
} yard_line;

/* A line is allowed if the unit could make each move from one of its cells to the next, and none
 * costs more than `highest_cost`. */
yard_line yard_line_measure(const yard_nav_grid *nav, yard_point from, yard_point to,
                            uint32_t highest_cost);

/* The same for a line that the unit is known to have room for. On even ground it takes constant
 * time. */
yard_line yard_line_measure_allowed(const yard_nav_grid *nav, yard_point from, yard_point to,
                                    uint32_t highest_cost);

#define YARD_WALKED UINT32_MAX

typedef struct {
    yard_point point;
    uint32_t link_edge; /* by which it is reached, or YARD_WALKED */
} yard_bend;

typedef YARD_ARRAY(yard_bend) yard_polyline;

/* These two are as the profile charges it. */
double yard_leg_cost(const yard_nav_grid *nav, yard_point from, yard_bend to);
double yard_polyline_cost(const yard_nav_grid *nav, const yard_polyline *path);
