/* What a partition counts for its metrics, from any thread. */
#pragma once
#include "workers/runtime/dispatch/claimed_job.h"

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
    _Atomic uint64_t reclaimed, given_up, checkpoints, redis_errors;
} yard_counters;

/* Counts a job whose reply was sent at `now_us` on Redis's clock. */
void yard_counters_add_job(yard_counters *counters, const yard_claimed_job *claimed,
                           uint64_t now_us);

/* Of the jobs that have been answered. */
uint64_t yard_counters_jobs(const yard_counters *counters);
