/* A job that this worker has taken from Redis, with all that its threads note about it. */
#pragma once
#include <sys/queue.h>

#include "queue/replies.h"
#include "workers/jobs/job.h"
#include "workers/runtime/dispatch/placement.h"
#include "workers/runtime/dispatch/policy/clients.h"
#include "workers/runtime/dispatch/quarantine.h"
#include "workers/runtime/memory/account.h"

/* `jobs` and `bulk`, as indexes. */
typedef enum { YARD_URGENT, YARD_BULK, YARD_QUEUES } yard_queue;

static inline yard_stream yard_queue_stream(yard_queue queue)
{
    return queue == YARD_URGENT ? YARD_STREAM_JOBS : YARD_STREAM_BULK;
}

/* A turn in the pool: for a job's next step, or else for the runner of a step that has begun. */
typedef struct {
    yard_turn turn;
    struct yard_claimed_job *claimed;
    struct yard_runner *runner;
} yard_pool_turn;

/* What the pool notes about a job, under its lock. */
typedef struct {
    yard_pool_turn place;
    yard_pool_client *client;
    yard_job_phase phase;
    size_t slice_count, slices_taken; /* 0 until the job is prepared */
    unsigned steps_running;
    uint64_t started_us;
    uint64_t used_us, build_us, longest_step_us; /* of CPU time */
    yard_timed_job timed;                        /* zeroed unless it was started with a deadline */
    bool is_judged, is_pressed;
    atomic_bool is_interrupted; /* it has failed only so as to start again */
} yard_pooled_job;

typedef struct yard_claimed_job {
    yard_job job;
    struct yard_outbox *outbox; /* where it goes when it is done */
    yard_queue queue;
    char client[YARD_MAX_NAME + 1]; /* empty if it cannot be answered */
    const char *given_up;           /* why it goes to `dead`, or NULL */
    bool was_read;
    yard_placement *placement;   /* NULL once it is settled that the job runs on this worker */
    yard_token home;             /* the worker that it is handed over to instead; else empty */
    unsigned hang_ups;           /* by Redis, on being sent the reply */
    yard_quarantine *quarantine; /* NULL unless it is a suspect */
    uint64_t quarantine_number;
    _Atomic uint64_t usage_us; /* the part of `work_us` that usage.c has counted */

    yard_account account;
    yard_pooled_job pooled;

    /* For any thread. `work_us` grows as the job runs, and is 0 until `world` has been set. */
    yard_name world;
    atomic_bool is_described;
    _Atomic uint64_t work_us;

    TAILQ_ENTRY(yard_claimed_job) turn; /* while it is parked, and then in the outbox */
    LIST_ENTRY(yard_claimed_job) lease;
    bool was_listed; /* for a heartbeat; under the outbox's lock */
    char bytes[];    /* the entry's */
} yard_claimed_job;

typedef TAILQ_HEAD(yard_claimed_job_list, yard_claimed_job) yard_claimed_job_list;

/* Copies the entry. One that cannot be answered is given up on. NULL if memory ran out. */
yard_claimed_job *yard_claimed_job_create(yard_job_site *site, const yard_entry *entry);

/* Reads its job, unless that has been done. One that is to be handed over then ends as if it had
 * failed, and gets no reply here. */
void yard_claimed_job_read(yard_claimed_job *claimed);

/* After its job is concluded. */
yard_outcome yard_claimed_job_outcome(const yard_claimed_job *claimed);

/* Replaces a concluded job's reply with an error. */
void yard_claimed_job_refuse(yard_claimed_job *claimed, const yard_fault *fault);

void yard_claimed_job_destroy(yard_claimed_job *claimed);
