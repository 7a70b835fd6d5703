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

    /* The rest are NULL for a store that is not shared, and whose fields do not expire. */

    /* Fails if any is gone. */
    bool (*renew)(yard_store *store, const yard_field_store_name *names, size_t count,
                  yard_field_store_terms terms, yard_fault *fault);
    /* If it fails, they expire as usual. */
    void (*discard)(yard_store *store, const yard_field_store_name *names, size_t count,
                    yard_field_store_terms terms);
    /* The bytes that it can hold, whatever the partition's budget. */
    uint64_t (*capacity)(const yard_store *store);
};
