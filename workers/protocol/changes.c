#include "workers/protocol/changes.h"

#include <stdlib.h>

#include "workers/protocol/features.h"
#include "workers/protocol/shapes.h"

static bool read_change(yard_json value, yard_change *change)
{
    int action = 0;
    if (!yard_json_choice(yard_json_at(&value, "do"), "paint " YARD_FEATURE_CHANGES, &action))
        return false;
    if (action > 0)
        return yard_feature_change_read(&value, action - 1, change);
    int64_t terrain = 0;
    bool ok = yard_json_only(&value, "do terrain " YARD_SHAPE_FIELDS) &&
              yard_json_needs(&value, "do terrain") &&
              yard_json_integer(yard_json_at(&value, "terrain"), 0, UINT8_MAX, &terrain) &&
              yard_shape_read(&value, &change->shape);
    change->terrain = (uint8_t)terrain;
    return ok;
}

bool yard_changes_read(yard_json list, size_t max, yard_changes *changes)
{
    size_t count = 0;
    if (!yard_json_list(list, max, &count))
        return false;
    if (count == 0)
        return true;
    changes->items = calloc(count, sizeof *changes->items);
    if (!changes->items)
        return yard_refuse_for_memory(list.fault);
    changes->count = count;
    for (size_t i = 0; i < count; i++) {
        yard_json item = yard_json_item(&list, i);
        if (!read_change(item, &changes->items[i]))
            return false;
        if (!changes->first_with_diagonal && yard_json_at(&item, "diagonal").value)
            changes->first_with_diagonal = i + 1;
    }
    return true;
}

void yard_changes_clear(yard_changes *changes)
{
    for (size_t i = 0; i < changes->count; i++) {
        free((void *)changes->items[i].shape.points);
        yard_feature_release(changes->items[i].feature);
    }
    free(changes->items);
    *changes = (yard_changes){0};
}

bool yard_changes_apply(const yard_changes *changes, yard_snapshot **snapshot, yard_fault *fault)
{
    if (changes->count == 0)
        return true;
    if (changes->first_with_diagonal && yard_grid_is_hex(yard_snapshot_grid(*snapshot)))
        return yard_refuse(fault, YARD_BAD_REQUEST,
                           "changes[%zu].diagonal: it is for square grids only",
                           changes->first_with_diagonal - 1);
    yard_snapshot *next;
    yard_edit_error error;
    yard_status status =
        yard_snapshot_edit(*snapshot, changes->items, changes->count, &next, &error);
    if (status == YARD_ERR_NOMEM)
        return yard_refuse_for_memory(fault);
    yard_fault_code code = status == YARD_ERR_INVALID ? YARD_BAD_REQUEST : YARD_TOO_LARGE;
    if (status != YARD_OK)
        return error.change == SIZE_MAX
                   ? yard_refuse(fault, code, "changes: %s", error.cause)
                   : yard_refuse(fault, code, "changes[%zu]: %s", error.change, error.cause);
    yard_snapshot_release(*snapshot);
    *snapshot = next;
    return true;
}
