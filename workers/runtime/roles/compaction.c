#include "workers/runtime/roles/compaction.h"

#include <stdlib.h>

#include "maps/base/clock.h"
#include "workers/runtime/base/redis_shares.h"

enum {
    WORTHWHILE_SHARE = 32, /* of a limited Redis: less than this is not worth freeing early */
    KEPT_PARTS = 2,        /* a log that outgrows its share is cut to one such part of it */
    EXPIRY_MARGIN_MS = 1000,
    /* The rates at which early checkpoints may be written. */
    FULL_BYTES_PER_MS = 10000,
    CROWDED_BYTES_PER_MS = 1000,
    ROOMY_BYTES_PER_MS = 100,
    MIN_INTERVAL_MS = 1000,
    /* A checkpoint is held until it is this many histories old, up to a limit, or until the edits
     * that have been settled since are this many times `checkpoint_bytes`. */
    HELD_HISTORIES = 10,
    MAX_HELD_MS = 600 * 1000,
    HELD_LOG_FACTOR = 8,
    /* The log has that much on each side of a held checkpoint, and the rest is to spare. */
    MAX_HELD_LOGS = 3,
};

static uint64_t redis_now_ms(const yard_compaction *self)
{
    return yard_site_now_us(&self->role->partition->site) / 1000;
}

static bool is_full(const yard_compaction *self)
{
    return self->max_memory && self->used_memory >= self->max_memory - self->max_memory / 16;
}

static bool is_half_full(const yard_compaction *self)
{
    return self->max_memory && self->used_memory >= self->max_memory / 2;
}

static bool is_worth_freeing(const yard_compaction *self, uint64_t bytes)
{
    return self->max_memory && bytes >= self->max_memory / WORTHWHILE_SHARE;
}

/* The functions from here to `is_ready` need the replica sync's lock. */
static uint64_t untrimmed_bytes(const yard_replica_sync *replica_sync)
{
    uint64_t trimmed = replica_sync->log_position.checkpoint_total;
    return replica_sync->replica.settled_bytes > trimmed
               ? replica_sync->replica.settled_bytes - trimmed
               : 0;
}

static bool may_have_shrunk(const yard_compaction *self)
{
    const yard_replica_sync *replica_sync = &self->role->partition->replica_sync;
    return is_worth_freeing(self, replica_sync->log_position.checkpoint_size) &&
           yard_id_compare(replica_sync->replica.last_removal,
                           replica_sync->log_position.checkpoint) > 0;
}

/* In a limited Redis, a few small edits can be all that keeps a large checkpoint in place. */
static bool is_due_early(const yard_compaction *self)
{
    const yard_replica_sync *replica_sync = &self->role->partition->replica_sync;
    uint64_t size = replica_sync->log_position.checkpoint_size;
    if (self->is_over_share && is_worth_freeing(self, KEPT_PARTS * untrimmed_bytes(replica_sync)))
        return yard_clock_ms() - self->checkpoint_ms >= size / FULL_BYTES_PER_MS;
    bool is_crowded =
        is_half_full(self) && is_worth_freeing(self, size + untrimmed_bytes(replica_sync));
    if (!is_crowded && !may_have_shrunk(self))
        return false;
    uint64_t rate = is_crowded ? CROWDED_BYTES_PER_MS : ROOMY_BYTES_PER_MS;
    uint64_t interval_ms = MIN_INTERVAL_MS + size / (is_full(self) ? FULL_BYTES_PER_MS : rate);
    return !self->checkpoint_ms || yard_clock_ms() - self->checkpoint_ms >= interval_ms;
}

/* Waiting until the edits outweigh the last checkpoint keeps the work of writing them in proportion
 * to the edits. */
static bool is_due(const yard_compaction *self)
{
    const yard_replica_sync *replica_sync = &self->role->partition->replica_sync;
    const yard_replica *replica = &replica_sync->replica;
    int progress = yard_id_compare(replica->settled, replica_sync->log_position.checkpoint);
    if (self->role->attachment.generation != replica_sync->generation || replica_sync->halted ||
        progress < 0 || yard_uploads_span(replica->uploads, replica->settled))
        return false;
    uint64_t bytes = untrimmed_bytes(replica_sync);
    bool is_enough =
        bytes >= self->role->partition->options->checkpoint_bytes || is_worth_freeing(self, bytes);
    return self->lacks_checkpoint ||
           (progress > 0 && ((is_enough && bytes >= replica_sync->log_position.checkpoint_size) ||
                             is_due_early(self)));
}

/* False if memory ran out. */
static bool take(const yard_replica *replica, yard_checkpoint *checkpoint, bool *ends_large)
{
    *ends_large = replica->settled_entry_size > YARD_REREAD_BYTES;
    return yard_checkpoint_take(replica, checkpoint);
}

