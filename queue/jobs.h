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

/* The same, but it waits up to `wait_ms` for a job, or to be woken since jobs have been set aside.
 * The last step of waiting.h on this connection must have listed no client. */
void yard_jobs_await(const yard_job_source *source, size_t count, uint32_t wait_ms);

typedef struct {
    yard_entries jobs;
    bool was_woken;
} yard_fetched;

bool yard_jobs_receive(const yard_job_source *source, size_t allowance, yard_fetched *fetched);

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
