#include "workers/runtime/worker.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "maps/base/clock.h"
#include "workers/runtime/memory/limit.h"
#include "workers/runtime/metrics.h"
#include "workers/runtime/roles/roles.h"

/* Long enough for the largest world to be built while the pool has no room. */
enum { STALLED_MS = 120000, DRAIN_POLL_MS = 50, RELIEF_POLL_US = 2000 };

static const yard_role_type *const roles[YARD_ROLES] = {
    [YARD_URGENT] = &yard_consumer_role,       [YARD_BULK] = &yard_consumer_role,
    [YARD_REPLICATOR] = &yard_replicator_role, [YARD_REPLY_SENDER] = &yard_reply_sender_role,
    [YARD_HEARTBEAT] = &yard_heartbeat_role,   [YARD_SYNCER] = &yard_syncer_role,
};

struct yard_worker {
    yard_worker_options options;
    yard_url url;
    yard_cache *cache;
    yard_field_cache *fields;
    yard_pool *pool;
    yard_tasks *tasks;
    yard_sockets *sockets;
    yard_quarantine quarantine;
    yard_warnings warnings;
    size_t partition_count; /* that were started */
    yard_partition partitions[];
};

static const char *check_partitions(const yard_worker_options *options)
{
    for (size_t i = 0; i < options->partition_count; i++) {
        const char *fault = yard_partition_name_fault(options->partitions[i]);
        if (fault)
            return fault;
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(options->partitions[earlier], options->partitions[i]) == 0)
                return "a partition is named twice";
    }
    return options->partition_count > 0 ? NULL : "there is no partition to serve";
}

/* Scratch is the cheapest to make again. Each cache then gives in proportion to its size. */
static bool evict(void *context, size_t bytes)
{
    yard_worker *worker = context;
    size_t before = yard_memory_read_stats().used_bytes;
    bool has_evicted = yard_pool_free_scratch(worker->pool);
    size_t after = yard_memory_read_stats().used_bytes;
    if (after + bytes <= before)
        return true;
    bytes = after + bytes - before;
    double structures = (double)yard_cache_read_stats(worker->cache).bytes;
    double fields = (double)yard_field_cache_read_stats(worker->fields).bytes;
    size_t of_fields = (size_t)((double)bytes * fields / (structures + fields + 1));
    has_evicted |= yard_field_cache_evict(worker->fields, of_fields + 1);
    has_evicted |= yard_cache_evict(worker->cache, bytes - of_fields);
    return has_evicted;
}

static void wake(void *context)
{
    const yard_worker *worker = context;
    yard_pool_wake(worker->pool);
}

static void offer_room(void *context, yard_queue queue)
{
    yard_worker *worker = context;
    for (size_t i = 0; i < worker->partition_count; i++)
        yard_partition_offer_room(&worker->partitions[i], queue);
}

static const char *start_threads(yard_worker *worker)
{
    const yard_worker_options *options = &worker->options;
    worker->pool = yard_pool_create();
    worker->fields = yard_field_cache_create(options->size.field_cache_bytes);
    worker->tasks = yard_tasks_create(yard_consumer_free_scratch);
    worker->sockets = yard_sockets_create();
    if (!worker->pool || !worker->tasks || !worker->sockets || !worker->fields ||
        yard_cache_create((yard_cache_options){.budget_bytes = options->size.cache_bytes,
                                               .build_threads = options->size.threads},
                          &worker->cache) != YARD_OK)
        return "out of memory";
    char host[64] = {0};
    gethostname(host, sizeof host - 1);
    yard_partition_setup setup = {
        options,           &worker->url,  roles,          yard_token_create(host),
        worker->pool,      worker->cache, worker->fields, &worker->quarantine,
        &worker->warnings, worker->tasks, worker->sockets};
    yard_log(options->logger, YARD_LOG_INFO, "starting", "worker", setup.consumer.text, "release",
             PATHYARD_VERSION, "threads", yard_log_number(options->size.threads).text,
             "memory_limit", yard_log_number(options->size.memory_bytes).text, "kernels",
             yard_cache_read_stats(worker->cache).kernels, NULL);
    bool ok =
        yard_memory_start(options->size.memory_bytes, (yard_memory_hooks){evict, wake, worker}) &&
        yard_pool_resize(worker->pool, options->size.threads);
    while (ok && worker->partition_count < options->partition_count) {
        size_t next = worker->partition_count++;
        ok = yard_partition_start(&worker->partitions[next], options->partitions[next], &setup);
    }
    yard_pool_on_room(worker->pool, offer_room, worker);
    return ok ? NULL : "cannot start the threads";
}

