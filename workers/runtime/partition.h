/* One partition as a worker serves it: the state that its roles share, and their life cycle.
 * roles/roles.h lists them.
 *
 * Each role is a task (base/tasks.h) that runs one round at a time. A round begins with
 * yard_role_connect and ends with yard_role_report, which backs off after a failure. So a
 * role's own code never reconnects: it returns false, and the next round starts on a new
 * connection. Between rounds a role has no thread, and no socket unless it awaits a reply. */
#pragma once
#include "workers/runtime/base/aof.h"
#include "workers/runtime/base/options.h"
#include "workers/runtime/base/tasks.h"
#include "workers/runtime/dispatch/counters.h"
#include "workers/runtime/dispatch/outbox.h"
#include "workers/runtime/dispatch/pool.h"
#include "workers/runtime/homes/homes.h"
#include "workers/runtime/sync/redis_store.h"
#include "workers/runtime/sync/replica_sync.h"
#include "workers/runtime/warming/warming.h"

/* How long a read of jobs blocks in a partition that is in use. An edit ends the read of only one
 * worker, so this bounds how late the others see it. */
enum { YARD_BLOCK_MS = 200 };

typedef enum { YARD_SERVING, YARD_DRAINING, YARD_STOPPING } yard_phase;

typedef struct yard_role yard_role;

typedef struct {
    size_t state_size;
    bool (*run_round)(yard_role *role); /* false if that was the last */
} yard_role_type;

struct yard_role {
    yard_task task;
    struct yard_partition *partition;
    yard_role_type type;
    yard_queue queue; /* a consumer's */
    yard_attachment attachment;
    void *state;         /* the role's own, zeroed at first */
    yard_task_plan plan; /* for the next round; a round begins with "at once" */
    uint64_t retry_ms;   /* after a failure, no round runs before this time or another phase */
    yard_phase failed_phase;
    atomic_bool wants_room; /* a consumer, which is then woken when it may have some */
    bool has_given_up;      /* the syncer, on a disk that has failed */
    unsigned failures;      /* in a row */
    atomic_bool is_connected;
    _Atomic uint64_t advanced_ms; /* when it last made progress, for the health check */
};

enum { YARD_REPLICATOR = YARD_QUEUES, YARD_REPLY_SENDER, YARD_HEARTBEAT, YARD_SYNCER, YARD_ROLES };

/* What the blocking read of the consumer of `jobs` includes, or is about to. */
typedef enum { YARD_READS_NOTHING, YARD_READS_JOBS, YARD_READS_BOTH } yard_reading;

/* How the two consumers share that read: see roles/shared_read.h. */
typedef struct {
    yard_reading reading;
    uint64_t bulk_idle_generation; /* 0 unless the consumer of `bulk` has nothing to do */
    bool is_bulk_recalled;
} yard_shared_read;

typedef struct yard_partition {
    const char *name;
    const yard_worker_options *options;
    yard_pool *pool;
    yard_sockets *sockets;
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
    /* Until then large replies go through a script, as Redis refused a transaction. */
    _Atomic uint64_t next_transaction_ms;
    unsigned large_replies_taken; /* by the reply sender */
    uint64_t replied_ms;          /* when it last sent an urgent job's reply */
    yard_aof aof;                 /* the syncer's, as is the next */
    uint64_t next_sync_ms;
    yard_counters counters;
    yard_placement placement;
    /* When a consumer should next look for a home that needs help; 0 if none has jobs waiting. */
    _Atomic uint64_t next_help_ms[YARD_QUEUES];
    yard_role roles[YARD_ROLES]; /* the consumers first */

    pthread_mutex_t lock; /* guards the three below, and changes of phase */
    yard_backlog backlog;
    yard_shared_read shared_read;
    uint64_t complained_ms;
    pthread_cond_t phase_changed;
    _Atomic yard_phase phase;
} yard_partition;

typedef struct {
    const yard_worker_options *options;
    const yard_url *url;
    const yard_role_type *const *roles; /* YARD_ROLES of them */
    yard_token consumer;
    yard_pool *pool;
    yard_cache *cache;
    yard_field_cache *fields;
    yard_quarantine *quarantine;
    yard_warnings *warnings;
    yard_tasks *tasks;
    yard_sockets *sockets;
} yard_partition_setup;

/* Whether or not it succeeds, the partition must then be taken through each phase. */
bool yard_partition_start(yard_partition *partition, const char *name,
                          const yard_partition_setup *setup);

/* Announces a phase. yard_partition_join then waits for the roles that it ends. */
void yard_partition_enter(yard_partition *partition, yard_phase phase);
void yard_partition_join(yard_partition *partition);

/* After the pool has let go of its jobs. */
void yard_partition_destroy(yard_partition *partition);

/* False while configured worlds may still be missing, when no job should be taken. */
bool yard_partition_is_preloaded(const yard_partition *partition);

void yard_partition_wake_consumers(yard_partition *partition);

/* Wakes the queue's consumer if it is waiting for room. */
void yard_partition_offer_room(yard_partition *partition, yard_queue queue);

/* Has the role's next round run as soon as possible. Any lock may be held. */
void yard_role_wake(yard_role *role);

/* The rest is for the role's own rounds. */

/* Begins a round: true if the attachment is ready to use. */
bool yard_role_connect(yard_role *role);

/* Ends a round. After a failure it logs the cause and puts the next off, for longer each time. */
void yard_role_report(yard_role *role, bool succeeded);

/* Reads Redis's clock, by which jobs' deadlines count. */
bool yard_role_set_clock(yard_role *role);

/* Puts the next round off for `wait_ms`, unless the role is woken or the phase changes. */
void yard_role_rest(yard_role *role, uint64_t wait_ms);

/* Puts it off until Redis answers what was sent, but at most until `until_ms`, by yard_clock_ms. */
void yard_role_await_reply(yard_role *role, uint64_t until_ms);

/* Keeps the thread, so it is for brief waits within a round. Ends early if the phase changes. */
void yard_role_sleep(yard_role *role, uint64_t wait_ms);
