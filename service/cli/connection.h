/* Where a command finds its partition. Every call that fails has complained already. */
#pragma once
#include "queue/connection.h"
#include "service/cli/command.h"
#include "service/embedded/embedded.h"

/* The one partition that the settings name, or NULL. */
const char *yard_call_partition(const yard_call *call);

/* It points into the settings or into `socket`. NULL if there is no embedded Redis's folder. */
const char *yard_call_redis_url(const yard_call *call, yard_socket_url *socket);

/* A connection for commands that need no worker. It must stay where it was opened. */
typedef struct {
    yard_url url;
    yard_connection *connection;
    const char *partition;
} yard_direct;

/* Destroy direct->connection whether or not it opened. */
bool yard_direct_open(yard_direct *direct, const yard_call *call, const char *partition);
