/* The duty that applies edits as they come, and looks after what the partition keeps in Redis. */
#include <string.h>

#include "workers/clock.h"
#include "workers/replica/losses.h"
#include "workers/runtime/compaction.h"
#include "workers/runtime/preloading.h"

enum {
    UPKEEP_INTERVAL_MS = 200,
    INSPECTION_INTERVAL_MS = 1000,
    SHORTEST_AUDIT_MS = 1000,
    AUDITED_BYTES_PER_MS = 100,
    /* How many losses of worlds that are gone are kept for other workers' settings, and how long.
     */
    ABSENT_LOSSES = 10000,
    ABSENT_LOSS_MS = 3600 * 1000,
};

typedef struct {
    yard_duty *duty;
    yard_mirror *mirror;
    yard_channel *channel;
    yard_preloading preloading;
    yard_compaction compaction;
    uint64_t next_upkeep_ms, next_inspection_ms, next_forgetting_ms, audited_ms;
} follower;

static bool is_configured(const void *context, const char *world)
{
    const yard_partition *partition = context;
    for (size_t i = 0; i < partition->options->preload_count; i++)
        if (strcmp(partition->options->preloads[i].name, world) == 0)
            return true;
    return false;
}

static void limit_absent_losses(follower *self, size_t max_kept)
{
    pthread_mutex_lock(&self->mirror->lock);
    yard_losses_limit_absent(&self->mirror->replica, max_kept, is_configured,
                             self->duty->partition);
    pthread_mutex_unlock(&self->mirror->lock);
    self->next_forgetting_ms = yard_clock_ms() + ABSENT_LOSS_MS;
}

/* Losses go first, so that no worker sees a configured world come back without its loss. */
static bool begin_generation(follower *self)
{
    yard_partition *partition = self->duty->partition;
    if (partition->preloaded_generation == self->channel->generation)
        return true;
    limit_absent_losses(self, ABSENT_LOSSES);
    if (!yard_mirror_share_losses(self->mirror, self->channel) ||
        !yard_preloading_begin(&self->preloading))
        return false;
    self->compaction = (yard_compaction){.duty = self->duty};
    self->next_inspection_ms = 0;
    partition->preloaded_generation = self->channel->generation;
    return true;
}

/* Looks for a last edit that is too large for every fetch to ask for, the less often the larger. */
static bool audit(follower *self, uint64_t now_ms)
{
    pthread_mutex_lock(&self->mirror->lock);
    yard_position position = self->mirror->position;
    pthread_mutex_unlock(&self->mirror->lock);
    if (now_ms - self->audited_ms < SHORTEST_AUDIT_MS + position.last_size / AUDITED_BYTES_PER_MS)
        return true;
    self->audited_ms = now_ms;
    bool is_lost;
    if (!yard_edits_have_lost(self->channel->connection, position.last, &is_lost))
        return false;
    if (is_lost)
        yard_mirror_distrust(self->mirror, self->channel, "Redis has lost edits");
    return !is_lost;
}

/* Redis's settings can change while it runs. */
static bool inspect(follower *self, uint64_t now_ms)
{
    if (now_ms < self->next_inspection_ms)
        return true;
    self->next_inspection_ms = now_ms + INSPECTION_INTERVAL_MS;
    if (now_ms >= self->next_forgetting_ms)
        limit_absent_losses(self, 0);
    yard_server server;
    if (!yard_connection_inspect(self->channel->connection, &server))
        return false;
    if (server.evicts_any_key) {
        yard_mirror_distrust(self->mirror, self->channel, "Redis may now evict any key");
        return false;
    }
    return yard_compaction_observe(&self->compaction, &server);
}

static bool keep_house(follower *self)
{
    uint64_t now_ms = yard_clock_ms();
    if (now_ms < self->next_upkeep_ms)
        return true;
    self->next_upkeep_ms = now_ms + UPKEEP_INTERVAL_MS;
    return audit(self, now_ms) && inspect(self, now_ms) &&
           yard_preloading_go_on(&self->preloading) && yard_compaction_run(&self->compaction);
}

void yard_run_follower(yard_duty *duty)
{
    yard_partition *partition = duty->partition;
    follower self = {duty, &partition->mirror, &duty->channel, .audited_ms = yard_clock_ms()};
    if (!yard_preloading_init(&self.preloading, duty))
        yard_mirror_halt(self.mirror, "the configured worlds", "the worker ran out of memory");
    while (partition->phase == YARD_SERVING && !self.mirror->halted)
        yard_duty_report(duty, yard_duty_connect(duty) && begin_generation(&self) &&
                                   yard_mirror_follow(self.mirror, self.channel, YARD_BLOCK_MS) &&
                                   yard_mirror_share_losses(self.mirror, self.channel) &&
                                   keep_house(&self));
    yard_preloading_destroy(&self.preloading);
}
