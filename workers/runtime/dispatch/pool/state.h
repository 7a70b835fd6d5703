/* What the parts of the pool share. The pool's lock guards all of it, unless a comment says
 * otherwise. It is taken under the caches' locks, and before a replica's. */
#pragma once
#include "maps/base/scheduler.h"
#include "workers/runtime/dispatch/claimed_job.h"

/* Something that a runner is making, and the jobs that are parked until it is made. */
typedef struct yard_resource {
    yard_index_entry entry;
    struct yard_runner *owner;
    struct yard_resource *outer; /* what its owner began before it, or NULL */
    yard_claimed_job_list parked;
} yard_resource;

/* A thread, and the *step* that it runs: a job's start, one slice, or a forked task. */
typedef struct yard_runner {
    yard_scheduler scheduler;
    struct yard_pool *pool;
    pthread_cond_t wake;
    yard_searcher *searcher;          /* NULL until it is needed */
    TAILQ_ENTRY(yard_runner) in_pool; /* idle or busy */

    yard_claimed_job *claimed; /* NULL while it is idle */
    enum { YARD_STEP_START, YARD_STEP_SLICE, YARD_STEP_TASK } step;
    size_t slice;
    bool is_shedding; /* the client was overloaded when the step began */
    yard_task task;
    struct yard_runner *parent; /* that forked the task */
    struct yard_runner *root;   /* whose step the task is part of, or itself */
    bool *is_joined;            /* set when the task is done */

    yard_pool_turn place;
    yard_pool_client *client;        /* the job's */
    yard_pool_client *payer, *heir;  /* of a root: whose share it runs on, now and next */
    atomic_bool has_slot, gives_way; /* it reads these without the lock */
    bool is_asleep, is_blocked;      /* it uses no CPU; it wants none */
    uint64_t began_us, charged_us, used_us;

    /* Of a trial: see slots.h. They do not change during the step. */
    uint64_t budget_us; /* 0 if it is no trial */
    bool is_guest;      /* the thread is not the pool's */
    uint64_t began_cpu_us;
    uint64_t counted_us, counted_cpu_us; /* the clock and its CPU clock, when it last counted */
    unsigned yields;

    yard_resource *owned, *awaited;
    bool is_opening;       /* navigation data; others read this only while it owns a resource */
    atomic_bool must_park; /* for it has met `parks_on`, which another runner is making */
    yard_hash parks_on;
} yard_runner;

typedef TAILQ_HEAD(yard_runner_list, yard_runner) yard_runner_list;

typedef struct {
    yard_clients clients;
    bool is_room_wanted;
    unsigned running; /* slots that its clients pay for */
    unsigned trials, pressed_jobs;
} yard_run_queue;

typedef struct yard_pool {
    pthread_mutex_t lock;
    unsigned slots;
    yard_share root;
    yard_run_queue queues[YARD_QUEUES];
    yard_claimed_job_list parked; /* for edits or memory */
    atomic_bool has_parked;       /* a hint, for use without the lock */
    size_t job_count;
    uint64_t arrivals, steps;
    _Atomic uint64_t reserved_until_us;
    float saturation; /* the part of the recent past in which no slot was spare */

    void *(*run_thread)(void *runner);
    yard_runner_list idle, busy; /* the most recently used idle runner is first */
    unsigned thread_count, leaving_count;
    yard_index resources;

    void (*on_room)(void *context, yard_queue queue);
    void *room_context;
    pthread_t monitor;
    pthread_cond_t monitor_wake, thread_ended;
    bool monitor_is_dozing, is_closing;
} yard_pool;

static inline yard_run_queue *yard_queue_of(const yard_pool_client *client)
{
    return (yard_run_queue *)client->clients;
}

static inline bool yard_pool_is_bulk(const yard_pool *pool, const yard_pool_client *client)
{
    return yard_queue_of(client) == &pool->queues[YARD_BULK];
}

static inline bool yard_pool_is_saturated(const yard_pool *pool)
{
    return pool->saturation > 0.5F;
}
