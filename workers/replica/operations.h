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

/* False with the fault set. A successful outcome is left open for more fields. */
bool yard_edit_operate(yard_edit *edit);
