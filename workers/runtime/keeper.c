#include <stdlib.h>

#include "workers/runtime/partition.h"

enum { BEATS_PER_LEASE = 5, LONGEST_BEAT_MS = 500 };

/* What `pathyard status` shows of this worker. The caller frees it. */
static char *describe(yard_partition *partition, yard_replica_summary replica)
{
    char last_edit[YARD_ID_TEXT_SIZE];
    yard_holding holding = yard_outbox_holding(&partition->outbox, 0);
    size_t in_hand = holding.count[YARD_URGENT] + holding.count[YARD_BULK];
    json_t *description = json_pack(
        "{s:s,s:s,s:I,s:I,s:I,s:I,s:I,s:s}", "release", PATHYARD_VERSION, "state",
        partition->mirror.halted           ? "stopped"
        : partition->phase == YARD_SERVING ? "serving"
                                           : "draining",
        "threads", (json_int_t)yard_pool_read_stats(partition->pool).threads, "jobs_in_hand",
        (json_int_t)in_hand, "jobs_done", (json_int_t)yard_tally_total(&partition->tally),
        "cache_bytes", (json_int_t)yard_cache_read_stats(partition->site.cache).bytes, "worlds",
        (json_int_t)replica.world_count, "last_edit", yard_id_format(replica.last, last_edit));
    char *text = json_dumps(description, JSON_COMPACT);
    json_decref(description);
    return text;
}

static bool beat(yard_duty *duty, yard_id_list held[YARD_QUEUES], bool is_leaving)
{
    yard_partition *partition = duty->partition;
    yard_outbox_list_held(&partition->outbox, duty->channel.generation, held);
    yard_replica_summary replica = yard_replica_summarise(&partition->mirror.replica);
    char *description = is_leaving ? NULL : describe(partition, replica);
    yard_heartbeat heartbeat = {.held = {held[YARD_URGENT].items, held[YARD_BULK].items},
                                .held_count = {held[YARD_URGENT].count, held[YARD_BULK].count},
                                .description = description,
                                .applied = replica.last};
    yard_backlog backlog;
    bool ok = yard_member_beat(duty->channel.link, &duty->channel.member, &heartbeat, &backlog);
    free(description);
    if (ok) {
        pthread_mutex_lock(&partition->lock);
        partition->backlog = backlog;
        pthread_mutex_unlock(&partition->lock);
    }
    return ok;
}

/* A primary that was failed over goes on taking writes for many seconds, so the sentinels decide.
 */
static bool is_still_primary(yard_duty *duty)
{
    if (!yard_link_was_failed_over(duty->channel.link))
        return true;
    yard_mirror_distrust(&duty->partition->mirror, &duty->channel, "Sentinel names a new primary");
    return false;
}

void yard_run_keeper(yard_duty *duty)
{
    uint64_t interval_ms = duty->channel.member.lease_ms / BEATS_PER_LEASE;
    yard_id_list held[YARD_QUEUES] = {0};
    while (duty->partition->phase != YARD_STOPPING) {
        bool ok = yard_duty_connect(duty) && beat(duty, held, false) && yard_duty_set_clock(duty) &&
                  is_still_primary(duty);
        yard_duty_report(duty, ok);
        if (ok)
            yard_duty_sleep(duty, interval_ms < LONGEST_BEAT_MS ? interval_ms : LONGEST_BEAT_MS);
    }
    if (yard_link_is_open(duty->channel.link))
        beat(duty, held, true);
    free(held[YARD_URGENT].items);
    free(held[YARD_BULK].items);
}
