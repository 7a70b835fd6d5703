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

typedef struct {
    size_t room;           /* how many more of its jobs the pool could start soon */
    uint64_t mean_cost_us; /* of its recent jobs; of everyone's, if it is new */
} yard_pool_client;

/* What the pool knows of one client of a partition, on one queue. */
yard_pool_client yard_pool_read_client(yard_pool *pool, const yard_job_site *site, yard_queue queue,
                                       const char *client);

/* Runs a small urgent job on the calling thread, if a CPU is free, for a millisecond or two at
 * most. True if the job is concluded; the caller then sends its reply. Otherwise the caller submits
 * it. */
bool yard_pool_run_here(yard_pool *pool, yard_claimed_job *claimed, yard_searcher *searcher);

/* Empties the list. Each claimed job is posted to its outbox when its job is concluded. */
void yard_pool_submit(yard_pool *pool, yard_queue queue, yard_claimed_job_list *list);

/* Says that urgent jobs are coming in. For a while, bulk work then leaves one CPU to them. */
void yard_pool_expect_urgent(yard_pool *pool);

typedef struct {
    unsigned threads, busy;
    uint64_t steps; /* grows for as long as any job advances */
} yard_pool_stats;

yard_pool_stats yard_pool_read_stats(yard_pool *pool);
