/* Access: the way between a true position and the cell that the unit is placed on, on which it
 * backs out of any wall that it overlaps (collider.h). It is a straight line if that will do.
 * Otherwise it is the shortest over the points half a cell apart, among which is the middle of
 * every narrow gap. */
#pragma once
#include "maps/nav/collider.h"

/* From the position up to the cell's centre, which is left out. It may have no points. */
typedef struct {
    size_t count;
    yard_point points[2 * YARD_MAX_PLACING_LIMIT + 2];
} yard_access;

/* Sets *cell to the cell under the point if that is free and on its side of ramps, and else to the
 * nearest that the unit can back out to. YARD_UNREACHABLE if there is none within
 * yard_placing_limit. */
YARD_MUST_USE yard_status yard_access_choose(const yard_nav_grid *nav, yard_point at,
                                             yard_cell *cell, yard_stop stop);

/* YARD_UNREACHABLE, with no points, if it cannot back out to this free cell. */
YARD_MUST_USE yard_status yard_access_find(const yard_nav_grid *nav, yard_point at, yard_cell cell,
                                           yard_access *access, yard_stop stop);

/* Of the way to the cell that it was found for or, with `is_reversed`, from that cell. */
double yard_access_cost(const yard_nav_grid *nav, const yard_access *access, yard_cell cell,
                        bool is_reversed);
