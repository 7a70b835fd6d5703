#include "workers/runtime/base/redis_limits.h"

#include <inttypes.h>

#include "maps/base/clock.h"
#include "queue/info.h"

enum {
    MAX_HANG_UPS = 3,
    REMEMBERED_MS = 5000, /* briefly, as an operator may raise the limit */
};

bool yard_redis_limits_read_policy(yard_redis_limits *limits, yard_connection *connection)
{
    bool evicts;
    if (!yard_info_evicts_volatile(connection, &evicts))
        return false;
    limits->evicts_volatile = evicts;
    return true;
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
