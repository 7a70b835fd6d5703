#include <inttypes.h>

#include "workers/replica/checkpoint.h"
#include "workers/replica/operations.h"

bool yard_partition_configure(yard_edit *edit)
{
    yard_add_id(edit->outcome, "version", edit->entry->stream_id);
    yard_add_limits(edit->outcome, &edit->request->limits);
    return yard_replica_set_limits(edit->replica, edit->entry->stream_id, &edit->request->limits) ||
           yard_refuse_for_memory(edit->fault);
}

static void add_restored(yard_edit *edit, size_t count)
{
    yard_add_id(edit->outcome, "version", edit->entry->stream_id);
    yard_add_integer(edit->outcome, "restored", (int64_t)count);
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
        else if (!edit->request->replace)
            return yard_refuse(edit->fault, YARD_WORLD_EXISTS,
                               "data: \"%s\" exists; set replace to overwrite it", name);
    }
    return yard_edit_check_room(edit, new_worlds);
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
    add_restored(edit, saved.worlds.count);
    yard_checkpoint_clear(&saved);
    return ok;
}

bool yard_partition_restore(yard_edit *edit)
{
    if (!edit->request->upload.text[0])
        return restore(edit, edit->entry->data, YARD_MAX_UNPACKED_BYTES);
    yard_upload *upload =
        yard_uploads_append(&edit->replica->uploads, &edit->request->upload,
                            (size_t)edit->request->offset, edit->entry, edit->fault);
    if (!upload)
        return false;
    if (edit->request->more) {
        add_restored(edit, 0);
        return true;
    }
    bool ok = restore(edit, (yard_bytes){upload->bytes.items, upload->bytes.count},
                      (size_t)YARD_MAX_UPLOAD_BYTES);
    yard_upload_close(upload);
    return ok;
}
