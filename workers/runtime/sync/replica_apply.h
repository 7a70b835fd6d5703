/* Applies the edits that a replica sync has read, at once or deferred, and posts their replies. */
#pragma once
#include "queue/verdicts.h"
#include "workers/runtime/sync/replica_sync.h"

/* These three are for the replicator, and take the lock. */

/* From now on slow edits are deferred. `wake_jobs` is called when some have been applied. */
void yard_deferred_open(yard_replica_sync *self, void (*wake_jobs)(void *context), void *context);

/* Applies the edits that are deferred by now. False if the connection failed, the generation ended
 * or the replica sync halted. */
bool yard_deferred_apply(yard_replica_sync *self, const yard_attachment *attachment);

/* Applies those that are left if it can, and otherwise lets the jobs that wait for them fail. */
void yard_deferred_close(yard_replica_sync *self, const yard_attachment *attachment);

/* The rest is for this folder, and needs the lock. */

/* Edits that follow one another, and the verdicts of those that need one, once asked for. */
typedef struct {
    const yard_attachment *attachment;
    size_t count, verdict_count, next_verdict;
    yard_entry entries[YARD_LONGEST_PAGE];
    yard_edit_verdict verdicts[YARD_LONGEST_PAGE];
} yard_edit_batch;

static inline void yard_edit_batch_begin(yard_edit_batch *batch, const yard_attachment *attachment)
{
    batch->attachment = attachment;
    batch->count = batch->verdict_count = batch->next_verdict = 0;
}

/* Applies or defers each edit, and sets *taken to how many it did. If it defers any, it takes over
 * `page`, which holds their bytes, and leaves that empty. */
bool yard_edit_batch_take(yard_replica_sync *self, yard_edit_batch *batch, yard_entries *page,
                          size_t *taken);

/* Waits, without the lock, while the deferred edits take too much memory. */
void yard_deferred_await_room(yard_replica_sync *self);

/* Drops them. The replicator must not be applying one. */
void yard_deferred_clear(yard_replica_sync *self);
