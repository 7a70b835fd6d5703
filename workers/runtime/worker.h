/* A worker: the threads that serve partitions from one Redis.
 *
 * A job's way through it: a consumer fetches the job from Redis and brings the replica up to
 * date (roles/, sync/); the pool runs it, and puts it in the partition's outbox (dispatch/); the
 * reply sender answers it and deletes it from its stream. Until then the heartbeat renews
 * the job's lease, so if the process dies, another worker takes the job over. */
#pragma once
#include <stdbool.h>
#include <stdio.h>

#include "workers/runtime/base/options.h"

typedef struct yard_worker yard_worker;

/* Starts serving; while Redis cannot be reached it logs why and keeps trying.
 * Returns NULL, with the cause in `why`, if the options are unusable. */
yard_worker *yard_worker_start(const yard_worker_options *options, char *why, size_t why_size);

/* Changes the pool and the memory while jobs go on. False if not every thread could be started. */
bool yard_worker_resize(yard_worker *worker, yard_worker_size size);

/* True once it has stopped serving every partition, for reasons that it logged. */
bool yard_worker_failed(const yard_worker *worker);

/* Healthy: every loop that fetches jobs is advancing, even if Redis is away.
 * Ready: every partition is loaded and connected. */
bool yard_worker_is_healthy(const yard_worker *worker);
bool yard_worker_is_ready(const yard_worker *worker);

/* In Prometheus's text format. */
void yard_worker_write_metrics(yard_worker *worker, FILE *out);

/* Takes no more jobs, and answers those in hand. Call it once, before destroying the worker. */
void yard_worker_drain(yard_worker *worker);
void yard_worker_destroy(yard_worker *worker);
