/* Delivering replies, each exactly once however often it is sent. */
#pragma once
#include "queue/registration.h"

enum { YARD_MAX_OUTCOMES = 256 }; /* in one call */

typedef struct {
    yard_id stream_id;
    const char *client; /* empty if there is nobody to answer */
    yard_bytes reply;
    /* Of a job: why it also goes to `dead`. Of an edit: why every later release must skip it.
     * NULL for neither. */
    const char *given_up;
} yard_outcome;

/* Sends the replies to entries of one stream. A job is answered and deleted if this worker still
 * holds it. Edits must be in order with none left out; those not yet answered are.
 * `avoids_ttl` is for a Redis that may evict keys that have one; see expiry.lua.
 * False unless Redis confirms it. */
bool yard_replies_send(yard_connection *connection, const yard_registration *registration,
                       yard_stream stream, const yard_outcome *outcomes, size_t count,
                       bool avoids_ttl);
