/* Calls an edit's stop check after each tenth of a millisecond or so of its work. */
#pragma once
#include <stdint.h>

#include "maps/base/status.h"
#include "maps/base/stop.h"

typedef struct {
    yard_stop stop;
    uint64_t unchecked_ns;
    bool is_stopped;
} yard_pace;

/* Counts work by a rough estimate of its time. False once the edit must stop. */
static inline bool yard_pace_add(yard_pace *pace, uint64_t work_ns)
{
    enum { INTERVAL_NS = 100000 };
    pace->unchecked_ns += work_ns;
    if (pace->unchecked_ns >= INTERVAL_NS && !pace->is_stopped) {
        pace->unchecked_ns = 0;
        pace->is_stopped = yard_stop_asked(pace->stop);
    }
    return !pace->is_stopped;
}

/* The status of a step that fails only if it is stopped or memory runs out. */
static inline yard_status yard_pace_status(const yard_pace *pace, bool succeeded)
{
    return succeeded ? YARD_OK : pace->is_stopped ? YARD_STOPPED : YARD_ERR_NOMEM;
}
