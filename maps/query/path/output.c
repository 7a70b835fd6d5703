#include "maps/query/path/output.h"

#include "maps/nav/fixed_cost.h"
#include "maps/search/smooth.h"

yard_status yard_output_runs(yard_path_scratch *scratch, const yard_nav_grid *nav,
                             const yard_path_query *query, yard_cell at, yard_path *path,
                             yard_stop stop)
{
    const yard_run_path *runs = &scratch->runs;
    if (query->output == YARD_OUTPUT_SMOOTH)
        return yard_smooth(nav, at, runs, YARD_UNIT_RADIUS, &scratch->lines, stop)
                   ? yard_output_lines(scratch, nav, query, path, stop)
                   : yard_failure(stop);
    yard_run_path_total total = yard_run_path_add_up(nav->without_margin, at, runs);
    path->cost = yard_fixed_to_real(total.cost);
    if (query->output == YARD_OUTPUT_COST)
        return YARD_OK;
    bool every_cell = query->output == YARD_OUTPUT_CELLS;
    size_t count = 1 + (every_cell ? (size_t)total.steps : runs->runs.count);
    if (!YARD_RESERVE(scratch->points, count))
        return YARD_ERR_NOMEM;
    scratch->links.count = 0;
    yard_absolute_cell *point = scratch->points.items;
    *point = yard_nav_absolute(nav, at);
    for (size_t i = 0; i < runs->runs.count; i++) {
        yard_run run = runs->runs.items[i];
        if (run.direction == YARD_LINK_EDGE &&
            !YARD_PUSH(scratch->links, (yard_path_link){nav->link_edges.items[run.length].name,
                                                        (size_t)(point - scratch->points.items)}))
            return YARD_ERR_NOMEM;
        for (int32_t steps = 1; every_cell && run.direction != YARD_LINK_EDGE && steps < run.length;
             steps++)
            *++point =
                yard_nav_absolute(nav, yard_grid_moved(nav->layout, at, run.direction, steps));
        at = yard_run_end(nav, at, run);
        *++point = yard_nav_absolute(nav, at);
    }
    path->points = scratch->points.items;
    path->point_count = count;
    path->links = scratch->links.items;
    path->link_count = scratch->links.count;
    return YARD_OK;
}

yard_status yard_output_lines(yard_path_scratch *scratch, const yard_nav_grid *nav,
                              const yard_path_query *query, yard_path *path, yard_stop stop)
{
    const yard_polyline *lines = &scratch->lines;
    const yard_nav_grid *plain = nav->without_margin; /* an arc may dip into the margin */
    if (query->turn_radius > 0) {
        /* Any-angle paths are for a point. */
        double clearance = query->mode == YARD_MODE_ANY_ANGLE ? 0 : YARD_UNIT_RADIUS;
        if (!yard_round_bends(plain, lines, query->turn_radius, clearance, &scratch->rounded, stop))
            return yard_failure(stop);
        if (yard_path_is_within_budget(query, yard_polyline_cost(plain, &scratch->rounded)))
            lines = &scratch->rounded;
    }
    path->cost = yard_polyline_cost(plain, lines);
    if (query->output == YARD_OUTPUT_COST)
        return YARD_OK;
    scratch->links.count = scratch->plane_points.count = 0;
    for (size_t i = 0; i < lines->count; i++) {
        yard_bend bend = lines->items[i];
        if (!YARD_PUSH(scratch->plane_points,
                       (yard_point){bend.point.x + nav->bounds.x, bend.point.y + nav->bounds.y}) ||
            (bend.link_edge != YARD_WALKED &&
             !YARD_PUSH(scratch->links,
                        (yard_path_link){nav->link_edges.items[bend.link_edge].name, i - 1})))
            return YARD_ERR_NOMEM;
    }
    path->plane_points = scratch->plane_points.items;
    path->point_count = lines->count;
    path->links = scratch->links.items;
    path->link_count = scratch->links.count;
    return YARD_OK;
}
