/* Where a line that a unit can follow changes floor, as a reply tells it. */
#pragma once
#include "maps/nav/collider.h"
#include "maps/nav/point_sweep.h"

typedef struct {
    /* The unit is on this floor from this share of the line on. The first share is 0. */
    int32_t floor;
    double share;

    const yard_collider *collider;
    yard_segment line;
    bool follows_anchor;
    yard_floor_change anchor;
    yard_surface_walk centre;
    double min_share; /* a part that is shorter would be lost in a reply's rounding */
} yard_floor_changes;

/* The floors are those under the unit's centre if `is_unit_centre`, and else those of its points.
 */
yard_floor_changes yard_floor_changes_begin(const yard_collider *collider, yard_segment line,
                                            bool is_unit_centre);

/* Goes on to the next floor. False if it stays on this one to the end. */
bool yard_floor_changes_next(yard_floor_changes *changes);
