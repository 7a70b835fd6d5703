/* A worker: the threads that serve partitions from one Redis. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "workers/log.h"

typedef struct yard_worker yard_worker;

/* Strings are copied by yard_worker_start. */
typedef struct {
    const char *redis_url;
    const char *const *partitions;
    size_t partition_count;
    unsigned threads;   /* that search; at least 1 */
    size_t cache_bytes; /* budget for derived structures */
    uint32_t reply_ttl_ms;
    yard_logger logger;
} yard_worker_options;

/* Starts serving; while Redis cannot be reached it logs why and keeps trying.
 * Returns NULL, with the cause in `why`, if the options are unusable. */
yard_worker *yard_worker_start(const yard_worker_options *options, char *why, size_t why_size);

/* True once the worker has stopped serving for a reason that it logged. */
bool yard_worker_failed(const yard_worker *worker);

/* Takes no more jobs, answers those in hand, and frees the worker. */
void yard_worker_stop(yard_worker *worker);