/* Whether old edits may stay in Redis for a while. The worlds that a held checkpoint keeps alive
 * take a worker's memory, so a large partition holds none. Nor does one with a long log, or workers
 * that each stopped before writing theirs would let it grow for ever. */
static bool may_hold(const yard_compaction *self)
{
    const yard_partition *partition = self->role->partition;
    uint64_t held_bytes = HELD_LOG_FACTOR * partition->options->checkpoint_bytes;
    return !self->lacks_checkpoint && !self->is_over_share && !is_half_full(self) &&
           !may_have_shrunk(self) &&
           partition->replica_sync.log_position.checkpoint_size < held_bytes &&
           untrimmed_bytes(&partition->replica_sync) < MAX_HELD_LOGS * held_bytes;
}

static bool is_recent(const yard_compaction *self, yard_id edit)
{
    int64_t history_ms = self->role->partition->replica_sync.replica.limits.history_ms;
    int64_t held_ms =
        history_ms < MAX_HELD_MS / HELD_HISTORIES ? HELD_HISTORIES * history_ms : MAX_HELD_MS;
    return redis_now_ms(self) < edit.ms + (uint64_t)held_ms;
}

/* For a checkpoint that is due and may be held: whether to write it now. It takes one to hold. */
static bool is_ready(yard_compaction *self)
{
    const yard_partition *partition = self->role->partition;
    const yard_replica *replica = &partition->replica_sync.replica;
    if (yard_id_is_set(self->held.at))
        return !is_recent(self, self->held.at) ||
               replica->settled_bytes - self->held.entry_bytes >=
                   HELD_LOG_FACTOR * partition->options->checkpoint_bytes;
    /* A history that its bytes have cut short belongs to a partition that is too busy for more. */
    bool is_cut_short =
        redis_now_ms(self) < replica->settled.ms + (uint64_t)replica->limits.history_ms / 2;
    if (is_cut_short || !is_recent(self, replica->settled))
        return true;
    if (take(replica, &self->held, &self->held_ends_large))
        return false;
    yard_checkpoint_clear(&self->held);
    self->held = (yard_checkpoint){0};
    return true;
}

/* The caller clears it, without the lock. */
static yard_checkpoint give_up_held(yard_compaction *self)
{
    yard_checkpoint held = self->held;
    self->held = (yard_checkpoint){0};
    return held;
}

void yard_compaction_clear(yard_compaction *self)
{
    yard_checkpoint_clear(&self->held);
    *self = (yard_compaction){0};
}

/* The one that is held, or else the settled state. */
static bool write_checkpoint(yard_compaction *self)
{
    yard_replica_sync *replica_sync = &self->role->partition->replica_sync;
    yard_attachment *attachment = &self->role->attachment;
    bool ends_large = self->held_ends_large;
    yard_checkpoint checkpoint = give_up_held(self);
    pthread_mutex_lock(&replica_sync->lock);
    bool is_taken = is_due(self) && (yard_id_is_set(checkpoint.at) ||
                                     take(&replica_sync->replica, &checkpoint, &ends_large));
    pthread_mutex_unlock(&replica_sync->lock);
    yard_checkpoint_place place = {checkpoint.at, checkpoint.entry_bytes, ends_large};
    yard_archive bytes = {0};
    bool stored = false;
    /* Once the edit that ended a loss is trimmed, no worker could tell that it is over. */
    bool ok =
        !is_taken || !yard_checkpoint_encode(&checkpoint, &bytes) ||
        (yard_replica_sync_share_losses(replica_sync, attachment) &&
         yard_checkpoint_write(attachment->connection, &attachment->registration, place,
                               (yard_bytes){(const char *)bytes.items, bytes.count}, &stored));
    self->checkpoint_ms = yard_clock_ms();
    self->lacks_checkpoint = false;
    if (ok && stored) {
        char at[YARD_ID_TEXT_SIZE];
        self->used_memory = 0; /* until it is observed again */
        self->role->partition->counters.checkpoints++;
        yard_log(replica_sync->logger, YARD_LOG_INFO, "wrote a checkpoint", "partition",
                 replica_sync->partition, "at", yard_id_format(checkpoint.at, at), "bytes",
                 yard_log_number(bytes.count).text, NULL);
    }
    free(bytes.items);
    yard_checkpoint_clear(&checkpoint);
    return ok;
}

static uint64_t applied_bytes(const yard_replica *replica)
{
    return replica->settled_bytes + replica->unsettled_bytes;
}

/* With the replica sync's lock. Only answered edits can be trimmed, and the newest are kept so that
 * a worker that is a little behind need not load the partition again. */
static void fit_share(yard_compaction *self, yard_garbage *garbage)
{
    yard_partition *partition = self->role->partition;
    yard_replica_sync *replica_sync = &partition->replica_sync;
    uint64_t bytes = untrimmed_bytes(replica_sync) + replica_sync->replica.unsettled_bytes;
    uint64_t share = yard_redis_log_share(&partition->redis_limits, bytes);
    self->is_over_share = bytes > share;
    if (self->is_over_share)
        yard_replica_shorten_history(&replica_sync->replica, share / KEPT_PARTS,
                                     replica_sync->position.answered, garbage);
}

