/* Fits the places of a formation to the ground at its goal, greedily and the largest units
 * first. A place that is free, and has no detour or toll from the goal, is taken as it is. The
 * others take the nearest vacant cell, with a penalty for those. Slots never overlap.
 * At an area, any vacant cell on which a unit has reached it comes before the rest. */
#include "maps/base/meter.h"
#include "maps/crowd/formation/formation_internal.h"
#include "maps/crowd/formation/vacancies.h"
#include "maps/nav/ramps_near.h"

enum {
    MAX_REACH = 640,           /* of a slot from the goal, along either axis */
    SPARE_AREA = 4,            /* times the formation's area is searched for slots */
    FREE_DETOUR = 2,           /* steps */
    MAX_STEPS_ROUND_AREA = 32, /* that are searched beyond the ranks */
    PART_NS = 50,
    LOOK_UP_NS = 5,
};

static const yard_cell no_slot = {-1, -1};

typedef struct {
    yard_group *group;
    yard_rect window;
    yard_numbering taken; /* the cells that slots cover, by yard_window_key */
    /* These are for the size in hand. */
    yard_nearby near;
    const yard_cell_set *at_area; /* NULL if the goal is a cell */
} site;

/* Squares do not turn with the formation, so on a slant it is spread out to keep them apart. */
static double slant_of(yard_point facing)
{
    return 1 / fmax(fabs(facing.x), fabs(facing.y));
}

/* As seen from above. */
static yard_cell wanted_slot(const yard_group *group, size_t member)
{
    yard_point facing = group->out->facing;
    yard_point centre =
        yard_point_plus(yard_centre_from_above(group->navs[1]->grid, group->goals[1]),
                        yard_place_point(group->places[member], facing), slant_of(facing));
    /* Many places fall on a border; the nudge sends them all to the same side. */
    centre = yard_point_plus(centre, (yard_point){1, 1}, 1e-6);
    return yard_cell_under(yard_body_anchor(centre, group->members[member].size));
}

/* The key of one of the cells of a slot's square, counted row by row. */
static uint32_t key_of_part(const site *at, yard_cell slot, int32_t part, bool is_by_ramp)
{
    const yard_nav_grid *nav = at->near.nav;
    const int32_t size = yard_nav_unit_size(nav);
    const yard_cell cell = {slot.x + part % size, slot.y + part / size};
    return yard_window_key(nav, at->window, is_by_ramp ? yard_unit_cell(nav, slot, cell) : cell);
}

static bool is_vacant(const void *context, uint32_t number)
{
    const site *at = context;
    const yard_cell slot = at->near.cells.items[number].cell;
    const int32_t size = yard_nav_unit_size(at->near.nav);
    const bool is_by_ramp = yard_may_straddle_ramp(at->near.nav, slot);
    for (int32_t part = 0; part < size * size; part++) {
        const uint32_t key = key_of_part(at, slot, part, is_by_ramp);
        if (key == YARD_OUTSIDE_WINDOW || yard_numbering_slot(&at->taken, key + 1)->key)
            return false;
    }
    return true;
}

static yard_status take(site *at, size_t member, yard_cell slot)
{
    const int32_t size = at->group->members[member].size;
    const bool is_by_ramp = yard_may_straddle_ramp(at->near.nav, slot);
    at->group->places[member].slot = slot;
    uint32_t number;
    for (int32_t part = 0; part < size * size; part++)
        if (!yard_number_of(&at->taken, key_of_part(at, slot, part, is_by_ramp), &number))
            return YARD_ERR_NOMEM;
    return yard_meter(at->group->stop, (size_t)size * (size_t)size * PART_NS) ? YARD_OK
                                                                              : YARD_STOPPED;
}

/* Steps beyond those of a walk round small obstacles. A cell behind a wall has many. */
static double detour_to(const site *at, const yard_nearby_cell *walked)
{
    const yard_nav_grid *nav = at->near.nav;
    double straight = yard_distance(yard_centre_from_above(nav, walked->cell),
                                    yard_centre_from_above(nav, at->near.cells.items[0].cell));
    return fmax(0, walked->steps - 1.25 * straight - FREE_DETOUR);
}

static bool is_at_goal(const site *at, yard_cell slot)
{
    return !at->at_area || yard_cell_set_holds(at->at_area, slot);
}

/* In cells of distance from where a slot is wanted. */
static double penalty_of(const site *at, const yard_nearby_cell *walked)
{
    enum { DETOUR_WEIGHT = 8 };
    const double off_goal = 0x1p32;
    return DETOUR_WEIGHT * detour_to(at, walked) + walked->toll +
           (is_at_goal(at, walked->cell) ? 0 : off_goal);
}

