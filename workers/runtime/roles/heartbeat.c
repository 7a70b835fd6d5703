/* The heartbeat. Several times in each lease it renews the leases of the jobs that this
 * worker holds, stops any that have been cancelled, and stores a description of the worker for
 * `pathyard status`. Its last beat hands any jobs that are left back to the other workers.
 *
 * It also follows what can change under an open connection: Redis's clock, its eviction policy, and
 * which server the sentinels name as the primary. */
#include <stdlib.h>

#include "workers/runtime/roles/description.h"
#include "workers/runtime/roles/roles.h"
#include "workers/runtime/roles/watch.h"

enum { BEATS_PER_LEASE = 5, LONGEST_BEAT_MS = 500 };

static bool beat(yard_role *role, yard_id_list held[YARD_QUEUES], bool is_leaving,
                 uint64_t *rest_ms)
{
    yard_partition *partition = role->partition;
    yard_outbox_list_held(&partition->outbox, role->attachment.generation, held);
    yard_replica_summary replica = yard_replica_summarise(&partition->replica_sync.replica);
    char description[YARD_DESCRIPTION_SIZE];
    yard_describe_worker(partition, replica, description);
    /* To find the next edit's age the script must copy it, which is slow if it is large. */
    uint64_t lag_ms;
    bool knows_lag = yard_replica_sync_lag(&partition->replica_sync,
                                           yard_site_now_us(&partition->site) / 1000, &lag_ms);
    yard_member_list members = {0};
    yard_heartbeat heartbeat = {.held = held,
                                .members = &members,
                                .description = is_leaving ? NULL : description,
                                .applied = knows_lag ? NULL : &replica.last};
    yard_backlog backlog;
    bool ok = yard_registration_renew(role->attachment.connection, &role->attachment.registration,
                                      &heartbeat, &backlog);
    if (ok) {
        yard_sighting seen = {role->attachment.connection, &partition->homes.self, &members,
                              backlog.depth[YARD_URGENT] + backlog.depth[YARD_BULK] > 0};
        ok = is_leaving || yard_warming_step(&partition->warming, &seen, rest_ms);
        yard_homes_update(&partition->homes, &members);
        yard_outbox_cancel(&partition->outbox, held);
        pthread_mutex_lock(&partition->lock);
        backlog.edit_lag_ms = knows_lag ? lag_ms : backlog.edit_lag_ms;
        partition->backlog = backlog;
        pthread_mutex_unlock(&partition->lock);
    }
    free(members.items);
    return ok;
}

/* A demoted primary goes on taking writes for many seconds, so the sentinels decide. */
static bool is_still_primary(yard_role *role)
{
    if (!yard_connection_was_failed_over(role->attachment.connection))
        return true;
    yard_replica_sync_invalidate(&role->partition->replica_sync, &role->attachment,
                                 "Sentinel names a new primary");
    return false;
}

static bool run_round(yard_role *role)
{
    yard_id_list *held = role->state;
    if (role->partition->phase == YARD_STOPPING) {
        if (yard_connection_is_open(role->attachment.connection))
            beat(role, held, true, NULL);
        free(held[YARD_URGENT].items);
        free(held[YARD_BULK].items);
        return false;
    }
    uint64_t interval_ms = role->attachment.registration.lease_ms / BEATS_PER_LEASE;
    uint64_t rest_ms = interval_ms < LONGEST_BEAT_MS ? interval_ms : LONGEST_BEAT_MS;
    bool took_jobs = yard_warming_takes_jobs(&role->partition->warming);
    bool ok = yard_role_connect(role) && beat(role, held, false, &rest_ms) &&
              yard_role_set_clock(role) &&
              yard_redis_limits_read(&role->partition->redis_limits, role->attachment.connection) &&
              is_still_primary(role) && yard_role_watch(role);
    if (!took_jobs && yard_warming_takes_jobs(&role->partition->warming))
        yard_partition_wake_consumers(role->partition);
    yard_role_rest(role, rest_ms);
    yard_role_report(role, ok);
    return true;
}

const yard_role_type yard_heartbeat_role = {sizeof(yard_id_list[YARD_QUEUES]), run_round};
