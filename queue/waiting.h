/* Waiting jobs: a queue for each client, which workers serve in fair turns.
 *
 * A stream is read in order, so one client's backlog would hold up every job behind it. Workers
 * therefore read on, and set jobs aside: they hand them to a consumer that is named after the
 * client and is no worker. The entries stay in the stream, so their IDs, deadlines and cancellation
 * are as for any job. Past 4,096 clients, the rest share the queue of the empty name.
 *
 * A queue is for any worker, or for one: the home of its jobs' worlds. Others serve that too if the
 * home has gone, or if they are idle and its jobs have waited 100 ms. */
#pragma once
#include "queue/jobs.h"

typedef struct {
    yard_id id;
    yard_bytes client;
    const char *home; /* NULL for any worker */
    bool is_large;    /* it may not fit in a fetch's allowance */
} yard_waiting_job;

yard_waiting_job yard_waiting_job_of(const yard_entry *entry, const char *home);

typedef YARD_ARRAY(yard_waiting_job) yard_waiting_jobs;

/* Queues a command that sets aside jobs that this worker holds, and wakes those that should take
 * them. */
void yard_waiting_add(const yard_job_source *source, const yard_waiting_job *jobs, size_t count);
bool yard_waiting_confirm(const yard_job_source *source);

enum { YARD_LISTED_QUEUES = 64 };

typedef struct {
    char client[YARD_MAX_NAME + 1];
    yard_token home; /* empty for any worker */

    /* The worker sets these, to give it a turn. */
    bool has_turn;
    size_t wanted;    /* jobs */
    uint64_t cost_us; /* of each */
} yard_waiting_queue;

/* The queues that are next in turn. */
typedef struct {
    yard_waiting_queue items[YARD_LISTED_QUEUES];
    size_t count;
} yard_waiting_queues;

/* Queues one step, which gives the queues their turns. If none has one, it takes up to `room` jobs
 * that were handed to this worker. Once its jobs have `max_bytes`, it passes over the queues that
 * have large ones. */
void yard_waiting_ask(const yard_job_source *source, const yard_waiting_queues *queues, size_t room,
                      size_t max_bytes);

typedef struct {
    yard_entries jobs;   /* from queues for any worker; clearing it clears both */
    yard_entries placed; /* from a home's queues */
    size_t helped;       /* how many of those were another worker's */
    bool others_wait;    /* other homes have jobs waiting, so they may come to need help */
} yard_taken;

/* Gives the jobs that were taken, and lists the queues afresh. */
bool yard_waiting_receive(const yard_job_source *source, yard_taken *taken,
                          yard_waiting_queues *queues);
