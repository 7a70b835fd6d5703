/* The places that a unit is over along a leg of its path, at whose ends it may back out. Where a
 * large square does not fit, its anchor may be beyond a closed side or the end of a ramp, and would
 * be led to another floor than its body. So there its centre decides the floor. */
#pragma once
#include "maps/nav/surface_line.h"

typedef struct {
    yard_surface_walk places;
    yard_surface_walk centre; /* it lags behind until it is needed */
    bool has_centre;
} yard_place_walk;

static inline yard_place_walk yard_place_walk_begin(const yard_nav_grid *nav, yard_segment line)
{
    yard_place_walk walk = {.places = yard_surface_walk_begin(nav, line.from, line.to)};
    walk.has_centre = yard_unit_is_large_square(nav) && yard_nav_has_ramps(nav->walls);
    if (walk.has_centre)
        walk.centre = yard_centre_walk_begin(nav, line);
    return walk;
}

/* Goes on to the next place. False if it was on the last. */
static inline bool yard_place_walk_next(yard_place_walk *walk)
{
    const yard_nav_grid *nav = walk->places.nav;
    const yard_cell before = walk->places.cell;
    if (!yard_surface_walk_next(&walk->places))
        return false;
    if (!walk->has_centre || (yard_nav_cost_anywhere(nav->unfiltered, before) &&
                              yard_nav_cost_anywhere(nav->unfiltered, walk->places.cell)))
        return true;
    const yard_line_walk *level = &walk->places.level;
    yard_surface_walk_to(&walk->centre, (level->entered + level->left) / 2);
    const yard_point at = yard_point_over(nav, yard_line_walk_middle(level), walk->centre.cell);
    walk->places.cell = yard_cell_on_floor(nav->floors, level->cell, yard_point_floor(nav, at));
    return true;
}
