/* Where a crowd's points lie among the cells, on squares and on hexes. For a local point, the cell
 * under it is yard_plane_cell, and a cell's centre is yard_plane_centre, both of `nav->layout`. */
#pragma once
#include "maps/nav/line.h"

static inline yard_absolute_cell yard_cell_with(const yard_nav_grid *nav, yard_absolute_point point)
{
    const yard_cell cell = yard_plane_cell(nav->layers->grid, yard_point_coordinates(point));
    return (yard_absolute_cell){cell.x, cell.y, point.floor};
}

/* As yard_point_from_above, on hexes. */
yard_point yard_hex_point_from_above(const yard_nav_grid *nav, yard_absolute_point point);

/* The local point on floor 0. On any floor, it lies over the cell that yard_cell_with gives. */
static inline yard_point yard_point_from_above(const yard_nav_grid *nav, yard_absolute_point point)
{
    return yard_nav_is_hex(nav) ? yard_hex_point_from_above(nav, point)
                                : (yard_point){point.x - nav->bounds.x, point.y - nav->bounds.y};
}

/* The local point, for a floor that the world has. */
static inline yard_point yard_steer_local(const yard_nav_grid *nav, yard_absolute_point point)
{
    return yard_point_raised(nav, yard_point_from_above(nav, point), point.floor);
}

/* A local point as seen from above, which is on floor 0. `nav` is NULL on open ground. */
static inline yard_point yard_level_point(const yard_nav_grid *nav, yard_point point)
{
    return nav ? yard_point_on_floor(nav, point, 0) : point;
}

/* It holds every cell that has a part within `reach` of the point. */
static inline yard_rect yard_cells_within(yard_grid layout, yard_point point, double reach)
{
    const yard_point corner = {reach, reach};
    const yard_rect box =
        yard_rect_around(yard_rect_of(yard_plane_cell(layout, yard_point_minus(point, corner))),
                         yard_rect_of(yard_plane_cell(layout, yard_point_plus(point, corner, 1))));
    return yard_grid_is_hex(layout) ? yard_rect_grown(box, 1) : box;
}

/* The far corner of floor 0, to within a cell. */
static inline yard_point yard_floor_extent(const yard_nav_grid *nav)
{
    const yard_cell size = {nav->bounds.width, nav->bounds.height};
    return yard_nav_is_hex(nav) ? yard_plane_centre(nav->layout, size)
                                : (yard_point){size.x, size.y};
}

/* The radius of the widest disc that can take every step of a unit of one cell. */
static inline double yard_widest_in_one_cell(yard_grid layout)
{
    return yard_grid_is_hex(layout) ? YARD_HEX_HALF_EDGE : 0.5;
}

/* The nearest point of one side of a hex. The centre and the result are as seen from (0, 0). */
yard_point yard_nearest_on_hex_side(yard_point centre, yard_plane_side side);
