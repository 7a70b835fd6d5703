/* Its texts are our own words and valid names, none of which needs escaping. */
#include "workers/runtime/roles/description.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "workers/runtime/memory/account.h"
#include "workers/runtime/memory/limit.h"

_Static_assert(2 * YARD_RANKED * (YARD_MAX_NAME + sizeof ",\"\":18446744073709551615") + 768 <
                   YARD_DESCRIPTION_SIZE,
               "two rankings and the fixed keys fit in a description");

__attribute__((format(printf, 2, 3))) static void append(char *json, const char *format, ...)
{
    size_t length = strlen(json);
    va_list values;
    va_start(values, format);
    vsnprintf(json + length, YARD_DESCRIPTION_SIZE - length, format, values);
    va_end(values);
}

static void append_ranking(char *json, const char *key, yard_usage *usage, yard_measure measure)
{
    yard_ranking ranking;
    yard_usage_rank(usage, measure, &ranking);
    append(json, ",\"%s\":{", key);
    for (size_t i = 0; i < ranking.count; i++)
        append(json, "%s\"%s\":%" PRIu64, i > 0 ? "," : "", ranking.items[i].name,
               ranking.items[i].weight);
    append(json, "}");
}

void yard_describe_worker(yard_partition *partition, yard_replica_summary replica,
                          char json[YARD_DESCRIPTION_SIZE])
{
    yard_counters *counters = &partition->counters;
    char last_edit[YARD_ID_TEXT_SIZE];
    const char *state = partition->phase == YARD_SERVING
                            ? yard_member_state_name(partition->warming.state)
                            : "draining";
    unsigned threads = yard_pool_read_stats(partition->pool).threads;
    json[0] = '\0';
    /* heartbeat.lua looks for these four in this order. */
    append(json, "{\"state\":\"%s\",\"weight\":%u,\"lease_ms\":%" PRIu32 ",\"warmed_for\":%" PRIu64,
           partition->replica_sync.halted ? "stopped" : state, threads,
           partition->options->lease_ms, partition->warming.warmed_for);
    append(json,
           ",\"release\":\"" PATHYARD_VERSION "\",\"threads\":%u,\"jobs_in_hand\":%zu,"
           "\"jobs_done\":%" PRIu64 ",\"worlds\":%zu,\"last_edit\":\"%s\"",
           threads, yard_outbox_holding(&partition->outbox, 0).total, yard_counters_jobs(counters),
           replica.world_count, yard_id_format(replica.last, last_edit));
    append(json, ",\"cache_bytes\":%zu,\"cache_thrashing\":%s,\"field_cache_thrashing\":%s",
           yard_cache_read_stats(partition->site.cache).bytes,
           counters->warnings->is_thrashing[YARD_SEARCH_CACHE] ? "true" : "false",
           counters->warnings->is_thrashing[YARD_FIELD_CACHE] ? "true" : "false");
    yard_memory_stats memory = yard_memory_read_stats();
    append(json, ",\"memory_bytes\":%zu,\"memory_limit_bytes\":%zu,\"jobs_waiting_for_memory\":%zu",
           memory.used_bytes, memory.limit_bytes, yard_accounts_read_stats().waiting_jobs);
    append_ranking(json, "client_cpu_us", &counters->usage, YARD_CLIENT_CPU);
    append_ranking(json, "world_cpu_us", &counters->usage, YARD_WORLD_CPU);
    append(json, "}");
}
