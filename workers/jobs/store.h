/* Where a job puts flow fields: Redis for a worker, memory for an engine.
 * The calls do what their namesakes in queue/field_store.h do, from any thread. */
#pragma once
#include "maps/base/field_store.h"
#include "workers/protocol/fault.h"

typedef struct yard_store yard_store;

struct yard_store {
    const char *partition;
    bool (*claim)(yard_store *store, const yard_field_store_name *name,
                  yard_field_store_terms terms, yard_field_store_answer *answer, yard_fault *fault);
    /* Frees `bytes`. If they are NULL, or it fails, the claim is released. */
    bool (*put)(yard_store *store, const yard_field_store_name *name, yard_field_store_terms terms,
                void *bytes, yard_fault *fault);
    /* Fails if any is gone. NULL if fields never expire. */
    bool (*renew)(yard_store *store, const yard_field_store_name *names, size_t count,
                  yard_field_store_terms terms, yard_fault *fault);
    _Atomic uint64_t max_bytes; /* that it can hold, whatever the partition's budget */
};
