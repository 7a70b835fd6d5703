/* The spine of the shared route: a smooth path that the largest unit can walk, kept away from walls
 * and relaxed at its bends, with a point every few cells. */
#include "maps/crowd/formation/formation_internal.h"

enum { MAX_RELAXING = 24 };

/* At the member nearest to the group's middle from where the largest unit could reach the goal. */
static yard_cell find_start(const yard_group *group)
{
    const yard_nav_grid *nav = group->navs[group->largest]->grid;
    yard_point middle = {0, 0};
    for (size_t i = 0; i < group->count; i++)
        middle = yard_point_plus(middle, yard_centre_from_above(nav, group->members[i].at),
                                 1 / (double)group->count);
    yard_cell start = group->goals[group->largest];
    uint64_t component = yard_nav_component(nav, start);
    double min = INFINITY;
    for (size_t i = 0; i < group->count; i++) {
        yard_cell at = group->members[i].at;
        double distance = yard_distance(yard_centre_from_above(nav, at), middle);
        if (distance < min && yard_nav_component(nav, at) == component) {
            min = distance;
            start = at;
        }
    }
    return start;
}

static yard_status extend(const yard_group *group, yard_spot_list *spine, yard_spot to)
{
    const yard_spot from = spine->count ? spine->items[spine->count - 1] : to;
    const yard_segment leg = {from.point, to.point};
    int32_t pieces =
        yard_max(1, (int32_t)ceil(yard_distance(leg.from, leg.to) / YARD_STAGE_SPACING));
    if (spine->count + (size_t)pieces > YARD_MAX_FORMATION_STAGES)
        return YARD_ERR_TOO_LARGE;
    yard_spot last = from;
    for (int32_t i = 1; i <= pieces; i++) {
        const yard_point point = yard_point_rounded(yard_segment_at(leg, (double)i / pieces));
        last = yard_spot_towards(group, i < pieces ? last : to, point);
        if (!YARD_PUSH(*spine, last))
            return YARD_ERR_NOMEM;
    }
    return YARD_OK;
}

static yard_status follow_path(const yard_group *group, yard_cell start, int32_t margin,
                               yard_spot_list *spine)
{
    const yard_nav_grid *nav = group->navs[group->largest]->grid;
    const yard_path_query query = {.from = yard_nav_absolute(nav, start),
                                   .goal.to = yard_nav_absolute(nav, group->goals[group->largest]),
                                   .output = YARD_OUTPUT_SMOOTH};
    yard_nav_data *data = NULL;
    yard_path path = {0};
    yard_status status = yard_group_open_nav(group, group->largest, margin, YARD_MODE_FAST, &data);
    if (status == YARD_OK)
        status = yard_path_find(data, group->searcher, &query, &path);
    spine->count = 0;
    for (size_t i = 0; status == YARD_OK && i < path.point_count; i++)
        if (!yard_path_only_changes_floor(&path, i))
            status = extend(group, spine, yard_body_on_path(nav, path.plane_points[i]));
    yard_nav_close(data);
    return status;
}

/* A wall margin multiplies costs, so it can push a path off a road that runs along a wall. */
static yard_status drop_margin_if_costly(yard_group *group, yard_cell start, yard_spot_list *spine)
{
    const yard_nav_grid *nav = group->navs[group->largest]->grid;
    yard_ground_crossed ground = {.end = spine->items[0]};
    for (size_t i = 1; i < spine->count; i++)
        yard_ground_add(&ground, nav, spine->items[i]);
    yard_path better;
    yard_status status = yard_find_better_path(group, group->largest, start,
                                               group->goals[group->largest], &ground, &better);
    return status == YARD_OK && better.point_count > 0 ? follow_path(group, start, 0, spine)
                                                       : status;
}

/* Rounds the bends a little, onto no more expensive ground, and evens out the spacing. */
static void relax(const yard_group *group, yard_spot_list *spine)
{
    const yard_nav_grid *nav = group->navs[group->largest]->grid;
    for (yard_spot *at = spine->items + 1; at + 1 < spine->items + spine->count; at++) {
        yard_point sum =
            yard_point_plus(yard_point_plus(at[-1].point, at[1].point, 1), at->point, 2);
        yard_spot moved =
            yard_spot_towards(group, *at, yard_point_rounded(yard_point_times(sum, 0.25)));
        if (yard_body_can_walk(nav, at[-1], moved, yard_body_line(nav, at[-1], *at).highest_cost) &&
            yard_body_can_walk(nav, moved, at[1], yard_body_line(nav, *at, at[1]).highest_cost))
            *at = moved;
    }
}

yard_status yard_spine_find(yard_group *group, yard_spot_list *spine)
{
    /* Two margins serve all groups, since each needs a navigation grid of its own. */
    const int32_t margin = yard_max(group->width > YARD_MAX_WALL_MARGIN ? YARD_MAX_WALL_MARGIN : 2,
                                    (int32_t)group->request->profile->traits.profile.wall_margin);
    const yard_cell start = find_start(group);
    yard_status status = follow_path(group, start, margin, spine);
    if (status != YARD_OK || spine->count == 0)
        return status;
    status = drop_margin_if_costly(group, start, spine);
    const int32_t rounds = yard_min((int32_t)group->width, MAX_RELAXING);
    for (int round = 0; status == YARD_OK && round < rounds; round++) {
        relax(group, spine);
        status = yard_stop_asked(group->stop) ? YARD_STOPPED : YARD_OK;
    }
    return status;
}
