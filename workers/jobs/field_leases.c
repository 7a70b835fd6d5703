#include "workers/jobs/field_leases.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/random.h>

#include "maps/base/scheduler.h"

enum { RENEWALS_PER_TTL = 3 };

#define ADVICE "ask for fewer fields or a smaller region, or use `at`"

static int compare_names(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* How many fields the job could store if the store were empty. */
static uint64_t max_fields(const yard_store *store, yard_field_store_terms terms)
{
    uint64_t fitting = terms.budget_bytes / terms.bytes;
    if (!store->capacity)
        return fitting;
    if (terms.is_bulk)
        return YARD_FIELD_BULK_RATIO * terms.budget_bytes /
               ((YARD_FIELD_BULK_RATIO + 1) * terms.bytes);
    return MIN(fitting, (YARD_FIELD_CLIENT_RATIO * terms.budget_bytes + terms.bytes) /
                            ((YARD_FIELD_CLIENT_RATIO + 1) * terms.bytes));
}

bool yard_field_leases_open(yard_field_leases *leases, yard_job *job, yard_field_store_name *names,
                            size_t count, uint64_t bytes_each)
{
    const yard_store *store = job->site->store;
    yard_limits limits = yard_replica_summarise(job->site->replica).limits;
    uint64_t capacity = store->capacity ? store->capacity(store) : UINT64_MAX;
    yard_field_store_terms terms = {.bytes = bytes_each,
                                    .ttl_ms = (uint64_t)limits.field_ttl_ms,
                                    .budget_bytes = MIN(capacity, (uint64_t)limits.field_bytes),
                                    .is_bulk = job->gives_way,
                                    .client = job->entry.client};
    if (getrandom(&terms.job, sizeof terms.job, 0) != sizeof terms.job)
        terms.job = yard_clock_us();
    *leases = (yard_field_leases){job, terms, PTHREAD_MUTEX_INITIALIZER, names, 0, yard_clock_ms()};
    qsort(names, count, sizeof *names, compare_names);
    uint64_t distinct = 0;
    for (size_t i = 0; i < count; i++)
        distinct += i == 0 || compare_names(&names[i], &names[i - 1]) != 0;
    uint64_t allowed = max_fields(store, terms);
    return distinct <= allowed ||
           yard_job_refuse(job, YARD_TOO_LARGE,
                           "queries: %" PRIu64 " fields of %" PRIu64 " bytes are too many, as %s "
                           "may store %" PRIu64 " such in the partition's %" PRIu64
                           " bytes; " ADVICE,
                           distinct, bytes_each, terms.is_bulk ? "`bulk`" : "one client", allowed,
                           terms.budget_bytes);
}

void yard_field_leases_close(yard_field_leases *leases)
{
    if (leases->count > 0 && leases->job->failed) {
        yard_store *store = leases->job->site->store;
        if (store->discard)
            store->discard(store, leases->names, leases->count, leases->terms);
    }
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
    for (;; yard_scheduler_await(yard_name_hash(name->text))) {
        if (!yard_job_may_go_on(leases->job))
            return false;
        if (!store->claim(store, name, leases->terms, &answer, &fault))
            return yard_job_fail(leases->job, &fault);
        if (answer != YARD_FIELD_STORE_BEING_WRITTEN)
            break;
    }
    *is_stored = answer == YARD_FIELD_STORE_STORED;
    if (answer == YARD_FIELD_STORE_GRANTED)
        yard_scheduler_own(yard_name_hash(name->text));
    if (answer != YARD_FIELD_STORE_FULL)
        return !*is_stored || keep(leases, name);
    return yard_job_refuse(leases->job, YARD_OVERLOADED,
                           "stored fields fill this job's share of the partition's %" PRIu64
                           " bytes or of Redis's memory, and each expires %" PRIu64
                           " ms after its last use; try again later, or " ADVICE,
                           leases->terms.budget_bytes, leases->terms.ttl_ms);
}

bool yard_field_leases_put(yard_field_leases *leases, const yard_field_store_name *name,
                           void *bytes)
{
    yard_store *store = leases->job->site->store;
    bool gives_up = bytes == NULL;
    yard_fault fault;
    bool is_put = store->put(store, name, leases->terms, bytes, &fault);
    yard_scheduler_disown(yard_name_hash(name->text));
    if (gives_up)
        return true;
    if (!is_put)
        yard_job_fail(leases->job, &fault);
    /* Even a put that failed may have stored the field, which must then be discarded. */
    return keep(leases, name) && is_put;
}
