/* Plans a formation, step by step. */
#include <stdlib.h>

#include "maps/crowd/formation/formation.h"
#include "maps/crowd/formation/formation_internal.h"
#include "maps/query/searcher.h"

/* Reorders a class's members so that each has the index of its partner in `to`. */
static yard_status pair_up(yard_group *group, size_t first, size_t count, const yard_point *from,
                           const yard_point *to)
{
    size_t chosen[YARD_MAX_FORMATION_UNITS];
    yard_member before[YARD_MAX_FORMATION_UNITS];
    memcpy(before, group->members + first, count * sizeof *before);
    yard_status status = yard_assign(from, to, count, group->stop, chosen);
    for (size_t i = 0; status == YARD_OK && i < count; i++)
        group->members[first + chosen[i]] = before[i];
    return status;
}

/* Places go by where units stand as they set off, and slots by where they are as they arrive. */
static yard_status assign_class(yard_group *group, size_t first, size_t count)
{
    const yard_member *members = group->members + first;
    const yard_place *places = group->places + first;
    const yard_nav_grid *nav = group->navs[1]->grid;
    yard_formation_orders *orders = group->out->orders;
    yard_point from[YARD_MAX_FORMATION_UNITS];
    yard_point to[YARD_MAX_FORMATION_UNITS];
    for (size_t i = 0; i < count; i++) {
        from[i] = yard_centre_from_above(nav, members[i].at);
        to[i] = yard_place_point(places[i], group->departure);
    }
    yard_status status = group->is_near ? YARD_OK : pair_up(group, first, count, from, to);
    if (status != YARD_OK)
        return status;
    for (size_t i = 0; i < count; i++) {
        to[i] = yard_centre_from_above(nav, places[i].slot);
        orders[members[i].unit].speed = members[i].speed;
        if (group->is_near)
            continue;
        from[i] = members[i].is_past
                      ? yard_point_minus(yard_centre_from_above(nav, members[i].at),
                                         yard_centre_from_above(nav, group->goals[1]))
                      : yard_place_point(places[i], group->arrival);
        orders[members[i].unit].lane = places[i].lane;
        orders[members[i].unit].behind = yard_rounded(places[i].back + group->depth / 2);
        orders[members[i].unit].lag = yard_rounded(places[i].lag);
    }
    status = pair_up(group, first, count, from, to);
    for (size_t i = 0; i < count; i++)
        orders[members[i].unit].slot = yard_nav_absolute(nav, places[i].slot);
    return status;
}

/* As a reply writes it, so that a request which gives it back has the same slots. */
static yard_point as_facing(yard_point direction)
{
    return yard_point_rounded(fabs(yard_length(direction) - 1) < 1e-5 ? direction
                                                                      : yard_unit(direction));
}

static yard_status give_orders(yard_group *group)
{
    yard_ranks_lay_out(group);
    yard_status status = yard_corridor_find(group);
    if (status != YARD_OK)
        return status;
    if (yard_length(group->request->facing) == 0)
        group->out->facing = as_facing(group->arrival);
    status = yard_slots_place(group);
    for (size_t first = 0, count; status == YARD_OK && first < group->count; first += count) {
        const yard_member *members = group->members + first;
        count = 1;
        while (first + count < group->count && members[count].role == members->role &&
               members[count].size == members->size)
            count++;
        status = assign_class(group, first, count);
    }
    if (status == YARD_OK)
        status = yard_tracks_lay(group);
    if (status == YARD_OK)
        status = yard_tracks_pace(group);
    return status == YARD_OK ? yard_levels_find(group) : status;
}

static void shift(yard_spot *spot, yard_rect bounds)
{
    spot->point = yard_point_plus(spot->point, (yard_point){bounds.x, bounds.y}, 1);
}

static void add_origin(yard_formation *formation, yard_rect bounds)
{
    for (size_t i = 0; i < formation->stage_count; i++) {
        shift(&formation->stages[i].left, bounds);
        shift(&formation->stages[i].right, bounds);
    }
    for (size_t i = 0; i < formation->unit_count; i++)
        if (formation->orders[i].status == YARD_ANSWER_OK)
            shift(&formation->orders[i].slot_centre, bounds);
    for (size_t i = 0; i < formation->mark_count; i++)
        shift(&formation->marks[i].at, bounds);
}

yard_status yard_formation_plan(yard_cache *cache, const yard_snapshot *world,
                                yard_searcher *searcher, const yard_formation_request *request,
                                yard_formation *out)
{
    size_t count = request->unit_count;
    yard_point facing =
        yard_length(request->facing) > 0 ? as_facing(request->facing) : (yard_point){1, 0};
    *out = (yard_formation){.orders = calloc(count + 1, sizeof *out->orders),
                            .unit_count = count,
                            .facing = facing,
                            .has_heights = request->wants_heights};
    yard_group group = {request,        cache, world,       searcher,
                        searcher->stop, out,   request->to, .slowest = YARD_MAX_FORMATION_SPEED};
    group.members = calloc(count + 1, sizeof *group.members);
    group.places = calloc(count + 1, sizeof *group.places);
    yard_status status =
        out->orders && group.members && group.places ? yard_admit_units(&group) : YARD_ERR_NOMEM;
    if (status == YARD_OK && group.count > 0)
        status = give_orders(&group);
    if (status == YARD_OK)
        status = yard_march_time(&group);
    if (status == YARD_OK)
        add_origin(out, group.navs[1]->grid->bounds);
    out->goal = yard_centre_of(yard_coordinates(group.to));
    for (size_t size = 0; size < YARD_COUNT_OF(group.navs); size++) {
        yard_nav_close(group.navs[size]);
        yard_nav_close(group.fast_navs[size]);
    }
    free(group.members);
    free(group.places);
    if (status != YARD_OK)
        yard_formation_clear(out);
    return status;
}
