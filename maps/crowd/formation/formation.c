/* Plans a formation, step by step. */
#include <stdlib.h>

#include "maps/base/ranges.h"
#include "maps/crowd/formation/formation.h"
#include "maps/crowd/formation/formation_internal.h"
#include "maps/query/searcher.h"

static bool is_valid(const yard_formation_request *request)
{
    for (size_t i = 0; i < request->unit_count; i++) {
        const yard_formation_unit *unit = &request->units[i];
        if (!yard_is_between(unit->size, 0, YARD_MAX_UNIT_SIZE) ||
            !yard_is_between(unit->role, 0, YARD_MAX_FORMATION_ROLE) ||
            !yard_is_between(unit->speed, YARD_MIN_FORMATION_SPEED, YARD_MAX_FORMATION_SPEED))
            return false;
    }
    return isfinite(yard_length(request->facing)) &&
           yard_is_between(request->shape, YARD_FORM_BOX, YARD_FORM_WEDGE) &&
           yard_is_between(request->width, 0, YARD_MAX_FORMATION_WIDTH) &&
           yard_is_between(request->gap, 0, YARD_MAX_FORMATION_GAP);
}

static yard_status find_route(yard_group *group, yard_cache *cache, const yard_snapshot *world)
{
    const yard_feature *profile = group->request->profile;
    /* Two margins serve all groups, since each needs a navigation grid of its own. */
    int32_t margin = yard_max(group->width > YARD_MAX_WALL_MARGIN ? YARD_MAX_WALL_MARGIN : 2,
                              (int32_t)profile->traits.profile.wall_margin);
    yard_nav_data *wary = NULL;
    yard_status status =
        yard_formation_nav(cache, world, profile, group->largest, margin, group->stop, &wary);
    if (status == YARD_OK)
        status = yard_corridor_find(group, wary);
    yard_nav_close(wary);
    return status;
}

static size_t class_length(const yard_group *group, size_t first)
{
    const yard_marcher *members = group->members + first;
    size_t length = 1;
    while (first + length < group->count && members[length].role == members->role &&
           members[length].size == members->size)
        length++;
    return length;
}

/* Reorders a class's members so that each has the index of its partner in `to`. */
static yard_status pair_up(yard_group *group, size_t first, size_t count, const yard_point *from,
                           const yard_point *to)
{
    size_t chosen[YARD_MAX_FORMATION_UNITS];
    yard_marcher before[YARD_MAX_FORMATION_UNITS];
    memcpy(before, group->members + first, count * sizeof *before);
    yard_status status = yard_assign(from, to, count, group->stop, chosen);
    for (size_t i = 0; status == YARD_OK && i < count; i++)
        group->members[first + chosen[i]] = before[i];
    return status;
}

static void give_places(yard_group *group, size_t first, size_t count)
{
    for (size_t i = first; i < first + count; i++) {
        yard_formation_orders *orders = &group->out->orders[group->members[i].unit];
        orders->lane = yard_place_lane(group, group->places[i]);
        orders->behind = yard_as_written(group->places[i].back + group->depth / 2);
        orders->lag = yard_as_written(group->places[i].lag);
    }
}

/* Places go by where units stand as they set off, and slots by where they are as they arrive. */
static yard_status assign_class(yard_group *group, size_t first, size_t count)
{
    yard_point from[YARD_MAX_FORMATION_UNITS];
    yard_point to[YARD_MAX_FORMATION_UNITS];
    for (size_t i = 0; i < count; i++) {
        from[i] = yard_centre_of(group->members[first + i].at);
        to[i] = yard_place_point(group->places[first + i], group->departure);
    }
    if (!group->is_near) {
        yard_status status = pair_up(group, first, count, from, to);
        if (status != YARD_OK)
            return status;
        give_places(group, first, count);
        for (size_t i = 0; i < count; i++)
            from[i] = yard_place_point(group->places[first + i], group->arrival);
    }
    for (size_t i = 0; i < count; i++)
        to[i] = yard_centre_of(group->slots[first + i]);
    yard_status status = pair_up(group, first, count, from, to);
    for (size_t i = first; i < first + count; i++)
        group->out->orders[group->members[i].unit].slot =
            yard_nav_absolute(group->navs[1]->grid, group->slots[i]);
    return status;
}

static yard_status give_orders(yard_group *group, yard_cache *cache, const yard_snapshot *world)
{
    yard_ranks_lay_out(group);
    yard_status status = find_route(group, cache, world);
    if (status != YARD_OK)
        return status;
    if (yard_length(group->request->facing) == 0)
        group->out->facing = group->arrival;
    status = yard_slots_place(group);
    for (size_t first = 0, count; status == YARD_OK && first < group->count; first += count) {
        count = class_length(group, first);
        status = assign_class(group, first, count);
    }
    return status == YARD_OK ? yard_tracks_lay(group) : status;
}

static void add_origin(const yard_group *group)
{
    const yard_nav_grid *nav = group->navs[1]->grid;
    yard_formation *formation = group->out;
    yard_point origin = {nav->bounds.x, nav->bounds.y};
    for (size_t i = 0; i < formation->stage_count; i++) {
        formation->stages[i].left = yard_point_plus(formation->stages[i].left, origin, 1);
        formation->stages[i].right = yard_point_plus(formation->stages[i].right, origin, 1);
    }
    for (size_t i = 0; i < formation->mark_count; i++)
        formation->marks[i].point = yard_point_plus(formation->marks[i].point, origin, 1);
}

static yard_status plan(yard_group *group, yard_cache *cache, const yard_snapshot *world)
{
    if (!group->members || !group->places || !group->slots || !group->out->orders)
        return YARD_ERR_NOMEM;
    yard_status status = yard_admit_units(group, cache, world);
    if (status == YARD_OK && group->count > 0)
        status = give_orders(group, cache, world);
    if (status == YARD_OK)
        status = yard_march_time(group);
    if (status == YARD_OK)
        add_origin(group);
    return status;
}

yard_status yard_formation_plan(yard_cache *cache, const yard_snapshot *world,
                                yard_searcher *searcher, const yard_formation_request *request,
                                yard_formation *out)
{
    *out = (yard_formation){0};
    size_t count = request->unit_count;
    if (count > YARD_MAX_FORMATION_UNITS)
        return YARD_ERR_TOO_LARGE;
    if (!is_valid(request) || yard_grid_is_hex(yard_snapshot_grid(world)))
        return YARD_ERR_INVALID;
    yard_formation_request asked = *request;
    if (!asked.profile)
        asked.profile = yard_snapshot_profile(world, yard_default_profile.name);
    out->orders = calloc(count + 1, sizeof *out->orders);
    out->unit_count = count;
    out->facing = yard_length(asked.facing) > 0 ? yard_unit(asked.facing) : (yard_point){1, 0};
    yard_group group = {.request = &asked,
                        .searcher = searcher,
                        .stop = searcher->stop,
                        .out = out,
                        .members = calloc(count + 1, sizeof(yard_marcher)),
                        .places = calloc(count + 1, sizeof(yard_place)),
                        .slots = calloc(count + 1, sizeof(yard_cell))};
    yard_status status = plan(&group, cache, world);
    for (size_t size = 0; size < YARD_COUNT_OF(group.navs); size++)
        yard_nav_close(group.navs[size]);
    free(group.members);
    free(group.places);
    free(group.slots);
    if (status != YARD_OK)
        yard_formation_clear(out);
    return status;
}

void yard_formation_clear(yard_formation *formation)
{
    free(formation->orders);
    free(formation->stages);
    free(formation->marks);
    free(formation->timetable);
    *formation = (yard_formation){0};
}
