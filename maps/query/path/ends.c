#include "maps/query/path/ends.h"

#include "maps/search/line_of_sight.h"
#include "maps/search/stop_short.h"

enum { GOAL_NS = 30, SIGHT_NS = 60 };

static bool has_true_goal(const yard_path_query *query)
{
    return query->has_positions && query->goal.has_positions;
}

static yard_point start_of(const yard_nav_grid *nav, const yard_path_query *query)
{
    return yard_point_local(nav, query->from_point, true);
}

static yard_point goal_of(const yard_nav_grid *nav, const yard_path_query *query, size_t index)
{
    return yard_point_local(nav, yard_goal_point(&query->goal, index), true);
}

static bool is_in_world(const yard_nav_grid *nav, const yard_path_query *query, size_t index)
{
    return yard_nav_holds(nav, yard_goal_cell(&query->goal, index));
}

static yard_circles circle_about(const yard_nav_grid *nav, const yard_path_query *query,
                                 const yard_point *centre)
{
    return (yard_circles){nav, centre, 1,
                          query->goal.kind == YARD_GOAL_AT ? 0 : query->goal.distance, false};
}

/* Those about the goal with this index, or about all that the unit flees from. They point into the
 * scratch. False if memory ran out. */
static bool list_circles(yard_path_scratch *scratch, const yard_nav_grid *nav,
                         const yard_path_query *query, size_t index, yard_circles *circles)
{
    bool flees = query->goal.kind == YARD_GOAL_AWAY;
    size_t end = flees ? yard_goal_count(&query->goal) : index + 1;
    scratch->goal_points.count = 0;
    for (size_t i = flees ? 0 : index; i < end; i++)
        if (is_in_world(nav, query, i) && !YARD_PUSH(scratch->goal_points, goal_of(nav, query, i)))
            return false;
    *circles = (yard_circles){nav, scratch->goal_points.items, scratch->goal_points.count,
                              query->goal.distance, flees};
    return true;
}

static bool meets_goal(const yard_nav_grid *nav, const yard_path_query *query, size_t index,
                       yard_point point)
{
    yard_point centre = goal_of(nav, query, index);
    const yard_circles circle = circle_about(nav, query, &centre);
    return yard_circles_admit(&circle, point);
}

/* The goal's own cell does not block. */
static bool sees_goal(yard_places *places, const yard_path_query *query, size_t index,
                      yard_stop stop)
{
    const yard_nav_grid *nav = places->nav;
    yard_point from = yard_point_local(nav, query->from_point, false);
    yard_point to = yard_point_local(nav, yard_goal_point(&query->goal, index), false);
    yard_cell own = yard_nav_local(nav, yard_goal_cell(&query->goal, index));
    yard_cell hit;
    yard_meter_only(stop, (size_t)yard_line_length(nav, from, to) * SIGHT_NS);
    return yard_line_of_sight_between(&places->obstacles, from, to, &hit) ||
           (yard_cell_equal(hit, own) && !yard_nav_cost(nav->walls, own));
}

yard_status yard_ends_try_standing(yard_path_scratch *scratch, yard_places *places,
                                   const yard_path_query *query, yard_path *path, yard_stop stop)
{
    const yard_nav_grid *nav = places->nav;
    const yard_goal *goal = &query->goal;
    if (!has_true_goal(query))
        return YARD_GAVE_UP;
    const yard_point start = start_of(nav, query);
    bool stands = false;
    yard_meter_only(stop, yard_goal_count(goal) * GOAL_NS);
    if (goal->kind == YARD_GOAL_AWAY) {
        yard_circles circles;
        if (!list_circles(scratch, nav, query, 0, &circles))
            return YARD_ERR_NOMEM;
        stands = yard_circles_admit(&circles, start);
    }
    /* Another goal may be worth the way to it, unless this one has no bias. */
    for (size_t i = 0; goal->kind != YARD_GOAL_AWAY && !stands && i < yard_goal_count(goal); i++) {
        stands = is_in_world(nav, query, i) && yard_goal_bias(goal, i).fixed == 0 &&
                 meets_goal(nav, query, i, start) &&
                 (!goal->needs_sight || sees_goal(places, query, i, stop));
        path->goal = stands ? i : 0;
    }
    if (goal->needs_sight && places->obstacles.out_of_memory)
        return YARD_ERR_NOMEM;
    if (!stands)
        return YARD_GAVE_UP;
    scratch->lines.count = scratch->runs.runs.count = 0;
    return YARD_PUSH(scratch->lines, (yard_bend){start, YARD_WALKED}) ? YARD_OK : YARD_ERR_NOMEM;
}

