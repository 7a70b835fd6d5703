/* Which units can march, and how each size of them sees the world. */
#include <stdlib.h>

#include "maps/cache/variant.h"
#include "maps/crowd/formation/formation_internal.h"
#include "maps/query/path/path.h"

yard_status yard_formation_nav(yard_cache *cache, const yard_snapshot *world,
                               const yard_feature *profile, int32_t size, int32_t margin,
                               yard_stop stop, yard_nav_data **out)
{
    const yard_profile_variant variant = {profile, size, margin, YARD_DIAGONAL_CLEAR,
                                          .drops_links = true};
    yard_nav_spec spec = yard_path_nav(margin > 0 ? YARD_MODE_FAST : YARD_MODE_EXACT);
    spec.stop = stop;
    return yard_nav_open_variant(cache, world, variant, spec, out);
}

static int32_t size_of(const yard_group *group, size_t unit)
{
    return yard_formation_size_of(group->request, unit);
}

/* The route is the largest unit's, and a smaller square may not fit where a disc does. */
int32_t yard_group_variant_size(const yard_group *group, int32_t size)
{
    bool is_disc = size > 1 && group->request->profile->traits.profile.radius_millionths > 0;
    for (size_t unit = 0; is_disc && unit < group->request->unit_count; unit++)
        is_disc = group->request->units[unit].size == 0;
    return is_disc ? 0 : size;
}

/* The goal counts as blocked until a cell is found there that the unit fits. */
static yard_answer check_ends(const yard_group *group, size_t unit)
{
    const yard_nav_grid *nav = group->navs[size_of(group, unit)]->grid;
    yard_absolute_cell at = group->request->units[unit].at;
    if (!yard_nav_holds(nav, at) || !yard_nav_holds(nav, group->to))
        return YARD_ANSWER_OUT_OF_BOUNDS;
    return yard_nav_component(nav, yard_nav_local(nav, at)) ? YARD_ANSWER_GOAL_BLOCKED
                                                            : YARD_ANSWER_START_BLOCKED;
}

/* Whether a unit has this size, and a free start, and has not been given a goal yet. */
static bool is_waiting(const yard_group *group, size_t unit, int32_t size)
{
    return size_of(group, unit) == size &&
           group->out->orders[unit].status == YARD_ANSWER_GOAL_BLOCKED;
}

static size_t count_in_component(const yard_group *group, int32_t size, uint64_t component)
{
    const yard_nav_grid *nav = group->navs[size]->grid;
    size_t count = 0;
    for (size_t unit = 0; component && unit < group->request->unit_count; unit++)
        count += is_waiting(group, unit, size) &&
                 yard_nav_component(nav, yard_nav_local(nav, group->request->units[unit].at)) ==
                     component;
    return count;
}

/* Where a unit of this size is placed to have its middle on a cell. */
static yard_cell centred_on(yard_cell middle, int32_t size)
{
    return (yard_cell){middle.x - (size - 1) / 2, middle.y - (size - 1) / 2};
}

/* Makes members of the units of one size that can walk to the goal. A large unit may not fit on the
 * goal itself, so it takes a cell less than its size away: the nearest that most units can reach.
 */
static void admit_size(yard_group *group, int32_t size, const yard_bfs *near)
{
    const yard_nav_grid *nav = group->navs[size]->grid;
    size_t max = 0;
    uint64_t best = 0;
    for (size_t i = 0; i < near->count && near->cells[i].steps < size; i++) {
        yard_cell goal = centred_on(near->cells[i].cell, size);
        uint64_t component = yard_component_at(nav, goal);
        size_t count = component == best ? max : count_in_component(group, size, component);
        if (count > max || (component && !best)) {
            max = count;
            best = component;
            group->goals[size] = goal;
        }
    }
    for (size_t unit = 0; best && unit < group->request->unit_count; unit++) {
        if (!is_waiting(group, unit, size))
            continue;
        const yard_formation_unit *given = &group->request->units[unit];
        yard_cell at = yard_nav_local(nav, given->at);
        bool reaches = yard_nav_component(nav, at) == best;
        group->out->orders[unit].status = reaches ? YARD_ANSWER_OK : YARD_ANSWER_UNREACHABLE;
        if (reaches) {
            group->members[group->count++] =
                (yard_member){unit, at, size, given->role, given->speed};
            group->largest = size;
        }
    }
}

