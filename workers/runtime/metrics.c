/* Labels hold only partitions' names and our own words, none of which needs escaping. */
#include "workers/runtime/metrics.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const char *name, *type, *help;
} family;

static void begin(FILE *out, family metric)
{
    fprintf(out, "# HELP pathyard_%s %s\n# TYPE pathyard_%s %s\n", metric.name, metric.help,
            metric.name, metric.type);
}

static yard_backlog backlog_of(yard_partition *partition)
{
    pthread_mutex_lock(&partition->lock);
    yard_backlog backlog = partition->backlog;
    pthread_mutex_unlock(&partition->lock);
    return backlog;
}

static void write_partitions(yard_partition *partitions, size_t count, FILE *out)
{
    static const family families[] = {
        {"connected", "gauge", "Whether this worker is fetching the partition's jobs."},
        {"worlds", "gauge", "Worlds in the partition."},
        {"dead_jobs", "gauge", "Entries in the dead stream."},
        {"edit_lag_seconds", "gauge", "Age of the first edit that this worker has not applied."},
        {"edits_total", "counter", "Edits applied, replays included."},
        {"loads_total", "counter", "Times that the partition was loaded from Redis."},
        {"checkpoints_total", "counter", "Checkpoints written."},
        {"reclaimed_jobs_total", "counter", "Jobs taken over after their leases ran out."},
        {"given_up_jobs_total", "counter", "Jobs sent to the dead stream."},
        {"redis_errors_total", "counter", "Failed commands and connections."},
    };
    for (size_t row = 0; row < YARD_COUNT_OF(families); row++) {
        begin(out, families[row]);
        for (yard_partition *at = partitions; at < partitions + count; at++) {
            yard_backlog backlog = backlog_of(at);
            const double values[YARD_COUNT_OF(families)] = {
                at->threads[YARD_URGENT].is_connected,
                (double)yard_replica_summarise(&at->replica_sync.replica).world_count,
                (double)backlog.dead,
                (double)backlog.edit_lag_ms / 1e3,
                (double)at->replica_sync.edits_applied,
                (double)at->replica_sync.loads,
                (double)at->counters.checkpoints,
                (double)at->counters.reclaimed,
                (double)at->counters.given_up,
                (double)at->counters.redis_errors,
            };
            fprintf(out, "pathyard_%s{partition=\"%s\"} %.15g\n", families[row].name, at->name,
                    values[row]);
        }
    }
}

static void write_queues(yard_partition *partitions, size_t count, FILE *out)
{
    static const family families[] = {
        {"queue_depth", "gauge", "Jobs not yet answered, by any worker."},
        {"queue_age_seconds", "gauge", "Age of the oldest job not yet answered."},
    };
    for (size_t row = 0; row < YARD_COUNT_OF(families); row++) {
        begin(out, families[row]);
        for (yard_partition *at = partitions; at < partitions + count; at++) {
            yard_backlog backlog = backlog_of(at);
            for (yard_queue queue = 0; queue < YARD_QUEUES; queue++)
                fprintf(out, "pathyard_%s{partition=\"%s\",queue=\"%s\"} %.15g\n",
                        families[row].name, at->name, yard_stream_name(yard_queue_stream(queue)),
                        row ? (double)backlog.oldest_ms[queue] / 1e3
                            : (double)backlog.depth[queue]);
        }
    }
}

static void write_outcomes(FILE *out, const char *labels, const yard_op_counters *op)
{
    for (yard_fault_code code = 0; code < YARD_NO_MEMORY; code++)
        if (code == YARD_NO_FAULT || op->outcomes[code] > 0)
            fprintf(out, "pathyard_jobs_total{%s,outcome=\"%s\"} %" PRIu64 "\n", labels,
                    yard_fault_name(code), op->outcomes[code]);
}

static void write_items(FILE *out, const char *labels, const yard_op_counters *op)
{
    fprintf(out, "pathyard_queries_total{%s} %" PRIu64 "\n", labels, op->items);
}

static void write_work(FILE *out, const char *labels, const yard_op_counters *op)
{
    fprintf(out, "pathyard_work_seconds_total{%s} %.6f\n", labels, (double)op->work_us / 1e6);
}

