/* Decides which edits a replica sync applies as it reads them, and keeps the others for the
 * replicator. */
#pragma once
#include "workers/runtime/sync/replica_apply.h"

/* These four are for the replicator, and take the lock. */

/* From now on slow edits are deferred. */
void yard_deferred_open(yard_replica_sync *self, yard_deferred_hooks hooks);

/* Applies the edits that are deferred by now, but soon stops beginning more once `until_ms` has
 * come, by yard_clock_ms. False if the connection failed, the generation ended or the replica sync
 * halted. */
bool yard_deferred_apply(yard_replica_sync *self, const yard_attachment *attachment,
                         uint64_t until_ms);

bool yard_deferred_has_any(yard_replica_sync *self);

/* Applies those that are left if it can, and otherwise lets the jobs that wait for them fail. */
void yard_deferred_close(yard_replica_sync *self, const yard_attachment *attachment);

/* The rest is for this folder, and needs the lock. */

/* Applies or defers each edit, and sets *taken to how many it did. If it defers any, it takes over
 * `page`, which holds their bytes, and leaves that empty. */
bool yard_edit_batch_take(yard_replica_sync *self, yard_edit_batch *batch, yard_entries *page,
                          size_t *taken);

/* Waits, without the lock, while the deferred edits take too much memory. */
void yard_deferred_await_room(yard_replica_sync *self, const yard_attachment *attachment);

/* Drops them. The replicator must not be applying one. */
void yard_deferred_clear(yard_replica_sync *self);
