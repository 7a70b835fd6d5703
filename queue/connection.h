/* A connection to the Redis that holds one partition, wherever Sentinel or Cluster says that is.
 * One thread at a time may use it. Any failure closes it and leaves the cause in
 * yard_connection_error; opening it again looks for the partition afresh. The program must ignore
 * SIGPIPE. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "queue/stream.h"
#include "queue/url.h"

#define YARD_KEY_PREFIX "pathyard:{%s}:" /* for printf, with the partition */

typedef struct yard_connection yard_connection;

/* `url` must outlive the connection. `timeout_ms` bounds connecting and each wait for Redis.
 * NULL if memory ran out. */
yard_connection *yard_connection_create(const yard_url *url, const char *partition,
                                        uint32_t timeout_ms);

/* Accepts NULL. */
void yard_connection_destroy(yard_connection *connection);

/* Closes it first if it is open. */
bool yard_connection_open(yard_connection *connection);
void yard_connection_close(yard_connection *connection);
bool yard_connection_is_open(const yard_connection *connection);

/* Asks the sentinels, if there are any. True if they now name another primary. */
bool yard_connection_was_failed_over(yard_connection *connection);

/* Where it is or was last connected. */
yard_address_text yard_connection_address(const yard_connection *connection);

/* It never holds a password. */
const char *yard_connection_error(const yard_connection *connection);

typedef enum {
    YARD_FAILURE_OTHER,
    YARD_FAILURE_FULL,      /* Redis refused a command for lack of memory */
    YARD_FAILURE_TOO_LARGE, /* it refused an argument that is over its limit */
    /* It hung up without a word: it stopped, or a command was over client-query-buffer-limit. */
    YARD_FAILURE_CLOSED,
} yard_failure;

/* The kind of yard_connection_error. Opening the connection resets it. */
yard_failure yard_connection_failure(const yard_connection *connection);

/* The embedded Redis's configuration file. It is empty, and is there because INFO gives its name.
 */
#define YARD_EMBEDDED_CONFIG "pathyard-embedded.conf"

typedef struct {
    char identity[96];    /* changes whenever the server's history may have */
    uint64_t max_memory;  /* bytes; 0 for no limit */
    uint64_t used_memory; /* bytes */
    bool evicts_any_key;  /* it has a limit, and one of the allkeys-* policies */
    bool needs_syncing;   /* it is an embedded Redis that keeps its data */
} yard_server;

/* Fails for a replica, and for a server older than 7.0. */
bool yard_connection_inspect(yard_connection *connection, yard_server *server);

/* Redis's clock. */
bool yard_connection_time(yard_connection *connection, uint64_t *now_us);
