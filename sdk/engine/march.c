/* Formations with no JSON. */
#include <math.h>
#include <stdlib.h>

#include "sdk/engine/typed.h"
#include "workers/jobs/formation.h"

struct pathyard_march {
    yard_formation formation;
};

/* `units` has room for `count` of them. */
static yard_formation_request request_of(const pathyard_group *group, yard_formation_unit *units,
                                         size_t count)
{
    yard_formation_unit unit_defaults = {0};
    yard_formation_request defaults = {0};
    yard_table_init(&yard_unit_table, &unit_defaults);
    yard_table_init(&yard_op_formation.options, &defaults);
    for (size_t i = 0; i < count; i++) {
        const pathyard_unit *unit = &group->units[i];
        units[i] = (yard_formation_unit){yard_cell_in(unit->at), unit->size, unit->role,
                                         yard_given_or(unit->speed, unit_defaults.speed)};
    }
    return (yard_formation_request){.units = group->units ? units : NULL,
                                    .unit_count = group->unit_count,
                                    .to = yard_cell_in(group->to),
                                    .facing = yard_point_in(group->facing),
                                    .shape = (yard_formation_shape)group->shape,
                                    .width = group->width,
                                    .gap = (int32_t)yard_given(group->gap, defaults.gap)};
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
    yard_formation_job job = {.asked = request_of(&known, units, units ? count : 0),
                              .has_to = !known.to_area,
                              .area_name = known.to_area};
    bool ok = units && march;
    if (ok)
        ok = yard_handle_open(engine, &yard_op_formation, &job, known.world ? known.world : "",
                              known.profile, known.deadline_ms);
    else
        yard_handle_fail(engine, "overloaded: out of memory");
    free(units);
    if (!ok) {
        free(march);
        return NULL;
    }
    march->formation = job.formation;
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
