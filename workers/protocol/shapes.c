#include "workers/protocol/shapes.h"

#include <stdlib.h>

#include "maps/base/array.h"

static bool read_circle(yard_json value, yard_shape *shape)
{
    int64_t x = 0;
    int64_t y = 0;
    if (json_array_size(value.value) != 3)
        return yard_json_refuse(value, YARD_BAD_REQUEST, "expected [x, y, radius]");
    if (!yard_json_integer(yard_json_item(&value, 0), -YARD_MAX_COORDINATE, YARD_MAX_COORDINATE,
                           &x) ||
        !yard_json_integer(yard_json_item(&value, 1), -YARD_MAX_COORDINATE, YARD_MAX_COORDINATE,
                           &y))
        return false;
    shape->centre = (yard_cell){(int32_t)x, (int32_t)y};
    return yard_json_distance(yard_json_item(&value, 2), &shape->radius);
}

static bool read_points(yard_json value, yard_shape *shape)
{
    yard_cell *points = NULL;
    bool ok = yard_json_cells(value, YARD_MAX_BODY_VALUES, &points, &shape->point_count);
    shape->points = points;
    if (!ok)
        return false;
    for (size_t i = 0; i < shape->point_count; i++)
        if (llabs(points[i].x) > YARD_MAX_COORDINATE || llabs(points[i].y) > YARD_MAX_COORDINATE)
            return yard_json_refuse(yard_json_item(&value, i), YARD_BAD_REQUEST,
                                    "expected coordinates within %d of 0", YARD_MAX_COORDINATE);
    return shape->point_count > 0 || shape->kind == YARD_SHAPE_CELLS ||
           yard_json_refuse(value, YARD_BAD_REQUEST, "expected at least one point");
}

bool yard_shape_read(const yard_json *change, yard_shape *shape)
{
    static const char *const keys[] = {[YARD_SHAPE_RECT] = "rect",
                                       [YARD_SHAPE_CELLS] = "cells",
                                       [YARD_SHAPE_CIRCLE] = "circle",
                                       [YARD_SHAPE_LINE] = "line",
                                       [YARD_SHAPE_POLYGON] = "polygon"};
    int given = 0;
    for (yard_shape_kind kind = 0; kind < YARD_COUNT_OF(keys); kind++) {
        if (yard_json_at(change, keys[kind]).value) {
            shape->kind = kind;
            given++;
        }
    }
    if (given != 1)
        return yard_json_refuse(*change, YARD_BAD_REQUEST,
                                "expected exactly one of rect, cells, circle, line and polygon");
    yard_json value = yard_json_at(change, keys[shape->kind]);
    if (shape->kind == YARD_SHAPE_RECT)
        return yard_json_rect(value, &shape->rect);
    return shape->kind == YARD_SHAPE_CIRCLE ? read_circle(value, shape) : read_points(value, shape);
}

bool yard_edges_read(yard_json list, yard_shape *shape)
{
    size_t count = 0;
    if (!yard_json_list(list, YARD_MAX_BODY_VALUES, &count))
        return false;
    yard_cell *points = calloc(2 * count + 1, sizeof *points);
    *shape = (yard_shape){.kind = YARD_SHAPE_CELLS, .points = points, .point_count = 2 * count};
    if (!points)
        return yard_refuse_for_memory(list.fault);
    for (size_t i = 0; i < count; i++) {
        yard_json edge = yard_json_item(&list, i);
        if (json_array_size(edge.value) != 2)
            return yard_json_refuse(edge, YARD_BAD_REQUEST, "expected [[x, y], [x, y]]");
        if (!yard_json_cell(yard_json_item(&edge, 0), &points[2 * i]) ||
            !yard_json_cell(yard_json_item(&edge, 1), &points[2 * i + 1]))
            return false;
    }
    return true;
}
