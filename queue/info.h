/* What INFO says of things that can change while a connection is open. */
#pragma once
#include "queue/connection.h"

typedef struct {
    uint64_t max_bytes;   /* 0 for no limit */
    uint64_t used_bytes;  /* that count against it */
    bool evicts_volatile; /* the `maxmemory-policy` evicts keys that have a TTL */
} yard_redis_memory;

bool yard_info_memory(yard_connection *connection, yard_redis_memory *memory);

/* Whether Redis has handed the kernel every write that it had run before this call, so that syncing
 * its append-only file covers them. The call fails if Redis cannot write that file. */
bool yard_info_aof_is_written(yard_connection *connection, bool *is_written);
