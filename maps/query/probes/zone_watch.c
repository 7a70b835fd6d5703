#include "maps/query/probes/zone_watch.h"

#include "maps/nav/closure.h"
#include "maps/nav/line_walk.h"

/* These two return false if the move is over before it gets there. */

static bool enter(yard_zone_watch *watch, yard_cell cell)
{
    if (yard_cell_equal(watch->at, cell))
        return true;
    bool may_leave = !watch->has_moved || !yard_rect_holds(yard_nav_cells(watch->nav), watch->at) ||
                     !yard_is_in_zone(watch->nav, watch->at);
    for (int i = 0; i < watch->end_count; i++)
        may_leave |= yard_cell_equal(watch->at, watch->ends[i]);
    watch->at = cell;
    watch->has_moved = true;
    return may_leave;
}

/* If it returns false, the watch is as it was. */
static bool follow(yard_zone_watch *watch, yard_segment line)
{
    yard_zone_watch ahead = *watch;
    yard_line_walk walk = yard_line_walk_begin(watch->nav->layout, line.from, line.to);
    do {
        if (!enter(&ahead, walk.cell))
            return false;
    } while (yard_line_walk_next(&walk));
    *watch = ahead;
    return true;
}

bool yard_zone_watch_leg(yard_zone_watch *watch, yard_segment line, bool *is_walkable)
{
    if (!watch->nav)
        return true;
    *is_walkable = *is_walkable && follow(watch, line);
    return *is_walkable || enter(watch, yard_plane_cell(watch->nav->layout, line.to));
}
