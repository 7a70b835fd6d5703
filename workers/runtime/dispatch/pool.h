/* The threads that run jobs. Jobs take turns a slice at a time, so no batch starves the others.
 *
 * Each queue has its own threads, so an urgent job never waits for a slice of bulk work to end.
 * Bulk threads start a slice only while a CPU is spare. */
#pragma once
#include "workers/runtime/dispatch/claimed_job.h"

typedef struct yard_pool yard_pool;

/* It has no threads until it is resized. NULL if memory ran out. */
yard_pool *yard_pool_create(void);

/* Concludes every job that is left, and ends the threads. Accepts NULL. */
void yard_pool_destroy(yard_pool *pool);

/* One thread at a time may call it. False if not every thread could be started. */
bool yard_pool_resize(yard_pool *pool, unsigned threads);

/* How many more jobs the threads could start soon, after waiting up to `wait_ms` for there to be
 * enough to fetch. Taking more would keep them from other workers. */
size_t yard_pool_room(yard_pool *pool, yard_queue queue, uint64_t wait_ms);

/* Empties the list. Each claimed job is posted to its outbox when its job is concluded. */
void yard_pool_submit(yard_pool *pool, yard_queue queue, yard_claimed_job_list *list);

/* Says that urgent jobs are coming in. For a while, bulk work then leaves one CPU to them. */
void yard_pool_expect_urgent(yard_pool *pool);

typedef struct {
    unsigned threads, busy;
    uint64_t steps; /* grows for as long as any job advances */
} yard_pool_stats;

yard_pool_stats yard_pool_read_stats(yard_pool *pool);
