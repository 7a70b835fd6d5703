/* The clients of one queue: each one's share of the CPUs, and what its jobs cost. It has no threads
 * or clock.
 *
 * A client's share is divided equally among *levels*, and a job sinks through them as it uses CPU
 * time (a multilevel feedback queue). So a long job does not starve short ones, while jobs of like
 * cost share a level and finish one after another. */
#pragma once
#include "maps/base/index.h"
#include "workers/runtime/dispatch/policy/fair_share.h"
#include "workers/runtime/dispatch/policy/shedding.h"

enum { YARD_LEVELS = 5, YARD_MAX_IDLE_CLIENTS = 2048 };

typedef enum {
    YARD_JOB_WAITING, /* for a first turn */
    YARD_JOB_STARTED,
    YARD_JOB_PARKED,  /* until a build has ended, or its world has some edits */
    YARD_JOB_STARVED, /* parked until there is memory */
    YARD_JOB_PHASES,
    YARD_JOB_ABSENT = YARD_JOB_PHASES,
} yard_job_phase;

/* What one client, or all of a queue's, has in the pool. */
typedef struct {
    size_t jobs[YARD_JOB_PHASES];
    unsigned threads, costs_seen;
    uint64_t mean_cost_us;  /* of recent jobs */
    uint64_t last_start_us; /* of any job */
} yard_workload;

typedef struct yard_pool_client {
    yard_index_entry entry;
    struct yard_clients *clients;
    size_t holders;
    TAILQ_ENTRY(yard_pool_client) in_idle;
    yard_share share, levels[YARD_LEVELS];
    yard_workload load;
    uint64_t last_cost_us; /* of its last job, without any build */
    yard_shedder shedder;
} yard_pool_client;

typedef struct yard_clients {
    yard_share share;
    yard_workload load;
    size_t waiting_clients; /* that have a waiting job */
    yard_index index;
    TAILQ_HEAD(, yard_pool_client) idle; /* with no holder, the least recently used first */
    size_t idle_count;
    yard_pool_client others; /* stands for those that there was no memory for */
} yard_clients;

void yard_clients_init(yard_clients *clients, yard_share *root, unsigned weight);
void yard_clients_destroy(yard_clients *clients);

/* Finds or adds the client, and holds it. One that nobody holds is forgotten in time. */
yard_pool_client *yard_clients_hold(yard_clients *clients, yard_hash key);
yard_pool_client *yard_pool_client_hold(yard_pool_client *client);
void yard_pool_client_release(yard_pool_client *client);

/* The leaf for a job that has used this much. */
yard_share *yard_pool_client_level(yard_pool_client *client, uint64_t used_us);

void yard_pool_client_count(yard_pool_client *client, yard_job_phase from, yard_job_phase to,
                            uint64_t now_us);
void yard_pool_client_note_cost(yard_pool_client *client, uint64_t cost_us);

/* How many more jobs, of any client, `slots` CPUs could start soon. */
size_t yard_clients_room(const yard_clients *clients, unsigned slots, uint64_t now_us);

typedef struct {
    size_t jobs;           /* more of them would keep its share busy for about 10 ms */
    uint64_t mean_cost_us; /* of its recent jobs */
    size_t more_clients;   /* that could have a first turn soon, beside those that wait for one */
} yard_client_room;

yard_client_room yard_clients_room_for(const yard_clients *clients, yard_hash key, unsigned slots,
                                       uint64_t now_us);
