/* The fields that one job has in the store, kept alive until it replies. Any thread may call. */
#pragma once
#include "maps/base/hash.h"
#include "workers/jobs/job.h"

typedef struct {
    yard_job *job; /* NULL until it is opened */
    yard_shelf_terms terms;
    pthread_mutex_t lock;
    YARD_ARRAY(yard_shelf_name) names;
    uint64_t renewed_ms;
} yard_stock;

/* Those that return false have failed the job. */

/* Refuses fields that could not all be stored even if no others were. It reorders `fields`. */
bool yard_stock_open(yard_stock *stock, yard_job *job, yard_hash *fields, size_t count,
                     uint64_t bytes_each);

/* Accepts a zeroed one. */
void yard_stock_close(yard_stock *stock);

yard_shelf_name yard_stock_name(yard_hash field);

/* Waits while another is writing it. Unless it *is_stored, the caller must then put it. */
bool yard_stock_claim(yard_stock *stock, const yard_shelf_name *name, bool *is_stored);

/* Frees `bytes`. NULL gives up the claim, and does not fail. */
bool yard_stock_put(yard_stock *stock, const yard_shelf_name *name, void *bytes);

/* Starts every field's TTL again. */
bool yard_stock_renew(yard_stock *stock);
