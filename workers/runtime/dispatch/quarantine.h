/* Isolates jobs that may crash a worker. A suspect is a job that two workers have died holding. A
 * process runs one suspect at a time, in a quarantine, so that a job that kills it does not also
 * use up the attempts of other suspects. Any thread may call. */
#pragma once
#include <stdatomic.h>

#include "maps/base/clock.h"

/* Zeroed, no quarantine is on. */
typedef struct {
    _Atomic uint64_t ends_us;
} yard_quarantine;

/* The quarantine's number, or 0 if another is on. A suspect that outlasts `length_ms` runs on, but
 * no longer keeps the others waiting. */
static inline uint64_t yard_quarantine_begin(yard_quarantine *quarantine, uint64_t length_ms)
{
    uint64_t now_us = yard_clock_us();
    uint64_t ends_us = quarantine->ends_us;
    uint64_t number = now_us + 1000 * length_ms;
    return ends_us <= now_us &&
                   atomic_compare_exchange_strong(&quarantine->ends_us, &ends_us, number)
               ? number
               : 0;
}

static inline void yard_quarantine_end(yard_quarantine *quarantine, uint64_t number)
{
    atomic_compare_exchange_strong(&quarantine->ends_us, &number, 0);
}
