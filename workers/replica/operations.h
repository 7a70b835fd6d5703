/* What each kind of edit does to a replica, for edit.c. */
#pragma once
#include "workers/replica/replica.h"
#include "workers/replica/request.h"

/* An edit that is being applied. */
typedef struct {
    yard_replica *replica;
    const yard_entry *entry;
    const yard_edit_request *request;
    yard_fault *fault;
    yard_text *outcome;
} yard_edit;

/* These return false with the fault set, and leave a successful outcome open for more fields. */
bool yard_world_create(yard_edit *edit);
bool yard_world_fork(yard_edit *edit);
bool yard_world_edit(yard_edit *edit);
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
