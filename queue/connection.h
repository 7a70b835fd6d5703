/* A connection to the Redis that holds one partition, wherever Sentinel or Cluster says that is.
 * One thread at a time may use it. Any failure closes it and leaves the cause in
 * yard_connection_error; opening it again looks for the partition afresh. The program must ignore
 * SIGPIPE. */
#pragma once
#include "queue/connection_state.h"
#include "queue/stream.h"

/* `url` must outlive the connection. `timeout_ms` bounds connecting and each wait for Redis.
 * NULL if memory ran out. */
yard_connection *yard_connection_create(const yard_url *url, const char *partition,
                                        uint32_t timeout_ms);

/* Creates and opens one from the text of a URL. NULL with the cause in `why`. */
yard_connection *yard_connection_dial(const char *url, const char *partition, uint32_t timeout_ms,
                                      char *why, size_t why_size);

/* Accepts NULL. */
void yard_connection_destroy(yard_connection *connection);

/* Closes it first if it is open. */
bool yard_connection_open(yard_connection *connection);

/* Asks the sentinels, if there are any. True if they now name another primary. */
bool yard_connection_was_failed_over(yard_connection *connection);

/* The embedded Redis's configuration file. It is empty, and is there because INFO gives its name.
 */
#define YARD_EMBEDDED_CONFIG "pathyard-embedded.conf"

typedef struct {
    char identity[YARD_IDENTITY_SIZE]; /* changes whenever the server's history may have */
    uint64_t max_memory;               /* bytes; 0 for no limit */
    uint64_t used_memory;              /* bytes */
    bool evicts_any_key;               /* it has a limit, and one of the allkeys-* policies */
    bool needs_syncing;                /* it is an embedded Redis that keeps its data */
} yard_server;

/* Fails for a replica, and for a server older than 7.0. */
bool yard_connection_inspect(yard_connection *connection, yard_server *server);

/* Redis's clock. */
bool yard_connection_time(yard_connection *connection, uint64_t *now_us);
