#include "workers/runtime/dispatch/counters.h"

const uint32_t yard_latency_bucket_ms[YARD_LATENCY_BUCKETS - 1] = {
    1, 2, 5, 10, 20, 50, 100, 200, 500, 1000, 2000, 5000, 10000};

void yard_counters_init(yard_counters *counters, const char *partition, yard_warnings *warnings)
{
    counters->partition = partition;
    counters->warnings = warnings;
    yard_usage_init(&counters->usage);
}

uint64_t yard_counters_jobs(const yard_counters *counters)
{
    uint64_t total = 0;
    for (size_t op = 0; op < YARD_OP_NUMBERS; op++)
        for (size_t code = 0; code < YARD_FAULT_CODES; code++)
            total += counters->ops[op].outcomes[code];
    return total;
}

void yard_counters_add_job(yard_counters *counters, yard_claimed_job *claimed, uint64_t now_us)
{
    const yard_job *job = &claimed->job;
    yard_op_counters *op = &counters->ops[yard_job_op_number(job)];
    uint64_t added_us = job->entry.stream_id.ms * 1000;
    uint64_t latency_us = now_us > added_us ? now_us - added_us : 0;
    size_t bucket = 0;
    while (bucket < YARD_COUNT_OF(yard_latency_bucket_ms) &&
           latency_us > yard_latency_bucket_ms[bucket] * UINT64_C(1000))
        bucket++;
    yard_fault_code code = job->failed ? job->fault.code : YARD_NO_FAULT;
    op->outcomes[code == YARD_NO_MEMORY ? YARD_OVERLOADED : code]++;
    op->latencies[bucket]++;
    op->latency_us += latency_us;
    op->work_us += claimed->work_us;
    op->items += job->failed ? 0 : job->item_count;
    if (claimed->given_up)
        counters->given_up++;
    yard_usage_add_job(&counters->usage, claimed);
    if (yard_warn_if_slow(counters->warnings, counters->partition, claimed, latency_us))
        counters->slow_jobs++;
}
