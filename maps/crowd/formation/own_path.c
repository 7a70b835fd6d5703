/* A unit's own path, as the measure of what ground it should keep off. */
#include "maps/crowd/formation/formation_internal.h"

yard_status yard_find_own_path(yard_group *group, int32_t size, yard_cell from, yard_cell to,
                               yard_path *path)
{
    const yard_nav_grid *nav = group->navs[size]->grid;
    const yard_path_query query = {.from = yard_nav_absolute(nav, from),
                                   .goal.to = yard_nav_absolute(nav, to)};
    yard_nav_data **data = &group->fast_navs[size];
    const yard_status status =
        *data ? YARD_OK : yard_group_open_nav(group, size, 0, YARD_MODE_FAST, data);
    return status == YARD_OK ? yard_path_find(*data, group->searcher, &query, path) : status;
}

/* Any path crosses the ground at both ends, and costs at least the cheapest for each cell. So a way
 * that is good enough beside those needs no search. */
static bool is_surely_good(const yard_nav_grid *nav, yard_cell from, yard_cell to,
                           const yard_ground_crossed *way)
{
    const uint32_t cheapest = nav->component_tree->cheapest;
    const int32_t at_ends =
        yard_max((int32_t)yard_nav_cost(nav, from), (int32_t)yard_nav_cost(nav, to));
    return way->highest_cost <= yard_like_cost(cheapest) ||
           (way->highest_cost <= yard_like_cost((uint32_t)at_ends) &&
            way->cost <= 2 * cheapest * way->length);
}

yard_status yard_find_better_path(yard_group *group, int32_t size, yard_cell from, yard_cell to,
                                  const yard_ground_crossed *way, yard_path *better)
{
    const yard_nav_grid *nav = group->navs[size]->grid;
    *better = (yard_path){0};
    if (is_surely_good(nav, from, to, way))
        return YARD_OK;
    yard_path path = {0};
    const yard_status status = yard_find_own_path(group, size, from, to, &path);
    if (status != YARD_OK)
        return status;
    yard_ground_crossed own = {.end = yard_body_on(nav, from)};
    for (size_t i = 0; i < path.point_count; i++)
        yard_ground_add(&own, nav, yard_body_on(nav, yard_nav_local(nav, path.points[i])));
    /* Being longer is no fault, so it is the costs for each cell of length that are compared. */
    if (way->highest_cost > yard_like_cost(own.highest_cost) ||
        way->cost * own.length > 2 * own.cost * way->length)
        *better = path;
    return YARD_OK;
}