/* Since the last run. A reload may have taken some back. */
static uint64_t new_bytes(const yard_compaction *self)
{
    yard_replica_sync *replica_sync = &self->role->partition->replica_sync;
    pthread_mutex_lock(&replica_sync->lock);
    uint64_t bytes = applied_bytes(&replica_sync->replica);
    pthread_mutex_unlock(&replica_sync->lock);
    return bytes > self->applied_bytes ? bytes - self->applied_bytes : 0;
}

bool yard_compaction_is_pressing(yard_compaction *self)
{
    return self->max_memory && is_worth_freeing(self, new_bytes(self));
}

bool yard_compaction_run(yard_compaction *self)
{
    yard_replica_sync *replica_sync = &self->role->partition->replica_sync;
    yard_attachment *attachment = &self->role->attachment;
    if (!yard_redis_limits_note_growth(&self->role->partition->redis_limits, attachment->connection,
                                       new_bytes(self)))
        return false;
    pthread_mutex_lock(&replica_sync->lock);
    self->applied_bytes = applied_bytes(&replica_sync->replica);
    bool is_superseded =
        yard_id_compare(self->checkpoint, replica_sync->log_position.checkpoint) != 0;
    if (is_superseded) {
        if (yard_id_is_set(self->checkpoint))
            self->checkpoint_ms = yard_clock_ms();
        self->checkpoint = replica_sync->log_position.checkpoint;
    }
    /* Old versions matter less than a Redis that takes requests. */
    bool drops_history =
        is_full(self) &&
        (may_have_shrunk(self) || is_worth_freeing(self, replica_sync->replica.history_bytes));
    yard_garbage garbage = {0};
    yard_replica_settle_into(&replica_sync->replica,
                             drops_history ? UINT64_MAX : redis_now_ms(self), &garbage);
    fit_share(self, &garbage);
    yard_checkpoint dropped = {0};
    if (is_superseded || !may_hold(self))
        dropped = give_up_held(self);
    bool was_holding = yard_id_is_set(self->held.at);
    bool is_wanted = is_due(self) && (!may_hold(self) || is_ready(self));
    pthread_mutex_unlock(&replica_sync->lock);
    char at[YARD_ID_TEXT_SIZE];
    if (!was_holding && yard_id_is_set(self->held.at))
        yard_log(replica_sync->logger, YARD_LOG_INFO, "took a checkpoint, to write later",
                 "partition", replica_sync->partition, "at", yard_id_format(self->held.at, at),
                 NULL);
    yard_checkpoint_clear(&dropped);
    yard_garbage_clear(&garbage);
    bool granted = false;
    return (!is_wanted ||
            yard_checkpoint_begin(attachment->connection, &attachment->registration, &granted)) &&
           (!granted || write_checkpoint(self));
}

/* With the replica sync's lock: whether something could be freed if only another edit came. */
static bool needs_edit(yard_compaction *self)
{
    const yard_replica_sync *replica_sync = &self->role->partition->replica_sync;
    const yard_replica *replica = &replica_sync->replica;
    uint64_t expiry_ms = yard_uploads_next_expiry(replica->uploads);
    if (is_worth_freeing(self, replica_sync->log_position.checkpoint_size) &&
        replica->next_expiry_ms < expiry_ms)
        expiry_ms = replica->next_expiry_ms;
    uint64_t past_ms = redis_now_ms(self) - EXPIRY_MARGIN_MS;
    if (expiry_ms < past_ms && replica->last.ms < past_ms)
        return true;
    /* A worker of level 1 leaves the checkpoint's own edit in the stream, however large. */
    bool may_hold_last = is_full(self) && !self->has_advanced_when_full &&
                         yard_id_is_set(replica->last) &&
                         replica_sync->position.last_size == SIZE_MAX;
    self->has_advanced_when_full |= may_hold_last;
    return may_hold_last;
}

bool yard_compaction_observe(yard_compaction *self, const yard_server *server)
{
    yard_replica_sync *replica_sync = &self->role->partition->replica_sync;
    yard_connection *connection = self->role->attachment.connection;
    self->max_memory = server->max_memory;
    self->used_memory = server->used_memory;
    pthread_mutex_lock(&replica_sync->lock);
    bool must_advance = needs_edit(self);
    bool must_exist = yard_id_is_set(replica_sync->log_position.checkpoint);
    pthread_mutex_unlock(&replica_sync->lock);
    bool exists = true;
    bool ok = (!must_advance || yard_edits_advance(connection)) &&
              (!must_exist || yard_checkpoint_exists(connection, &exists));
    self->lacks_checkpoint = ok && !exists;
    return ok;
}
