/* Fits the places of a formation to the ground at its goal, greedily and the largest units
 * first. A place that is free, and no detour from the goal, is taken as it is. The others take
 * the nearest vacant cell, with a penalty for being behind a wall. Slots never overlap.
 * At an area, any vacant cell on which a unit has reached it comes before the rest. */
#include <stdlib.h>

#include "maps/crowd/formation/formation_internal.h"

enum {
    MAX_REACH = 640,           /* of a slot from the goal, along either axis */
    SPARE_AREA = 4,            /* times the formation's area is searched for slots */
    FREE_DETOUR = 2,           /* steps */
    MAX_STEPS_ROUND_AREA = 32, /* that are searched beyond the ranks */
};

static const yard_cell no_slot = {-1, -1};

typedef struct {
    yard_group *group;
    yard_rect window;
    bool *taken; /* for each cell of the window */
    yard_bfs near;
    const yard_cell_set *at_area; /* for the size in hand; NULL if the goal is a cell */
} site;

/* Squares do not turn with the formation, so on a slant it is spread out to keep them apart. */
static double slant_of(yard_point facing)
{
    return 1 / fmax(fabs(facing.x), fabs(facing.y));
}

static yard_cell wanted_slot(const yard_group *group, size_t member)
{
    yard_point facing = group->out->facing;
    yard_point centre =
        yard_point_plus(yard_centre_of(group->goals[1]),
                        yard_place_point(group->places[member], facing), slant_of(facing));
    /* Many places fall on a border; the nudge sends them all to the same side. */
    centre = yard_point_plus(centre, (yard_point){1, 1}, 1e-6);
    return yard_cell_under(yard_body_anchor(centre, group->members[member].size));
}

static bool is_vacant(const site *at, yard_cell slot, int32_t size)
{
    if (!yard_rect_holds(at->window, (yard_cell){slot.x + size - 1, slot.y + size - 1}))
        return false;
    for (int32_t i = 0; i < size * size; i++)
        if (at->taken[yard_rect_index(at->window,
                                      (yard_cell){slot.x + i % size, slot.y + i / size})])
            return false;
    return true;
}

static void take(site *at, size_t member, yard_cell slot)
{
    int32_t size = at->group->members[member].size;
    at->group->places[member].slot = slot;
    for (int32_t i = 0; i < size * size; i++)
        at->taken[yard_rect_index(at->window, (yard_cell){slot.x + i % size, slot.y + i / size})] =
            true;
}

static double cells_apart(yard_cell a, yard_cell b)
{
    return yard_distance(yard_centre_of(a), yard_centre_of(b));
}

/* Steps beyond those of a walk round small obstacles. A cell behind a wall has many. */
static double detour_to(const site *at, const yard_bfs_cell *walked)
{
    double straight = cells_apart(walked->cell, at->near.cells[0].cell);
    return fmax(0, walked->steps - 1.25 * straight - FREE_DETOUR);
}

static bool is_at_goal(const site *at, yard_cell slot)
{
    return !at->at_area || yard_cell_set_holds(at->at_area, slot);
}

static void take_next_best(site *at, size_t member)
{
    enum { DETOUR_WEIGHT = 8, OFF_GOAL = 1 << 24 };
    yard_cell wanted = wanted_slot(at->group, member);
    const yard_bfs_cell *best = NULL;
    double min = INFINITY;
    for (size_t i = 0; i < at->near.count; i++) {
        const yard_bfs_cell *walked = &at->near.cells[i];
        double miss =
            cells_apart(walked->cell, wanted) + (is_at_goal(at, walked->cell) ? 0 : OFF_GOAL);
        if (miss >= min)
            continue;
        miss += DETOUR_WEIGHT * detour_to(at, walked);
        if (miss < min && is_vacant(at, walked->cell, at->group->members[member].size)) {
            min = miss;
            best = walked;
        }
    }
    if (best)
        take(at, member, best->cell);
}

