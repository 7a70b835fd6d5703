#include "maps/crowd/steer/scene/geometry.h"

yard_point yard_hex_point_from_above(const yard_nav_grid *nav, yard_absolute_point point)
{
    /* A point keeps this far inside its hex, or rounding would choose its cell anew on each floor.
     */
    const double max_across = 0.5 - 1e-7;
    const yard_cell cell = yard_coordinates(yard_cell_with(nav, point));
    const yard_cell local = {cell.x - nav->bounds.x, cell.y - nav->bounds.y};
    const yard_point offset =
        yard_point_minus(yard_point_coordinates(point), yard_plane_centre(nav->layers->grid, cell));
    const yard_point rows = yard_plane_as_rows(nav->layout, offset);
    const double slanting = fabs(rows.x) / 2 + fabs(rows.y) * YARD_HEX_LINE_SPACING;
    const double across = fmax(fabs(rows.x), slanting);
    return yard_point_plus(yard_plane_centre(nav->layout, local), offset,
                           across > max_across ? max_across / across : 1);
}

yard_point yard_nearest_on_hex_side(yard_point centre, yard_plane_side side)
{
    /* Built from the normal, so that its direction is exact however near the side is. */
    const yard_point along = yard_point_turned(side.normal);
    const double middle = yard_dot(centre, along);
    const double beyond = fabs(middle) - YARD_HEX_HALF_EDGE;
    return yard_point_plus(yard_point_times(side.normal, yard_dot(centre, side.normal) + 0.5),
                           along, beyond > 0 ? copysign(beyond, middle) : 0);
}
