#include "maps/nav/floor_changes.h"

static bool next_of_anchor(yard_floor_changes *changes)
{
    const yard_nav_grid *nav = changes->collider->nav;
    if (!yard_point_next_floor(nav, changes->line, changes->collider->tolerance, &changes->anchor))
        return false;
    changes->floor = yard_floor_of(nav->floors, changes->anchor.cell);
    changes->share = changes->anchor.share;
    return true;
}

/* The first part of the line from here on that is on another floor, and not too short. */
static bool next_of_centre(yard_floor_changes *changes)
{
    yard_surface_walk *walk = &changes->centre;
    do {
        const int32_t floor = yard_floor_of(walk->nav->floors, walk->cell);
        if (floor != changes->floor &&
            walk->level.left - walk->level.entered >= changes->min_share) {
            changes->floor = floor;
            changes->share = walk->level.entered;
            return true;
        }
    } while (yard_surface_walk_next(walk));
    return false;
}

bool yard_floor_changes_next(yard_floor_changes *changes)
{
    return changes->follows_anchor ? next_of_anchor(changes) : next_of_centre(changes);
}

yard_floor_changes yard_floor_changes_begin(const yard_collider *collider, yard_segment line,
                                            bool is_unit_centre)
{
    const yard_nav_grid *nav = collider->nav;
    const double length = yard_line_length(nav, line.from, line.to);
    /* A point may touch the end of a ramp's line, where its way alone does not tell its floor. */
    const bool is_point = collider->radius == 0 && yard_nav_unit_size(nav) == 1;
    yard_floor_changes changes = {
        .floor = -1,
        .collider = collider,
        .line = line,
        .follows_anchor = is_point || (!is_unit_centre && yard_unit_is_large_square(nav)),
        .anchor = {.share = -1},
        .centre = yard_centre_walk_begin(nav, line),
        .min_share = length > 0 ? 2 * YARD_EDGE_ROUNDING / length : INFINITY};
    const yard_cell first = changes.centre.cell;
    changes.follows_anchor = changes.follows_anchor && next_of_anchor(&changes);
    if (!changes.follows_anchor && !next_of_centre(&changes))
        changes.floor = yard_floor_of(nav->floors, first);
    changes.share = 0;
    return changes;
}
