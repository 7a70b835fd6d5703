/* Which units can march, and how each size of them sees the world. */
#include <stdlib.h>

#include "maps/cache/variant.h"
#include "maps/crowd/formation/formation_internal.h"

yard_status yard_formation_nav(yard_cache *cache, const yard_snapshot *world,
                               const yard_feature *profile, int32_t size, int32_t margin,
                               yard_stop stop, yard_nav_data **out)
{
    const yard_profile_variant marcher = {profile, size, margin, YARD_DIAGONAL_CLEAR, true};
    yard_nav_spec spec = yard_path_nav(margin > 0 ? YARD_MODE_FAST : YARD_MODE_EXACT);
    spec.stop = stop;
    return yard_nav_open_variant(cache, world, marcher, spec, out);
}

static int32_t size_of(const yard_group *group, size_t unit)
{
    int32_t size = group->request->units[unit].size;
    return size ? size : (int32_t)group->request->profile->traits.profile.size;
}

static yard_status open_navs(yard_group *group, yard_cache *cache, const yard_snapshot *world)
{
    const yard_feature *profile = group->request->profile;
    yard_status status =
        yard_formation_nav(cache, world, profile, 1, 0, group->stop, &group->navs[1]);
    for (size_t unit = 0; status == YARD_OK && unit < group->request->unit_count; unit++) {
        int32_t size = size_of(group, unit);
        if (!group->navs[size])
            status = yard_stop_asked(group->stop)
                         ? YARD_STOPPED
                         : yard_formation_nav(cache, world, profile, size, 0, group->stop,
                                              &group->navs[size]);
    }
    return status;
}

/* The goal counts as blocked until a cell is found there that the unit fits. */
static yard_slot_status check_ends(const yard_group *group, size_t unit)
{
    const yard_nav_grid *nav = group->navs[size_of(group, unit)]->grid;
    yard_absolute_cell at = group->request->units[unit].at;
    if (!yard_bounds_hold(nav->bounds, at) || !yard_bounds_hold(nav->bounds, group->request->to))
        return YARD_SLOT_OUT_OF_BOUNDS;
    return yard_nav_component(nav, yard_nav_local(nav, at)) ? YARD_SLOT_GOAL_BLOCKED
                                                            : YARD_SLOT_START_BLOCKED;
}

/* Makes members of the units of this size that can walk to a cell. False if there are none. */
static bool admit(yard_group *group, int32_t size, yard_cell goal)
{
    const yard_nav_grid *nav = group->navs[size]->grid;
    uint64_t component = yard_component_at(nav, goal);
    size_t before = group->count;
    for (size_t unit = 0; component && unit < group->request->unit_count; unit++) {
        const yard_formation_unit *given = &group->request->units[unit];
        yard_slot_status *status = &group->out->orders[unit].status;
        if (size_of(group, unit) != size || *status == YARD_SLOT_OUT_OF_BOUNDS ||
            *status == YARD_SLOT_START_BLOCKED)
            continue;
        yard_cell at = yard_nav_local(nav, given->at);
        *status =
            yard_nav_component(nav, at) == component ? YARD_SLOT_GIVEN : YARD_SLOT_UNREACHABLE;
        if (*status == YARD_SLOT_GIVEN)
            group->members[group->count++] =
                (yard_marcher){unit, at, size, given->role, given->speed};
    }
    return group->count > before;
}

static size_t count_who_reach(const yard_group *group, int32_t size, yard_cell goal)
{
    const yard_nav_grid *nav = group->navs[size]->grid;
    uint64_t component = yard_component_at(nav, goal);
    size_t count = 0;
    for (size_t unit = 0; component && unit < group->request->unit_count; unit++)
        count += size_of(group, unit) == size &&
                 group->out->orders[unit].status != YARD_SLOT_OUT_OF_BOUNDS &&
                 yard_nav_component(nav, yard_nav_local(nav, group->request->units[unit].at)) ==
                     component;
    return count;
}

