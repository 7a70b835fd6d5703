/* A marching unit's straight lines: where they lead, whether it has room, and what ground they
 * cross. */
#include "maps/crowd/formation/formation_internal.h"
#include "maps/nav/surface_disc.h"

/* As line.h has points. */
static yard_point local_of(const yard_nav_grid *nav, yard_spot spot)
{
    const int32_t size = yard_nav_unit_size(nav);
    const yard_point point = yard_point_raised(nav, yard_body_anchor(spot.point, size), spot.floor);
    return size > 1 && yard_nav_has_ramps(nav) ? yard_point_of_position(nav, point) : point;
}

static int32_t floor_under_centre(const yard_nav_grid *nav, yard_point local)
{
    return nav->floors.count > 1 ? yard_point_absolute(nav, local, true).floor : 0;
}

yard_spot yard_body_on(const yard_nav_grid *nav, yard_cell place)
{
    return (yard_spot){yard_body_centre(yard_cell_from_above(nav, place), yard_nav_unit_size(nav)),
                       floor_under_centre(nav, yard_centre_of(place))};
}

yard_cell yard_body_place(const yard_nav_grid *nav, yard_spot spot)
{
    return yard_place_under(nav, local_of(nav, spot));
}

yard_spot yard_body_on_path(const yard_nav_grid *nav, yard_absolute_point point)
{
    const double inset = (yard_nav_unit_size(nav) - 1) / 2.0;
    return (yard_spot){{point.x + (inset - nav->bounds.x), point.y + (inset - nav->bounds.y)},
                       floor_under_centre(nav, yard_point_local(nav, point, false))};
}

bool yard_path_only_changes_floor(const yard_path *path, size_t index)
{
    const yard_absolute_point *at = &path->plane_points[index];
    if (index == 0 || index + 1 == path->point_count || at->floor == at[-1].floor)
        return false;
    const yard_segment past = {yard_point_coordinates(at[-1]), yard_point_coordinates(at[1])};
    return yard_segment_gap(past, yard_point_coordinates(*at)) < 1e-14;
}

yard_spot yard_spot_towards(const yard_group *group, yard_spot from, yard_point to)
{
    const yard_nav_grid *nav = group->navs[1]->grid;
    if (!yard_nav_has_ramps(nav))
        return (yard_spot){to, from.floor};
    const yard_point end =
        yard_line_end(nav, local_of(nav, from), yard_point_raised(nav, to, from.floor));
    return (yard_spot){to, yard_point_floor(nav, end)};
}

yard_formation_mark yard_track_mark_on_floor(const yard_group *group,
                                             const yard_formation_orders *orders, size_t index)
{
    yard_formation_mark mark = yard_track_mark(group->out, orders, index);
    if (index >= orders->join_count && index < orders->join_count + orders->stage_count)
        mark.at = yard_stage_spot(
            group, &group->out->stages[orders->first_stage + index - orders->join_count],
            orders->lane);
    return mark;
}

static bool can_sweep(const yard_nav_grid *nav, yard_segment line)
{
    /* Rounding a point of the route as it is written may move it this much nearer to a wall. */
    const double clearance = YARD_UNIT_RADIUS - 2e-5;
    if (nav->floors.count == 1)
        return yard_disc_can_sweep(nav, line.from, line.to, clearance);
    const yard_track track = {nav, yard_place_under(nav, line.from), yard_line_level(nav, line)};
    return yard_surface_can_sweep(track, yard_place_under(nav, line.to), clearance);
}

bool yard_body_can_walk(const yard_nav_grid *nav, yard_spot from, yard_spot to, uint32_t max_cost)
{
    const yard_segment line = {local_of(nav, from), local_of(nav, to)};
    return can_sweep(nav, line) &&
           (max_cost >= nav->component_tree->highest_cost ||
            !isinf(yard_line_measure_allowed(nav, line.from, line.to, max_cost).cost));
}

yard_line yard_body_line(const yard_nav_grid *nav, yard_spot from, yard_spot to)
{
    return yard_line_measure_allowed(nav, local_of(nav, from), local_of(nav, to), UINT32_MAX);
}

uint32_t yard_body_cost(const yard_nav_grid *nav, yard_spot at)
{
    return yard_nav_is_even(nav) ? nav->component_tree->cheapest
                                 : yard_cost_at(nav, local_of(nav, at));
}

void yard_ground_add(yard_ground_crossed *ground, const yard_nav_grid *nav, yard_spot to)
{
    const yard_line line = yard_body_line(nav, ground->end, to);
    ground->cost += line.cost;
    ground->length += yard_distance(ground->end.point, to.point);
    ground->highest_cost =
        line.highest_cost > ground->highest_cost ? line.highest_cost : ground->highest_cost;
    ground->end = to;
}