yard_worker *yard_worker_start(const yard_worker_options *options, char *why, size_t why_size)
{
    yard_worker *worker =
        calloc(1, sizeof *worker + options->partition_count * sizeof(yard_partition));
    const char *cause = worker ? check_partitions(options) : "out of memory";
    if (!cause && yard_url_parse(options->redis_url, &worker->url, &cause)) {
        worker->options = *options;
        worker->warnings.options = &worker->options;
        json_object_seed(0); /* before any thread can race to do it */
        cause = start_threads(worker);
    }
    if (!cause)
        return worker;
    snprintf(why, why_size, "%s", cause);
    if (worker) {
        yard_worker_drain(worker);
        yard_worker_destroy(worker);
    }
    return NULL;
}

bool yard_worker_resize(yard_worker *worker, yard_worker_size size)
{
    yard_memory_set_limit(size.memory_bytes);
    yard_cache_set_budget(worker->cache, size.cache_bytes);
    yard_field_cache_set_budget(worker->fields, size.field_cache_bytes);
    return yard_pool_resize(worker->pool, size.threads);
}

bool yard_worker_failed(const yard_worker *worker)
{
    for (size_t i = 0; i < worker->partition_count; i++)
        if (!worker->partitions[i].replica_sync.halted)
            return false;
    return true;
}

bool yard_worker_is_healthy(const yard_worker *worker)
{
    for (size_t i = 0; i < worker->partition_count; i++) {
        const yard_partition *partition = &worker->partitions[i];
        for (int queue = 0; queue < YARD_QUEUES; queue++)
            if (!partition->replica_sync.halted &&
                partition->roles[queue].advanced_ms + STALLED_MS < yard_clock_ms())
                return false;
    }
    return true;
}

bool yard_worker_is_ready(const yard_worker *worker)
{
    for (size_t i = 0; i < worker->partition_count; i++) {
        const yard_partition *partition = &worker->partitions[i];
        if (partition->phase != YARD_SERVING || !yard_partition_is_preloaded(partition) ||
            !yard_warming_is_ready(&partition->warming) ||
            !partition->roles[YARD_URGENT].is_connected ||
            !partition->roles[YARD_BULK].is_connected)
            return false;
    }
    return true;
}

void yard_worker_write_metrics(yard_worker *worker, FILE *out)
{
    yard_metrics_write(worker->partitions, worker->partition_count, out);
}

static void enter(yard_worker *worker, yard_phase phase)
{
    for (size_t i = 0; i < worker->partition_count; i++)
        yard_partition_enter(&worker->partitions[i], phase);
    for (size_t i = 0; i < worker->partition_count; i++)
        yard_partition_join(&worker->partitions[i]);
}

/* Jobs that are not answered in time stay pending, and other workers take them over. */
static void await_replies(yard_partition *partition, uint64_t give_up_ms)
{
    size_t left = yard_outbox_holding(&partition->outbox, 0).total;
    while (left > 0 && yard_clock_ms() < give_up_ms)
        left = yard_outbox_holding(&partition->outbox, DRAIN_POLL_MS).total;
    if (left > 0)
        yard_log(partition->options->logger, YARD_LOG_WARN, "leaving jobs to other workers",
                 "partition", partition->name, "jobs", yard_log_number(left).text, NULL);
    partition->site.abandoned = true;
}

/* Serves on while the other workers build what they will need in its place. */
static void await_relief(yard_worker *worker, uint64_t give_up_ms)
{
    for (size_t i = 0; i < worker->partition_count; i++) {
        yard_warming_leave(&worker->partitions[i].warming);
        yard_role_wake(&worker->partitions[i].roles[YARD_HEARTBEAT]);
    }
    for (size_t i = 0; i < worker->partition_count; i++) {
        const yard_partition *partition = &worker->partitions[i];
        while (partition->roles[YARD_HEARTBEAT].is_connected &&
               !yard_warming_may_stop(&partition->warming) && yard_clock_ms() < give_up_ms)
            usleep(RELIEF_POLL_US);
    }
}

void yard_worker_drain(yard_worker *worker)
{
    uint64_t give_up_ms = yard_clock_ms() + worker->options.drain_ms;
    await_relief(worker, give_up_ms - worker->options.drain_ms / 2);
    enter(worker, YARD_DRAINING);
    for (size_t i = 0; i < worker->partition_count; i++)
        await_replies(&worker->partitions[i], give_up_ms);
    enter(worker, YARD_STOPPING);
}

void yard_worker_destroy(yard_worker *worker)
{
    yard_memory_stop();
    yard_pool_destroy(worker->pool);
    yard_tasks_destroy(worker->tasks);
    for (size_t i = 0; i < worker->partition_count; i++)
        yard_partition_destroy(&worker->partitions[i]);
    yard_sockets_destroy(worker->sockets);
    yard_field_cache_destroy(worker->fields);
    yard_cache_destroy(worker->cache);
    free(worker);
}
