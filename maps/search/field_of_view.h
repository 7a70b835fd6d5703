/* Every cell whose centre is seen from a point, by shadow casting. Each sector of the grid is
 * scanned a ring at a time, over the slopes that are still lit. A wall or a fence darkens the
 * slopes strictly between its corners, for the rings after its own. A line on the very edge of a
 * shadow may or may not get by, so line_of_sight.h decides those, and the two always agree. The
 * time is in proportion to the cells that are seen. Where a ramp is in range, ramp_view.h does it.
 */
#pragma once
#include "maps/nav/cell_set.h"
#include "maps/search/sector.h"

typedef YARD_ARRAY(yard_slopes) yard_slopes_list;

/* Scratch memory; a zeroed one is ready. */
typedef struct {
    yard_slopes_list lit, next;
} yard_field_of_view;

void yard_field_of_view_clear(yard_field_of_view *view);

/* Adds the viewpoint's cell to `seen`, and each free cell within the gap of that one for which
 * yard_viewpoint_sees holds. False if it was stopped or memory ran out. */
bool yard_field_of_view_add(yard_field_of_view *view, yard_obstacles *obstacles,
                            yard_viewpoint viewpoint, int64_t gap, yard_cell_set *seen,
                            yard_stop stop);
