/* One partition as a worker serves it. These threads do, each with its own connection, so that
 * none waits behind another's blocking read:
 *
 *   two consumers   fetch from `jobs` and `bulk`, and take over the jobs of dead workers
 *   the replicator  applies edits as they come, and writes checkpoints
 *   the reply sender   sends replies
 *   the heartbeat thread    renews leases, and watches the clock, the eviction policy and the
 * sentinels the syncer    only on a unix socket: sends edits' replies, once an embedded Redis has
 * the edits on disk
 */
#pragma once
#include "workers/runtime/base/aof.h"
#include "workers/runtime/dispatch/outbox.h"
#include "workers/runtime/dispatch/pool.h"
#include "workers/runtime/metrics.h"
#include "workers/runtime/sync/redis_store.h"
#include "workers/runtime/sync/replica_sync.h"
#include "workers/runtime/worker.h"

/* How long any of them blocks before it looks up, which bounds how long stopping takes. */
enum { YARD_BLOCK_MS = 200 };

typedef enum { YARD_SERVING, YARD_DRAINING, YARD_STOPPING } yard_phase;

typedef struct yard_thread {
    struct yard_partition *partition;
    void (*run)(struct yard_thread *thread);
    const char *name;
    yard_queue queue; /* a consumer's */
    yard_attachment attachment;
    pthread_t handle;
    bool is_running;
    unsigned failures; /* in a row */
    atomic_bool is_connected;
    _Atomic uint64_t advanced_ms;
} yard_thread;

enum {
    YARD_REPLICATOR = YARD_QUEUES,
    YARD_REPLY_SENDER,
    YARD_HEARTBEAT,
    YARD_SYNCER,
    YARD_PARTITION_THREADS
};

typedef struct yard_partition {
    const char *name;
    const yard_worker_options *options;
    yard_pool *pool;
    yard_quarantine *quarantine;
    _Atomic uint64_t preloaded_generation; /* the latest that got the configured worlds */
    yard_job_site site;
    yard_replica_sync replica_sync;
    yard_outbox outbox;
    yard_redis_limits redis_limits;
    yard_redis_store store;
    yard_aof aof; /* the syncer's, as is the next */
    bool has_disk_failed;
    yard_counters counters;
    yard_thread threads[YARD_PARTITION_THREADS]; /* the consumers first */

    pthread_mutex_t lock; /* guards the two below, and changes of phase */
    yard_backlog backlog;
    uint64_t complained_ms;
    pthread_cond_t phase_changed;
    _Atomic yard_phase phase;
} yard_partition;

typedef struct {
    const yard_worker_options *options;
    const yard_url *url;
    yard_token consumer;
    yard_pool *pool;
    yard_cache *cache;
    yard_field_cache *fields;
    yard_quarantine *quarantine;
} yard_partition_setup;

/* Whether or not it succeeds, the partition must then be taken through each phase. */
bool yard_partition_start(yard_partition *partition, const char *name,
                          const yard_partition_setup *setup);

/* Announces a phase. yard_partition_join then waits for the threads that it ends. */
void yard_partition_enter(yard_partition *partition, yard_phase phase);
void yard_partition_join(yard_partition *partition);

/* After the pool has let go of its jobs. */
void yard_partition_destroy(yard_partition *partition);

/* False while configured worlds may still be missing, when no job should be taken. */
bool yard_partition_is_preloaded(const yard_partition *partition);

/* For the threads. */

void yard_run_consumer(yard_thread *thread);
void yard_run_replicator(yard_thread *thread);
void yard_run_reply_sender(yard_thread *thread);
void yard_run_heartbeat(yard_thread *thread);
void yard_run_syncer(yard_thread *thread);

/* Begins a round: true if the attachment is ready to use. */
bool yard_thread_connect(yard_thread *thread);

/* Ends a round. After a failure it logs the cause and waits, for longer each time. */
void yard_thread_report(yard_thread *thread, bool succeeded);

bool yard_thread_set_clock(yard_thread *thread);

/* Ends early if the phase changes. */
void yard_thread_sleep(yard_thread *thread, uint64_t wait_ms);

/* Sends the replies of up to YARD_MAX_OUTCOMES concluded jobs of one queue, and counts them. */
bool yard_thread_send_replies(yard_thread *thread, yard_claimed_job_list *list);

/* Sends and drops the first YARD_MAX_OUTCOMES of the replies to edits. Those of a later generation
 * wait until the attachment has joined it. */
bool yard_thread_send_edit_replies(yard_thread *thread, yard_reply_batch *batch);