/* Where a unit of this size is placed to have its middle on a cell. */
static yard_cell centred_on(yard_cell middle, int32_t size)
{
    return (yard_cell){middle.x - (size - 1) / 2, middle.y - (size - 1) / 2};
}

/* A large unit may not fit on the goal itself, so it aims at a cell less than its size away: the
 * nearest of those that the most can reach. */
static void admit_size(yard_group *group, int32_t size, const yard_vicinity *near)
{
    size_t max = 0;
    bool fits = false;
    for (size_t i = 0; i < near->count && near->cells[i].steps < size; i++) {
        yard_cell goal = centred_on(near->cells[i].cell, size);
        size_t count = count_who_reach(group, size, goal);
        if (count > max || (!fits && yard_component_at(group->navs[size]->grid, goal))) {
            max = count;
            fits = true;
            group->goals[size] = goal;
        }
    }
    if (fits && admit(group, size, group->goals[size]))
        group->largest = size;
}

/* Of the units of this size that cannot march, marks those that a path would bring to the goal. */
static yard_status mark_those_with_paths(yard_group *group, yard_cache *cache,
                                         const yard_snapshot *world, int32_t size)
{
    const yard_formation_request *request = group->request;
    const yard_profile_variant own = {.profile = request->profile,
                                      .size = size,
                                      .diagonal = request->profile->traits.profile.diagonal};
    yard_nav_data *nav = NULL;
    for (size_t unit = 0; unit < request->unit_count; unit++) {
        yard_slot_status *slot = &group->out->orders[unit].status;
        if (size_of(group, unit) != size || *slot != YARD_SLOT_UNREACHABLE)
            continue;
        yard_status status =
            nav ? YARD_OK
                : yard_nav_open_variant(cache, world, own, (yard_nav_spec){.stop = group->stop},
                                        &nav);
        if (status != YARD_OK)
            return status;
        yard_cell centred = centred_on(yard_nav_local(nav->grid, request->to), size);
        yard_absolute_cell at = request->units[unit].at;
        if (yard_nav_reach(nav, at, yard_nav_absolute(nav->grid, group->goals[size])) == YARD_OK ||
            yard_nav_reach(nav, at, yard_nav_absolute(nav->grid, centred)) == YARD_OK)
            *slot = YARD_SLOT_NEEDS_PATH;
    }
    yard_nav_close(nav);
    return YARD_OK;
}

static int front_first(const void *first, const void *second)
{
    const yard_marcher *a = first;
    const yard_marcher *b = second;
    if (a->role != b->role)
        return a->role - b->role;
    return a->size != b->size ? b->size - a->size : (a->unit > b->unit) - (a->unit < b->unit);
}

yard_status yard_admit_units(yard_group *group, yard_cache *cache, const yard_snapshot *world)
{
    yard_status status = open_navs(group, cache, world);
    if (status != YARD_OK)
        return status;
    for (size_t unit = 0; unit < group->request->unit_count; unit++)
        group->out->orders[unit].status = check_ends(group, unit);
    const yard_nav_grid *nav = group->navs[1]->grid;
    if (yard_nav_grid_reach(nav, group->request->to, group->request->to) != YARD_OK)
        return YARD_OK;
    yard_cell goal = group->goals[1] = yard_nav_local(nav, group->request->to);
    yard_vicinity near;
    bool ok = yard_vicinity_find(&near, nav, goal,
                                 yard_rect_grown(yard_rect_of(goal), YARD_MAX_UNIT_SIZE),
                                 YARD_MAX_UNIT_SIZE, 0);
    for (int32_t size = 1; ok && size <= YARD_MAX_UNIT_SIZE; size++)
        if (group->navs[size])
            admit_size(group, size, &near);
    yard_vicinity_clear(&near);
    qsort(group->members, group->count, sizeof *group->members, front_first);
    status = ok ? YARD_OK : YARD_ERR_NOMEM;
    for (int32_t size = 1; status == YARD_OK && size <= YARD_MAX_UNIT_SIZE; size++)
        status = mark_those_with_paths(group, cache, world, size);
    return status;
}
