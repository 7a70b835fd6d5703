#include "maps/query/path/cell_ends.h"

yard_status yard_add_cost_of_ends(yard_path_scratch *scratch, const yard_nav_grid *nav,
                                  const yard_path_query *query, yard_cell first, yard_cell last,
                                  yard_path *path, yard_stop stop)
{
    if (!query->has_positions)
        return YARD_OK;
    yard_status status = yard_ends_find_start(scratch, nav, query, first, stop);
    if (status == YARD_OK)
        status = yard_ends_find_goal(scratch, nav, query, path, last, stop);
    if (status == YARD_OK &&
        !yard_ends_stay(nav, query, path, yard_plane_centre(nav->layout, last)))
        path->cost += yard_access_cost(nav, &scratch->ends.start, first, false) +
                      yard_access_cost(nav, &scratch->ends.goal, last, true);
    return status;
}

yard_status yard_join_cells_to_ends(yard_path_scratch *scratch, const yard_nav_grid *nav,
                                    const yard_path_query *query, yard_path *path)
{
    const yard_absolute_cell *cells = path->points;
    const yard_access *start = &scratch->ends.start;
    const yard_access *goal = &scratch->ends.goal;
    size_t past_cells = start->count + path->point_count;
    size_t count = past_cells + goal->count;
    yard_polyline *lines = &scratch->lines;
    if (!YARD_RESERVE(*lines, count) || !YARD_RESERVE(scratch->plane_points, count))
        return YARD_ERR_NOMEM;
    for (size_t i = 0; i < count; i++) {
        yard_point point =
            i < start->count ? start->points[i]
            : i >= past_cells
                ? goal->points[count - 1 - i]
                : yard_plane_centre(nav->layout, yard_nav_local(nav, cells[i - start->count]));
        lines->items[i] = (yard_bend){point, YARD_WALKED};
        scratch->plane_points.items[i] = yard_point_absolute(nav, point, true);
    }
    lines->count = yard_ends_stay(nav, query, path, lines->items[count - 1].point) ? 1 : count;
    for (size_t i = 0; i < path->link_count; i++)
        scratch->links.items[i].at += start->count;
    path->points = NULL;
    path->plane_points = scratch->plane_points.items;
    path->point_count = lines->count;
    yard_ends_note(nav, query, lines, path);
    return YARD_OK;
}
