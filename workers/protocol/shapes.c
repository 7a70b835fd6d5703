#include "workers/protocol/shapes.h"

#include <stdlib.h>

bool yard_check_coordinates(yard_json place, yard_absolute_cell cell)
{
    return (llabs(cell.x) <= YARD_MAX_COORDINATE && llabs(cell.y) <= YARD_MAX_COORDINATE) ||
           yard_json_refuse(place, YARD_BAD_REQUEST, "expected coordinates within %d of 0",
                            YARD_MAX_COORDINATE);
}

static bool read_circle(yard_json value, yard_shape *shape)
{
    int64_t x = 0;
    int64_t y = 0;
    if (yard_value_count(value.value) != 3)
        return yard_json_refuse(value, YARD_BAD_REQUEST, "expected [x, y, radius]");
    if (!yard_json_integer(yard_json_item(&value, 0), -YARD_MAX_COORDINATE, YARD_MAX_COORDINATE,
                           &x) ||
        !yard_json_integer(yard_json_item(&value, 1), -YARD_MAX_COORDINATE, YARD_MAX_COORDINATE,
                           &y))
        return false;
    shape->centre = (yard_absolute_cell){(int32_t)x, (int32_t)y, 0};
    return yard_json_real(yard_json_item(&value, 2), 0, YARD_MAX_COORDINATE, &shape->radius);
}

static bool read_points(yard_json value, bool has_floor, yard_change *change)
{
    yard_shape *shape = &change->shape;
    if (!yard_json_list(value, YARD_MAX_BODY_VALUES, &shape->point_count))
        return false;
    yard_absolute_cell *points = calloc(shape->point_count + 1, sizeof *points);
    shape->points = points;
    if (!points)
        return yard_refuse_for_memory(value.fault);
    for (size_t i = 0; i < shape->point_count; i++) {
        yard_json point = yard_json_item(&value, i);
        if (!yard_json_cell_on(point, has_floor ? change->floor : 0, &points[i]) ||
            !yard_check_coordinates(point, points[i]))
            return false;
        if ((has_floor || i > 0) && points[i].floor != change->floor)
            return yard_json_refuse(point, YARD_BAD_REQUEST,
                                    "a shape lies on one floor, and this one on floor %d",
                                    change->floor);
        change->floor = points[i].floor;
    }
    return shape->point_count > 0 || shape->kind == YARD_SHAPE_CELLS ||
           yard_json_refuse(value, YARD_BAD_REQUEST, "expected at least one point");
}

yard_shape_kind yard_shape_kind_of(const char *key)
{
    return yard_word_index("rect cells circle line polygon", yard_bytes_of(key));
}

bool yard_shape_read(yard_json value, bool has_floor, yard_change *change)
{
    yard_shape *shape = &change->shape;
    shape->kind = yard_shape_kind_of(value.key);
    if (shape->kind == YARD_SHAPE_RECT)
        return yard_json_rect(value, &shape->rect);
    return shape->kind == YARD_SHAPE_CIRCLE ? read_circle(value, shape)
                                            : read_points(value, has_floor, change);
}

bool yard_edges_read(yard_json list, int32_t floor, yard_shape *shape)
{
    size_t count = 0;
    if (!yard_json_list(list, YARD_MAX_BODY_VALUES, &count))
        return false;
    yard_absolute_cell *points = calloc(2 * count + 1, sizeof *points);
    *shape = (yard_shape){.kind = YARD_SHAPE_CELLS, .points = points, .point_count = 2 * count};
    if (!points)
        return yard_refuse_for_memory(list.fault);
    for (size_t i = 0; i < count; i++) {
        yard_json edge = yard_json_item(&list, i);
        if (yard_value_count(edge.value) != 2)
            return yard_json_refuse(edge, YARD_BAD_REQUEST, "expected [[x, y], [x, y]]");
        if (!yard_json_cell_on(yard_json_item(&edge, 0), floor, &points[2 * i]) ||
            !yard_json_cell_on(yard_json_item(&edge, 1), floor, &points[2 * i + 1]))
            return false;
    }
    return true;
}
