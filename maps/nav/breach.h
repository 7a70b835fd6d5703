/* Walls that a unit can breach. Its navigation grid has them as expensive ground, which it enters
 * by straight steps from centre to centre, and so pays for in full. Whatever else it does keeps
 * clear of them, as of any wall: no diagonal step or straightened line cuts their corners. */
#pragma once
#include "maps/nav/line.h"

/* Whether a unit on this place covers a cell that it must breach. False outside the world. */
static inline bool yard_is_breached(const yard_nav_grid *nav, yard_cell place)
{
    return yard_rect_holds(yard_nav_cells(nav), place) &&
           yard_nav_tile_at(nav, yard_tile_of(place))->breached[place.y % YARD_TILE] >>
                   place.x % YARD_TILE &
               1;
}

/* Whether a disc that follows the line overlaps such a place. */
bool yard_disc_meets_breach(const yard_nav_grid *nav, yard_segment line, double radius);
