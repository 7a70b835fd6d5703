#include "maps/query/path/output.h"

#include "maps/nav/fixed_cost.h"
#include "maps/query/path/cell_ends.h"
#include "maps/query/path/cell_output.h"
#include "maps/query/path/choice.h"
#include "maps/query/path/point_output.h"

/* A line may be cheaper than a link that the search preferred to steps, or the other way round. The
 * path takes whichever is, as `check` would. */
static bool choose_ways(const yard_collider *collider, yard_polyline *lines, yard_stop stop)
{
    const yard_nav_grid *nav = collider->nav;
    for (size_t i = 1; nav->link_edges.count > 0 && i < lines->count; i++) {
        yard_bend *to = &lines->items[i];
        yard_segment line = {to[-1].point, to->point};
        if (!yard_meter(stop,
                        yard_collider_ns(collider, yard_line_length(nav, line.from, line.to))))
            return false;
        to->link_edge = yard_cheapest_way(nav, line,
                                          to->link_edge == YARD_WALKED ||
                                              yard_collider_can_sweep(collider, line) ||
                                              yard_is_diagonal_step(nav, line));
    }
    return true;
}

static yard_status output_smooth(yard_path_scratch *scratch, const yard_nav_grid *nav,
                                 const yard_path_query *query, yard_cell start, yard_path *path,
                                 yard_stop stop)
{
    const yard_collider collider = yard_collider_of(nav, false);
    yard_cell last = start;
    for (size_t i = 0; i < scratch->runs.runs.count; i++)
        last = yard_run_end(nav, last, scratch->runs.runs.items[i]);
    yard_status status = yard_ends_find_start(scratch, nav, query, start, stop);
    if (status == YARD_OK)
        status = yard_ends_find_goal(scratch, nav, query, path, last, stop);
    if (status != YARD_OK)
        return status;
    if (!yard_smooth(&collider, start, &scratch->runs, &scratch->ends, &scratch->lines, stop) ||
        !yard_ends_stop_short(scratch, &collider, query, path, stop))
        return yard_failure(stop);
    yard_choose_true_goal(scratch, &collider, query, path, stop);
    return yard_output_lines(scratch, nav, query, path, stop);
}

yard_status yard_output_runs(yard_path_scratch *scratch, const yard_nav_grid *nav,
                             const yard_path_query *query, yard_cell at, yard_path *path,
                             yard_stop stop)
{
    const yard_run_path *runs = &scratch->runs;
    if (query->output == YARD_OUTPUT_SMOOTH)
        return output_smooth(scratch, nav, query, at, path, stop);
    yard_run_path_total total = yard_run_path_add_up(nav->without_margin, at, runs);
    path->cost = yard_fixed_to_real(total.cost);
    yard_status status = yard_add_cost_of_ends(scratch, nav, query, at, total.end, path, stop);
    if (status != YARD_OK || query->output == YARD_OUTPUT_COST)
        return status;
    if (!yard_output_cells(scratch, nav, query->output == YARD_OUTPUT_CELLS, at, path))
        return YARD_ERR_NOMEM;
    return query->has_positions ? yard_join_cells_to_ends(scratch, nav, query, path) : YARD_OK;
}

yard_status yard_output_lines(yard_path_scratch *scratch, const yard_nav_grid *nav,
                              const yard_path_query *query, yard_path *path, yard_stop stop)
{
    const yard_polyline *lines = &scratch->lines;
    const yard_nav_grid *plain = nav->without_margin; /* an arc may dip into the margin */
    const yard_collider collider = yard_collider_of(plain, query->mode == YARD_MODE_ANY_ANGLE);
    if (!choose_ways(&collider, &scratch->lines, stop))
        return yard_failure(stop);
    if (query->turn_radius > 0) {
        if (!yard_round_bends(&collider, lines, query->turn_radius, &scratch->rounded, stop))
            return yard_failure(stop);
        if (yard_path_is_within_budget(query, yard_polyline_cost(plain, &scratch->rounded))) {
            yard_polyline sharp = scratch->lines;
            scratch->lines = scratch->rounded;
            scratch->rounded = sharp;
        }
    }
    path->cost = yard_polyline_cost(plain, lines);
    if (query->output == YARD_OUTPUT_COST)
        return YARD_OK;
    yard_ends_note(nav, query, lines, path);
    return yard_output_points(scratch, &collider, query, path, stop) ? YARD_OK : yard_failure(stop);
}
