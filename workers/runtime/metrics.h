/* What a partition counts, from any thread, and how Prometheus is told. */
#pragma once
#include <stdio.h>

#include "workers/runtime/dispatch/claimed_job.h"

enum { YARD_LATENCY_BUCKETS = 14 };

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

struct yard_partition;

/* There must be at least one partition. */
void yard_metrics_write(struct yard_partition *partitions, size_t count, FILE *out);
