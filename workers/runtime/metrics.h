/* What a partition counts, from any thread, and how Prometheus is told. */
#pragma once
#include <stdio.h>

#include "workers/runtime/claimed_job.h"

enum { YARD_LATENCY_BUCKETS = 14 };

typedef struct {
    _Atomic uint64_t outcomes[YARD_FAULT_CODES];
    _Atomic uint64_t latencies[YARD_LATENCY_BUCKETS]; /* each bucket alone, not yet summed */
    _Atomic uint64_t latency_us, work_us, items;
} yard_op_tally;

typedef struct {
    yard_op_tally ops[YARD_OP_NUMBERS];
    _Atomic uint64_t reclaimed, given_up, checkpoints, redis_errors;
} yard_job_counts;

/* Counts a job whose reply was sent at `now_us` on Redis's clock. */
void yard_tally_job(yard_job_counts *tally, const yard_claimed_job *claimed_job, uint64_t now_us);

/* Of the jobs that have been answered. */
uint64_t yard_tally_total(const yard_job_counts *tally);

struct yard_partition;

/* There must be at least one partition. */
void yard_metrics_write(struct yard_partition *partitions, size_t count, FILE *out);
