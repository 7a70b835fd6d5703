#include "sdk/engine/units.h"

#include <stdlib.h>

/* Points the member at an array that lasts until the call ends. */
static bool allocate_list(pathyard_engine *engine, void *target, yard_struct_member member,
                          size_t count, size_t size)
{
    if (!member.size)
        return true;
    void *items = calloc(count + 1, size);
    if (!items || !YARD_PUSH(engine->lists, items)) {
        free(items);
        return yard_handle_fail(engine, "overloaded: out of memory");
    }
    memcpy(yard_member_of(target, member), &items, sizeof items);
    return true;
}

void yard_handle_defaults(pathyard_engine *engine, const yard_option_table *table, void *target)
{
    yard_table_init(table, target);
    for (const yard_option_row *row = table->rows; row < table->rows + table->row_count; row++) {
        if (row->unit != YARD_UNIT_LENGTH || row->type != YARD_OPTION_NUMBER)
            continue;
        double *length = yard_member_of(target, row->value);
        *length = yard_length_to_world(yard_job_units(&engine->job), *length);
    }
}

/* The caller's list is not written to. One that is too long is left for the table to refuse. */
static bool convert_list(pathyard_engine *engine, const yard_option_row *row, void *target)
{
    double **list = yard_member_of(target, row->value);
    const double *given = *list;
    size_t count = *(size_t *)yard_member_of(target, row->count);
    if (!given || count > row->max_count)
        return true;
    if (!allocate_list(engine, target, row->value, count, sizeof *given))
        return false;
    for (size_t i = 0; i < count; i++)
        (*list)[i] = yard_length_from_world(&engine->job.units, given[i]);
    return true;
}

static bool convert_row(pathyard_engine *engine, const yard_option_row *row, void *target)
{
    const yard_world_units *world = &engine->job.units;
    double *length = yard_member_of(target, row->value);
    yard_point *point = yard_member_of(target, row->value);
    if (row->type == YARD_OPTION_NUMBER || row->type == YARD_OPTION_BUDGET)
        *length = yard_length_from_world(world, *length);
    else if (row->type == YARD_OPTION_POINT && row->unit != YARD_UNIT_POSITION)
        *point = (yard_point){yard_length_from_world(world, point->x),
                              yard_length_from_world(world, point->y)};
    return row->type != YARD_OPTION_NUMBERS || convert_list(engine, row, target);
}

bool yard_handle_convert(pathyard_engine *engine, const yard_option_table *table, void *target)
{
    for (size_t i = 0; yard_job_units(&engine->job) && i < table->row_count; i++) {
        const yard_option_row *row = &table->rows[i];
        /* Rows may share a member, of which only one is given. */
        bool is_left_out = row->given.size && !*(bool *)yard_member_of(target, row->given);
        if (row->unit && !is_left_out && !convert_row(engine, row, target))
            return false;
    }
    return true;
}

static yard_world_position position_at(yard_up up, yard_typed_positions given, size_t index)
{
    if (!given.points_3d)
        return (yard_world_position){yard_point_in(given.points[index]),
                                     given.floors ? given.floors[index] : 0};
    const pathyard_point_3d point = given.points_3d[index];
    return yard_position_of_numbers(up, (double[]){point.x, point.y, point.z});
}

bool yard_handle_place(pathyard_engine *engine, const yard_option_row *row, void *target,
                       yard_typed_positions given)
{
    const size_t count = given.count;
    const yard_up up = engine->job.units.up;
    if (row->given.size)
        *(bool *)yard_member_of(target, row->given) = true;
    if (!row->count.size && count != 1)
        return yard_handle_fail(engine, "bad_request: %s: expected one position", row->name);
    if (row->count.size) {
        /* The table's check refuses a list that is too long or NULL, before it reads any. */
        *(size_t *)yard_member_of(target, row->count) = count;
        if ((!given.points && !given.points_3d) || (double)count > row->max)
            return true;
        if (!allocate_list(engine, target, row->value, count, sizeof(yard_absolute_cell)) ||
            !allocate_list(engine, target, row->point, count, sizeof(yard_absolute_point)))
            return false;
    }
    for (size_t i = 0; i < count; i++)
        if (!yard_row_set_position(row, &engine->job.units, target, i, position_at(up, given, i)))
            return yard_handle_fail(engine, "overloaded: out of memory");
    return true;
}
