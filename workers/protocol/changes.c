#include "workers/protocol/changes.h"

#include <stdlib.h>

#include "maps/base/array.h"

static bool read_circle(yard_json value, yard_shape *shape)
{
    int64_t x = 0;
    int64_t y = 0;
    if (json_array_size(value.value) != 3)
        return yard_json_refuse(value, YARD_BAD_REQUEST, "expected [x, y, radius]");
    if (!yard_json_whole(yard_json_item(&value, 0), -YARD_MAX_COORDINATE, YARD_MAX_COORDINATE,
                         &x) ||
        !yard_json_whole(yard_json_item(&value, 1), -YARD_MAX_COORDINATE, YARD_MAX_COORDINATE, &y))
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

static bool read_shape(const yard_json *change, yard_shape *shape)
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

static bool read_change(yard_json value, yard_change *change)
{
    int action = 0;
    int64_t terrain = 0;
    bool ok = yard_json_choice(yard_json_at(&value, "do"), "paint",
                               "profile area link fence switch remove", &action) &&
              yard_json_only(&value, "do terrain rect cells circle line polygon", "") &&
              yard_json_needs(&value, "do terrain") &&
              yard_json_whole(yard_json_at(&value, "terrain"), 0, UINT8_MAX, &terrain) &&
              read_shape(&value, &change->shape);
    change->terrain = (uint8_t)terrain;
    return ok;
}

bool yard_changes_read(yard_json list, size_t most, yard_changes *changes)
{
    size_t count = 0;
    if (!yard_json_list(list, most, &count))
        return false;
    if (count == 0)
        return true;
    changes->items = calloc(count, sizeof *changes->items);
    if (!changes->items)
        return yard_refuse_for_memory(list.fault);
    changes->count = count;
    for (size_t i = 0; i < count; i++)
        if (!read_change(yard_json_item(&list, i), &changes->items[i]))
            return false;
    return true;
}

void yard_changes_clear(yard_changes *changes)
{
    for (size_t i = 0; i < changes->count; i++)
        free((void *)changes->items[i].shape.points);
    free(changes->items);
    *changes = (yard_changes){0};
}

bool yard_changes_apply(const yard_changes *changes, yard_snapshot **snapshot, yard_fault *fault)
{
    if (changes->count == 0)
        return true;
    yard_snapshot *next;
    yard_status status = yard_snapshot_edit(*snapshot, changes->items, changes->count, &next);
    if (status == YARD_ERR_NOMEM)
        return yard_refuse_for_memory(fault);
    if (status != YARD_OK)
        return yard_refuse(fault, YARD_TOO_LARGE,
                           "changes: together they draw more than %d cells; send them in parts",
                           YARD_MAX_EDIT_WORK);
    yard_snapshot_release(*snapshot);
    *snapshot = next;
    return true;
}