static yard_status place_size(site *at, int32_t size, int32_t steps, size_t min_cells)
{
    yard_group *group = at->group;
    const yard_nav_grid *nav = group->navs[size]->grid;
    bool ok = yard_bfs_run(&at->near, nav, group->goals[size], at->window, steps, min_cells);
    yard_status status = ok ? YARD_OK : YARD_ERR_NOMEM;
    if (ok && group->request->area)
        status = yard_formation_places(group, size, &at->at_area);
    for (size_t i = 0; status == YARD_OK && i < group->count; i++) {
        if (group->members[i].size != size)
            continue;
        const yard_bfs_cell *walked = yard_bfs_at(&at->near, wanted_slot(group, i));
        if (walked && detour_to(at, walked) == 0 && is_at_goal(at, walked->cell) &&
            is_vacant(at, walked->cell, size))
            take(at, i, walked->cell);
    }
    for (size_t i = 0; status == YARD_OK && i < group->count; i++) {
        if (group->members[i].size != size || !yard_cell_equal(group->places[i].slot, no_slot))
            continue;
        take_next_best(at, i);
        status = yard_stop_asked(group->stop) ? YARD_STOPPED : YARD_OK;
    }
    yard_bfs_clear(&at->near);
    return status;
}

static void drop_the_unplaced(yard_group *group)
{
    size_t kept = 0;
    for (size_t i = 0; i < group->count; i++) {
        if (yard_cell_equal(group->places[i].slot, no_slot)) {
            group->out->orders[group->members[i].unit].status = YARD_ANSWER_NO_ROOM;
            continue;
        }
        group->slowest = fmin(group->slowest, group->members[i].speed);
        group->members[kept] = group->members[i];
        group->places[kept++] = group->places[i];
    }
    group->count = kept;
}

/* Walls can push a slot out of its rank, so those of one size are dealt again from the front. */
static void restore_roles(yard_group *group)
{
    yard_place *places = group->places;
    for (size_t i = 0; i < group->count; i++) {
        for (size_t j = i + 1; j < group->count; j++) {
            yard_cell ahead = places[j].slot;
            yard_point lead = {ahead.x - places[i].slot.x, ahead.y - places[i].slot.y};
            if (group->members[i].size == group->members[j].size &&
                yard_dot(lead, group->out->facing) > 0) {
                places[j].slot = places[i].slot;
                places[i].slot = ahead;
            }
        }
    }
}

yard_status yard_slots_place(yard_group *group)
{
    double radius =
        yard_length((yard_point){group->width, group->depth}) / 2 * slant_of(group->out->facing);
    int32_t steps = (int32_t)(1.25 * radius) + FREE_DETOUR + group->largest;
    int32_t single_file = 0;
    size_t area = 0;
    bool has_size[YARD_MAX_UNIT_SIZE + 1] = {0};
    for (size_t i = 0; i < group->count; i++) {
        int32_t size = group->members[i].size;
        group->places[i].slot = no_slot;
        has_size[size] = true;
        single_file += size;
        area += (size_t)((size + 1) * (size + 1));
    }
    if (group->request->area)
        steps += yard_min(single_file, MAX_STEPS_ROUND_AREA);
    int32_t reach = yard_min(MAX_REACH, steps + single_file + 2 * group->largest);
    site at = {.group = group,
               .window = yard_rect_overlap(yard_rect_grown(yard_rect_of(group->goals[1]), reach),
                                           yard_nav_cells(group->navs[1]->grid))};
    at.taken = calloc(yard_rect_area(at.window) + 1, sizeof(bool));
    yard_status status = at.taken ? YARD_OK : YARD_ERR_NOMEM;
    for (int32_t size = group->largest; status == YARD_OK && size > 0; size--)
        if (has_size[size])
            status = place_size(&at, size, steps, SPARE_AREA * area);
    free(at.taken);
    drop_the_unplaced(group);
    restore_roles(group);
    return status;
}
