/* The operations of `edits`, for edit.c. Each reads its whole request before changing anything. */
#pragma once
#include "workers/protocol/changes.h"
#include "workers/protocol/text.h"
#include "workers/replica/replica.h"

typedef struct {
    yard_replica *replica;
    const yard_entry *entry;
    yard_json body;
    yard_fault *fault;
    yard_text *outcome;

    /* Fields that the body lacks stay zero. */
    yard_name world, from;
    yard_changes changes;
    yard_id if_version;
    bool replace;
    int64_t ttl_ms;
    yard_rect bounds;
    int grid;
    int64_t fill;
} yard_edit;

/* Reads the fields of any `world.*`. */
bool yard_world_edit_read(yard_edit *edit);

/* These return false with the fault set, and leave a successful outcome open for more fields. */
bool yard_world_create(yard_edit *edit);
bool yard_world_fork(yard_edit *edit);
bool yard_world_change(yard_edit *edit);
bool yard_world_delete(yard_edit *edit);
bool yard_partition_configure(yard_edit *edit);
bool yard_partition_restore(yard_edit *edit);

/* Refuses unless the partition may have this many more worlds. */
bool yard_edit_check_room(yard_edit *edit, size_t more_worlds);
