#include "maps/query/path/in_plane.h"

#include "maps/nav/line_walk.h"
#include "maps/query/path/choice.h"
#include "maps/query/path/goal_set.h"
#include "maps/query/path/output.h"
#include "maps/query/searcher.h"
#include "maps/search/visibility/tighten.h"

typedef struct {
    const yard_nav_data *data;
    yard_searcher *searcher;
    yard_collider collider;
    yard_point from;
} plane_search;

/* As scan.h needs it. */
static yard_point away_from_fences(const yard_nav_grid *nav, yard_point point, yard_cell cell)
{
    const double margin = 2 * YARD_CORNER_OFFSET;
    for (unsigned corner = YARD_SOUTH_EAST;
         nav->component_tree->has_fences && corner < YARD_DIRECTIONS; corner += 2)
        if (yard_is_fence_vertex(nav, yard_vertex_of(cell, corner)))
            return (yard_point){fmin(fmax(point.x, cell.x + margin), cell.x + 1 - margin),
                                fmin(fmax(point.y, cell.y + margin), cell.y + 1 - margin)};
    return point;
}

/* Where the search takes over from an end's access. A point can be searched from as soon as it is
 * over its cell, and so the access is cut there. A disc is searched from the cell's centre. */
static yard_point hand_over(const yard_collider *collider, yard_access *access, yard_cell cell)
{
    const double past_border = 0.01;
    const yard_nav_grid *nav = collider->nav;
    yard_point centre = yard_centre_of(cell);
    if (collider->radius > 0 || access->count == 0)
        return centre;
    if (yard_cell_equal(yard_cell_under(access->points[0]), cell)) {
        const yard_point inside = away_from_fences(nav, access->points[0], cell);
        access->count = yard_distance(inside, access->points[0]) > 0;
        return inside;
    }
    const yard_segment last = {yard_point_on_floor(nav, access->points[access->count - 1],
                                                   yard_floor_of(nav->floors, cell)),
                               centre};
    yard_line_walk walk = yard_line_walk_begin(YARD_GRID_SQUARE, last.from, last.to);
    while (yard_line_walk_next(&walk))
        continue;
    return away_from_fences(
        nav, yard_segment_at(last, walk.entered + past_border * (1 - walk.entered)), cell);
}

static yard_status search_for(const plane_search *work, yard_plane_goals goals)
{
    yard_searcher *searcher = work->searcher;
    return yard_any_angle_find(&searcher->any_angle, work->data->corners, work->from, goals,
                               searcher->stop, &searcher->path.lines);
}

static bool add_goal_point(void *context, yard_cell goal)
{
    const plane_search *work = context;
    yard_path_scratch *scratch = &work->searcher->path;
    double bias = yard_fixed_to_real(yard_cell_set_bias(&scratch->goals.cells, goal));
    return YARD_PUSH(scratch->goal_points, yard_centre_of(goal)) &&
           YARD_PUSH(scratch->goal_bias, bias / work->data->grid->component_tree->cheapest);
}

/* Sets *last to the goal cell whose centre is best. With only one there is no search. */
static yard_status choose_goal(plane_search *work, const yard_path_query *query, yard_cell *last)
{
    yard_path_scratch *scratch = &work->searcher->path;
    const yard_cell_set *goals = &scratch->goals.cells;
    scratch->lines.count = scratch->goal_points.count = scratch->goal_bias.count = 0;
    *last = (yard_cell){goals->box.x, goals->box.y};
    if (yard_cell_set_has_one(goals))
        return YARD_OK;
    if (!yard_cell_set_each(goals, yard_block_touching(goals->box), add_goal_point, work,
                            work->searcher->stop))
        return yard_failure(work->searcher->stop);
    yard_plane_goals ends = {scratch->goal_points.items, scratch->goal_points.count, NULL,
                             INFINITY};
    if (yard_cell_set_is_biased(goals))
        ends.bias = scratch->goal_bias.items;
    if (ends.bias && query->has_budget)
        ends.max_length =
            (query->max_cost + YARD_COST_ROUNDING) / work->data->grid->component_tree->cheapest;
    yard_status status = search_for(work, ends);
    if (status == YARD_OK)
        *last = yard_cell_under(scratch->lines.items[scratch->lines.count - 1].point);
    return status;
}

yard_status yard_find_in_plane(const yard_nav_data *data, yard_searcher *searcher,
                               const yard_path_query *query, yard_cell start, yard_path *path)
{
    const yard_nav_grid *nav = data->grid;
    const yard_stop stop = searcher->stop;
    yard_path_scratch *scratch = &searcher->path;
    plane_search work = {data, searcher, .collider = yard_collider_of(nav, true)};
    yard_cell last;
    yard_status status = yard_ends_find_start(scratch, nav, query, start, stop);
    if (status != YARD_OK)
        return status;
    work.from = hand_over(&work.collider, &scratch->ends.start, start);
    if ((status = choose_goal(&work, query, &last)) != YARD_OK)
        return status;
    path->goal = yard_goal_set_end(&scratch->goals, &searcher->places, last, stop);
    if ((status = yard_ends_find_goal(scratch, nav, query, path, last, stop)) != YARD_OK)
        return status;
    yard_point to = hand_over(&work.collider, &scratch->ends.goal, last);
    bool is_found = scratch->lines.count > 0 && yard_distance(to, yard_centre_of(last)) == 0;
    if (!is_found &&
        (status = search_for(&work, (yard_plane_goals){&to, 1, NULL, INFINITY})) != YARD_OK)
        return status;
    bool is_disc = work.collider.radius > 0;
    if ((is_disc && !yard_line_to_steps(nav, &scratch->lines, &scratch->rounded)) ||
        !yard_smooth_ends(&work.collider, &scratch->ends, &scratch->lines, stop) ||
        (is_disc && !yard_tighten(&work.collider, &scratch->lines, stop)) ||
        !yard_ends_stop_short(scratch, &work.collider, query, path, stop))
        return yard_failure(stop);
    yard_choose_true_goal(scratch, &work.collider, query, path, stop);
    return yard_path_is_within_budget(query, yard_polyline_cost(nav, &scratch->lines))
               ? yard_output_lines(scratch, nav, query, path, stop)
               : YARD_OVER_BUDGET;
}
