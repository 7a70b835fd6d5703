/* The roles that serve a partition. Each has its own file, which describes it. They share the
 * worker's service threads and sockets with those of the other partitions (partition.h).
 *
 *   two consumers     fetch from `jobs` and `bulk`, read edits, and take over dead workers' jobs
 *   the replicator    applies slow edits, and writes checkpoints
 *   the reply sender  sends replies, in batches
 *   the heartbeat     renews leases, and tells Redis that this worker is alive
 *   the syncer        holds back the replies to edits until an embedded Redis has them on disk
 *
 * The threads that search are others: see dispatch/pool.h. */
#pragma once
#include "workers/runtime/partition.h"

extern const yard_role_type yard_consumer_role, yard_replicator_role, yard_reply_sender_role,
    yard_heartbeat_role, yard_syncer_role;

/* Frees the calling thread's memory for the searches that consumers run themselves. */
void yard_consumer_free_scratch(void);

/* The rest is in reply_sender.c. */

/* A round of a role whose state is a yard_reply_batch. `send` sends what it can of that, and false
 * from it is a failure. */
bool yard_run_sender(yard_role *role, yard_sender sender,
                     bool (*send)(yard_role *role, yard_reply_batch *batch));

/* Sends the replies of up to YARD_MAX_OUTCOMES concluded jobs of one queue, and counts them. */
bool yard_role_send_replies(yard_role *role, yard_claimed_job_list *list);

/* Sends and drops the first YARD_MAX_OUTCOMES of the replies to edits. Those of a later generation
 * wait until the attachment has joined it. */
bool yard_role_send_edit_replies(yard_role *role, yard_reply_batch *batch);
