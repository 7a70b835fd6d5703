/* The cells that straight lines from a point lead to across ramps. Beams of lines are traced from
 * cell to cell, as through portals: a beam is split among the sides by which it leaves, and each
 * part takes the floor that its side leads to. Parts that meet again are joined, so the time is in
 * proportion to the cells that they pass. A centre on the very edge of a beam is left to
 * line_of_sight.h. Both calls may visit a cell more than once, and return false if `visit` does,
 * if they are stopped or if memory ran out. */
#pragma once
#include "maps/search/line_of_sight.h"

typedef bool (*yard_cell_visitor)(void *context, yard_cell cell);

/* The cells of other floors, free or not, that are in range (floor_distance.h) of a viewpoint and
 * within a gap of its cell. */
bool yard_each_across_ramps(const yard_nav_grid *nav, yard_viewpoint viewpoint, int64_t gap,
                            yard_cell_visitor visit, void *context, yard_stop stop);

/* The other free cells of any floor, within the gap, for which yard_viewpoint_sees holds. */
bool yard_each_seen_over_ramps(yard_obstacles *obstacles, yard_viewpoint viewpoint, int64_t gap,
                               yard_cell_visitor visit, void *context, yard_stop stop);

/* Holds the cells of a viewpoint's floor that lines to those within a gap can pass. */
static inline yard_rect yard_view_box(const yard_nav_grid *nav, yard_cell centre, int64_t gap)
{
    const int32_t reach = (int32_t)fmin(sqrt((double)gap), 2 * YARD_MAX_SIDE) + 1;
    return yard_rect_overlap(yard_rect_grown(yard_rect_of(centre), reach),
                             yard_nav_floor_cells(nav, yard_floor_of(nav->floors, centre)));
}
