#include "maps/query/path/output.h"

#include "maps/search/smooth.h"

static yard_status list_points(const yard_nav_data *nav, yard_searcher *searcher, yard_cell at,
                               size_t count, bool every_cell, yard_path *path)
{
    const yard_run_path *run_path = &searcher->run_path;
    if (!YARD_RESERVE(searcher->points, count))
        return YARD_ERR_NOMEM;
    searcher->links.count = 0;
    yard_cell *point = searcher->points.items;
    *point = yard_nav_absolute(nav, at);
    for (size_t i = 0; i < run_path->runs.count; i++) {
        yard_run run = run_path->runs.items[i];
        if (run.direction == YARD_LINK_EDGE &&
            !YARD_PUSH(searcher->links, (yard_path_link){nav->link_edges.items[run.length].name,
                                                         (size_t)(point - searcher->points.items)}))
            return YARD_ERR_NOMEM;
        for (int32_t steps = 1; every_cell && run.direction != YARD_LINK_EDGE && steps < run.length;
             steps++)
            *++point = yard_nav_absolute(nav, yard_grid_moved(nav->grid, at, run.direction, steps));
        at = yard_run_end(nav, at, run);
        *++point = yard_nav_absolute(nav, at);
    }
    path->points = searcher->points.items;
    path->point_count = count;
    path->links = searcher->links.items;
    path->link_count = searcher->links.count;
    return YARD_OK;
}

yard_status yard_output_cells(const yard_nav_data *nav, yard_searcher *searcher, yard_cell start,
                              yard_output output, yard_path *path)
{
    yard_run_path_total total =
        yard_run_path_add_up(nav->without_margin, start, &searcher->run_path);
    path->cost = yard_fixed_cost_as_real(total.fixed_cost);
    if (output == YARD_OUTPUT_COST)
        return YARD_OK;
    bool every_cell = output == YARD_OUTPUT_CELLS;
    return list_points(nav, searcher, start,
                       1 + (every_cell ? (size_t)total.steps : searcher->run_path.runs.count),
                       every_cell, path);
}

yard_status yard_output_points(const yard_nav_data *nav, yard_searcher *searcher,
                               const yard_path_query *query, yard_path *path)
{
    const yard_polyline *lines = &searcher->lines;
    if (query->turn_radius > 0) {
        /* An arc may dip into the wall margin, but must keep off more expensive ground. */
        if (!yard_round_bends(nav->without_margin, lines, query->turn_radius,
                              yard_path_clearance(query), &searcher->rounded))
            return YARD_ERR_NOMEM;
        if (yard_path_is_within_budget(query,
                                       yard_polyline_cost(nav->without_margin, &searcher->rounded)))
            lines = &searcher->rounded;
    }
    path->cost = yard_polyline_cost(nav->without_margin, lines);
    if (query->output == YARD_OUTPUT_COST)
        return YARD_OK;
    searcher->links.count = searcher->plane_points.count = 0;
    for (size_t i = 0; i < lines->count; i++) {
        yard_bend bend = lines->items[i];
        if (!YARD_PUSH(searcher->plane_points,
                       (yard_point){bend.point.x + nav->bounds.x, bend.point.y + nav->bounds.y}) ||
            (bend.link_edge != YARD_WALKED &&
             !YARD_PUSH(searcher->links,
                        (yard_path_link){nav->link_edges.items[bend.link_edge].name, i - 1})))
            return YARD_ERR_NOMEM;
    }
    path->plane_points = searcher->plane_points.items;
    path->point_count = lines->count;
    path->links = searcher->links.items;
    path->link_count = searcher->links.count;
    return YARD_OK;
}
