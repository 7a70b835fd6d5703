/* Formations with no JSON. */
#include <math.h>
#include <stdlib.h>

#include "sdk/engine/typed.h"
#include "sdk/march.h"
#include "workers/jobs/formation.h"

/* `units` has room for `count` of them. */
static yard_formation_request request_of(pathyard_engine *engine, const pathyard_group *group,
                                         yard_formation_unit *units, size_t count)
{
    yard_formation_unit unit_defaults = {0};
    yard_formation_request defaults = {0};
    yard_handle_defaults(engine, &yard_unit_table, &unit_defaults);
    yard_table_init(&yard_op_formation.options, &defaults);
    for (size_t i = 0; i < count; i++) {
        const pathyard_unit *unit = &group->units[i];
        units[i] = (yard_formation_unit){
            yard_cell_on(unit->at, group->unit_floors ? group->unit_floors[i] : 0), unit->size,
            unit->role, yard_given_or(unit->speed, unit_defaults.speed)};
    }
    return (yard_formation_request){.units = group->units ? units : NULL,
                                    .unit_count = group->unit_count,
                                    .to = yard_cell_on(group->to, group->to_floor),
                                    .facing = yard_point_in(group->facing),
                                    .shape = (yard_formation_shape)group->shape,
                                    .width = group->width,
                                    .gap = (int32_t)yard_given(group->gap, defaults.gap)};
}

/* The nearest whole number of cells. One that is out of range is left for the table to refuse. */
static int32_t whole_cells(const yard_world_units *world, double length, int32_t min)
{
    double cells = yard_length_from_world(world, length);
    return cells >= min && cells < INT32_MAX ? (int32_t)lround(cells) : -1;
}

/* Why the group's floors and heights do not suit the world, or NULL. None is ever assumed. */
static const char *misfit_of(const yard_job *job, const pathyard_group *group, bool has_units)
{
    if (yard_job_units(job) && job->units.up)
        return has_units && !group->unit_positions_3d
                   ? "unit_positions_3d: it is NULL, and the world has heights"
               : !group->to_area && !group->to_3d ? "to_3d: it is NULL, and the world has heights"
               : group->unit_floors || group->to_floor
                   ? "unit_floors and to_floor: a position with a height has none"
                   : NULL;
    if (group->unit_positions_3d || group->to_3d)
        return "unit_positions_3d and to_3d need world coordinates, and a world with heights";
    if (has_units && yard_job_units(job) && !group->unit_positions)
        return "unit_positions: it is NULL";
    return has_units && job->world.snapshot && yard_snapshot_floors(job->world.snapshot) > 1 &&
                   !group->unit_floors
               ? "unit_floors: it is NULL, and the world has several"
               : NULL;
}

static yard_typed_positions position_of(const pathyard_group *group, size_t unit)
{
    return (yard_typed_positions){group->unit_positions ? &group->unit_positions[unit] : NULL,
                                  group->unit_floors ? &group->unit_floors[unit] : NULL,
                                  group->unit_positions_3d ? &group->unit_positions_3d[unit] : NULL,
                                  1};
}

static bool convert(pathyard_engine *engine, const pathyard_group *group, yard_formation_job *job,
                    yard_formation_unit *units, size_t count)
{
    const char *misfit = misfit_of(&engine->job, group, count > 0);
    if (misfit)
        return yard_handle_fail(engine, "bad_request: %s", misfit);
    const yard_world_units *world = yard_job_units(&engine->job);
    if (!world)
        return true;
    const yard_option_row *at = yard_table_row(&yard_unit_table, "at");
    for (size_t i = 0; i < count; i++)
        if (!yard_handle_convert(engine, &yard_unit_table, &units[i]) ||
            !yard_handle_place(engine, at, &units[i], position_of(group, i)))
            return false;
    const yard_option_table *table = &yard_op_formation.options;
    double usual_gap = yard_length_to_world(world, yard_table_row(table, "gap")->default_value);
    job->asked.gap = whole_cells(world, yard_given(group->world_gap, usual_gap), 0);
    job->asked.width =
        yard_is_given(group->world_width) ? whole_cells(world, group->world_width, 1) : 0;
    const yard_typed_positions to = {&group->to_position, &group->to_floor, group->to_3d, 1};
    return !job->has_to || yard_handle_place(engine, yard_table_row(table, "to"), job, to);
}

pathyard_march *pathyard_engine_form_sized(pathyard_engine *engine, const pathyard_group *group,
                                           size_t size)
{
    pathyard_group known;
    if (!yard_handle_adopt(engine, group, size, &known, sizeof known))
        return NULL;
    size_t count = yard_items_to_copy(known.units, known.unit_count, YARD_MAX_FORMATION_UNITS);
    yard_formation_unit *units = calloc(count + 1, sizeof *units);
    pathyard_march *march = calloc(1, sizeof *march);
    bool ok = yard_handle_begin(engine, known.world ? known.world : "", known.coordinates);
    if (!units || !march) {
        yard_handle_fail(engine, "overloaded: out of memory");
        ok = false;
    }
    yard_formation_job job = {.asked = request_of(engine, &known, units, ok ? count : 0),
                              .has_to = !known.to_area,
                              .area_name = known.to_area};
    ok = ok && convert(engine, &known, &job, units, count) &&
         yard_handle_open(engine, &yard_op_formation, &job, known.profile, known.deadline_ms);
    yard_handle_end(engine);
    free(units);
    if (!ok) {
        free(march);
        return NULL;
    }
    march->formation = job.formation;
    march->frame = yard_job_units(&engine->job) ? engine->job.units.frame : YARD_UNIT_FRAME;
    march->is_z_up = job.formation.has_heights && engine->job.units.up == YARD_UP_Z;
    return march;
}

pathyard_status pathyard_march_slot(const pathyard_march *march, size_t unit, pathyard_cell *slot)
{
    if (!march || unit >= march->formation.unit_count)
        return PATHYARD_OTHER_STATUS;
    const yard_formation_orders *orders = &march->formation.orders[unit];
    if (slot && orders->status == YARD_ANSWER_OK)
        *slot = (pathyard_cell){orders->slot.x, orders->slot.y};
    return (pathyard_status)orders->status;
}

pathyard_point pathyard_march_position(const pathyard_march *march, size_t unit, double seconds)
{
    return yard_march_position(march, unit, seconds);
}

int32_t pathyard_march_slot_floor(const pathyard_march *march, size_t unit)
{
    return pathyard_march_slot(march, unit, NULL) == PATHYARD_OK
               ? march->formation.orders[unit].slot.floor
               : -1;
}

int32_t pathyard_march_floor(const pathyard_march *march, size_t unit, double seconds)
{
    return yard_march_floor(march, unit, seconds);
}

pathyard_point_3d pathyard_march_position_3d(const pathyard_march *march, size_t unit,
                                             double seconds)
{
    return yard_march_position_3d(march, unit, seconds);
}

double pathyard_march_lead(const pathyard_march *march, double seconds, double time_step,
                           pathyard_agent *agents)
{
    return yard_march_lead(march, seconds, time_step, agents);
}

double pathyard_march_seconds(const pathyard_march *march)
{
    return yard_march_seconds(march);
}

void pathyard_march_free(pathyard_march *march)
{
    if (march)
        yard_formation_clear(&march->formation);
    free(march);
}
