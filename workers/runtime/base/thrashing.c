#include "workers/runtime/base/thrashing.h"

enum {
    MIN_REBUILDS = 8, /* one world that comes back takes up to four */
    HITS_PER_REBUILD = 2,
    MIN_TIME_MS = 1000,
    TIME_SHARE = 10, /* rebuilds may take this part of one CPU */
};

bool yard_thrashing_update(yard_thrashing *state, yard_cache_reading reading, uint64_t now_ms)
{
    if (state->began_ms == 0)
        state->began_ms = now_ms;
    uint64_t length_ms = now_ms - state->began_ms;
    uint64_t hits = reading.hits - state->at_start.hits;
    uint64_t count = reading.rebuilds.count - state->at_start.rebuilds.count;
    uint64_t time_us = reading.rebuilds.time_us - state->at_start.rebuilds.time_us;
    bool is_slow = time_us / 1000 >= MIN_TIME_MS && time_us / 1000 >= length_ms / TIME_SHARE;
    bool shows = count >= MIN_REBUILDS && (is_slow || count * HITS_PER_REBUILD >= hits);
    state->lately = (yard_rebuilds){count, time_us};
    state->is_thrashing |= shows;
    if (length_ms >= YARD_THRASHING_WINDOW_MS) {
        state->began_ms = now_ms;
        state->at_start = reading;
        state->is_thrashing = shows;
    }
    return shows;
}
