#include "workers/protocol/option_units.h"

/* The member itself, or an item of the list that it points to. */
static void *slot_of(const yard_option_row *row, void *target, yard_struct_member member,
                     size_t offset)
{
    return row->count.size ? yard_member_list(target, member) + offset
                           : yard_member_of(target, member);
}

bool yard_row_set_position(const yard_option_row *row, yard_world_units *world, void *target,
                           size_t index, yard_world_position position)
{
    const yard_absolute_point point = yard_position_from_world(world, position);
    yard_unplaced value = {row, target, .box.corner = yard_point_coordinates(point),
                           .floor = point.floor, .as_given = position};
    if (row->type == YARD_OPTION_POINT) {
        value.point = yard_member_of(target, row->value);
    } else {
        value.member = slot_of(row, target, row->value, index * sizeof(yard_absolute_cell));
        *(yard_absolute_cell *)value.member = yard_world_cell_under(world, point);
        value.point =
            row->point.size ? slot_of(row, target, row->point, index * sizeof point) : NULL;
    }
    if (value.point)
        *value.point = point;
    const bool is_complete = !world->up && (!value.member || row->unit != YARD_UNIT_POSITION);
    return is_complete || YARD_PUSH(world->unplaced, value);
}

/* For a row that keeps no floor. */
static bool read_from_above(yard_json value, yard_point *point)
{
    const yard_world_units *world = value.world;
    yard_world_position position;
    if (!yard_json_position(value, &position))
        return false;
    const yard_absolute_point read = yard_position_from_world(world, position);
    *point = yard_point_coordinates(read);
    return (world->up ? yard_snapshot_floors(world->snapshot) == 1 : read.floor == 0) ||
           yard_json_refuse(value, YARD_UNSUPPORTED, "it cannot have a floor");
}

bool yard_row_read_position(const yard_option_row *row, yard_json value, void *target, size_t index)
{
    yard_world_position position;
    return yard_json_position(value, &position) &&
           (yard_row_set_position(row, value.world, target, index, position) ||
            yard_refuse_for_memory(value.fault));
}

bool yard_row_take_measure(const yard_option_row *row, yard_json value, void *target)
{
    void *member = yard_member_of(target, row->value);
    if (row->type == YARD_OPTION_NUMBER)
        return yard_json_length(value, row->min, row->max, member);
    if (row->type == YARD_OPTION_INTEGER) {
        double cells = (double)yard_member_integer(target, row->value);
        if (!yard_json_length(value, row->min, row->max, &cells))
            return false;
        yard_member_set_integer(target, row->value, llround(cells));
        return true;
    }
    if (row->type == YARD_OPTION_BUDGET) {
        bool ok = yard_json_length(value, 0, INFINITY, member);
        *(double *)member = fmin(*(double *)member, YARD_ABOVE_ANY_PATH);
        return ok;
    }
    if (row->unit == YARD_UNIT_LENGTH)
        return yard_json_vector(value, row->max, member);
    if (!value.value)
        return true;
    if (row->type == YARD_OPTION_POINT)
        return yard_row_has_floor(row) ? yard_row_read_position(row, value, target, 0)
                                       : read_from_above(value, member);
    yard_unplaced region = {row, target, .member = member};
    return yard_json_box(value, &region.box) &&
           (YARD_PUSH(value.world->unplaced, region) || yard_refuse_for_memory(value.fault));
}
