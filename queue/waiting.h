/* Waiting jobs: a queue for each client, which all of a partition's workers serve in fair turns.
 *
 * A stream is read in order, so one client's backlog would hold up every job behind it. Workers
 * therefore read on, and set jobs aside: they hand them to a consumer that is named after the
 * client and is no worker. The entries stay in the stream, so their IDs, deadlines and cancellation
 * are as for any job. A sorted set, STREAM:waiting, has those clients, the least served first. Past
 * 4,096 of them, the rest share the queue of the empty name. */
#pragma once
#include "queue/jobs.h"

enum { YARD_LISTED_CLIENTS = 64 };

typedef struct {
    char name[YARD_MAX_NAME + 1];

    /* The worker sets these, to give it a turn. */
    bool has_turn;
    size_t wanted;    /* jobs */
    uint64_t cost_us; /* of each */
} yard_waiting_client;

/* The clients that are next in turn. */
typedef struct {
    yard_waiting_client items[YARD_LISTED_CLIENTS];
    size_t count;
} yard_waiting_clients;

/* Entries that this worker holds. */
typedef YARD_ARRAY(yard_entry) yard_entry_list;

/* Queues one step, which sets the entries aside and gives the clients their turns. Once the jobs
 * that it has taken have `max_bytes`, it passes over clients that have any that did not come whole.
 * If nobody was waiting before, it wakes the other workers. */
void yard_waiting_ask(const yard_job_source *source, const yard_entry_list *set_aside,
                      const yard_waiting_clients *clients, size_t max_bytes);

/* Gives the jobs that were taken, and lists the clients afresh. */
bool yard_waiting_receive(const yard_job_source *source, yard_entries *jobs,
                          yard_waiting_clients *clients);
