/* The client as Pathyard's own commands, inspector and benchmarks use it. This is not installed.
 *
 * A game's client hides failures, by adding `once` and `after` to requests and sending them again.
 * A verbatim client shows them: it sends each body once and exactly as it is given, and does not
 * reconnect. After a partition's connection has failed, its requests get the error
 * YARD_DISCONNECTED.
 *
 * Take results, cancel and close with <pathyard/client.h>. IDs count from 1. A successful result
 * has only its JSON, and no limit applies to what is pending. Closing sends what is still unsent.
 * The program must ignore SIGPIPE. */
#pragma once
#include "queue/stream.h"
#include <pathyard/client.h>

#define YARD_DISCONNECTED "connection"
#define YARD_NO_REPLY_MESSAGE "no reply came in time; is a worker serving this partition?"

/* `partitions` is as the option `partition`. A client of one connects before it returns. NULL with
 * the cause in `why`, which never holds a password. */
pathyard_client *yard_client_open_verbatim(const char *url, const char *partitions,
                                           uint32_t timeout_ms, char *why, size_t why_size);

/* Copies the body and any data. Returns as pathyard_submit does. */
uint64_t yard_client_send_to(pathyard_client *client, size_t partition, yard_stream stream,
                             const char *body, yard_bytes data, void *user);

/* For a client of one partition. */
static inline uint64_t yard_client_send(pathyard_client *client, yard_stream stream,
                                        const char *json, yard_bytes data, void *user)
{
    return yard_client_send_to(client, 0, stream, json, data, user);
}

/* Asks for the stored flow field that a reply named. Its result has bytes in place of JSON. */
uint64_t yard_client_fetch(pathyard_client *client, const char *key, void *user);
yard_bytes yard_result_bytes(const pathyard_result *result);

/* If so, no worker wrote the result, and its message has the cause. */
bool yard_result_is_disconnected(const pathyard_result *result);
