/* Follows a stored path, to find whether it goes on from a zone of control, as a move of one turn
 * may not. */
#pragma once
#include "maps/base/plane.h"
#include "maps/nav/grid.h"

/* A zeroed one allows every move. Cells need not be in the world. */
typedef struct {
    const yard_nav_grid *nav;
    yard_cell at;
    bool has_moved;
    /* A true position may be in another cell than the one that the unit is placed on. Going between
     * the two is no move, so the path may leave the places of its ends. */
    yard_cell ends[2];
    int end_count;
} yard_zone_watch;

/* Moves to the end of a leg. Clears *is_walkable if a zone ends a walk along it, and returns false
 * if it cannot be taken as a link either. */
bool yard_zone_watch_leg(yard_zone_watch *watch, yard_segment line, bool *is_walkable);
