/* One partition as a worker serves it: the state that its threads share, and their life cycle.
 * threads/threads.h lists them.
 *
 * Each thread is a loop of rounds. A round begins with yard_thread_connect and ends with
 * yard_thread_report, which backs off after a failure. So a thread's own code never reconnects: it
 * returns false, and the next round starts on a new connection. */
#pragma once
#include "workers/runtime/base/aof.h"
#include "workers/runtime/base/options.h"
#include "workers/runtime/dispatch/counters.h"
#include "workers/runtime/dispatch/outbox.h"
#include "workers/runtime/dispatch/pool.h"
#include "workers/runtime/homes/homes.h"
#include "workers/runtime/sync/redis_store.h"
#include "workers/runtime/sync/replica_sync.h"
#include "workers/runtime/warming/warming.h"

/* How long a thread blocks before it checks the phase, which bounds how long stopping takes. */
enum { YARD_BLOCK_MS = 200 };

typedef enum { YARD_SERVING, YARD_DRAINING, YARD_STOPPING } yard_phase;

typedef struct yard_thread yard_thread;

typedef struct {
    const char *name; /* as `top` and a debugger show it */
    void (*run)(yard_thread *thread);
} yard_thread_role;

struct yard_thread {
    struct yard_partition *partition;
    yard_thread_role role;
    yard_queue queue; /* a consumer's */
    yard_attachment attachment;
    pthread_t handle;
    bool is_running;
    bool has_given_up; /* the syncer, on a disk that has failed */
    unsigned failures; /* in a row */
    atomic_bool is_connected;
    _Atomic uint64_t advanced_ms; /* when it last made progress, for the health check */
};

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
    yard_homes homes;
    yard_warming warming;
    yard_redis_limits redis_limits;
    yard_redis_store store;
    /* Unread replies are counted again at this time, or when this many more bytes have been sent.
     */
    _Atomic uint64_t next_eviction_ms;
    _Atomic int64_t bytes_until_eviction;
    yard_aof aof; /* the syncer's, as is the next */
    uint64_t next_sync_ms;
    yard_counters counters;
    yard_placement placement;
    /* When a consumer should next look for a home that needs help; 0 if none has jobs waiting. */
    _Atomic uint64_t next_help_ms[YARD_QUEUES];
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
    const yard_thread_role *roles; /* YARD_PARTITION_THREADS of them */
    yard_token consumer;
    yard_pool *pool;
    yard_cache *cache;
    yard_field_cache *fields;
    yard_quarantine *quarantine;
    yard_warnings *warnings;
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

/* The rest is for the partition's own threads. */

/* Begins a round: true if the attachment is ready to use. */
bool yard_thread_connect(yard_thread *thread);

/* Ends a round. After a failure it logs the cause and waits, for longer each time. */
void yard_thread_report(yard_thread *thread, bool succeeded);

/* Reads Redis's clock, by which jobs' deadlines count. */
bool yard_thread_set_clock(yard_thread *thread);

/* Ends early if the phase changes. */
void yard_thread_sleep(yard_thread *thread, uint64_t wait_ms);
