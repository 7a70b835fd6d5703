/* A partition's queues, workers and busiest clients, as `pathyard status --json` prints them. */
#pragma once
#include <jansson.h>

#include "queue/connection.h"

/* The caller owns it. NULL if the connection failed. `census_steps` bounds how much of each stream
 * is read to find whose jobs it holds: see queue/census.h. */
json_t *yard_overview_read(yard_connection *connection, const char *partition,
                           unsigned census_steps);
