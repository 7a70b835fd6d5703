#include "workers/runtime/base/redis_shares.h"

#include <sys/param.h>

/* In 32nds of `maxmemory`. The minimums keep a partition working when other things fill Redis. */
enum { CEILING = 28, FIELDS = 12, REPLIES = 8, ONE_CLIENT = 4, MIN_REPLIES = 2, MIN_LOG = 1 };

/* The total of unread replies without a `maxmemory`: this many clients' limits, or the bytes. */
enum { UNREAD_CLIENTS = 4, UNREAD_BYTES = 1 << 30 };

/* Redis itself takes this much. A lower `maxmemory` only pauses writes, and must not make every
 * reply too large until the next reading. */
enum { LEAST_MAX_MEMORY = 1 << 20 };

static uint64_t part(const yard_redis_limits *limits, uint64_t thirty_seconds)
{
    uint64_t max = limits->max_memory;
    return max ? MAX(max, LEAST_MAX_MEMORY) / 32 * thirty_seconds : UINT64_MAX;
}

uint64_t yard_redis_room(const yard_redis_limits *limits)
{
    uint64_t ceiling = part(limits, CEILING);
    uint64_t used = limits->used_memory;
    return ceiling == UINT64_MAX ? ceiling : ceiling - MIN(used, ceiling);
}

uint64_t yard_redis_client_share(const yard_redis_limits *limits, uint64_t unread_limit)
{
    uint64_t share = part(limits, ONE_CLIENT);
    return MIN(share, unread_limit);
}

yard_unread_budget yard_redis_reply_share(const yard_redis_limits *limits, uint64_t unread_limit)
{
    uint64_t share = part(limits, REPLIES);
    if (share != UINT64_MAX)
        return (yard_unread_budget){share / REPLIES * MIN_REPLIES, share, share / REPLIES * CEILING,
                                    limits->used_memory};
    share = MAX(UNREAD_CLIENTS * unread_limit, UNREAD_BYTES);
    return (yard_unread_budget){.min_bytes = share, .max_bytes = share};
}

uint64_t yard_redis_field_share(const yard_redis_limits *limits)
{
    return part(limits, FIELDS);
}

/* At this size, it leaves twice as much room as it takes. */
uint64_t yard_redis_log_share(const yard_redis_limits *limits, uint64_t log_bytes)
{
    uint64_t least = part(limits, MIN_LOG);
    if (least == UINT64_MAX)
        return least;
    uint64_t ceiling = least / MIN_LOG * CEILING;
    uint64_t used = limits->used_memory;
    uint64_t others = used - MIN(used, log_bytes);
    return MAX(least, (ceiling - MIN(others, ceiling)) / 3);
}
