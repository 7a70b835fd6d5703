/* Which units can march, and how each size of them sees the world. */
#include <stdlib.h>

#include "maps/base/meter.h"
#include "maps/cache/variant.h"
#include "maps/crowd/formation/formation_internal.h"
#include "maps/nav/ramps_near.h"
#include "maps/query/path/path.h"

static int32_t size_of(const yard_group *group, size_t unit)
{
    return yard_formation_size_of(group->request, unit);
}

/* As yard_profile_variant has it. Units march as discs only if none has a size of its own: the
 * route is the largest unit's, and a smaller square may not fit where a disc does. */
static int32_t variant_size(const yard_group *group, int32_t size)
{
    bool is_disc = size > 1 && group->request->profile->traits.profile.radius_millionths > 0;
    for (size_t unit = 0; is_disc && unit < group->request->unit_count; unit++)
        is_disc = group->request->units[unit].size == 0;
    return is_disc ? 0 : size;
}

yard_status yard_group_open_nav(const yard_group *group, int32_t size, int32_t margin,
                                yard_mode mode, yard_nav_data **out)
{
    const yard_profile_variant variant = {group->request->profile, variant_size(group, size),
                                          margin, YARD_DIAGONAL_CLEAR, .drops_links = true};
    yard_nav_spec spec = yard_path_nav(mode);
    spec.stop = group->stop;
    return yard_nav_open_variant(group->cache, group->world, variant, spec, out);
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

/* Where a unit is placed to have its middle on a cell. It is outside the world if a closed side is
 * in the way. */
static yard_cell centred_on(const yard_nav_grid *nav, yard_cell middle)
{
    yard_cell place = yard_cell_moved(middle, YARD_NORTH_WEST, (yard_nav_unit_size(nav) - 1) / 2);
    return yard_place_over(nav, middle, &place) ? place : (yard_cell){-1, -1};
}

/* Makes members of the units of one size that can walk to the goal. A large unit may not fit on the
 * goal itself, so it takes a cell less than its size away: the nearest that most units can reach,
 * and if possible one where it covers no more expensive ground. */
static void admit_size(yard_group *group, int32_t size, const yard_nearby *near)
{
    const yard_nav_grid *nav = group->navs[size]->grid;
    const uint32_t max_cost = yard_like_cost(yard_nav_cost(near->nav, group->goals[1]));
    size_t max = 0;
    uint64_t best = 0;
    for (size_t i = 0; i < near->cells.count && near->cells.items[i].steps < size; i++) {
        yard_cell goal = centred_on(nav, near->cells.items[i].cell);
        uint64_t component = yard_component_at(nav, goal);
        size_t count = component == best ? max : count_in_component(group, size, component);
        bool is_cheaper = best && component == best && yard_nav_cost(nav, goal) <= max_cost &&
                          yard_nav_cost(nav, group->goals[size]) > max_cost;
        if (count > max || (component && !best) || is_cheaper) {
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
                (yard_member){unit, at, size, given->role, .speed = given->speed};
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
    const yard_cell centred = centred_on(nav->grid, yard_nav_local(nav->grid, group->to));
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
        .size = variant_size(group, size),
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
    return yard_group_open_nav(group, size, 0, YARD_MODE_EXACT, &group->navs[size]);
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
    yard_nearby near = {nav, yard_window_around(nav, goal, YARD_MAX_UNIT_SIZE),
                        .usual_cost = YARD_MAX_COST};
    int32_t largest = YARD_MAX_UNIT_SIZE;
    while (!group->navs[largest])
        largest--;
    bool ok = yard_nearby_find(&near, goal, largest, 0, group->stop);
    for (int32_t size = 1; ok && size <= YARD_MAX_UNIT_SIZE; size++)
        if (group->navs[size])
            admit_size(group, size, &near);
    yard_nearby_clear(&near);
    qsort(group->members, group->count, sizeof *group->members, front_first);
    status = ok ? YARD_OK : yard_failure(group->stop);
    for (int32_t size = 1; status == YARD_OK && size <= YARD_MAX_UNIT_SIZE; size++)
        status = mark_those_with_paths(group, size);
    return status;
}
