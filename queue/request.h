/* A small blocking client: add entries to a partition and wait for their replies.
 * One thread at a time may use it. The program must ignore SIGPIPE. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "queue/stream.h"

typedef struct yard_requester yard_requester;

typedef struct {
    yard_stream stream;
    const char *id;   /* echoed in the reply */
    const char *body; /* JSON */
    const void *data; /* NULL for none */
    size_t data_size;
} yard_request;

/* Connects under a fresh client name. `timeout_ms` bounds connecting and each command.
 * Returns NULL with the cause in `why`. No error text ever holds a password. */
yard_requester *yard_requester_connect(const char *redis_url, const char *partition,
                                       uint32_t timeout_ms, char *why, size_t why_size);

/* Accepts NULL. */
void yard_requester_close(yard_requester *requester);

/* Copies a request into the output buffer, with no round trip. The next flush sends it, as
 * does a wait that has to ask Redis. */
bool yard_requester_send(yard_requester *requester, const yard_request *request);

/* Sends what is buffered and checks that Redis took all of it. */
bool yard_requester_flush(yard_requester *requester);

/* Returns the next reply, in whatever order they come: JSON text that the caller
 * frees. NULL on failure, or when none came in `timeout_ms`, after which waiting again is fine. */
char *yard_requester_wait(yard_requester *requester, uint32_t timeout_ms);

/* The bytes under a key that a reply named, which the caller frees. NULL on failure. */
char *yard_requester_get(yard_requester *requester, const char *key, size_t *size);

/* Whether the last wait ended only because no reply came. */
bool yard_requester_timed_out(const yard_requester *requester);

/* Why the last call failed. */
const char *yard_requester_error(const yard_requester *requester);
