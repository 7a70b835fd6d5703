#include "maps/query/path/place.h"

#include "maps/cache/nav_data_internal.h"
#include "maps/nav/ramps_near.h"
#include "maps/search/access.h"

/* The place of a unit that can get to none. That under its anchor may be beyond a closed side. */
static yard_cell blocked_place(const yard_nav_grid *nav, yard_point at)
{
    yard_cell place = yard_place_under(nav, at);
    if (yard_nav_cost_anywhere(nav, place))
        place =
            yard_cell_moved(yard_cell_under_centre(nav, at), YARD_NORTH_WEST, nav->shape.anchor);
    const yard_rect cells = yard_nav_floor_cells(nav, yard_floor_of(nav->floors, place));
    const yard_cell inside = {yard_min(yard_max(place.x, 0), cells.width - 1),
                              yard_min(yard_max(place.y, cells.y), cells.y + cells.height - 1)};
    if (yard_cell_equal(inside, place) || !yard_nav_has_ramps(nav))
        return inside;
    /* Its anchor has moved too, perhaps across a ramp. */
    const yard_cell centre = yard_cell_under_centre(nav, at);
    yard_cell moved = yard_cell_on_floor(nav->floors, inside, yard_floor_of(nav->floors, centre));
    return yard_place_over(nav, centre, &moved) && !yard_nav_cost(nav, moved) ? moved : inside;
}

bool yard_place(const yard_nav_data *data, yard_absolute_point position, yard_absolute_cell *cell,
                yard_stop stop)
{
    const yard_nav_grid *nav = data->grid;
    if (!yard_nav_holds_point(nav, position)) {
        *cell = yard_nav_absolute(nav, (yard_cell){-1, -1});
        return true;
    }
    yard_point at = yard_point_local(nav, position, true);
    yard_cell placed;
    yard_status status = yard_access_choose(nav, at, &placed, stop);
    *cell = yard_nav_absolute(nav, status == YARD_OK ? placed : blocked_place(nav, at));
    return status != YARD_STOPPED;
}

bool yard_placing_cost(const yard_nav_data *data, yard_absolute_point position,
                       yard_absolute_cell cell, bool is_goal, double *cost, yard_stop stop)
{
    const yard_nav_grid *nav = data->grid;
    *cost = 0;
    if (yard_nav_grid_reach(nav, cell, cell) != YARD_OK)
        return true;
    const yard_cell place = yard_nav_local(nav, cell);
    yard_access access;
    yard_status status =
        yard_access_find(nav, yard_point_local(nav, position, true), place, &access, stop);
    if (status == YARD_OK)
        *cost = yard_access_cost(nav, &access, place, is_goal);
    return status != YARD_STOPPED;
}

bool yard_fits_at(const yard_nav_data *data, yard_absolute_point position)
{
    const yard_collider collider = yard_collider_of(data->grid, false);
    return yard_collider_fits(&collider, yard_point_local(data->grid, position, true));
}

yard_absolute_point yard_placed_centre(const yard_nav_data *data, yard_absolute_cell cell)
{
    const yard_nav_grid *nav = data->grid;
    return yard_point_absolute(nav, yard_plane_centre(nav->layout, yard_nav_local(nav, cell)),
                               true);
}
