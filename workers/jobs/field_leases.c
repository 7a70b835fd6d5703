#include "workers/jobs/field_leases.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { RENEWALS_PER_TTL = 3, WRITER_POLL_US = 500 };

#define ADVICE "ask for fewer fields or a smaller region, or use `at`"

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

bool yard_field_leases_open(yard_field_leases *leases, yard_job *job, yard_field_store_name *names,
                            size_t count, uint64_t bytes_each)
{
    yard_limits limits = yard_replica_summarise(job->site->replica).limits;
    uint64_t budget = job->site->store->max_bytes;
    if (budget > (uint64_t)limits.field_bytes)
        budget = (uint64_t)limits.field_bytes;
    yard_field_store_terms terms = {bytes_each, (uint64_t)limits.field_ttl_ms, budget,
                                    job->gives_way};
    *leases = (yard_field_leases){job, terms, PTHREAD_MUTEX_INITIALIZER, names, 0, yard_clock_ms()};
    qsort(names, count, sizeof *names, compare_names);
    uint64_t bytes = 0;
    for (size_t i = 0; i < count; i++)
        bytes += i == 0 || compare_names(&names[i], &names[i - 1]) != 0 ? bytes_each : 0;
    return bytes <= budget ||
           yard_job_refuse(job, YARD_TOO_LARGE,
                           "queries: the fields take %" PRIu64
                           " bytes and the partition may store %" PRIu64 "; " ADVICE,
                           bytes, budget);
}

void yard_field_leases_close(yard_field_leases *leases)
{
    free(leases->names);
    if (leases->job)
        pthread_mutex_destroy(&leases->lock);
}

bool yard_field_leases_renew(yard_field_leases *leases)
{
    pthread_mutex_lock(&leases->lock);
    size_t count = leases->count;
    pthread_mutex_unlock(&leases->lock);
    yard_store *store = leases->job->site->store;
    yard_fault fault;
    return count == 0 || !store->renew ||
           store->renew(store, leases->names, count, leases->terms, &fault) ||
           yard_job_fail(leases->job, &fault);
}

static bool keep(yard_field_leases *leases, const yard_field_store_name *name)
{
    uint64_t now_ms = yard_clock_ms();
    pthread_mutex_lock(&leases->lock);
    leases->names[leases->count++] = *name;
    bool is_due = now_ms > leases->renewed_ms + leases->terms.ttl_ms / RENEWALS_PER_TTL;
    if (is_due)
        leases->renewed_ms = now_ms;
    pthread_mutex_unlock(&leases->lock);
    return !is_due || yard_field_leases_renew(leases);
}

bool yard_field_leases_claim(yard_field_leases *leases, const yard_field_store_name *name,
                             bool *is_stored)
{
    yard_store *store = leases->job->site->store;
    yard_field_store_answer answer;
    yard_fault fault;
    for (;; usleep(WRITER_POLL_US)) {
        if (!yard_job_may_go_on(leases->job))
            return false;
        if (!store->claim(store, name, leases->terms, &answer, &fault))
            return yard_job_fail(leases->job, &fault);
        if (answer != YARD_FIELD_STORE_BEING_WRITTEN)
            break;
    }
    *is_stored = answer == YARD_FIELD_STORE_STORED;
    if (answer != YARD_FIELD_STORE_FULL)
        return !*is_stored || keep(leases, name);
    return yard_job_refuse(leases->job, YARD_OVERLOADED,
                           "stored fields fill the partition's %" PRIu64
                           " bytes, and each expires %" PRIu64
                           " ms after its last use; try again later, or " ADVICE,
                           leases->terms.budget_bytes, leases->terms.ttl_ms);
}

bool yard_field_leases_put(yard_field_leases *leases, const yard_field_store_name *name,
                           void *bytes)
{
    yard_store *store = leases->job->site->store;
    bool gives_up = bytes == NULL;
    yard_fault fault;
    if (store->put(store, name, leases->terms, bytes, &fault) && !gives_up)
        return keep(leases, name);
    return gives_up || yard_job_fail(leases->job, &fault);
}
