#include "maps/query/path/output.h"

#include "maps/nav/fixed_cost.h"
#include "maps/search/smooth.h"

static yard_status list_points(yard_path_buffers *buffers, const yard_nav_grid *nav, yard_cell at,
                               const yard_run_path *run_path, size_t count, bool every_cell,
                               yard_path *path)
{
    if (!YARD_RESERVE(buffers->points, count))
        return YARD_ERR_NOMEM;
    buffers->links.count = 0;
    yard_absolute_cell *point = buffers->points.items;
    *point = yard_nav_absolute(nav, at);
    for (size_t i = 0; i < run_path->runs.count; i++) {
        yard_run run = run_path->runs.items[i];
        if (run.direction == YARD_LINK_EDGE &&
            !YARD_PUSH(buffers->links, (yard_path_link){nav->link_edges.items[run.length].name,
                                                        (size_t)(point - buffers->points.items)}))
            return YARD_ERR_NOMEM;
        for (int32_t steps = 1; every_cell && run.direction != YARD_LINK_EDGE && steps < run.length;
             steps++)
            *++point =
                yard_nav_absolute(nav, yard_grid_moved(nav->layout, at, run.direction, steps));
        at = yard_run_end(nav, at, run);
        *++point = yard_nav_absolute(nav, at);
    }
    path->points = buffers->points.items;
    path->point_count = count;
    path->links = buffers->links.items;
    path->link_count = buffers->links.count;
    return YARD_OK;
}

yard_status yard_output_cells(yard_path_buffers *buffers, const yard_nav_grid *nav, yard_cell start,
                              const yard_run_path *run_path, yard_output output, yard_path *path)
{
    yard_run_path_total total = yard_run_path_add_up(nav->without_margin, start, run_path);
    path->cost = yard_fixed_to_real(total.cost);
    if (output == YARD_OUTPUT_COST)
        return YARD_OK;
    bool every_cell = output == YARD_OUTPUT_CELLS;
    return list_points(buffers, nav, start, run_path,
                       1 + (every_cell ? (size_t)total.steps : run_path->runs.count), every_cell,
                       path);
}

yard_status yard_output_points(yard_path_buffers *buffers, const yard_nav_grid *nav,
                               const yard_path_query *query, const yard_polyline *lines,
                               yard_path *path)
{
    if (query->turn_radius > 0) {
        /* An arc may dip into the wall margin, but must keep off more expensive ground. */
        if (!yard_round_bends(nav->without_margin, lines, query->turn_radius,
                              yard_path_clearance(query), &buffers->rounded))
            return YARD_ERR_NOMEM;
        if (yard_path_is_within_budget(query,
                                       yard_polyline_cost(nav->without_margin, &buffers->rounded)))
            lines = &buffers->rounded;
    }
    path->cost = yard_polyline_cost(nav->without_margin, lines);
    if (query->output == YARD_OUTPUT_COST)
        return YARD_OK;
    buffers->links.count = buffers->plane_points.count = 0;
    for (size_t i = 0; i < lines->count; i++) {
        yard_bend bend = lines->items[i];
        if (!YARD_PUSH(buffers->plane_points,
                       (yard_point){bend.point.x + nav->bounds.x, bend.point.y + nav->bounds.y}) ||
            (bend.link_edge != YARD_WALKED &&
             !YARD_PUSH(buffers->links,
                        (yard_path_link){nav->link_edges.items[bend.link_edge].name, i - 1})))
            return YARD_ERR_NOMEM;
    }
    path->plane_points = buffers->plane_points.items;
    path->point_count = lines->count;
    path->links = buffers->links.items;
    path->link_count = buffers->links.count;
    return YARD_OK;
}
