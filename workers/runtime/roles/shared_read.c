#include "workers/runtime/roles/shared_read.h"

#include "maps/base/clock.h"

/* How often `bulk` is read while there is no blocking read, as the workers are behind on `jobs`. */
enum { POLL_MS = 10 };

bool yard_shared_read_begin(yard_role *role)
{
    yard_partition *partition = role->partition;
    yard_shared_read *shared = &partition->shared_read;
    pthread_mutex_lock(&partition->lock);
    bool with_bulk = shared->bulk_idle_generation == role->attachment.generation;
    shared->reading = with_bulk ? YARD_READS_BOTH : YARD_READS_JOBS;
    pthread_mutex_unlock(&partition->lock);
    return with_bulk;
}

void yard_shared_read_suspend(yard_partition *partition, bool has_failed)
{
    yard_shared_read *shared = &partition->shared_read;
    pthread_mutex_lock(&partition->lock);
    bool was_reading = shared->reading != YARD_READS_NOTHING;
    shared->reading = YARD_READS_NOTHING;
    pthread_mutex_unlock(&partition->lock);
    if (has_failed)
        yard_shared_read_recall_bulk(partition);
    else if (was_reading)
        yard_role_wake(&partition->roles[YARD_BULK]);
}

void yard_shared_read_recall_bulk(yard_partition *partition)
{
    pthread_mutex_lock(&partition->lock);
    partition->shared_read.bulk_idle_generation = 0;
    partition->shared_read.is_bulk_recalled = true;
    pthread_mutex_unlock(&partition->lock);
    yard_role_wake(&partition->roles[YARD_BULK]);
}

bool yard_shared_read_resume_bulk(yard_partition *partition)
{
    yard_shared_read *shared = &partition->shared_read;
    pthread_mutex_lock(&partition->lock);
    bool was_recalled = shared->is_bulk_recalled;
    shared->is_bulk_recalled = false;
    shared->bulk_idle_generation = 0;
    pthread_mutex_unlock(&partition->lock);
    return was_recalled;
}

bool yard_shared_read_rest_bulk(const yard_intake *intake, uint64_t until_ms)
{
    yard_partition *partition = intake->partition;
    yard_shared_read *shared = &partition->shared_read;
    pthread_mutex_lock(&partition->lock);
    if (!shared->is_bulk_recalled)
        shared->bulk_idle_generation = intake->role->attachment.generation;
    yard_reading reading = shared->reading;
    pthread_mutex_unlock(&partition->lock);
    uint64_t now_ms = yard_clock_ms();
    uint64_t help_ms = partition->next_help_ms[YARD_BULK];
    until_ms = help_ms && help_ms < until_ms ? help_ms : until_ms;
    uint64_t wait_ms = until_ms > now_ms ? until_ms - now_ms : 0;
    yard_role_rest(intake->role, reading == YARD_READS_NOTHING ? POLL_MS : wait_ms);
    return reading != YARD_READS_JOBS || yard_jobs_interrupt(&intake->source);
}

void yard_shared_read_end(const yard_intake *intake)
{
    yard_jobs_interrupt(&intake->source);
}
