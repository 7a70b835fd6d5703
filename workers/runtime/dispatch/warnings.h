/* What a worker logs to explain why it is slow. Each kind of line has its own rate limit, so that
 * overload can neither flood the log nor hide one kind behind another. Any thread may call. */
#pragma once
#include "workers/runtime/base/options.h"
#include "workers/runtime/base/rate_limit.h"
#include "workers/runtime/base/thrashing.h"
#include "workers/runtime/dispatch/claimed_job.h"

enum { YARD_CLIENT_GROUPS = 64 };

typedef struct {
    yard_rate_limit lines;
    yard_rate_limit lines_of[YARD_CLIENT_GROUPS]; /* by a hash of the client's name */
    _Atomic uint64_t unlogged;                    /* since the last line */
} yard_slow_jobs;

typedef enum { YARD_SEARCH_CACHE, YARD_FIELD_CACHE, YARD_CACHES } yard_cache_kind;

/* A worker has one. Set `options`, and zero the rest. */
typedef struct {
    const yard_worker_options *options;
    yard_slow_jobs costly, delayed; /* slow by their own work, and by waiting */
    atomic_bool is_reading_caches;  /* the thread that sets it has `thrashing` to itself */
    yard_thrashing thrashing[YARD_CACHES];
    yard_rate_limit cache_lines[YARD_CACHES];
    atomic_bool is_thrashing[YARD_CACHES];
} yard_warnings;

/* Logs an answered job that took `slow_job_ms` or more. On `bulk`, where waiting is expected, only
 * CPU time counts. True if it was slow, even if no line could be spared for it. */
bool yard_warn_if_slow(yard_warnings *warnings, const char *partition,
                       const yard_claimed_job *claimed, uint64_t latency_us);

/* Call it every second or so. */
void yard_warn_if_thrashing(yard_warnings *warnings, const yard_job_site *site);

/* `lines` is the partition's, since each may have a Redis of its own. */
void yard_warn_if_redis_is_full(const yard_warnings *warnings, const char *partition,
                                yard_server memory, uint64_t unread_bytes, yard_rate_limit *lines);
