#include "workers/protocol/positions.h"

#include <stdlib.h>
#include <string.h>

#include "workers/protocol/shapes.h"

enum { MILLION = 1000000 };

static bool allocate(yard_json value, size_t count, yard_positions *positions)
{
    positions->count = count;
    positions->points = calloc(count + 1, sizeof *positions->points);
    return positions->points || yard_refuse_for_memory(value.fault);
}

/* Two or three of a list's numbers. */
static bool read_numbers(const yard_json *list, size_t first, size_t count, double min,
                         yard_given_position *position)
{
    position->has_third = count == 3;
    for (size_t i = 0; i < count; i++)
        if (!yard_json_real(yard_json_item(list, first + i), min, YARD_MAX_POSITION,
                            &position->numbers[i]))
            return false;
    return true;
}

bool yard_given_position_read(yard_json value, yard_given_position *position)
{
    const size_t count = yard_value_count(value.value);
    bool is_list = count == 2 || count == 3;
    bool is_near = true;
    *position = (yard_given_position){.has_third = count == 3};
    for (size_t i = 0; is_list && i < count; i++) {
        const yard_value *number = yard_value_item(value.value, i);
        position->numbers[i] = yard_value_number(number);
        is_list = yard_value_is_number(number);
        is_near &= fabs(position->numbers[i]) <= YARD_MAX_POSITION;
    }
    if (!is_list)
        return yard_json_refuse(value, YARD_BAD_REQUEST,
                                "expected [x, y], [x, y, floor] or [x, y, z]");
    return is_near ||
           yard_json_refuse(value, YARD_BAD_REQUEST, "expected numbers from -%.0f to %.0f",
                            YARD_MAX_POSITION, YARD_MAX_POSITION);
}

static bool read_rect(yard_json value, yard_positions *positions)
{
    const size_t count = yard_value_count(value.value);
    if (count != 4 && count != 5)
        return yard_json_refuse(value, YARD_BAD_REQUEST,
                                "expected [x, y, width, height] or [x, y, z, width, depth]");
    return allocate(value, 2, positions) &&
           read_numbers(&value, 0, count - 2, -YARD_MAX_POSITION, &positions->points[0]) &&
           read_numbers(&value, count - 2, 2, 0, &positions->points[1]);
}

static bool read_circle(yard_json value, yard_positions *positions)
{
    const size_t count = yard_value_count(value.value);
    if (count != 3 && count != 4)
        return yard_json_refuse(value, YARD_BAD_REQUEST,
                                "expected [x, y, radius] or [x, y, z, radius]");
    return allocate(value, 1, positions) &&
           read_numbers(&value, 0, count - 1, -YARD_MAX_POSITION, positions->points) &&
           yard_json_real(yard_json_item(&value, count - 1), 0, YARD_MAX_POSITION,
                          &positions->length);
}

static bool read_points(const yard_json *list, size_t count, yard_given_position *points)
{
    for (size_t i = 0; i < count; i++)
        if (!yard_given_position_read(yard_json_item(list, i), &points[i]))
            return false;
    return true;
}

static bool read_edges(const yard_json *list, size_t count, yard_given_position *points)
{
    for (size_t i = 0; i < count; i++) {
        yard_json edge = yard_json_item(list, i);
        if (yard_value_count(edge.value) != 2)
            return yard_json_refuse(edge, YARD_BAD_REQUEST, "expected [[x, y], [x, y]]");
        if (!read_points(&edge, 2, &points[2 * i]))
            return false;
    }
    return true;
}

bool yard_positions_read(yard_json value, yard_positions *positions, yard_shape *shape)
{
    positions->field = value.key;
    positions->has_edges = strcmp(value.key, "edges") == 0;
    shape->kind = positions->has_edges ? YARD_SHAPE_CELLS : yard_shape_kind_of(value.key);
    if (shape->kind == YARD_SHAPE_RECT)
        return read_rect(value, positions);
    if (shape->kind == YARD_SHAPE_CIRCLE)
        return read_circle(value, positions);
    size_t count = 0;
    if (!yard_json_list(value, YARD_MAX_BODY_VALUES, &count))
        return false;
    if (count == 0 && shape->kind != YARD_SHAPE_CELLS)
        return yard_json_refuse(value, YARD_BAD_REQUEST, "expected at least one point");
    if (positions->has_edges)
        return allocate(value, 2 * count, positions) &&
               read_edges(&value, count, positions->points);
    return allocate(value, count, positions) && read_points(&value, count, positions->points);
}

/* In cells. */
static double min_length(const yard_traits *traits)
{
    return traits->kind == YARD_LINK ? 0 : YARD_MIN_UNIT_RADIUS;
}

static double max_length(const yard_traits *traits)
{
    return traits->kind == YARD_LINK ? YARD_MAX_LINK_COST : YARD_MAX_UNIT_SIZE / 2.0;
}

static void set_length(yard_traits *traits, double cells)
{
    uint64_t millionths = (uint64_t)(cells * MILLION + 0.5);
    if (traits->kind == YARD_LINK) {
        traits->link.cost = (uint32_t)(millionths / MILLION);
        traits->link.cost_millionths = (uint32_t)(millionths % MILLION);
    } else {
        traits->profile.radius_millionths = (uint32_t)millionths;
    }
}

bool yard_length_read(yard_json value, yard_positions *positions, yard_traits *traits)
{
    positions->has_length = true;
    if (positions->is_in_world)
        return yard_json_real(value, 0, YARD_MAX_POSITION, &positions->length);
    double cells = 0;
    if (!yard_json_real(value, min_length(traits), max_length(traits), &cells))
        return false;
    set_length(traits, cells);
    return true;
}

bool yard_length_convert(const yard_positions *given, double cell_size, const yard_json *change,
                         yard_traits *traits)
{
    const double rounding = 0.25 / MILLION;
    bool is_link = traits->kind == YARD_LINK;
    double cells = given->length / cell_size;
    if (cells < min_length(traits) - rounding || cells > max_length(traits) + rounding)
        return yard_json_refuse(yard_json_at(change, is_link ? "cost" : "radius"), YARD_BAD_REQUEST,
                                "in this world it must be from %.15g to %.15g",
                                min_length(traits) * cell_size, max_length(traits) * cell_size);
    set_length(traits, cells);
    return true;
}
