/* Moving over a navigation grid's floors. A cell has at most one neighbour in each direction, which
 * a ramp puts on another floor. These calls follow ramps whatever the terrain; at a closed side, or
 * outside the world, they stay on the floor. A large unit's grid has the ramps of its anchor. */
#pragma once
#include "maps/base/plane.h"
#include "maps/nav/grid.h"

/* How many steps in a direction, up to `max`, go by before one that changes floor or is closed. */
int32_t yard_nav_level_steps(const yard_nav_grid *nav, yard_cell from, unsigned direction,
                             int32_t max);

yard_cell yard_nav_follow_steps(const yard_nav_grid *nav, yard_cell from, unsigned direction,
                                int32_t steps);
yard_cell yard_nav_follow_bearing(const yard_nav_grid *nav, yard_cell from, unsigned bearing,
                                  int32_t steps);

/* As yard_cell_moved, for a count of steps that is not negative. */
static inline yard_cell yard_nav_stepped(const yard_nav_grid *nav, yard_cell from,
                                         unsigned direction, int32_t steps)
{
    return yard_nav_has_ramps(nav) ? yard_nav_follow_steps(nav, from, direction, steps)
                                   : yard_cell_moved(from, direction, steps);
}

/* As yard_grid_moved, likewise. */
static inline yard_cell yard_nav_moved(const yard_nav_grid *nav, yard_cell from, unsigned bearing,
                                       int32_t steps)
{
    return yard_nav_has_ramps(nav) ? yard_nav_follow_bearing(nav, from, bearing, steps)
                                   : yard_grid_moved(nav->layout, from, bearing, steps);
}

/* Local points are stacked as cells are. */

static inline int32_t yard_point_floor(const yard_nav_grid *nav, yard_point point)
{
    return nav->floors.count > 1 ? yard_floor_of(nav->floors, yard_plane_cell(nav->layout, point))
                                 : 0;
}

static inline yard_point yard_point_raised(const yard_nav_grid *nav, yard_point point,
                                           int32_t climb)
{
    const bool has_close_rows = yard_nav_is_hex(nav) && !yard_grid_shifts_columns(nav->layout);
    return (yard_point){point.x, point.y + climb * nav->floors.pitch *
                                               (has_close_rows ? YARD_HEX_LINE_SPACING : 1)};
}

static inline yard_point yard_point_on_floor(const yard_nav_grid *nav, yard_point point,
                                             int32_t floor)
{
    return nav->floors.count > 1
               ? yard_point_raised(nav, point, floor - yard_point_floor(nav, point))
               : point;
}
