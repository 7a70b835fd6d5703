/* A connection to the Redis that holds one partition, wherever Sentinel or Cluster says that is.
 * One thread at a time may use it. Any failure closes it and leaves the cause in yard_link_error;
 * opening it again looks for the partition afresh. The program must ignore SIGPIPE. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "queue/entry.h"
#include "queue/url.h"

#define YARD_KEY_PREFIX "pathyard:{%s}:" /* for printf, with the partition */

typedef struct yard_link yard_link;

/* `url` must outlive the link. `timeout_ms` bounds connecting and each wait for Redis.
 * NULL if memory ran out. */
yard_link *yard_link_create(const yard_url *url, const char *partition, uint32_t timeout_ms);

/* Accepts NULL. */
void yard_link_destroy(yard_link *link);

/* Closes it first if it is open. */
bool yard_link_open(yard_link *link);
void yard_link_close(yard_link *link);
bool yard_link_is_open(const yard_link *link);

/* Asks the sentinels, if there are any. True if they now name another primary. */
bool yard_link_was_failed_over(yard_link *link);

/* Where it is or was last connected. */
yard_address_text yard_link_address(const yard_link *link);

/* It never holds a password. */
const char *yard_link_error(const yard_link *link);

typedef enum {
    YARD_FAILURE_OTHER,
    YARD_FAILURE_FULL,      /* Redis refused a command for lack of memory */
    YARD_FAILURE_TOO_LARGE, /* it refused an argument that is over its limit */
    /* It hung up without a word: it stopped, or a command was over client-query-buffer-limit. */
    YARD_FAILURE_CLOSED,
} yard_failure;

/* The kind of yard_link_error. Opening the link resets it. */
yard_failure yard_link_failure(const yard_link *link);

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
bool yard_link_inspect(yard_link *link, yard_server *server);

/* Redis's clock. */
bool yard_link_time(yard_link *link, uint64_t *now_us);
