/* The operations of `edits`, for edit.c. Each reads its whole request before changing anything. */
#pragma once
#include "workers/protocol/changes.h"
#include "workers/protocol/text.h"
#include "workers/replica/replica.h"

typedef struct {
    yard_replica *replica; /* not for reading the request, when it may be NULL */
    const yard_entry *entry;
    yard_limits limits;
    yard_json body;
    yard_fault *fault;
    yard_text *outcome;

    /* Fields that the body lacks stay zero. */
    yard_name world, from, upload;
    yard_changes changes;
    yard_id if_version;
    bool replace, accept_loss, more;
    int64_t ttl_ms, offset;
    yard_rect bounds;
    int grid;
    int64_t fill;
} yard_edit;

/* These read the fields of any `world.*`, and of the other two. The second changes `limits`. */
bool yard_world_edit_read(yard_edit *edit);
bool yard_configure_read(yard_edit *edit);
bool yard_restore_read(yard_edit *edit);

/* These return false with the fault set, and leave a successful outcome open for more fields. */
bool yard_world_create(yard_edit *edit);
bool yard_world_fork(yard_edit *edit);
bool yard_world_change(yard_edit *edit);
bool yard_world_delete(yard_edit *edit);
bool yard_partition_configure(yard_edit *edit);
bool yard_partition_restore(yard_edit *edit);

static inline bool yard_edit_is_replay(const yard_edit *edit)
{
    return yard_bytes_begin_with(edit->entry->client, YARD_REPLAYING_CLIENT) &&
           yard_bytes_begin_with(edit->entry->id, YARD_REPLAY_ID);
}

/* Refuses unless the partition may have this many more worlds. */
bool yard_edit_check_room(yard_edit *edit, size_t more_worlds);
