/* Merges what Redis and each worker know of clients and worlds, and picks the busiest. */
#pragma once
#include <jansson.h>

#include "maps/base/bytes.h"

typedef enum { YARD_BY_QUEUED, YARD_BY_CPU, YARD_BY_UNREAD, YARD_CLIENT_MEASURES } yard_busy_by;

/* A tally is a JSON object from names to amounts. This adds to one. */
void yard_busiest_add(void *tally, yard_bytes name, uint64_t amount);

/* Adds one tally to another. `more` may be anything, or NULL. */
void yard_busiest_merge(json_t *tally, json_t *more);

/* From tallies of jobs, microseconds and bytes: an array of the clients that are among the top few
 * of any, the busiest first. The caller owns it. */
json_t *yard_busiest_clients(json_t *const tallies[YARD_CLIENT_MEASURES]);

/* The same, from a tally of microseconds. */
json_t *yard_busiest_worlds(json_t *cpu_us);