static bool list_vacancies(const site *at, yard_vacancies *vacancies)
{
    for (uint32_t i = 0; i < at->near.cells.count; i++) {
        const yard_nearby_cell *walked = &at->near.cells.items[i];
        if (walked->steps + walked->toll <= at->near.reach &&
            !yard_vacancies_add(vacancies, yard_cell_from_above(at->near.nav, walked->cell),
                                penalty_of(at, walked), i))
            return false;
        if (!yard_meter(at->group->stop, PART_NS))
            return false;
    }
    return true;
}

static yard_status take_next_best(site *at, int32_t size)
{
    const yard_group *group = at->group;
    yard_vacancies vacancies = {0};
    yard_status status = YARD_OK;
    for (size_t i = 0; status == YARD_OK && i < group->count; i++) {
        if (group->members[i].size != size || !yard_cell_equal(group->places[i].slot, no_slot))
            continue;
        if (yard_stop_asked(group->stop) ||
            (vacancies.cells.count == 0 && !list_vacancies(at, &vacancies))) {
            status = yard_failure(group->stop);
            break;
        }
        const uint32_t best = yard_vacancies_best(&vacancies, wanted_slot(group, i), is_vacant, at);
        if (best != YARD_NO_VACANCY)
            status = take(at, i, at->near.cells.items[best].cell);
    }
    yard_vacancies_clear(&vacancies);
    return status;
}

static yard_status place_size(site *at, int32_t size, int32_t steps, size_t min_cells)
{
    yard_group *group = at->group;
    at->near = (yard_nearby){group->navs[size]->grid, at->window, .usual_cost = group->usual_cost};
    bool ok = yard_nearby_find(&at->near, group->goals[size], steps, min_cells, group->stop);
    yard_status status = ok ? YARD_OK : yard_failure(group->stop);
    if (ok && group->request->area)
        status = yard_formation_places(group, size, &at->at_area);
    for (size_t i = 0; status == YARD_OK && i < group->count; i++) {
        if (group->members[i].size != size)
            continue;
        const yard_nearby_cell *walked = yard_nearby_at(&at->near, wanted_slot(group, i));
        if (walked && penalty_of(at, walked) == 0 &&
            is_vacant(at, (uint32_t)(walked - at->near.cells.items)))
            status = take(at, i, walked->cell);
    }
    if (status == YARD_OK)
        status = take_next_best(at, size);
    yard_nearby_clear(&at->near);
    return status;
}

static bool is_among_slots(const site *at, const yard_member *member)
{
    const yard_nav_grid *nav = at->group->navs[1]->grid;
    const int32_t reach = at->group->request->gap + 1;
    for (int32_t y = -reach; y < member->size + reach; y++) {
        for (int32_t x = -reach; x < member->size + reach; x++) {
            const yard_cell cell = {member->at.x + x, member->at.y + y};
            const uint32_t key = yard_window_key(nav, at->window, cell);
            if (key != YARD_OUTSIDE_WINDOW && yard_numbering_slot(&at->taken, key + 1)->key)
                return true;
        }
    }
    return false;
}

/* On cramped ground the slots may lie far from the goal. A group that is asked for again when it is
 * nearly in them must not march to the goal and back. */
static yard_status mark_those_there(const site *at)
{
    yard_group *group = at->group;
    size_t there = 0;
    for (yard_member *member = group->members; member < group->members + group->count; member++) {
        const int32_t side = member->size + 2 * (group->request->gap + 1);
        if (!yard_meter(group->stop, (size_t)side * (size_t)side * LOOK_UP_NS))
            return YARD_STOPPED;
        member->is_past = is_among_slots(at, member);
        there += member->is_past;
    }
    group->is_near |= 2 * there > group->count;
    return YARD_OK;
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
    double leads[YARD_MAX_FORMATION_UNITS];
    for (size_t i = 0; i < group->count; i++)
        leads[i] = yard_dot(yard_centre_from_above(group->navs[1]->grid, places[i].slot),
                            group->out->facing);
    for (size_t i = 0; i < group->count; i++) {
        size_t foremost = i;
        for (size_t j = i + 1; j < group->count; j++)
            if (leads[j] > leads[foremost] && group->members[i].size == group->members[j].size)
                foremost = j;
        const yard_cell ahead = places[foremost].slot;
        places[foremost].slot = places[i].slot;
        leads[foremost] = leads[i];
        places[i].slot = ahead;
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
               .window = yard_window_around(group->navs[1]->grid, group->goals[1], reach)};
    yard_status status = yard_numbering_begin(&at.taken) ? YARD_OK : YARD_ERR_NOMEM;
    for (int32_t size = group->largest; status == YARD_OK && size > 0; size--)
        if (has_size[size])
            status = place_size(&at, size, steps, SPARE_AREA * area);
    if (status == YARD_OK)
        status = mark_those_there(&at);
    yard_numbering_clear(&at.taken);
    drop_the_unplaced(group);
    restore_roles(group);
    return status;
}
