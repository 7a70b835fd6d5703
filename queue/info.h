/* What INFO says of things that can change while a connection is open. */
#pragma once
#include "queue/connection.h"

/* Whether the `maxmemory-policy` is one of those that evict keys that have a TTL. */
bool yard_info_evicts_volatile(yard_connection *connection, bool *evicts);

/* Whether Redis has handed the kernel every write that it had run before this call, so that syncing
 * its append-only file covers them. The call fails if Redis cannot write that file. */
bool yard_info_aof_is_written(yard_connection *connection, bool *is_written);
