/* The replicator. It applies the slow edits that the consumers have deferred.
 *
 * It also does the partition's upkeep. After each load of the replica it stores any losses that the
 * load found and creates the worlds of the settings (preloading.h), and the consumers wait for
 * that. Then from time to time it checks that Redis still has the last edit and is still safely
 * configured, and writes a checkpoint if one is due (compaction.h). */
#include <string.h>
#include <sys/param.h>

#include "maps/base/clock.h"
#include "workers/replica/losses.h"
#include "workers/runtime/roles/compaction.h"
#include "workers/runtime/roles/preloading.h"
#include "workers/runtime/roles/roles.h"
#include "workers/runtime/sync/replica_defer.h"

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
    yard_role *role;
    yard_replica_sync *replica_sync;
    yard_attachment *attachment;
    yard_preloading preloading;
    yard_compaction compaction;
    uint64_t next_upkeep_ms, next_inspection_ms, next_forgetting_ms, audited_ms;
} replicator;

static bool is_configured(const void *context, const char *world)
{
    const yard_partition *partition = context;
    for (size_t i = 0; i < partition->options->preload_count; i++)
        if (strcmp(partition->options->preloads[i].name, world) == 0)
            return true;
    return false;
}

static void limit_absent_losses(replicator *self, size_t max_kept)
{
    pthread_mutex_lock(&self->replica_sync->lock);
    yard_losses_limit_absent(&self->replica_sync->replica, max_kept, is_configured,
                             self->role->partition);
    pthread_mutex_unlock(&self->replica_sync->lock);
    self->next_forgetting_ms = yard_clock_ms() + ABSENT_LOSS_MS;
}

/* Losses go first, so that no worker sees a configured world come back without its loss. */
static bool begin_generation(replicator *self)
{
    yard_partition *partition = self->role->partition;
    if (partition->preloaded_generation == self->attachment->generation)
        return true;
    limit_absent_losses(self, ABSENT_LOSSES);
    if (!yard_replica_sync_share_losses(self->replica_sync, self->attachment) ||
        !yard_preloading_begin(&self->preloading))
        return false;
    yard_compaction_clear(&self->compaction);
    self->compaction.role = self->role;
    self->next_inspection_ms = 0;
    partition->preloaded_generation = self->attachment->generation;
    yard_partition_wake_consumers(partition);
    return true;
}

/* Looks for a last edit that is too large for every fetch to ask for, the less often the larger. */
static bool audit(replicator *self, uint64_t now_ms)
{
    yard_position position = yard_replica_sync_position(self->replica_sync);
    if (now_ms - self->audited_ms < SHORTEST_AUDIT_MS + position.last_size / AUDITED_BYTES_PER_MS)
        return true;
    self->audited_ms = now_ms;
    bool is_lost;
    if (!yard_edits_have_lost(self->attachment->connection, position.last, &is_lost))
        return false;
    if (is_lost)
        yard_replica_sync_invalidate(self->replica_sync, self->attachment, "Redis has lost edits");
    return !is_lost;
}

/* Redis's settings can change while it runs. */
static bool inspect(replicator *self, uint64_t now_ms)
{
    if (now_ms < self->next_inspection_ms)
        return true;
    self->next_inspection_ms = now_ms + INSPECTION_INTERVAL_MS;
    if (now_ms >= self->next_forgetting_ms)
        limit_absent_losses(self, 0);
    yard_server server;
    if (!yard_connection_inspect(self->attachment->connection, &server))
        return false;
    if (server.evicts_any_key) {
        yard_replica_sync_invalidate(self->replica_sync, self->attachment,
                                     "Redis may now evict any key");
        return false;
    }
    return yard_compaction_observe(&self->compaction, &server);
}

static bool run_upkeep(replicator *self)
{
    uint64_t now_ms = yard_clock_ms();
    if (now_ms < self->next_upkeep_ms && !yard_compaction_is_pressing(&self->compaction))
        return true;
    self->next_upkeep_ms = now_ms + UPKEEP_INTERVAL_MS;
    return audit(self, now_ms) && inspect(self, now_ms) &&
           yard_preloading_retry(&self->preloading) && yard_compaction_run(&self->compaction);
}

static void wake_replicator(void *context)
{
    yard_partition *partition = context;
    yard_role_wake(&partition->roles[YARD_REPLICATOR]);
}

static void wake_jobs(void *context)
{
    const yard_partition *partition = context;
    yard_pool_wake(partition->pool);
}

static void begin(replicator *self, yard_role *role)
{
    yard_partition *partition = role->partition;
    *self = (replicator){role, &partition->replica_sync, &role->attachment,
                         .audited_ms = yard_clock_ms()};
    if (!yard_preloading_init(&self->preloading, role))
        yard_replica_sync_halt(self->replica_sync, "the configured worlds",
                               "the worker ran out of memory");
    yard_deferred_open(self->replica_sync, (yard_deferred_hooks){self->attachment, wake_replicator,
                                                                 wake_jobs, partition});
}

static bool run_round(yard_role *role)
{
    replicator *self = role->state;
    if (!self->role)
        begin(self, role);
    if (role->partition->phase != YARD_SERVING || self->replica_sync->halted) {
        yard_deferred_close(self->replica_sync, self->attachment);
        yard_preloading_destroy(&self->preloading);
        yard_compaction_clear(&self->compaction);
        return false;
    }
    uint64_t upkeep_ms = self->next_upkeep_ms;
    bool ok = yard_role_connect(role) && begin_generation(self) &&
              yard_deferred_apply(self->replica_sync, self->attachment, self->next_upkeep_ms) &&
              yard_replica_sync_share_losses(self->replica_sync, self->attachment) &&
              run_upkeep(self);
    /* Edits wake it, so after an upkeep there is only the next inspection to wait for. */
    uint64_t due_ms = self->next_upkeep_ms == upkeep_ms
                          ? upkeep_ms
                          : MAX(self->next_upkeep_ms, self->next_inspection_ms);
    uint64_t now_ms = yard_clock_ms();
    if (now_ms < due_ms && !yard_deferred_has_any(self->replica_sync))
        yard_role_rest(role, due_ms - now_ms);
    yard_role_report(role, ok);
    return true;
}

const yard_role_type yard_replicator_role = {sizeof(replicator), run_round};
