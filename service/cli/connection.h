/* Where a command finds its partition. Every call that fails has complained already. */
#pragma once
#include "queue/connection.h"
#include "service/cli/command.h"
#include "service/embedded/embedded.h"

/* The one partition that the settings name, or NULL. */
const char *yard_call_partition(const yard_call *call);

/* It points into the settings or into `socket`. NULL if there is no embedded Redis's folder. */
const char *yard_call_redis_url(const yard_call *call, yard_socket_url *socket);

/* An open connection, for commands that need no worker. NULL if it failed or `partition` is NULL.
 */
yard_connection *yard_call_connect(const yard_call *call, const char *partition);

/* Destroys it, after complaining if it has failed. Returns the exit status. */
int yard_call_disconnect(yard_connection *connection);
