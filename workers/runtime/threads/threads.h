/* The threads that serve a partition. Each has its own connection, so that none waits behind
 * another's blocking read, and its own file, which describes it.
 *
 *   two consumers         fetch from `jobs` and `bulk`, and take over the jobs of dead workers
 *   the replicator        applies edits as they come, and writes checkpoints
 *   the reply sender      sends replies, in batches
 *   the heartbeat thread  renews leases, and tells Redis that this worker is alive
 *   the syncer            holds back the replies to edits until an embedded Redis has them on disk
 *
 * The threads that search belong to the worker, not to a partition: see dispatch/pool.h. */
#pragma once
#include "workers/runtime/partition.h"

void yard_run_consumer(yard_thread *thread);
void yard_run_replicator(yard_thread *thread);
void yard_run_reply_sender(yard_thread *thread);
void yard_run_heartbeat(yard_thread *thread);
void yard_run_syncer(yard_thread *thread);

/* The rest is in reply_sender.c. */

/* A sending thread's loop. `run_round` sends what it can of the batch, and false is a failure. */
void yard_run_sender(yard_thread *thread, yard_sender sender,
                     bool (*run_round)(yard_thread *thread, yard_reply_batch *batch));

/* Sends the replies of up to YARD_MAX_OUTCOMES concluded jobs of one queue, and counts them. */
bool yard_thread_send_replies(yard_thread *thread, yard_claimed_job_list *list);

/* Sends and drops the first YARD_MAX_OUTCOMES of the replies to edits. Those of a later generation
 * wait until the attachment has joined it. */
bool yard_thread_send_edit_replies(yard_thread *thread, yard_reply_batch *batch);
