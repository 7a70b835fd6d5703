/* The fields that one job has in the store, kept alive until it replies. Any thread may call. */
#pragma once
#include "maps/base/hash.h"
#include "workers/jobs/op.h"

typedef struct {
    yard_job *job; /* NULL until it is opened */
    yard_field_store_terms terms;
    pthread_mutex_t lock;
    YARD_ARRAY(yard_field_store_name) names;
    uint64_t renewed_ms;
} yard_field_leases;

/* Those that return false have failed the job. */

/* Refuses fields that could not all be stored even if no others were. It reorders `fields`. */
bool yard_field_leases_open(yard_field_leases *leases, yard_job *job, yard_hash *fields,
                            size_t count, uint64_t bytes_each);

/* Accepts a zeroed one. */
void yard_field_leases_close(yard_field_leases *leases);

yard_field_store_name yard_field_leases_name(yard_hash field);

/* Waits while another is writing it. Unless it *is_stored, the caller must then put it. */
bool yard_field_leases_claim(yard_field_leases *leases, const yard_field_store_name *name,
                             bool *is_stored);

/* Frees `bytes`. NULL gives up the claim, and does not fail. */
bool yard_field_leases_put(yard_field_leases *leases, const yard_field_store_name *name,
                           void *bytes);

/* Starts every field's TTL again. */
bool yard_field_leases_renew(yard_field_leases *leases);
