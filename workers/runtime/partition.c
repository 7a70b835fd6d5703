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
    yard_role *role = (yard_role *)task;
    yard_partition *partition = role->partition;
    uint64_t now_ms = role->failures > 0 ? yard_clock_ms() : UINT64_MAX;
    if (now_ms < role->retry_ms && partition->phase == role->failed_phase)
        return (yard_task_plan){.wait_ms = role->retry_ms - now_ms, .socket = -1};
    role->plan = (yard_task_plan){.socket = -1};
    yard_sockets_borrow(partition->sockets, role->attachment.connection);
    role->plan.is_over = !role->type.run_round(role);
    if (role->plan.socket < 0)
        yard_sockets_give_back(partition->sockets, role->attachment.connection);
    if (role->plan.is_over)
        role->is_connected = false;
    return role->plan;
}

void yard_role_wake(yard_role *role)
{
    yard_task_wake(&role->task);
}

void yard_partition_wake_consumers(yard_partition *partition)
{
    for (yard_queue queue = 0; queue < YARD_QUEUES; queue++)
        yard_role_wake(&partition->roles[queue]);
}

void yard_partition_offer_room(yard_partition *partition, yard_queue queue)
{
    yard_role *consumer = &partition->roles[queue];
    if (consumer->wants_room && atomic_exchange(&consumer->wants_room, false))
        yard_role_wake(consumer);
}

static void wake_sender(void *context, yard_sender sender)
{
    yard_partition *partition = context;
    yard_role_wake(&partition->roles[sender == YARD_BY_SYNCER ? YARD_SYNCER : YARD_REPLY_SENDER]);
}

static void offer_room(void *partition, yard_queue queue)
{
    yard_partition_offer_room(partition, queue);
}

static bool init_role(yard_partition *partition, int index, const yard_partition_setup *setup)
{
    const yard_worker_options *options = setup->options;
    yard_role *role = &partition->roles[index];
    yard_task_init(&role->task, setup->tasks, run_round);
    role->type = *setup->roles[index];
    role->queue = index == YARD_BULK ? YARD_BULK : YARD_URGENT;
    role->partition = partition;
    role->advanced_ms = yard_clock_ms();
    role->state = calloc(1, role->type.state_size);
    role->attachment.connection =
        yard_connection_create(setup->url, partition->name, options->redis_timeout_ms);
    role->attachment.registration = (yard_registration){.name = setup->consumer,
                                                        .lease_ms = options->lease_ms,
                                                        .reply_ttl_ms = options->reply_ttl_ms};
    return role->state && role->attachment.connection;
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
        .placement = {&partition->homes, yard_builder_add, &partition->warming.builder,
                      .demand = {0}},
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .phase_changed = PTHREAD_COND_INITIALIZER,
    };
    yard_counters_init(&partition->counters, name, setup->warnings);
    yard_homes_init(&partition->homes, setup->consumer);
    yard_warming_init(&partition->warming, name, options->logger, &partition->site, setup->pool);
    bool has_syncer = yard_aof_init(&partition->aof, setup->url);
    int role_count = has_syncer ? YARD_ROLES : YARD_SYNCER;
    yard_outbox_init(&partition->outbox, has_syncer ? YARD_BY_SYNCER : YARD_BY_REPLY_SENDER,
                     (yard_outbox_hooks){wake_sender, offer_room, partition});
    yard_replica_sync_init(&partition->replica_sync, name, options->logger, &partition->outbox);
    partition->replica_sync.aof = &partition->aof;
    yard_redis_store_init(&partition->store, &partition->replica_sync, &partition->redis_limits,
                          setup->url, setup->sockets, options->redis_timeout_ms);
    bool ok = true;
    for (int i = 0; i < YARD_ROLES; i++)
        ok = init_role(partition, i, setup) && ok;
    for (int i = 0; ok && i < role_count; i++)
        yard_task_start(&partition->roles[i].task);
    return ok;
}

void yard_partition_enter(yard_partition *partition, yard_phase phase)
{
    pthread_mutex_lock(&partition->lock);
    partition->phase = phase;
    pthread_cond_broadcast(&partition->phase_changed);
    pthread_mutex_unlock(&partition->lock);
    for (int i = 0; i < YARD_ROLES; i++)
        yard_role_wake(&partition->roles[i]);
}

void yard_partition_join(yard_partition *partition)
{
    int ended = partition->phase == YARD_STOPPING ? YARD_ROLES : YARD_QUEUES;
    for (int i = 0; i < ended; i++)
        yard_task_join(&partition->roles[i].task);
}

void yard_partition_destroy(yard_partition *partition)
{
    for (int i = 0; i < YARD_ROLES; i++) {
        yard_connection_destroy(partition->roles[i].attachment.connection);
        free(partition->roles[i].state);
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
bool yard_role_set_clock(yard_role *role)
{
    uint64_t redis_us;
    if (!yard_connection_time(role->attachment.connection, &redis_us))
        return false;
    yard_site_set_clock(&role->partition->site, redis_us);
    return true;
}

bool yard_role_connect(yard_role *role)
{
    yard_attachment *attachment = &role->attachment;
    uint64_t generation =
        yard_connection_is_open(attachment->connection) ? attachment->generation : 0;
    if (!yard_replica_sync_attach(&role->partition->replica_sync, attachment))
        return false;
    if (attachment->generation == generation)
        return true;
    role->is_connected =
        yard_role_set_clock(role) &&
        yard_redis_limits_read(&role->partition->redis_limits, attachment->connection);
    return role->is_connected;
}

void yard_role_rest(yard_role *role, uint64_t wait_ms)
{
    role->plan.wait_ms = wait_ms;
}

void yard_role_await_reply(yard_role *role, uint64_t until_ms)
{
    uint64_t now_ms = yard_clock_ms();
    role->plan.wait_ms = until_ms > now_ms ? until_ms - now_ms : 0;
    role->plan.socket = yard_connection_socket(role->attachment.connection);
}

void yard_role_sleep(yard_role *role, uint64_t wait_ms)
{
    yard_partition *partition = role->partition;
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

void yard_role_report(yard_role *role, bool succeeded)
{
    if (succeeded) {
        role->failures = 0;
        return;
    }
    role->is_connected = false;
    role->advanced_ms = yard_clock_ms();
    if (!yard_connection_is_open(role->attachment.connection)) {
        role->partition->counters.redis_errors++;
        complain(role->partition, yard_connection_error(role->attachment.connection));
    }
    yard_connection_close(role->attachment.connection);
    uint64_t wait_ms = (uint64_t)FIRST_BACKOFF_MS << role->failures;
    role->failures += role->failures < BACKOFF_DOUBLINGS;
    /* The clock's low digits spread out the workers that lost Redis together. */
    wait_ms = wait_ms / 2 + yard_clock_us() % wait_ms;
    role->plan = (yard_task_plan){.wait_ms = wait_ms, .socket = -1};
    role->retry_ms = yard_clock_ms() + wait_ms;
    role->failed_phase = role->partition->phase;
}
