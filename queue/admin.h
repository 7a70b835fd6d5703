/* What an operator looks at and repairs. These need an open connection, and no worker. */
#pragma once
#include "queue/connection.h"

typedef struct {
    uint64_t length, oldest_ms;
    uint64_t in_hand; /* of workers; jobs that are set aside are not */
} yard_stream_state;

typedef struct {
    yard_stream_state streams[YARD_STREAM_BULK + 1];
    uint64_t dead, field_bytes;
    yard_id answered, checkpoint;
    yard_id first_unanswered; /* edit; not set if there is none */
    yard_server server;
} yard_overview;

bool yard_admin_overview(yard_connection *connection, yard_overview *overview);

/* Workers keep what they control under 7/8 of Redis's limit, so past 9/10 they cannot help. */
static inline bool yard_server_is_nearly_full(yard_server server)
{
    return server.max_memory > 0 && server.used_memory >= server.max_memory / 10 * 9;
}

/* Calls `visit` for each live worker, with the JSON in which it describes itself. */
bool yard_admin_workers(yard_connection *connection,
                        void (*visit)(void *context, yard_bytes name, yard_bytes description),
                        void *context);

typedef struct {
    yard_entry job; /* its stream ID is the one in `dead` */
    yard_bytes reason, stream;
} yard_dead_job;

/* Calls `visit` for each job that is in `dead` now, the oldest first. */
bool yard_admin_dead(yard_connection *connection,
                     void (*visit)(void *context, const yard_dead_job *dead), void *context);

bool yard_admin_clear_dead(yard_connection *connection, uint64_t *count);

/* Moves a dead job back to its stream, if it has a client, an id and a body. */
bool yard_admin_retry(yard_connection *connection, yard_id dead_id, bool *moved);

/* Adds an entry that a full Redis would refuse, and waits for its reply, which the caller frees.
 * *reply is NULL if none came in time. */
bool yard_admin_force(yard_connection *connection, yard_stream stream, const char *body,
                      uint32_t timeout_ms, char **reply);

/* Makes every worker pass over an edit that has not been answered. */
bool yard_admin_skip(yard_connection *connection, yard_id edit);