static void write_latency(FILE *out, const char *labels, const yard_op_counters *op)
{
    uint64_t count = 0;
    for (size_t bucket = 0; bucket < YARD_LATENCY_BUCKETS; bucket++) {
        char bound[16] = "+Inf";
        if (bucket < YARD_COUNT_OF(yard_latency_bucket_ms))
            snprintf(bound, sizeof bound, "%g", yard_latency_bucket_ms[bucket] / 1e3);
        count += op->latencies[bucket];
        fprintf(out, "pathyard_job_seconds_bucket{%s,le=\"%s\"} %" PRIu64 "\n", labels, bound,
                count);
    }
    fprintf(out, "pathyard_job_seconds_sum{%s} %.6f\n", labels, (double)op->latency_us / 1e6);
    fprintf(out, "pathyard_job_seconds_count{%s} %" PRIu64 "\n", labels, count);
}

static void write_ops(const yard_partition *partitions, size_t count, FILE *out)
{
    static const struct {
        family metric;
        void (*write)(FILE *out, const char *labels, const yard_op_counters *op);
    } rows[] = {
        {{"jobs_total", "counter", "Jobs answered."}, write_outcomes},
        {{"queries_total", "counter", "Queries answered in those jobs."}, write_items},
        {{"work_seconds_total", "counter", "Time that threads spent on jobs."}, write_work},
        {{"job_seconds", "histogram", "Time from a job's entry ID to its reply."}, write_latency},
    };
    for (size_t row = 0; row < YARD_COUNT_OF(rows); row++) {
        begin(out, rows[row].metric);
        for (const yard_partition *at = partitions; at < partitions + count; at++) {
            for (size_t op = 0; op < YARD_OP_NUMBERS; op++) {
                char labels[YARD_MAX_NAME + 64];
                snprintf(labels, sizeof labels, "partition=\"%s\",op=\"%s\"", at->name,
                         yard_op_name(op));
                rows[row].write(out, labels, &at->counters.ops[op]);
            }
        }
    }
}

static uint64_t resident_bytes(void)
{
    char line[128] = "";
    FILE *file = fopen("/proc/self/statm", "re");
    const char *second = file && fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    if (file)
        fclose(file);
    return second ? strtoull(second, NULL, 10) * (uint64_t)sysconf(_SC_PAGESIZE) : 0;
}

static void write_process(const yard_partition *any, FILE *out)
{
    yard_cache_stats cache = yard_cache_read_stats(any->site.cache);
    yard_field_stats fields = yard_field_cache_read_stats(any->site.fields);
    yard_pool_stats pool = yard_pool_read_stats(any->pool);
    const struct {
        family metric;
        uint64_t value;
    } rows[] = {
        {{"threads", "gauge", "Threads that may search at once."}, pool.threads},
        {{"busy_threads", "gauge", "Threads that are searching."}, pool.busy},
        {{"resident_bytes", "gauge", "Memory of the process."}, resident_bytes()},
        {{"cache_bytes", "gauge", "Memory of the search structures."}, cache.bytes},
        {{"cache_views", "gauge", "Sets of search structures in the cache."}, cache.navs},
        {{"cache_hits_total", "counter", "Times that a set was found."}, cache.hits},
        {{"cache_builds_total", "counter", "Sets built or updated."}, cache.builds},
        {{"cache_evictions_total", "counter", "Sets evicted for the budget."}, cache.evictions},
        {{"field_cache_bytes", "gauge", "Memory of the flow fields."}, fields.bytes},
        {{"field_hits_total", "counter", "Fields found in this worker's cache."}, fields.hits},
        {{"field_solves_total", "counter", "Fields computed."}, fields.solves},
        {{"field_tiles_made_total", "counter", "Tiles of fast fields computed."},
         fields.tiles_made},
        {{"field_tiles_reused_total", "counter", "Tiles taken from other fields."},
         fields.tiles_reused},
    };
    for (size_t row = 0; row < YARD_COUNT_OF(rows); row++) {
        begin(out, rows[row].metric);
        fprintf(out, "pathyard_%s %" PRIu64 "\n", rows[row].metric.name, rows[row].value);
    }
}

void yard_metrics_write(yard_partition *partitions, size_t count, FILE *out)
{
    write_process(partitions, out);
    write_partitions(partitions, count, out);
    write_queues(partitions, count, out);
    write_ops(partitions, count, out);
}
