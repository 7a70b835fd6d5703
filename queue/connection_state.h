/* Whether a connection is open, and if not, why. connection.h creates and opens one, with commands
 * that themselves need this part. wire.c implements it. */
#pragma once
#include <stdbool.h>

#include "queue/url.h"

#define YARD_KEY_PREFIX "pathyard:{%s}:" /* for printf, with the partition */

enum { YARD_IDENTITY_SIZE = 96 };

typedef struct yard_connection yard_connection;

void yard_connection_close(yard_connection *connection);
bool yard_connection_is_open(const yard_connection *connection);

/* For poll or epoll, while it is open. */
int yard_connection_socket(const yard_connection *connection);

/* Whether the socket of an open connection has bytes to read, or has been closed by Redis. */
bool yard_connection_has_input(const yard_connection *connection);

/* Fails it, as a reply has not come in time. Returns false. */
bool yard_connection_time_out(yard_connection *connection);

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
