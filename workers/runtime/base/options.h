/* What a worker is started with. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "maps/base/bytes.h"
#include "workers/runtime/base/log.h"

enum { YARD_MAX_THREADS = 256 };

/* A world to create if its partition does not have it. */
typedef struct {
    const char *partition, *name;
    const char *body; /* of its `world.create` or `world.import` */
    yard_bytes data;
} yard_preload;

/* What can change while it runs. */
typedef struct {
    unsigned threads;                      /* that search: 1 to YARD_MAX_THREADS */
    size_t memory_bytes;                   /* for the whole process */
    size_t cache_bytes, field_cache_bytes; /* budgets for search structures and flow fields */
} yard_worker_size;

/* Everything that these point to must outlive the worker. */
typedef struct {
    const char *redis_url;
    const char *const *partitions;
    size_t partition_count;
    const yard_preload *preloads;
    size_t preload_count;
    const yard_logger *logger;
    yard_worker_size size;

    uint32_t redis_timeout_ms; /* at least 1,000 */
    uint32_t lease_ms;         /* after which another worker may take a silent one's jobs */
    uint32_t max_attempts;     /* at a job, before it goes to `dead`; at least 3 */
    uint32_t drain_ms;         /* that stopping waits for the jobs in hand */
    uint32_t reply_ttl_ms;
    uint32_t slow_job_ms;      /* a job that takes longer is logged */
    uint64_t unread_bytes;     /* of replies, for each client */
    uint64_t checkpoint_bytes; /* of settled edits, that make a checkpoint worth writing */
} yard_worker_options;
