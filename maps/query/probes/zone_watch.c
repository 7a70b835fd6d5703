#include "maps/query/probes/zone_watch.h"

#include "maps/nav/closure.h"
#include "maps/nav/line.h"
#include "maps/nav/place_walk.h"

static bool is_zone(const yard_nav_grid *nav, yard_cell cell)
{
    return yard_rect_holds(yard_nav_cells(nav), cell) && yard_is_in_zone(nav, cell);
}

/* A reply's rounding can move a line that ends on a cell's edge, or runs along a zone's, to just
 * inside it. */
static bool only_touches(const yard_nav_grid *nav, const yard_surface_walk *over)
{
    const yard_line_walk *walk = &over->level;
    const double rounding = 5 * YARD_POINT_ROUNDING;
    if ((walk->left - walk->entered) * walk->length < rounding)
        return walk->length >= rounding;
    if (!is_zone(nav, over->cell))
        return false;
    yard_point aside = yard_point_turned(yard_unit(walk->along));
    for (int side = -1; side <= 1; side += 2) {
        yard_point at = yard_point_plus(yard_line_walk_middle(walk), aside, side * rounding);
        bool is_closed = false;
        if (!is_zone(nav, yard_cell_across(nav, over->cell, yard_plane_cell(nav->layout, at),
                                           &is_closed)))
            return true;
    }
    return false;
}

/* These two return false if the move is over before it gets there. */

static bool enter(yard_zone_watch *watch, yard_cell cell)
{
    if (yard_cell_equal(watch->at, cell))
        return true;
    bool may_leave = !watch->has_moved || !is_zone(watch->nav, watch->at);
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
    yard_place_walk walk = yard_place_walk_begin(watch->nav, line);
    do {
        if (!only_touches(watch->nav, &walk.places) && !enter(&ahead, walk.places.cell))
            return false;
    } while (yard_place_walk_next(&walk));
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
