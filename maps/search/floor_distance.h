/* Distance in a world of floors. Two cells are as far apart as they look from above if they are on
 * one floor, or if the straight line between their centres, followed across ramps, leads from one
 * to the other. Otherwise they are out of any range. Walls play no part. For two places, pass the
 * unit's grid, which has the ramps of its anchor; for two cells, its `walls`. */
#pragma once
#include "maps/search/line_of_sight.h"

#define YARD_OUT_OF_RANGE INT64_MAX

static inline bool yard_share_floor(const yard_nav_grid *nav, yard_cell a, yard_cell b)
{
    return yard_floor_of(nav->floors, a) == yard_floor_of(nav->floors, b);
}

static inline int64_t yard_gap_from_above(const yard_nav_grid *nav, yard_cell a, yard_cell b)
{
    return yard_gap(nav->layout, yard_cell_on_floor(nav->floors, a, 0),
                    yard_cell_on_floor(nav->floors, b, 0));
}

/* The square of the distance, or YARD_OUT_OF_RANGE. Between floors it walks the line. */
static inline int64_t yard_nav_gap(const yard_nav_grid *nav, yard_cell a, yard_cell b)
{
    return yard_share_floor(nav, a, b) || yard_line_leads(nav, a, b)
               ? yard_gap_from_above(nav, a, b)
               : YARD_OUT_OF_RANGE;
}

/* Whether the line from a cell leads to the anchor of a unit on this place. */
static inline bool yard_line_leads_to_place(const yard_nav_grid *nav, yard_cell cell,
                                            yard_cell place)
{
    return yard_line_leads(nav->walls, cell,
                           yard_cell_moved(place, YARD_SOUTH_EAST, nav->shape.anchor));
}

/* For one about a cell or a point of the world. */
static inline int32_t yard_disc_floor(const yard_nav_grid *nav, const yard_disc *disc)
{
    return yard_floor_of(nav->floors, (yard_cell){0, disc->core.y + disc->core.height - 1});
}

/* Whether a cell is in such a disc, and on its floor. */
static inline bool yard_floor_disc_holds(const yard_nav_grid *nav, const yard_disc *disc,
                                         yard_cell cell)
{
    return yard_disc_holds(disc, cell) &&
           yard_floor_of(nav->floors, cell) == yard_disc_floor(nav, disc);
}

/* Whether two local points have a distance. */
static inline bool yard_points_in_range(const yard_nav_grid *nav, yard_point a, yard_point b)
{
    return yard_point_floor(nav, a) == yard_point_floor(nav, b) ||
           yard_line_leads_between(nav, a, b);
}

/* Whether a viewpoint and a cell's centre have one. */
static inline bool yard_viewpoint_has_in_range(const yard_nav_grid *nav, yard_viewpoint viewpoint,
                                               yard_cell cell)
{
    if (yard_viewpoint_is_centred(viewpoint))
        return yard_nav_gap(nav, viewpoint.cell, cell) != YARD_OUT_OF_RANGE;
    return yard_points_in_range(nav, yard_plane_centre(nav->layout, cell),
                                yard_viewpoint_eye(nav->layout, viewpoint));
}
