#include "maps/query/path/point_output.h"

#include "maps/nav/floor_changes.h"

/* Adds the points inside a walked leg, whose start is the last so far. That keeps its floor if it
 * `is_fixed`, and then the change comes just after it. */
static bool add_floor_changes(yard_path_scratch *scratch, const yard_collider *collider,
                              yard_segment leg, bool is_unit_centre, bool is_fixed)
{
    const yard_nav_grid *nav = collider->nav;
    const yard_segment level = yard_line_level(nav, leg);
    if (!yard_line_may_meet_ramp(nav->walls, level, 2 * nav->shape.inset))
        return true;
    yard_floor_changes changes = yard_floor_changes_begin(collider, leg, is_unit_centre);
    double last_share = 0;
    do {
        yard_absolute_point *last = &scratch->plane_points.items[scratch->plane_points.count - 1];
        if (changes.floor == last->floor)
            continue;
        if (!is_fixed && changes.share < last_share + changes.min_share) {
            last->floor = changes.floor;
            continue;
        }
        last_share = fmax(changes.share, changes.min_share);
        if (last_share > 1 - changes.min_share)
            break;
        yard_absolute_point point =
            yard_point_absolute(nav, yard_segment_at(level, last_share), is_unit_centre);
        point.floor = changes.floor;
        if (!YARD_PUSH(scratch->plane_points, point))
            return false;
        is_fixed = false;
    } while (yard_floor_changes_next(&changes));
    return true;
}

static bool add_leg(yard_path_scratch *scratch, const yard_collider *collider, size_t end,
                    bool is_unit_centre, yard_stop stop)
{
    const yard_nav_grid *nav = collider->nav;
    const yard_bend *to = &scratch->lines.items[end];
    if (to->link_edge != YARD_WALKED)
        return YARD_PUSH(scratch->links, (yard_path_link){nav->link_edges.items[to->link_edge].name,
                                                          scratch->plane_points.count - 1});
    if (!yard_nav_has_ramps(nav))
        return true;
    const yard_segment leg = {to[-1].point, to->point};
    const size_t before = scratch->plane_points.count;
    return add_floor_changes(scratch, collider, leg, is_unit_centre,
                             end == 1 || to[-1].link_edge != YARD_WALKED) &&
           yard_meter(stop,
                      (1 + scratch->plane_points.count - before) *
                          yard_collider_ns(collider, yard_line_length(nav, leg.from, leg.to)));
}

bool yard_output_points(yard_path_scratch *scratch, const yard_collider *collider,
                        const yard_path_query *query, yard_path *path, yard_stop stop)
{
    const yard_polyline *lines = &scratch->lines;
    scratch->links.count = scratch->plane_points.count = 0;
    for (size_t i = 0; i < lines->count; i++) {
        yard_absolute_point point =
            yard_point_absolute(collider->nav, lines->items[i].point, query->has_positions);
        if (i == 0 && path->starts_at_position) /* on a ramp's edge it may have either */
            point.floor = query->from_point.floor;
        if ((i > 0 && !add_leg(scratch, collider, i, query->has_positions, stop)) ||
            !YARD_PUSH(scratch->plane_points, point))
            return false;
    }
    path->plane_points = scratch->plane_points.items;
    path->point_count = scratch->plane_points.count;
    path->links = scratch->links.items;
    path->link_count = scratch->links.count;
    return true;
}
