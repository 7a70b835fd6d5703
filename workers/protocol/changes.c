/* Applying a list of changes. change_tables.c reads one. */
#include "workers/protocol/changes.h"

#include <stdlib.h>

#include "maps/base/scheduler.h"
#include "workers/protocol/change_data.h"
#include "workers/protocol/positions.h"

bool yard_changes_give_data(yard_changes *changes, yard_bytes data, yard_fault *fault)
{
    changes->data = data;
    return !data.at || changes->takes_data ||
           yard_refuse(fault, YARD_BAD_REQUEST,
                       "data: this operation takes none, unless a change has \"data\" as its "
                       "terrain, height or penalty");
}

static void release(const yard_change *change)
{
    free((void *)change->shape.points);
    free((void *)change->shape.outline);
    yard_feature_release(change->feature);
}

void yard_changes_clear(yard_changes *changes)
{
    for (size_t i = 0; i < changes->count; i++) {
        release(&changes->items[i]);
        free(changes->positions ? changes->positions[i].points : NULL);
    }
    free(changes->positions);
    free(changes->items);
    *changes = (yard_changes){0};
}

/* `items` are those of `changes`, in cells. */
static bool apply(const yard_changes *changes, yard_change *items, yard_stop stop,
                  yard_snapshot **snapshot, yard_fault *fault)
{
    if (!yard_change_data_share(items, changes->count, changes->data, fault))
        return false;
    yard_snapshot *next;
    yard_edit_error error;
    yard_status status =
        yard_snapshot_edit_until(*snapshot, items, changes->count, stop, &next, &error);
    if (status == YARD_STOPPED)
        return yard_refuse(fault, YARD_EXPIRED, "deadline_ms: it passed before the job was done");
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

static bool convert_and_apply(const yard_changes *changes, yard_stop stop, yard_snapshot **snapshot,
                              yard_fault *fault)
{
    yard_change *items = malloc(changes->count * sizeof *items);
    if (!items)
        return yard_refuse_for_memory(fault);
    const yard_json body = {.fault = fault};
    const yard_json list = yard_json_at(&body, "changes");
    bool ok = true;
    yard_edit_conversion edit = {*snapshot, .pace.stop = stop};
    size_t copied = 0;
    for (; ok && copied < changes->count; copied++) {
        yard_scheduler_yield();
        const yard_positions *given = &changes->positions[copied];
        const yard_json place = yard_json_item(&list, copied);
        items[copied] = changes->items[copied];
        ok = !given->is_in_world || yard_positions_convert(given, &edit, &place, &items[copied]);
        edit.has_stale_heights |= items[copied].sets_height;
    }
    ok = ok && apply(changes, items, stop, snapshot, fault);
    for (size_t i = 0; i < copied; i++)
        if (changes->positions[i].is_in_world)
            release(&items[i]);
    free(items);
    return ok;
}

bool yard_changes_apply_until(const yard_changes *changes, yard_stop stop, yard_snapshot **snapshot,
                              yard_fault *fault)
{
    if (changes->count == 0)
        return true;
    if (changes->first_with_diagonal && yard_grid_is_hex(yard_snapshot_grid(*snapshot)))
        return yard_refuse(fault, YARD_BAD_REQUEST,
                           "changes[%zu].diagonal: it is for square grids only",
                           changes->first_with_diagonal - 1);
    return changes->positions ? convert_and_apply(changes, stop, snapshot, fault)
                              : apply(changes, changes->items, stop, snapshot, fault);
}
