/* Which clients the jobs and the replies in Redis belong to. It needs no worker. */
#pragma once
#include "queue/connection.h"

/* `client` is a valid name. It may come more than once, and its amounts then add up. */
typedef void yard_census_visit(void *context, yard_bytes client, uint64_t amount);

/* Counts unanswered jobs. Those that are set aside cost nothing to count. Those in hand or not yet
 * fetched are read, in steps of up to 500 jobs or about 2 MiB, so that Redis is never held up; any
 * past `max_steps` are left out. Jobs move between steps, so a busy stream's counts are rough. */
bool yard_census_jobs(yard_connection *connection, yard_stream stream, unsigned max_steps,
                      yard_census_visit *visit, void *context);

/* Counts the bytes of unread replies. */
bool yard_census_unread(yard_connection *connection, yard_census_visit *visit, void *context);
