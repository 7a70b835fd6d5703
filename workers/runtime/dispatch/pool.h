/* Runs jobs on a fixed number of CPU *slots*, which are shared fairly: between the two queues, by
 * weight, and equally between the clients of each. A client is a name in one partition. Work that
 * has had its share is suspended at its next stop check, and another thread takes its slot.
 *
 * policy/ decides who is next and which jobs to shed, and pool/ does it with threads. */
#pragma once
#include "workers/runtime/dispatch/claimed_job.h"

typedef struct yard_pool yard_pool;

/* It has no slots until it is resized. NULL if memory or threads ran out. */
yard_pool *yard_pool_create(void);

/* Concludes every job that is left, and ends the threads. Accepts NULL. */
void yard_pool_destroy(yard_pool *pool);

/* Sets the number of slots. False if a thread could not be started for each. */
bool yard_pool_resize(yard_pool *pool, unsigned threads);

/* `call` is made, with the pool's lock, when a queue has room after it was found to have none. */
void yard_pool_on_room(yard_pool *pool, void (*call)(void *context, yard_queue queue),
                       void *context);

/* How many more jobs, of any client, the slots could start soon; 0 unless that is enough to fetch.
 * Taking more would keep them from other workers. */
size_t yard_pool_room(yard_pool *pool, yard_queue queue);

/* The same for one client's share, whatever the others have waiting. */
yard_client_room yard_pool_client_room(yard_pool *pool, yard_queue queue, const yard_job_site *site,
                                       const char *client);

/* Runs a small urgent job on the calling thread, if a slot is free, for about a millisecond at
 * most. True if the job is concluded; the caller then sends its reply. Otherwise the caller submits
 * it. */
bool yard_pool_run_here(yard_pool *pool, yard_claimed_job *claimed, yard_searcher *searcher);

/* Empties the list. Each claimed job is posted to its outbox when its job is concluded. */
void yard_pool_submit(yard_pool *pool, yard_claimed_job_list *list);

/* Says that urgent jobs are coming in. For a while, bulk work then leaves one slot to them. */
void yard_pool_expect_urgent(yard_pool *pool);

/* Looks again at the jobs that wait for edits or memory, sooner than it would anyway. */
void yard_pool_wake(yard_pool *pool);

/* Frees the scratch memory of idle threads. False if they had none. */
bool yard_pool_free_scratch(yard_pool *pool);

typedef struct {
    unsigned threads, busy; /* slots */
    unsigned all_threads;   /* including the suspended and the spare */
    uint64_t steps;         /* grows for as long as any job advances */
} yard_pool_stats;

yard_pool_stats yard_pool_read_stats(yard_pool *pool);
