/* The duty that applies edits as they come, creates configured worlds and writes checkpoints. */
#include <stdlib.h>
#include <string.h>

#include "workers/clock.h"
#include "workers/replica/checkpoint.h"
#include "workers/runtime/partition.h"

enum {
    UPKEEP_INTERVAL_MS = 200,
    CHECKPOINT_SHARE = 32, /* of a limited Redis, that settled edits may take */
    SHORTEST_AUDIT_MS = 1000,
    AUDITED_BYTES_PER_MS = 100,
};

typedef struct {
    yard_duty *duty;
    yard_mirror *mirror;
    yard_channel *channel;
    uint64_t next_upkeep_ms, audited_ms;
} follower;

static bool preload(const follower *self, const yard_preload *world)
{
    uint64_t now_ms = yard_site_now_us(&self->duty->partition->site) / 1000;
    pthread_mutex_lock(&self->mirror->lock);
    bool exists = yard_replica_current(&self->mirror->replica, world->name, now_ms).snapshot;
    /* At start a deleted world comes back. Later, only one that Redis has lost all record of. */
    yard_id seen =
        self->duty->partition->preloaded_generation ? (yard_id){0} : self->mirror->replica.last;
    pthread_mutex_unlock(&self->mirror->lock);
    if (exists)
        return true;
    yard_bytes cells = {(const char *)world->terrain, world->cell_count};
    bool added;
    bool ok = yard_edits_preload(self->channel->link, world->name, seen, yard_bytes_of(world->body),
                                 cells, &added);
    if (added)
        yard_log(self->mirror->logger, YARD_LOG_INFO, "loaded a world", "partition",
                 world->partition, "world", world->name, NULL);
    return ok;
}

static bool preload_all(const follower *self)
{
    const yard_worker_options *options = self->duty->partition->options;
    if (self->duty->partition->preloaded_generation == self->channel->generation)
        return true;
    for (size_t i = 0; i < options->preload_count; i++)
        if (strcmp(options->preloads[i].partition, self->mirror->partition) == 0 &&
            !preload(self, &options->preloads[i]))
            return false;
    self->duty->partition->preloaded_generation = self->channel->generation;
    return true;
}

/* With the mirror's lock. Waiting until the edits outweigh the last checkpoint keeps the work of
 * writing them in proportion to the edits. */
static bool checkpoint_is_due(const follower *self)
{
    const yard_mirror *mirror = self->mirror;
    uint64_t enough = self->duty->partition->options->checkpoint_bytes;
    if (enough > self->channel->redis_memory / CHECKPOINT_SHARE)
        enough = self->channel->redis_memory / CHECKPOINT_SHARE;
    if (enough < mirror->ledger.checkpoint_size)
        enough = mirror->ledger.checkpoint_size;
    return self->channel->generation == mirror->generation && !mirror->halted &&
           mirror->replica.settled_bytes >= mirror->ledger.checkpoint_total + enough;
}

static bool write_checkpoint(const follower *self)
{
    yard_checkpoint checkpoint = {0};
    pthread_mutex_lock(&self->mirror->lock);
    bool is_taken =
        checkpoint_is_due(self) && yard_checkpoint_take(&self->mirror->replica, &checkpoint);
    pthread_mutex_unlock(&self->mirror->lock);
    yard_archive bytes = {0};
    bool stored = false;
    bool ok = !is_taken || !yard_checkpoint_encode(&checkpoint, &bytes) ||
              yard_checkpoint_write(self->channel->link, &self->channel->member, checkpoint.at,
                                    checkpoint.entry_bytes,
                                    (yard_bytes){(const char *)bytes.items, bytes.count}, &stored);
    if (ok && stored) {
        char at[YARD_ID_TEXT_SIZE];
        self->duty->partition->tally.checkpoints++;
        yard_log(self->mirror->logger, YARD_LOG_INFO, "wrote a checkpoint", "partition",
                 self->mirror->partition, "at", yard_id_format(checkpoint.at, at), "bytes",
                 yard_log_number(bytes.count).text, NULL);
    }
    free(bytes.items);
    yard_checkpoint_clear(&checkpoint);
    return ok;
}

/* Looks for a last edit that is too large for every fetch to ask for, the less often the larger. */
static bool audit(follower *self, yard_position position, uint64_t now_ms)
{
    if (now_ms - self->audited_ms < SHORTEST_AUDIT_MS + position.last_size / AUDITED_BYTES_PER_MS)
        return true;
    self->audited_ms = now_ms;
    bool is_lost;
    if (!yard_edits_have_lost(self->channel->link, position.last, &is_lost))
        return false;
    if (is_lost)
        yard_mirror_distrust(self->mirror, self->channel, "Redis has lost edits");
    return !is_lost;
}

/* Settling by the clock lets a partition be trimmed even when Redis is too full to take edits. */
static bool keep_house(follower *self)
{
    uint64_t now_ms = yard_clock_ms();
    if (now_ms < self->next_upkeep_ms)
        return true;
    self->next_upkeep_ms = now_ms + UPKEEP_INTERVAL_MS;
    yard_mirror *mirror = self->mirror;
    pthread_mutex_lock(&mirror->lock);
    yard_replica_settle(&mirror->replica, yard_site_now_us(&self->duty->partition->site) / 1000);
    bool is_due = checkpoint_is_due(self);
    yard_position position = mirror->position;
    pthread_mutex_unlock(&mirror->lock);

    bool granted = false;
    return audit(self, position, now_ms) &&
           (!is_due ||
            yard_checkpoint_begin(self->channel->link, &self->channel->member, &granted)) &&
           (!granted || write_checkpoint(self));
}

void yard_run_follower(yard_duty *duty)
{
    yard_partition *partition = duty->partition;
    follower self = {duty, &partition->mirror, &duty->channel, .audited_ms = yard_clock_ms()};
    while (partition->phase == YARD_SERVING && !self.mirror->halted)
        yard_duty_report(duty, yard_duty_connect(duty) && preload_all(&self) &&
                                   yard_mirror_follow(self.mirror, self.channel, YARD_BLOCK_MS) &&
                                   keep_house(&self));
}
