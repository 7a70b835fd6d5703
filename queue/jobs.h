/* Taking jobs from `jobs` and `bulk`. A job stays pending, under a lease, until it is finished. */
#pragma once
#include "queue/entries.h"
#include "queue/registration.h"

/* Queues a read of up to `count` new jobs. A `wait_ms` of 0 does not wait. */
void yard_jobs_ask(yard_connection *connection, const yard_registration *registration,
                   yard_stream stream, size_t count, uint32_t wait_ms);
bool yard_jobs_receive(yard_connection *connection, yard_entries *jobs);

typedef struct {
    yard_entries jobs;
    /* A suspect is a job that two workers or more have died holding. If one was claimed
     * it is the last, and this is how many did; else 0. */
    uint64_t suspect_attempts;
    bool more_are_waiting;
} yard_reclaimed;

/* Takes over up to `count` jobs whose leases have run out, and one suspect if `take_suspect`. */
bool yard_jobs_reclaim(yard_connection *connection, const yard_registration *registration,
                       yard_stream stream, size_t count, bool take_suspect,
                       yard_reclaimed *claimed);
