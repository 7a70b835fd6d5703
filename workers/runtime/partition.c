#include "workers/runtime/partition.h"

#include "maps/base/clock.h"
#include "workers/runtime/sync/replica_load.h"

enum {
    FIRST_BACKOFF_MS = 10,
    BACKOFF_DOUBLINGS = 6,
    COMPLAINT_INTERVAL_MS = 5000,
};

static void *run_thread(void *argument)
{
    yard_thread *thread = argument;
    pthread_setname_np(pthread_self(), thread->role.name);
    thread->role.run(thread);
    thread->is_connected = false;
    return NULL;
}

bool yard_partition_start(yard_partition *partition, const char *name,
                          const yard_partition_setup *setup)
{
    const yard_worker_options *options = setup->options;
    *partition = (yard_partition){
        .name = name,
        .options = options,
        .pool = setup->pool,
        .quarantine = setup->quarantine,
        .site = {.replica = &partition->replica_sync.replica,
                 .generation = &partition->replica_sync.generation,
                 .cache = setup->cache,
                 .fields = setup->fields,
                 .store = &partition->store.store},
        .placement = {&partition->homes, yard_builder_add, &partition->warming.builder},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .phase_changed = PTHREAD_COND_INITIALIZER,
    };
    yard_counters_init(&partition->counters, name, setup->warnings);
    yard_homes_init(&partition->homes, setup->consumer);
    yard_warming_init(&partition->warming, name, options->logger, &partition->site, setup->pool);
    bool has_syncer = yard_aof_init(&partition->aof, setup->url);
    int thread_count = has_syncer ? YARD_PARTITION_THREADS : YARD_SYNCER;
    yard_outbox_init(&partition->outbox, has_syncer ? YARD_BY_SYNCER : YARD_BY_REPLY_SENDER);
    yard_replica_sync_init(&partition->replica_sync, name, options->logger, &partition->outbox);
    partition->replica_sync.aof = &partition->aof;
    yard_redis_store_init(&partition->store, &partition->replica_sync, &partition->redis_limits,
                          setup->url, options->redis_timeout_ms);
    for (yard_thread *thread = partition->threads; thread < partition->threads + thread_count;
         thread++) {
        ptrdiff_t index = thread - partition->threads;
        thread->role = setup->roles[index];
        thread->queue = index == YARD_BULK ? YARD_BULK : YARD_URGENT;
        thread->partition = partition;
        thread->advanced_ms = yard_clock_ms();
        thread->attachment.connection =
            yard_connection_create(setup->url, name, options->redis_timeout_ms);
        thread->attachment.registration =
            (yard_registration){.name = setup->consumer,
                                .lease_ms = options->lease_ms,
                                .reply_ttl_ms = options->reply_ttl_ms};
        thread->is_running = thread->attachment.connection &&
                             pthread_create(&thread->handle, NULL, run_thread, thread) == 0;
        if (!thread->is_running)
            return false;
    }
    return true;
}

void yard_partition_enter(yard_partition *partition, yard_phase phase)
{
    pthread_mutex_lock(&partition->lock);
    partition->phase = phase;
    pthread_cond_broadcast(&partition->phase_changed);
    pthread_mutex_unlock(&partition->lock);
}

void yard_partition_join(yard_partition *partition)
{
    int ended = partition->phase == YARD_STOPPING ? YARD_PARTITION_THREADS : YARD_QUEUES;
    for (yard_thread *thread = partition->threads; thread < partition->threads + ended; thread++) {
        if (thread->is_running)
            pthread_join(thread->handle, NULL);
        thread->is_running = false;
    }
}

void yard_partition_destroy(yard_partition *partition)
{
    for (int i = 0; i < YARD_PARTITION_THREADS; i++)
        yard_connection_destroy(partition->threads[i].attachment.connection);
    yard_redis_store_destroy(&partition->store);
    yard_replica_sync_destroy(&partition->replica_sync);
    yard_warming_destroy(&partition->warming);
    yard_homes_destroy(&partition->homes);
    yard_outbox_destroy(&partition->outbox);
    pthread_cond_destroy(&partition->phase_changed);
    pthread_mutex_destroy(&partition->lock);
}

bool yard_partition_is_preloaded(const yard_partition *partition)
{
    return partition->options->preload_count == 0 ||
           partition->preloaded_generation == partition->replica_sync.generation;
}

/* The reading is a little old when it arrives, so the estimate errs towards early. */
bool yard_thread_set_clock(yard_thread *thread)
{
    uint64_t redis_us;
    if (!yard_connection_time(thread->attachment.connection, &redis_us))
        return false;
    yard_site_set_clock(&thread->partition->site, redis_us);
    return true;
}

bool yard_thread_connect(yard_thread *thread)
{
    yard_attachment *attachment = &thread->attachment;
    uint64_t generation =
        yard_connection_is_open(attachment->connection) ? attachment->generation : 0;
    if (!yard_replica_sync_attach(&thread->partition->replica_sync, attachment))
        return false;
    if (attachment->generation == generation)
        return true;
    thread->is_connected =
        yard_thread_set_clock(thread) &&
        yard_redis_limits_read(&thread->partition->redis_limits, attachment->connection);
    return thread->is_connected;
}

void yard_thread_sleep(yard_thread *thread, uint64_t wait_ms)
{
    yard_partition *partition = thread->partition;
    pthread_mutex_lock(&partition->lock);
    if (partition->phase != YARD_STOPPING)
        yard_wait_on(&partition->phase_changed, &partition->lock, wait_ms);
    pthread_mutex_unlock(&partition->lock);
}

/* All the threads meet the same trouble, and go on meeting it, so it is logged sparingly. */
static void complain(yard_partition *partition, const char *cause)
{
    pthread_mutex_lock(&partition->lock);
    uint64_t now_ms = yard_clock_ms();
    bool is_due =
        !partition->complained_ms || now_ms - partition->complained_ms >= COMPLAINT_INTERVAL_MS;
    if (is_due)
        partition->complained_ms = now_ms;
    pthread_mutex_unlock(&partition->lock);
    yard_log(partition->options->logger, is_due ? YARD_LOG_WARN : YARD_LOG_DEBUG,
             "cannot use Redis; retrying", "partition", partition->name, "cause", cause, NULL);
}

void yard_thread_report(yard_thread *thread, bool succeeded)
{
    if (succeeded) {
        thread->failures = 0;
        return;
    }
    thread->is_connected = false;
    thread->advanced_ms = yard_clock_ms();
    if (!yard_connection_is_open(thread->attachment.connection)) {
        thread->partition->counters.redis_errors++;
        complain(thread->partition, yard_connection_error(thread->attachment.connection));
    }
    yard_connection_close(thread->attachment.connection);
    uint64_t wait_ms = (uint64_t)FIRST_BACKOFF_MS << thread->failures;
    thread->failures += thread->failures < BACKOFF_DOUBLINGS;
    /* The clock's low digits spread out the workers that lost Redis together. */
    yard_thread_sleep(thread, wait_ms / 2 + yard_clock_us() % wait_ms);
}
