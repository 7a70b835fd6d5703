#include "workers/runtime/partition.h"

#include <stdlib.h>

#include "maps/base/clock.h"
#include "workers/runtime/sync/replica_load.h"

enum {
    FIRST_BACKOFF_MS = 10,
    BACKOFF_DOUBLINGS = 6,
    COMPLAINT_INTERVAL_MS = 5000,
};

static yard_task_plan run_round(yard_task *task)
{
    yard_thread *thread = (yard_thread *)task;
    yard_partition *partition = thread->partition;
    uint64_t now_ms = thread->failures > 0 ? yard_clock_ms() : UINT64_MAX;
    if (now_ms < thread->retry_ms && partition->phase == thread->failed_phase)
        return (yard_task_plan){.wait_ms = thread->retry_ms - now_ms, .socket = -1};
    thread->plan = (yard_task_plan){.socket = -1};
    yard_sockets_borrow(partition->sockets, thread->attachment.connection);
    thread->plan.is_over = !thread->role.run_round(thread);
    if (thread->plan.socket < 0)
        yard_sockets_give_back(partition->sockets, thread->attachment.connection);
    if (thread->plan.is_over)
        thread->is_connected = false;
    return thread->plan;
}

void yard_thread_wake(yard_thread *thread)
{
    yard_task_wake(&thread->task);
}

void yard_partition_wake_consumers(yard_partition *partition)
{
    for (yard_queue queue = 0; queue < YARD_QUEUES; queue++)
        yard_thread_wake(&partition->threads[queue]);
}

void yard_partition_offer_room(yard_partition *partition, yard_queue queue)
{
    yard_thread *consumer = &partition->threads[queue];
    if (consumer->wants_room && atomic_exchange(&consumer->wants_room, false))
        yard_thread_wake(consumer);
}

static void wake_sender(void *context, yard_sender sender)
{
    yard_partition *partition = context;
    yard_thread_wake(
        &partition->threads[sender == YARD_BY_SYNCER ? YARD_SYNCER : YARD_REPLY_SENDER]);
}

static void offer_room(void *partition, yard_queue queue)
{
    yard_partition_offer_room(partition, queue);
}

static bool init_thread(yard_partition *partition, int index, const yard_partition_setup *setup)
{
    const yard_worker_options *options = setup->options;
    yard_thread *thread = &partition->threads[index];
    yard_task_init(&thread->task, setup->tasks, run_round);
    thread->role = *setup->roles[index];
    thread->queue = index == YARD_BULK ? YARD_BULK : YARD_URGENT;
    thread->partition = partition;
    thread->advanced_ms = yard_clock_ms();
    thread->state = calloc(1, thread->role.state_size);
    thread->attachment.connection =
        yard_connection_create(setup->url, partition->name, options->redis_timeout_ms);
    thread->attachment.registration = (yard_registration){.name = setup->consumer,
                                                          .lease_ms = options->lease_ms,
                                                          .reply_ttl_ms = options->reply_ttl_ms};
    return thread->state && thread->attachment.connection;
}

bool yard_partition_start(yard_partition *partition, const char *name,
                          const yard_partition_setup *setup)
{
    const yard_worker_options *options = setup->options;
    *partition = (yard_partition){
        .name = name,
        .options = options,
        .pool = setup->pool,
        .sockets = setup->sockets,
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
    yard_outbox_init(&partition->outbox, has_syncer ? YARD_BY_SYNCER : YARD_BY_REPLY_SENDER,
                     (yard_outbox_hooks){wake_sender, offer_room, partition});
    yard_replica_sync_init(&partition->replica_sync, name, options->logger, &partition->outbox);
    partition->replica_sync.aof = &partition->aof;
    yard_redis_store_init(&partition->store, &partition->replica_sync, &partition->redis_limits,
                          setup->url, setup->sockets, options->redis_timeout_ms);
    bool ok = true;
    for (int i = 0; i < YARD_PARTITION_THREADS; i++)
        ok = init_thread(partition, i, setup) && ok;
    for (int i = 0; ok && i < thread_count; i++)
        yard_task_start(&partition->threads[i].task);
    return ok;
}

void yard_partition_enter(yard_partition *partition, yard_phase phase)
{
    pthread_mutex_lock(&partition->lock);
    partition->phase = phase;
    pthread_cond_broadcast(&partition->phase_changed);
    pthread_mutex_unlock(&partition->lock);
    for (int i = 0; i < YARD_PARTITION_THREADS; i++)
        yard_thread_wake(&partition->threads[i]);
}

void yard_partition_join(yard_partition *partition)
{
    int ended = partition->phase == YARD_STOPPING ? YARD_PARTITION_THREADS : YARD_QUEUES;
    for (int i = 0; i < ended; i++)
        yard_task_join(&partition->threads[i].task);
}

void yard_partition_destroy(yard_partition *partition)
{
    for (int i = 0; i < YARD_PARTITION_THREADS; i++) {
        yard_connection_destroy(partition->threads[i].attachment.connection);
        free(partition->threads[i].state);
    }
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

void yard_thread_rest(yard_thread *thread, uint64_t wait_ms)
{
    thread->plan.wait_ms = wait_ms;
}

void yard_thread_await_reply(yard_thread *thread, uint64_t until_ms)
{
    uint64_t now_ms = yard_clock_ms();
    thread->plan.wait_ms = until_ms > now_ms ? until_ms - now_ms : 0;
    thread->plan.socket = yard_connection_socket(thread->attachment.connection);
}

void yard_thread_sleep(yard_thread *thread, uint64_t wait_ms)
{
    yard_partition *partition = thread->partition;
    pthread_mutex_lock(&partition->lock);
    if (partition->phase != YARD_STOPPING)
        yard_wait_on(&partition->phase_changed, &partition->lock, wait_ms);
    pthread_mutex_unlock(&partition->lock);
}

/* All the roles meet the same trouble, and go on meeting it, so it is logged sparingly. */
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
    wait_ms = wait_ms / 2 + yard_clock_us() % wait_ms;
    thread->plan = (yard_task_plan){.wait_ms = wait_ms, .socket = -1};
    thread->retry_ms = yard_clock_ms() + wait_ms;
    thread->failed_phase = thread->partition->phase;
}
