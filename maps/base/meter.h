/* Spaces stop checks evenly in time without reading a clock. A loop charges each step's estimated
 * time, and the check is called when enough has added up. The sum is the thread's, so that short
 * loops inside long ones count too.
 *
 * A check may suspend the thread for long, so none is made while a mutex is held. */
#pragma once
#include <stddef.h>

#include "maps/base/status.h"
#include "maps/base/stop.h"

/* An estimate that is four times too low still gives a check every millisecond. */
enum { YARD_NS_PER_STOP_CHECK = 250000 };

extern _Thread_local size_t yard_unchecked_ns;

/* Charges for some work. False if the caller must stop. */
static inline bool yard_meter(yard_stop stop, size_t ns)
{
    if (!stop.should_stop || (yard_unchecked_ns += ns) < YARD_NS_PER_STOP_CHECK)
        return true;
    yard_unchecked_ns = 0;
    return !yard_stop_asked(stop);
}

/* For work that is short, or has no way to fail: the thread may be suspended, but goes on. */
static inline void yard_meter_only(yard_stop stop, size_t ns)
{
    (void)yard_meter(stop, ns);
}

/* A memset of memory that may be large and new. False, with only part set, if the caller must stop.
 */
bool yard_metered_fill(void *memory, int byte, size_t size, yard_stop stop);

/* A function that takes a stop check and has no status fails in the same way whether it was stopped
 * or ran out of memory. This tells which, since a check that has said to stop keeps saying so. */
static inline yard_status yard_failure(yard_stop stop)
{
    return yard_stop_asked(stop) ? YARD_STOPPED : YARD_ERR_NOMEM;
}
