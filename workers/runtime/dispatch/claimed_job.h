/* A job that this worker has taken from Redis, with all that its threads note about it. */
#pragma once
#include <sys/queue.h>

#include "queue/replies.h"
#include "workers/jobs/job.h"
#include "workers/runtime/dispatch/quarantine.h"

/* `jobs` and `bulk`, as indexes. */
typedef enum { YARD_URGENT, YARD_BULK, YARD_QUEUES } yard_queue;

static inline yard_stream yard_queue_stream(yard_queue queue)
{
    return queue == YARD_URGENT ? YARD_STREAM_JOBS : YARD_STREAM_BULK;
}

typedef struct yard_claimed_job {
    yard_job job;
    struct yard_outbox *outbox; /* where it goes when it is done */
    yard_queue queue;
    char client[YARD_MAX_NAME + 1]; /* empty if it cannot be answered */
    const char *given_up;           /* why it goes to `dead`, or NULL */
    bool was_read;
    unsigned hang_ups;           /* by Redis, on being sent the reply */
    yard_quarantine *quarantine; /* NULL unless it is a suspect */
    uint64_t quarantine_number;
    _Atomic uint64_t usage_us; /* the part of `work_us` that usage.c has counted */

    /* The pool's. */
    bool is_started; /* and not parked */
    size_t slices_taken, slices_done;
    uint64_t work_us;

    TAILQ_ENTRY(yard_claimed_job) turn; /* in the pool, and then in the outbox */
    LIST_ENTRY(yard_claimed_job) lease;
    char bytes[]; /* the entry's */
} yard_claimed_job;

typedef TAILQ_HEAD(yard_claimed_job_list, yard_claimed_job) yard_claimed_job_list;

/* Copies the entry. One that cannot be answered is given up on. NULL if memory ran out. */
yard_claimed_job *yard_claimed_job_create(yard_job_site *site, const yard_entry *entry);

/* After its job is concluded. */
yard_outcome yard_claimed_job_outcome(const yard_claimed_job *claimed);

/* Replaces a concluded job's reply with an error. */
void yard_claimed_job_refuse(yard_claimed_job *claimed, const yard_fault *fault);

void yard_claimed_job_destroy(yard_claimed_job *claimed);
