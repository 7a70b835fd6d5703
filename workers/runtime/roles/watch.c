#include "workers/runtime/roles/watch.h"

#include "queue/census.h"

/* Redis is asked whose jobs and replies it holds only while it holds many, and then seldom. */
enum { COUNT_INTERVAL_MS = 5000 };

/* So a long job shows before it ends. */
static void add_running_jobs(yard_partition *partition)
{
    yard_outbox *outbox = &partition->outbox;
    pthread_mutex_lock(&outbox->lock);
    for (yard_claimed_job *claimed = LIST_FIRST(&outbox->held); claimed;
         claimed = LIST_NEXT(claimed, lease))
        yard_usage_add_job(&partition->counters.usage, claimed);
    pthread_mutex_unlock(&outbox->lock);
}

static void add_client(void *hitters, yard_bytes client, uint64_t count)
{
    yard_hitters_add(hitters, client, count);
}

static bool count_clients(yard_role *role)
{
    yard_partition *partition = role->partition;
    yard_connection *connection = role->attachment.connection;
    const uint64_t *depth = partition->backlog.depth; /* which only this role writes */
    bool has_jobs = depth[YARD_URGENT] + depth[YARD_BULK] >= YARD_MANY_JOBS;
    bool has_replies = partition->redis_limits.unread_bytes >= YARD_MANY_UNREAD_BYTES;
    if ((has_jobs || has_replies) && !yard_rate_limit_allows(&partition->counters.client_counts, 1,
                                                             COUNT_INTERVAL_MS, yard_clock_ms()))
        return true;
    yard_hitters queued = {0};
    yard_hitters unread = {0};
    for (yard_queue queue = 0; has_jobs && queue < YARD_QUEUES; queue++)
        if (!yard_census_jobs(connection, yard_queue_stream(queue), 1, add_client, &queued))
            return false;
    if (has_replies && !yard_census_unread(connection, add_client, &unread))
        return false;
    yard_usage_set_counts(&partition->counters.usage, &queued, &unread);
    return true;
}

bool yard_role_watch(yard_role *role)
{
    yard_partition *partition = role->partition;
    yard_counters *counters = &partition->counters;
    const yard_redis_limits *redis = &partition->redis_limits;
    add_running_jobs(partition);
    yard_warn_if_thrashing(counters->warnings, &partition->site);
    yard_warn_if_redis_is_full(
        counters->warnings, partition->name,
        (yard_server){.max_memory = redis->max_memory, .used_memory = redis->used_memory},
        redis->unread_bytes, &counters->redis_warnings);
    return count_clients(role);
}