static yard_status find_access(const yard_nav_grid *nav, yard_point at, yard_cell cell,
                               yard_access *access, yard_stop stop)
{
    yard_status status = yard_access_find(nav->unfiltered, at, cell, access, stop);
    return status == YARD_UNREACHABLE ? YARD_OK : status;
}

yard_status yard_ends_find_start(yard_path_scratch *scratch, const yard_nav_grid *nav,
                                 const yard_path_query *query, yard_cell first, yard_stop stop)
{
    scratch->ends.start.count = 0;
    return query->has_positions
               ? find_access(nav, start_of(nav, query), first, &scratch->ends.start, stop)
               : YARD_OK;
}

yard_status yard_ends_find_goal(yard_path_scratch *scratch, const yard_nav_grid *nav,
                                const yard_path_query *query, const yard_path *path, yard_cell last,
                                yard_stop stop)
{
    scratch->ends.goal.count = 0;
    if (!has_true_goal(query) || path->is_partial || query->goal.kind == YARD_GOAL_AWAY ||
        meets_goal(nav, query, path->goal, yard_plane_centre(nav->layout, last)))
        return YARD_OK;
    return find_access(nav, goal_of(nav, query, path->goal), last, &scratch->ends.goal, stop);
}

bool yard_ends_stay(const yard_nav_grid *nav, const yard_path_query *query, const yard_path *path,
                    yard_point end)
{
    yard_point centre = yard_plane_centre(nav->layout, yard_nav_local(nav, query->from));
    return (path->is_partial || query->goal.area) && yard_distance(end, centre) == 0;
}

bool yard_ends_stop_short(yard_path_scratch *scratch, const yard_collider *collider,
                          const yard_path_query *query, const yard_path *path, yard_stop stop)
{
    const yard_nav_grid *nav = collider->nav;
    yard_polyline *lines = &scratch->lines;
    if (!query->has_positions)
        return true;
    if (yard_ends_stay(nav, query, path, lines->items[lines->count - 1].point))
        lines->count = 1;
    if (!has_true_goal(query) || query->goal.kind == YARD_GOAL_AT || path->is_partial ||
        query->goal.needs_sight)
        return true;
    yard_circles circles;
    if (!list_circles(scratch, nav, query, path->goal, &circles))
        return false;
    yard_stop_short(collider, &circles, lines, stop);
    return true;
}

double yard_ends_max_saving(const yard_nav_grid *nav, const yard_path_query *query)
{
    if (!query->has_positions || !yard_path_is_in_plane(query))
        return 0;
    return (2.0 * yard_placing_limit(nav) + 1) * nav->component_tree->highest_cost;
}

void yard_ends_note(const yard_nav_grid *nav, const yard_path_query *query,
                    const yard_polyline *lines, yard_path *path)
{
    path->starts_at_position =
        query->has_positions && yard_distance(lines->items[0].point, start_of(nav, query)) == 0;
    path->ends_at_position =
        has_true_goal(query) && query->goal.kind != YARD_GOAL_AWAY &&
        is_in_world(nav, query, path->goal) &&
        yard_distance(lines->items[lines->count - 1].point, goal_of(nav, query, path->goal)) == 0;
}
