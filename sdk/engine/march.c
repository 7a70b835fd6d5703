/* Formations with no JSON. */
#include <math.h>
#include <stdlib.h>

#include "maps/crowd/formation/formation.h"
#include "sdk/engine/handle.h"

struct pathyard_march {
    yard_formation formation;
};

static bool check_group(pathyard_engine *engine, const pathyard_group *group)
{
    if (group->unit_count > YARD_MAX_FORMATION_UNITS)
        return yard_handle_fail(engine, "too_large: units: there are over %d",
                                YARD_MAX_FORMATION_UNITS);
    if (group->unit_count > 0 && !group->units)
        return yard_handle_fail(engine, "bad_request: units: it is NULL");
    return (unsigned)group->shape <= PATHYARD_WEDGE ||
           yard_handle_fail(engine, "bad_request: shape: there is no such shape");
}

static bool plan(pathyard_engine *engine, const pathyard_group *group, const yard_snapshot *world,
                 const yard_feature *profile, pathyard_march *march)
{
    static const yard_formation_shape shapes[] = {YARD_FORM_BOX, YARD_FORM_LINE, YARD_FORM_WEDGE};
    if (yard_grid_is_hex(yard_snapshot_grid(world)))
        return yard_handle_fail(engine, "unsupported: formations are not for hex grids");
    yard_formation_unit *units = calloc(group->unit_count + 1, sizeof *units);
    for (size_t i = 0; units && i < group->unit_count; i++) {
        const pathyard_unit *unit = &group->units[i];
        units[i] =
            (yard_formation_unit){{unit->at.x, unit->at.y}, unit->size, unit->role, unit->speed};
    }
    yard_formation_request request = {.units = units,
                                      .unit_count = group->unit_count,
                                      .profile = profile,
                                      .to = {group->to.x, group->to.y},
                                      .facing = yard_point_in(group->facing),
                                      .shape = shapes[group->shape],
                                      .width = group->width,
                                      .gap = group->gap};
    yard_status status = YARD_ERR_NOMEM;
    if (units && march)
        status =
            yard_formation_plan(yard_engine_cache(engine->core), world,
                                yard_engine_searcher(engine->core), &request, &march->formation);
    free(units);
    return yard_handle_succeeds(engine, status, "formations.md");
}

pathyard_march *pathyard_engine_form_sized(pathyard_engine *engine, const pathyard_group *group,
                                           size_t size)
{
    pathyard_group known = {0};
    if (!yard_handle_adopt(engine, group, size, &known, sizeof known) ||
        !check_group(engine, &known))
        return NULL;
    const yard_feature *profile;
    yard_snapshot *world = yard_handle_find(engine, known.world, known.profile, &profile);
    pathyard_march *march = calloc(1, sizeof *march);
    bool ok = world && plan(engine, &known, world, profile, march);
    yard_snapshot_release(world);
    if (ok)
        return march;
    free(march);
    return NULL;
}

pathyard_status pathyard_march_slot(const pathyard_march *march, size_t unit, pathyard_cell *slot)
{
    static const pathyard_status statuses[] = {[YARD_SLOT_GIVEN] = PATHYARD_OK,
                                               [YARD_SLOT_OUT_OF_BOUNDS] = PATHYARD_OUT_OF_BOUNDS,
                                               [YARD_SLOT_START_BLOCKED] = PATHYARD_START_BLOCKED,
                                               [YARD_SLOT_GOAL_BLOCKED] = PATHYARD_GOAL_BLOCKED,
                                               [YARD_SLOT_UNREACHABLE] = PATHYARD_UNREACHABLE,
                                               [YARD_SLOT_NO_ROOM] = PATHYARD_NO_ROOM,
                                               [YARD_SLOT_NEEDS_PATH] = PATHYARD_NEEDS_PATH};
    if (!march || unit >= march->formation.unit_count)
        return PATHYARD_OTHER_STATUS;
    const yard_formation_orders *orders = &march->formation.orders[unit];
    if (slot && orders->status == YARD_SLOT_GIVEN)
        *slot = (pathyard_cell){orders->slot.x, orders->slot.y};
    return statuses[orders->status];
}

pathyard_point pathyard_march_position(const pathyard_march *march, size_t unit, double seconds)
{
    if (pathyard_march_slot(march, unit, NULL) != PATHYARD_OK || isnan(seconds))
        return (pathyard_point){NAN, NAN};
    double distance = yard_formation_distance(&march->formation, seconds);
    return yard_point_out(yard_formation_position(&march->formation, unit, distance));
}

double pathyard_march_seconds(const pathyard_march *march)
{
    size_t rows = march ? march->formation.time_count : 0;
    return rows ? march->formation.timetable[rows - 1].seconds : 0;
}

void pathyard_march_free(pathyard_march *march)
{
    if (march)
        yard_formation_clear(&march->formation);
    free(march);
}
