#include "workers/runtime/base/redis_limits.h"

#include <inttypes.h>

#include "maps/base/clock.h"
#include "queue/info.h"

enum {
    MAX_HANG_UPS = 3,
    READINGS_PER_MAX_MEMORY = 64,
    REMEMBERED_MS = 5000, /* briefly, as an operator may raise the limit */
};

bool yard_redis_limits_read(yard_redis_limits *limits, yard_connection *connection)
{
    yard_redis_memory memory;
    limits->added_bytes = 0;
    if (!yard_info_memory(connection, &memory))
        return false;
    limits->evicts_volatile = memory.evicts_volatile;
    limits->max_memory = memory.max_bytes;
    limits->used_memory = memory.used_bytes;
    return true;
}

bool yard_redis_limits_note_growth(yard_redis_limits *limits, yard_connection *connection,
                                   uint64_t bytes)
{
    uint64_t step = limits->max_memory / READINGS_PER_MAX_MEMORY;
    return step == 0 || atomic_fetch_add(&limits->added_bytes, bytes) + bytes < step ||
           yard_redis_limits_read(limits, connection);
}

bool yard_redis_limits_check(const yard_redis_limits *limits, uint64_t bytes, const char *what,
                             yard_fault *fault)
{
    return bytes <= YARD_SAFE_PAYLOAD_BYTES || yard_clock_ms() >= limits->refused_until_ms ||
           bytes < limits->refused_bytes ||
           yard_refuse(fault, YARD_TOO_LARGE,
                       "the %s has %" PRIu64 " bytes, which is more than Redis takes in one "
                       "request; ask for less at a time, or raise Redis's proto-max-bulk-len and "
                       "client-query-buffer-limit",
                       what, bytes);
}

bool yard_redis_limits_note_failure(yard_redis_limits *limits, const yard_connection *connection,
                                    uint64_t bytes, unsigned *hang_ups)
{
    yard_failure failure = yard_connection_failure(connection);
    if (bytes <= YARD_SAFE_PAYLOAD_BYTES ||
        (failure != YARD_FAILURE_CLOSED && failure != YARD_FAILURE_TOO_LARGE)) {
        *hang_ups = 0;
        return false;
    }
    if (failure == YARD_FAILURE_TOO_LARGE || ++*hang_ups >= MAX_HANG_UPS) {
        limits->refused_bytes = bytes;
        limits->refused_until_ms = yard_clock_ms() + REMEMBERED_MS;
    }
    return true;
}
