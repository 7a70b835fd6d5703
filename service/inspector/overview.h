/* A partition's queues and workers, as `pathyard status --json` prints them. */
#pragma once
#include <jansson.h>

#include "queue/connection.h"

/* The caller owns it. NULL if the connection failed. */
json_t *yard_overview_read(yard_connection *connection, const char *partition);
