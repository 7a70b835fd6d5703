/* Limits how often something happens, from any thread: a token bucket, kept as the one time at
 * which it will be full again (the generic cell rate algorithm). */
#pragma once
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* Zeroed, the bucket is full. */
typedef struct {
    _Atomic uint64_t full_ms;
} yard_rate_limit;

/* True for up to `burst` calls at once, and then for one in each `interval_ms`. */
static inline bool yard_rate_limit_allows(yard_rate_limit *limit, uint64_t burst,
                                          uint64_t interval_ms, uint64_t now_ms)
{
    uint64_t full_ms = limit->full_ms;
    uint64_t next_ms;
    do {
        next_ms = (full_ms > now_ms ? full_ms : now_ms) + interval_ms;
        if (next_ms > now_ms + burst * interval_ms)
            return false;
    } while (!atomic_compare_exchange_weak(&limit->full_ms, &full_ms, next_ms));
    return true;
}
