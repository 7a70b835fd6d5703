/* Delivering replies, each exactly once however often it is sent. */
#pragma once
#include "queue/registration.h"

enum { YARD_MAX_OUTCOMES = 256 }; /* in one call */

/* In place of an edit's `given_up`: the reply is offered ahead of those to earlier edits, and will
 * be again in its turn. */
#define YARD_EARLY_REPLY "early"

typedef struct {
    yard_id stream_id;
    const char *client; /* empty if there is nobody to answer */
    yard_bytes reply;
    /* Of a job: why it also goes to `dead`. Of an edit: why every later release must skip it.
     * NULL for neither. */
    const char *given_up;
} yard_outcome;

/* Sends the replies to entries of one stream. A job is answered and deleted if this worker still
 * holds it. Edits that are not early must be in order with none left out; those not yet answered
 * are. `avoids_ttl` is for a Redis that may evict keys that have one; see expiry.lua. False unless
 * Redis confirms it. */
bool yard_replies_send(yard_connection *connection, const yard_registration *registration,
                       yard_stream stream, const yard_outcome *outcomes, size_t count,
                       bool avoids_ttl);

/* The same for one job that has a client, at a third of the cost to Redis if the reply is large.
 * It fails, with nothing done, if Redis is full or forbids one of its commands. Unless it is
 * NULL, `between` is called often meanwhile, and must not use this connection. */
bool yard_replies_send_large(yard_connection *connection, const yard_registration *registration,
                             yard_stream stream, const yard_outcome *outcome, bool avoids_ttl,
                             void (*between)(void *context), void *context);

/* A second connection to the same server, on which a large reply holds up no others. NULL if it
 * cannot be had. */
yard_connection *yard_replies_connect_beside(yard_connection *connection, const char *partition);

/* Destroys `second`, which may be NULL. If it has failed, `connection` fails for the same cause. */
void yard_replies_disconnect_beside(yard_connection *connection, yard_connection *second);

/* The limit on all of a partition's unread replies, in bytes. It leaves as much room under the
 * `ceiling` as it takes, but is no less than `min_bytes` and no more than `max_bytes`. */
typedef struct {
    uint64_t min_bytes, max_bytes, ceiling, used;
} yard_unread_budget;

typedef struct {
    uint64_t unread_bytes, limit_bytes; /* afterwards */
    uint64_t clients_cut_off;
} yard_eviction;

/* Counts the unread replies and, if they are over the budget, drops those of the clients that have
 * gone longest without reading. Its time grows with the clients that were answered since the last
 * call or have replies waiting. */
bool yard_replies_evict(yard_connection *connection, const yard_registration *registration,
                        yard_unread_budget budget, bool avoids_ttl, yard_eviction *eviction);
