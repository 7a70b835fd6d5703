#include <inttypes.h>
#include <stdlib.h>

#include "workers/replica/checkpoint.h"
#include "workers/replica/operations.h"

static void put_version(yard_edit *edit)
{
    char version[YARD_ID_TEXT_SIZE];
    yard_put(edit->outcome, ",\"version\":");
    yard_put_string(edit->outcome, yard_bytes_of(yard_id_format(edit->entry->stream_id, version)));
}

bool yard_configure_read(yard_edit *edit)
{
    return yard_limits_read(&edit->body, &edit->limits);
}

bool yard_partition_configure(yard_edit *edit)
{
    json_t *object = yard_limits_as_json(&edit->limits);
    char *json = json_dumps(object, JSON_COMPACT);
    bool ok = json && yard_replica_set_limits(edit->replica, edit->entry->stream_id, &edit->limits);
    if (ok) {
        put_version(edit);
        yard_put(edit->outcome, ",\"limits\":");
        yard_put(edit->outcome, json);
    }
    free(json);
    json_decref(object);
    return ok || yard_refuse_for_memory(edit->fault);
}

static bool check_restored(yard_edit *edit, const yard_world_list *worlds)
{
    const yard_replica *replica = edit->replica;
    size_t new_worlds = 0;
    for (size_t i = 0; i < worlds->count; i++) {
        const char *name = worlds->items[i].name.text;
        yard_rect bounds = yard_snapshot_bounds(worlds->items[i].world.snapshot);
        if (yard_max(bounds.width, bounds.height) > replica->limits.max_side)
            return yard_refuse(edit->fault, YARD_TOO_LARGE,
                               "data: \"%s\" has a side over the limit of %" PRId64, name,
                               replica->limits.max_side);
        if (!yard_replica_current(replica, name, edit->entry->stream_id.ms).snapshot)
            new_worlds++;
        else if (!edit->replace)
            return yard_refuse(edit->fault, YARD_WORLD_EXISTS,
                               "data: \"%s\" exists; set replace to overwrite it", name);
    }
    return yard_edit_check_room(edit, new_worlds);
}

bool yard_restore_read(yard_edit *edit)
{
    const yard_json *body = &edit->body;
    if (!yard_json_flag(yard_json_at(body, "replace"), &edit->replace) ||
        !yard_json_name(yard_json_at(body, "upload"), &edit->upload) ||
        !yard_json_integer(yard_json_at(body, "offset"), 0, YARD_MAX_UPLOAD_BYTES, &edit->offset) ||
        !yard_json_flag(yard_json_at(body, "more"), &edit->more) ||
        ((edit->offset > 0 || edit->more) && !yard_json_needs(body, "upload")))
        return false;
    yard_fault cause;
    return edit->offset > 0 || yard_checkpoint_check_format(edit->entry->data, &cause) ||
           yard_refuse(edit->fault, cause.code, "data: %s", cause.message);
}

static bool restore(yard_edit *edit, yard_bytes file, size_t max_unpacked)
{
    yard_checkpoint saved = {0};
    yard_fault cause;
    bool ok = yard_checkpoint_decode(file, max_unpacked, &saved, &cause)
                  ? check_restored(edit, &saved.worlds)
                  : yard_refuse(edit->fault, cause.code, "data: %s", cause.message);
    for (size_t i = 0; ok && i < saved.worlds.count; i++) {
        yard_named_world *listed = &saved.worlds.items[i];
        listed->world.version = edit->entry->stream_id;
        listed->world.ends_loss = true;
        listed->world.is_replay = yard_edit_is_replay(edit);
        ok = yard_replica_set_world(edit->replica, listed->name.text, listed->world) ||
             yard_refuse_for_memory(edit->fault);
    }
    put_version(edit);
    yard_put(edit->outcome, ",\"restored\":");
    yard_put_integer(edit->outcome, (int64_t)saved.worlds.count);
    yard_checkpoint_clear(&saved);
    return ok;
}

bool yard_partition_restore(yard_edit *edit)
{
    if (!edit->upload.text[0])
        return restore(edit, edit->entry->data, YARD_MAX_UNPACKED_BYTES);
    yard_upload *upload = yard_uploads_append(&edit->replica->uploads, &edit->upload,
                                              (size_t)edit->offset, edit->entry, edit->fault);
    if (!upload)
        return false;
    if (edit->more) {
        put_version(edit);
        yard_put(edit->outcome, ",\"restored\":0");
        return true;
    }
    bool ok = restore(edit, (yard_bytes){upload->bytes.items, upload->bytes.count},
                      (size_t)YARD_MAX_UPLOAD_BYTES);
    yard_upload_close(upload);
    return ok;
}
