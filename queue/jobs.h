/* Taking jobs from `jobs` and `bulk`. A job stays pending, under a lease, until it is finished.
 *
 * A read has an allowance of bytes for large fields. Those that do not fit are left out of their
 * entries, which say so in `withheld_bytes`. */
#pragma once
#include "queue/entries.h"
#include "queue/registration.h"

/* One of the two streams, as one worker reads it. */
typedef struct {
    yard_connection *connection;
    const yard_registration *registration;
    yard_stream stream;
} yard_job_source;

/* With a worker's name, the key of a stream whose entries only end that worker's blocking read. */
const char *yard_wake_stream_kind(yard_stream stream);

/* Queues a read of up to `count` new jobs. */
void yard_jobs_ask(const yard_job_source *source, size_t count);

/* The same, but it also tells if this worker has been woken, since jobs have been set aside. The
 * last step of waiting.h on the stream must have listed no client. */
void yard_jobs_look(const yard_job_source *source, size_t count);

/* The same for `jobs`, and for `bulk` too if `with_bulk`, with up to `count` from each. It waits up
 * to `wait_ms` for a job, a wake-up or an edit, each of which ends the wait of one worker only. */
void yard_jobs_await(const yard_job_source *source, size_t count, uint32_t wait_ms, bool with_bulk);

/* Sends a read, and what is queued after it, without waiting for the reply. */
bool yard_jobs_flush(const yard_job_source *source);

/* Ends this worker's yard_jobs_await, from another connection. */
bool yard_jobs_interrupt(const yard_job_source *source);

/* Has only the edits after this one end a wait. This worker must have read those before. */
bool yard_jobs_pass_edits(const yard_job_source *source, yard_id last);

typedef struct {
    yard_entries jobs;
    bool was_woken;
    size_t waking_edits; /* how many the read was given, and the last one's ID */
    yard_id last_waking_edit;
} yard_fetched;

bool yard_jobs_receive(const yard_job_source *source, size_t allowance, yard_fetched *fetched);

/* The same after a read that may have included `bulk`. */
bool yard_jobs_receive_both(const yard_job_source *source, size_t allowance, yard_fetched *jobs,
                            yard_fetched *bulk);

typedef struct {
    yard_entries jobs;
    /* A suspect is a job that two workers or more have died holding. If one was claimed
     * it is the last, and this is how many did; else 0. */
    uint64_t suspect_attempts;
    bool more_are_waiting;
} yard_reclaimed;

/* Takes over up to `count` jobs whose leases have run out, and one suspect if `take_suspect`. */
bool yard_jobs_reclaim(const yard_job_source *source, size_t count, size_t allowance,
                       bool take_suspect, yard_reclaimed *claimed);
