/* What each kind of edit does to a replica, for edit.c. */
#pragma once
#include "workers/replica/replica.h"
#include "workers/replica/request.h"

/* How long an edit may take. A zeroed one has no limit. */
typedef struct {
    yard_stop stop;
    bool is_short; /* do not begin a long step that has no stop check */
} yard_patience;

/* An edit that is being applied. */
typedef struct {
    yard_replica *replica;
    const yard_entry *entry;
    const yard_edit_request *request;
    yard_fault *fault;
    yard_text *outcome;
    yard_patience patience;
} yard_edit;

/* False with the fault set, which is YARD_EXPIRED if patience ran out; nothing has then changed.
 * A successful outcome is left open for more fields. */
bool yard_edit_operate(yard_edit *edit);
