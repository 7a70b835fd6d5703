/* Labels hold only valid names and our own words, none of which needs escaping. */
#include "workers/runtime/metrics.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "workers/runtime/memory/account.h"
#include "workers/runtime/memory/limit.h"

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
        {"jobs_handed_over_total", "counter", "Jobs passed to their world's home worker."},
        {"jobs_helped_total", "counter", "Jobs taken from a home that was busy or had gone."},
        {"given_up_jobs_total", "counter", "Jobs sent to the dead stream."},
        {"redis_errors_total", "counter", "Failed commands and connections."},
        {"slow_jobs_total", "counter", "Jobs that took longer than the slow_job setting."},
        {"redis_used_bytes", "gauge", "Memory that the partition's Redis uses."},
        {"redis_max_bytes", "gauge", "That Redis's maxmemory; 0 if it has none."},
        {"unread_bytes", "gauge", "Replies that clients have not read."},
        {"cut_off_clients_total", "counter", "Times that a client's unread replies were dropped."},
    };
    for (size_t row = 0; row < YARD_COUNT_OF(families); row++) {
        begin(out, families[row]);
        for (yard_partition *at = partitions; at < partitions + count; at++) {
            yard_backlog backlog = backlog_of(at);
            const double values[YARD_COUNT_OF(families)] = {
                at->roles[YARD_URGENT].is_connected,
                (double)yard_replica_summarise(&at->replica_sync.replica).world_count,
                (double)backlog.dead,
                (double)backlog.edit_lag_ms / 1e3,
                (double)at->replica_sync.edits_applied,
                (double)at->replica_sync.loads,
                (double)at->counters.checkpoints,
                (double)at->counters.reclaimed,
                (double)at->counters.handed_over,
                (double)at->counters.helped,
                (double)at->counters.given_up,
                (double)at->counters.redis_errors,
                (double)at->counters.slow_jobs,
                (double)at->redis_limits.used_memory,
                (double)at->redis_limits.max_memory,
                (double)at->redis_limits.unread_bytes,
                (double)at->redis_limits.clients_cut_off,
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

/* What has no label of its own is summed as "(other)", which is not a valid name. */
static void write_busiest(yard_partition *partitions, size_t count, FILE *out)
{
    static const struct {
        family metric;
        const char *label;
        double unit;
    } rows[YARD_MEASURES] = {
        [YARD_CLIENT_CPU] = {{"client_cpu_seconds", "gauge",
                              "This worker's CPU time for each busy client in the last minute."},
                             "client",
                             1e6},
        [YARD_WORLD_CPU] = {{"world_cpu_seconds", "gauge",
                             "This worker's CPU time for each busy world in the last minute."},
                            "world",
                            1e6},
        [YARD_CLIENT_QUEUED] = {{"client_queued_jobs", "gauge",
                                 "Each busy client's unanswered jobs, while there are many."},
                                "client",
                                1},
        [YARD_CLIENT_UNREAD] = {{"client_unread_bytes", "gauge",
                                 "Each busy client's unread replies, while there are many."},
                                "client",
                                1},
    };
    for (yard_measure row = 0; row < YARD_MEASURES; row++) {
        begin(out, rows[row].metric);
        for (yard_partition *at = partitions; at < partitions + count; at++) {
            yard_ranking ranking;
            yard_usage_rank_for_metrics(&at->counters.usage, row, &ranking);
            yard_ranked other = {"(other)", ranking.total};
            for (size_t i = 0; i <= ranking.count; i++) {
                const yard_ranked *item = i < ranking.count ? &ranking.items[i] : &other;
                fprintf(out, "pathyard_%s{partition=\"%s\",%s=\"%s\"} %.15g\n",
                        rows[row].metric.name, at->name, rows[row].label, item->name,
                        (double)item->weight / rows[row].unit);
                other.weight -= item->weight;
            }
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
    yard_memory_stats memory = yard_memory_read_stats();
    yard_account_stats accounts = yard_accounts_read_stats();
    const yard_warnings *warnings = any->counters.warnings;
    const struct {
        family metric;
        uint64_t value;
    } rows[] = {
        {{"threads", "gauge", "Threads that may search at once."}, pool.threads},
        {{"busy_threads", "gauge", "Threads that are searching."}, pool.busy},
        {{"resident_bytes", "gauge", "Memory of the process."}, resident_bytes()},
        {{"memory_bytes", "gauge", "Memory that counts against memory_limit."}, memory.used_bytes},
        {{"memory_limit_bytes", "gauge", "The memory_limit in force."}, memory.limit_bytes},
        {{"memory_waiting_jobs", "gauge", "Jobs that wait for memory."}, accounts.waiting_jobs},
        {{"memory_reruns_total", "counter", "Jobs begun again with more memory."}, accounts.reruns},
        {{"memory_too_large_total", "counter", "Jobs that could never fit."}, accounts.too_large},
        {{"cache_bytes", "gauge", "Memory of the search structures."}, cache.bytes},
        {{"cache_views", "gauge", "Sets of search structures in the cache."}, cache.navs},
        {{"cache_hits_total", "counter", "Times that a set was found."}, cache.hits},
        {{"cache_builds_total", "counter", "Sets built or updated."}, cache.builds},
        {{"cache_evictions_total", "counter", "Sets evicted for the budget."}, cache.evictions},
        {{"cache_rebuilds_total", "counter", "Sets built again soon after their eviction."},
         cache.rebuilds.count},
        {{"cache_thrashing", "gauge", "Whether such rebuilds are much of the cache's work."},
         warnings->is_thrashing[YARD_SEARCH_CACHE]},
        {{"field_cache_bytes", "gauge", "Memory of the flow fields."}, fields.bytes},
        {{"field_hits_total", "counter", "Fields found in this worker's cache."}, fields.hits},
        {{"field_solves_total", "counter", "Fields computed."}, fields.solves},
        {{"field_cache_thrashing", "gauge",
          "Whether fields are often solved again after eviction."},
         warnings->is_thrashing[YARD_FIELD_CACHE]},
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
    write_busiest(partitions, count, out);
}
