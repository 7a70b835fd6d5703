#include "maps/query/path/cell_ends.h"

static double walking_cost(const yard_nav_grid *nav, const yard_bend *first, size_t legs)
{
    return yard_polyline_cost(nav->without_margin,
                              &(yard_polyline){(yard_bend *)first, .count = legs + 1});
}

yard_status yard_join_cells_to_ends(yard_path_scratch *scratch, const yard_nav_grid *nav,
                                    const yard_path_query *query, yard_path *path, yard_stop stop)
{
    const yard_absolute_cell *cells = path->points;
    yard_cell last = yard_nav_local(nav, cells[path->point_count - 1]);
    yard_status status =
        yard_ends_find_start(scratch, nav, query, yard_nav_local(nav, cells[0]), stop);
    if (status == YARD_OK)
        status = yard_ends_find_goal(scratch, nav, query, path, last, stop);
    if (status != YARD_OK)
        return status;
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
    lines->count = count;
    for (size_t i = 0; i < path->link_count; i++)
        scratch->links.items[i].at += start->count;
    path->cost += walking_cost(nav, lines->items, start->count) +
                  walking_cost(nav, lines->items + past_cells - 1, goal->count);
    path->points = NULL;
    path->plane_points = scratch->plane_points.items;
    path->point_count = count;
    yard_ends_note(nav, query, lines, path);
    return YARD_OK;
}
