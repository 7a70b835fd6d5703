/* The duty that renews leases, and watches the clock, the eviction policy and the sentinels. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "workers/runtime/partition.h"

enum { BEATS_PER_LEASE = 5, LONGEST_BEAT_MS = 500, DESCRIPTION_SIZE = 512 };

/* What `pathyard status` shows of this worker. None of its texts needs escaping. */
static void describe(yard_partition *partition, yard_replica_summary replica,
                     char json[DESCRIPTION_SIZE])
{
    char last_edit[YARD_ID_TEXT_SIZE];
    const char *state = partition->phase == YARD_SERVING ? "serving" : "draining";
    snprintf(json, DESCRIPTION_SIZE,
             "{\"release\":\"" PATHYARD_VERSION "\",\"state\":\"%s\",\"threads\":%u,"
             "\"jobs_in_hand\":%zu,\"jobs_done\":%" PRIu64 ",\"cache_bytes\":%zu,"
             "\"worlds\":%zu,\"last_edit\":\"%s\"}",
             partition->replica_sync.halted ? "stopped" : state,
             yard_pool_read_stats(partition->pool).threads,
             yard_outbox_holding(&partition->outbox, 0).total, yard_tally_total(&partition->tally),
             yard_cache_read_stats(partition->site.cache).bytes, replica.world_count,
             yard_id_format(replica.last, last_edit));
}

static bool beat(yard_duty *duty, yard_id_list held[YARD_QUEUES], bool is_leaving)
{
    yard_partition *partition = duty->partition;
    yard_outbox_list_held(&partition->outbox, duty->channel.generation, held);
    yard_replica_summary replica = yard_replica_summarise(&partition->replica_sync.replica);
    char description[DESCRIPTION_SIZE];
    describe(partition, replica, description);
    yard_heartbeat heartbeat = {.held = {held[YARD_URGENT].items, held[YARD_BULK].items},
                                .held_count = {held[YARD_URGENT].count, held[YARD_BULK].count},
                                .description = is_leaving ? NULL : description,
                                .applied = replica.last};
    yard_backlog backlog;
    bool ok =
        yard_member_beat(duty->channel.connection, &duty->channel.member, &heartbeat, &backlog);
    if (ok) {
        pthread_mutex_lock(&partition->lock);
        partition->backlog = backlog;
        pthread_mutex_unlock(&partition->lock);
    }
    return ok;
}

/* A demoted primary goes on taking writes for many seconds, so the sentinels decide. */
static bool is_still_primary(yard_duty *duty)
{
    if (!yard_connection_was_failed_over(duty->channel.connection))
        return true;
    yard_replica_sync_distrust(&duty->partition->replica_sync, &duty->channel,
                               "Sentinel names a new primary");
    return false;
}

void yard_run_heartbeat(yard_duty *duty)
{
    uint64_t interval_ms = duty->channel.member.lease_ms / BEATS_PER_LEASE;
    yard_id_list held[YARD_QUEUES] = {0};
    while (duty->partition->phase != YARD_STOPPING) {
        bool ok = yard_duty_connect(duty) && beat(duty, held, false) && yard_duty_set_clock(duty) &&
                  yard_redis_limits_read_policy(&duty->partition->redis_limits,
                                                duty->channel.connection) &&
                  is_still_primary(duty);
        yard_duty_report(duty, ok);
        if (ok)
            yard_duty_sleep(duty, interval_ms < LONGEST_BEAT_MS ? interval_ms : LONGEST_BEAT_MS);
    }
    if (yard_connection_is_open(duty->channel.connection))
        beat(duty, held, true);
    free(held[YARD_URGENT].items);
    free(held[YARD_BULK].items);
}