static yard_status look_for_path(const yard_group *group, const yard_nav_data *nav, size_t unit)
{
    const yard_absolute_cell at = group->request->units[unit].at;
    if (group->request->area)
        return yard_path_exists(nav, group->searcher, at,
                                &(yard_goal){.area = group->request->area});
    const int32_t size = size_of(group, unit);
    const yard_cell centred = centred_on(yard_nav_local(nav->grid, group->to), size);
    return yard_nav_reach(nav, at, yard_nav_absolute(nav->grid, group->goals[size])) == YARD_OK
               ? YARD_OK
               : yard_nav_reach(nav, at, yard_nav_absolute(nav->grid, centred));
}

/* Of the units of this size that cannot march, marks those that a path would bring to the goal. */
static yard_status mark_those_with_paths(yard_group *group, int32_t size)
{
    const yard_formation_request *request = group->request;
    const yard_profile_variant own = {
        .profile = request->profile,
        .size = yard_group_variant_size(group, size),
        .diagonal = yard_diagonal_for(&(yard_nav_rules){.profile = request->profile})};
    const yard_nav_spec spec = {.stop = group->stop};
    yard_nav_data *nav = NULL;
    yard_status status = YARD_OK;
    for (size_t unit = 0; status < YARD_STOPPED && unit < request->unit_count; unit++) {
        yard_answer *slot = &group->out->orders[unit].status;
        /* It may fit elsewhere at an area than where the group gathers. */
        bool may_have_path = *slot == YARD_ANSWER_UNREACHABLE ||
                             (request->area && *slot == YARD_ANSWER_GOAL_BLOCKED);
        if (size_of(group, unit) != size || !may_have_path)
            continue;
        status = nav ? YARD_OK : yard_nav_open_variant(group->cache, group->world, own, spec, &nav);
        if (status != YARD_OK)
            return status;
        status = look_for_path(group, nav, unit);
        if (status == YARD_OK)
            *slot = YARD_ANSWER_NEEDS_PATH;
    }
    yard_nav_close(nav);
    return status < YARD_STOPPED ? YARD_OK : status;
}

static int front_first(const void *first, const void *second)
{
    const yard_member *a = first;
    const yard_member *b = second;
    if (a->role != b->role)
        return a->role - b->role;
    return a->size != b->size ? b->size - a->size : (a->unit > b->unit) - (a->unit < b->unit);
}

static yard_status open_nav(yard_group *group, int32_t size)
{
    if (group->navs[size])
        return YARD_OK;
    if (yard_stop_asked(group->stop))
        return YARD_STOPPED;
    return yard_formation_nav(group->cache, group->world, group->request->profile,
                              yard_group_variant_size(group, size), 0, group->stop,
                              &group->navs[size]);
}

yard_status yard_admit_units(yard_group *group)
{
    yard_status status = open_nav(group, 1);
    if (status == YARD_OK && group->request->area)
        status = yard_approach_find(group);
    for (size_t unit = 0; status == YARD_OK && unit < group->request->unit_count; unit++) {
        status = open_nav(group, size_of(group, unit));
        if (status == YARD_OK)
            group->out->orders[unit].status = check_ends(group, unit);
    }
    if (status != YARD_OK)
        return status;
    const yard_nav_grid *nav = group->navs[1]->grid;
    if (yard_nav_grid_reach(nav, group->to, group->to) != YARD_OK)
        return YARD_OK;
    yard_cell goal = group->goals[1] = yard_nav_local(nav, group->to);
    yard_rect window = yard_rect_grown(yard_rect_of(goal), YARD_MAX_UNIT_SIZE);
    yard_bfs near;
    bool ok = yard_bfs_run(&near, nav, goal, window, YARD_MAX_UNIT_SIZE, 0);
    for (int32_t size = 1; ok && size <= YARD_MAX_UNIT_SIZE; size++)
        if (group->navs[size])
            admit_size(group, size, &near);
    yard_bfs_clear(&near);
    qsort(group->members, group->count, sizeof *group->members, front_first);
    status = ok ? YARD_OK : YARD_ERR_NOMEM;
    for (int32_t size = 1; status == YARD_OK && size <= YARD_MAX_UNIT_SIZE; size++)
        status = mark_those_with_paths(group, size);
    return status;
}
