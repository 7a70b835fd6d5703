#include "workers/runtime/dispatch/warnings.h"

#include <stdio.h>
#include <string.h>

#include "maps/base/hash.h"
#include "queue/admin.h"

enum { SLOW_JOB_BURST = 10, SLOW_JOB_INTERVAL_MS = 5000, WARNING_INTERVAL_MS = 60000 };

/* One client may have half of the lines, so that its flood does not hide another's slow job. */
static bool has_line_for(yard_slow_jobs *kind, const char *client)
{
    uint64_t now_ms = yard_clock_ms();
    size_t group = yard_hash_of(client, strlen(client)).low % YARD_CLIENT_GROUPS;
    return yard_rate_limit_allows(&kind->lines_of[group], SLOW_JOB_BURST / 2,
                                  UINT64_C(2) * SLOW_JOB_INTERVAL_MS, now_ms) &&
           yard_rate_limit_allows(&kind->lines, SLOW_JOB_BURST, SLOW_JOB_INTERVAL_MS, now_ms);
}

bool yard_warn_if_slow(yard_warnings *warnings, const char *partition,
                       const yard_claimed_job *claimed, uint64_t latency_us)
{
    uint64_t slow_us = warnings->options->slow_job_ms * UINT64_C(1000);
    uint64_t cpu_us = claimed->work_us;
    if (cpu_us < slow_us && (latency_us < slow_us || claimed->queue == YARD_BULK))
        return false;
    uint64_t waited_us = latency_us > cpu_us ? latency_us - cpu_us : 0;
    yard_slow_jobs *kind =
        cpu_us >= slow_us || cpu_us > waited_us ? &warnings->costly : &warnings->delayed;
    if (!has_line_for(kind, claimed->client)) {
        kind->unlogged++;
        return true;
    }
    const yard_job *job = &claimed->job;
    char id[YARD_MAX_NAME + 1] = "";
    if (claimed->client[0])
        snprintf(id, sizeof id, "%.*s", (int)job->entry.id.size, job->entry.id.at);
    /* clang-format off */
    yard_log(warnings->options->logger, YARD_LOG_WARN, "slow job",
             "partition", partition,
             "client", claimed->client,
             "world", job->world_name.text,
             "op", yard_op_name(yard_job_op_number(job)),
             "stream", yard_stream_name(yard_queue_stream(claimed->queue)),
             "id", id,
             "queries", yard_log_number(job->item_count).text,
             "outcome", yard_fault_name(job->failed ? job->fault.code : YARD_NO_FAULT),
             "total_ms", yard_log_number(latency_us / 1000).text,
             "waited_ms", yard_log_number(waited_us / 1000).text,
             "cpu_ms", yard_log_number(cpu_us / 1000).text,
             "unlogged", yard_log_number(atomic_exchange(&kind->unlogged, 0)).text, NULL);
    /* clang-format on */
    return true;
}

static void check_cache(yard_warnings *warnings, yard_cache_kind kind, yard_cache_reading reading,
                        size_t bytes)
{
    static const struct {
        const char *event, *advice;
    } texts[YARD_CACHES] = {
        {"the cache is thrashing",
         "worlds are rebuilt soon after being evicted; raise memory_limit (or cache_size, if it is "
         "set), or split the worlds over partitions that have workers of their own"},
        {"the field cache is thrashing",
         "flow fields are solved again soon after being evicted; raise memory_limit (or "
         "field_cache_size, if it is set)"},
    };
    yard_thrashing *state = &warnings->thrashing[kind];
    uint64_t now_ms = yard_clock_ms();
    bool shows = yard_thrashing_update(state, reading, now_ms);
    warnings->is_thrashing[kind] = state->is_thrashing;
    if (shows &&
        yard_rate_limit_allows(&warnings->cache_lines[kind], 1, WARNING_INTERVAL_MS, now_ms))
        yard_log(warnings->options->logger, YARD_LOG_WARN, texts[kind].event, "cache_mib",
                 yard_log_number(bytes >> 20).text, "rebuilds",
                 yard_log_number(state->lately.count).text, "rebuild_ms",
                 yard_log_number(state->lately.time_us / 1000).text, "advice", texts[kind].advice,
                 NULL);
}

void yard_warn_if_thrashing(yard_warnings *warnings, const yard_job_site *site)
{
    if (atomic_exchange(&warnings->is_reading_caches, true))
        return;
    yard_cache_stats cache = yard_cache_read_stats(site->cache);
    yard_field_stats fields = yard_field_cache_read_stats(site->fields);
    check_cache(warnings, YARD_SEARCH_CACHE, (yard_cache_reading){cache.hits, cache.rebuilds},
                cache.bytes);
    check_cache(warnings, YARD_FIELD_CACHE, (yard_cache_reading){fields.hits, fields.rebuilds},
                fields.bytes);
    warnings->is_reading_caches = false;
}

void yard_warn_if_redis_is_full(const yard_warnings *warnings, const char *partition,
                                yard_server memory, uint64_t unread_bytes, yard_rate_limit *lines)
{
    if (yard_server_is_nearly_full(memory) &&
        yard_rate_limit_allows(lines, 1, WARNING_INTERVAL_MS, yard_clock_ms()))
        yard_log(warnings->options->logger, YARD_LOG_WARN, "Redis is nearly full", "partition",
                 partition, "used_mib", yard_log_number(memory.used_memory >> 20).text, "max_mib",
                 yard_log_number(memory.max_memory >> 20).text, "unread_mib",
                 yard_log_number(unread_bytes >> 20).text, "advice",
                 "a full Redis refuses jobs and edits; raise its maxmemory (embedded_memory, if it "
                 "is embedded), or see in `pathyard status` who is using it",
                 NULL);
}
