/* Keeps a worker's replica of a partition equal to the edit log in Redis. Any thread may bring it
 * up to date, over its own attachment.
 *
 * The thread that reads an edit applies it, if that is quick. A slow one is deferred, with all that
 * follow it, and the replicator applies those without the lock. Meanwhile they are the replica's
 * pending edits (workers/replica/pending.h), so work on other worlds goes on.
 *
 * Redis can lose the end of the log, in a restart or a failover. So each read checks that what was
 * read last is still there. If it may not be, the current generation ends: the replica is loaded
 * afresh (replica_load.h), and jobs and replies of earlier generations are dropped. */
#pragma once
#include "workers/runtime/sync/replica_state.h"

void yard_replica_sync_init(yard_replica_sync *self, const char *partition,
                            const yard_logger *logger, struct yard_outbox *outbox);
void yard_replica_sync_destroy(yard_replica_sync *self);

/* These return false if the connection failed, the generation ended or the replica sync halted. */

yard_position yard_replica_sync_position(yard_replica_sync *self);

/* Queues a read of the edits that follow, so that it can share a round trip with a fetch. */
yard_position yard_replica_sync_ask(yard_replica_sync *self, yard_attachment *attachment);

/* Receives that, and goes on until every edit that Redis had by then is applied or deferred. */
bool yard_replica_sync_catch_up(yard_replica_sync *self, yard_attachment *attachment,
                                yard_position asked);

/* Tells Redis of the losses that have been found or have ended. */
bool yard_replica_sync_share_losses(yard_replica_sync *self, yard_attachment *attachment);

/* How long the next edit to apply has waited by Redis's `now_ms`, or 0. False if it has not read
 * the log lately, and so cannot tell. It takes no lock. */
bool yard_replica_sync_lag(const yard_replica_sync *self, uint64_t now_ms, uint64_t *lag_ms);

/* Stops serving for good, and logs where and why. */
void yard_replica_sync_halt(yard_replica_sync *self, const char *at, const char *why);

/* Ends the attachment's generation, if it is still the current one. */
void yard_replica_sync_invalidate(yard_replica_sync *self, const yard_attachment *attachment,
                                  const char *why);

/* The rest is for replica_load.c, and needs the lock. */

/* Takes every edit that Redis has. */
bool yard_replica_sync_read_to_end(yard_replica_sync *self, yard_attachment *attachment);
