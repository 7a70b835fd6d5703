/* The flow fields that one job has in the store. Each expires after a TTL, so the job renews them
 * until it replies, as one renews a lease. Any thread may call. */
#pragma once
#include "workers/jobs/op.h"

typedef struct {
    yard_job *job; /* NULL until it is opened */
    yard_field_store_terms terms;
    pthread_mutex_t lock;
    yard_field_store_name *names; /* of those that it holds; they never move */
    size_t count;
    uint64_t renewed_ms;
} yard_field_leases;

/* Those that return false have failed the job. */

/* Takes over `names`, a list of every field that the job will claim, with any repeats. Refuses
 * fields that could not all be stored even if no others were. */
bool yard_field_leases_open(yard_field_leases *leases, yard_job *job, yard_field_store_name *names,
                            size_t count, uint64_t bytes_each);

/* If the job has failed, this discards the fields that only it has used. Accepts a zeroed one. */
void yard_field_leases_close(yard_field_leases *leases);

/* Waits while another job is writing the field. Then either *is_stored is true, or the caller has
 * the right to write it and must call yard_field_leases_put, on the same thread. */
bool yard_field_leases_claim(yard_field_leases *leases, const yard_field_store_name *name,
                             bool *is_stored);

/* Frees `bytes`. NULL gives up the claim, and does not fail. */
bool yard_field_leases_put(yard_field_leases *leases, const yard_field_store_name *name,
                           void *bytes);

/* Starts every field's TTL again. */
bool yard_field_leases_renew(yard_field_leases *leases);
