/* What a partition counts for its metrics, from any thread. */
#pragma once
#include "workers/runtime/dispatch/usage.h"
#include "workers/runtime/dispatch/warnings.h"

enum { YARD_LATENCY_BUCKETS = 14 };

/* The upper bound of each but the last. */
extern const uint32_t yard_latency_bucket_ms[YARD_LATENCY_BUCKETS - 1];

typedef struct {
    _Atomic uint64_t outcomes[YARD_FAULT_CODES];
    _Atomic uint64_t latencies[YARD_LATENCY_BUCKETS]; /* each bucket alone, not yet summed */
    _Atomic uint64_t latency_us, work_us, items;
} yard_op_counters;

typedef struct {
    yard_op_counters ops[YARD_OP_NUMBERS];
    _Atomic uint64_t reclaimed, handed_over, helped, given_up, checkpoints, redis_errors, slow_jobs;
    yard_usage usage;

    const char *partition;
    yard_warnings *warnings; /* the worker's */
    yard_rate_limit redis_warnings, client_counts;
} yard_counters;

/* It must be zeroed first. It borrows both. */
void yard_counters_init(yard_counters *counters, const char *partition, yard_warnings *warnings);

/* Counts a job whose reply was sent at `now_us` on Redis's clock, and logs it if it was slow. */
void yard_counters_add_job(yard_counters *counters, yard_claimed_job *claimed, uint64_t now_us);

/* Of the jobs that have been answered. */
uint64_t yard_counters_jobs(const yard_counters *counters);
