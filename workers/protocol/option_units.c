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
    yard_absolute_point point = yard_position_from_world(world, position);
    yard_absolute_cell *cell = slot_of(row, target, row->value, index * sizeof *cell);
    *cell = yard_world_cell_under(world, point);
    if (row->point.size)
        *(yard_absolute_point *)slot_of(row, target, row->point, index * sizeof point) = point;
    return row->unit != YARD_UNIT_POSITION ||
           YARD_PUSH(world->unplaced, (yard_unplaced){row,
                                                      target,
                                                      cell,
                                                      {.corner = yard_point_coordinates(point)},
                                                      point.floor,
                                                      position});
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
    if (row->type == YARD_OPTION_POINT) {
        yard_world_position position;
        if (!yard_json_position(value, &position))
            return false;
        *(yard_point *)member = yard_point_from_world(value.world, position.point);
        return position.level == 0 || yard_json_refuse(value, YARD_BAD_REQUEST, "expected [x, y]");
    }
    yard_unplaced region = {row, target, .member = member};
    return yard_json_box(value, &region.box) &&
           (YARD_PUSH(value.world->unplaced, region) || yard_refuse_for_memory(value.fault));
}
