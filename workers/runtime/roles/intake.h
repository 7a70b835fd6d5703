/* What a consumer does with the entries that it gets, wherever they come from: it makes them
 * claimed jobs and hands those on, or sets them aside in Redis (queue/waiting.h). */
#pragma once
#include "queue/waiting.h"
#include "workers/runtime/partition.h"

typedef struct {
    yard_role *role;
    yard_partition *partition;
    yard_queue queue;
    yard_job_source source;
    yard_searcher *searcher;     /* borrowed for a round; may be NULL */
    yard_waiting_jobs set_aside; /* for the next step; they point into the caller's entries */
    yard_waiting_queues queues;  /* as the last step listed them */
    bool has_newcomer;           /* the first of them is due a turn at once */
    bool is_list_stale;          /* jobs may be waiting in queues that are not listed */
    bool has_backlog;            /* jobs that have waited long may still be in the stream */
} yard_intake;

void yard_intake_init(yard_intake *intake, yard_role *role, yard_queue queue);
void yard_intake_destroy(yard_intake *intake);

/* How many bytes of large jobs may be fetched now. */
size_t yard_intake_allowance(void);

/* Whether the first of the entries has waited so long that the workers are behind. */
bool yard_intake_is_late(const yard_intake *intake, const yard_entries *entries);

/* Appends one entry to `list`. If it did not come whole, it can only be failed. NULL if memory ran
 * out. */
yard_claimed_job *yard_intake_claim(const yard_intake *intake, const yard_entry *entry,
                                    yard_claimed_job_list *list);

/* Appends the entries to `list`, but for those that are to be set aside: all of them if `wait`, and
 * any that did not come whole. A job that there is no memory for stays pending, and comes round
 * again when its lease ends. */
void yard_intake_sort(yard_intake *intake, const yard_entries *entries, bool wait,
                      yard_claimed_job_list *list);

/* Lets the jobs be handed over to their worlds' homes. Those from a home's queue are not handed on
 * again, and nor are reclaimed ones, whose attempts must count. */
void yard_intake_offer(const yard_intake *intake, yard_claimed_job_list *list);

/* How long a read may block, which is less while another home may come to need help. */
uint32_t yard_intake_patience_ms(const yard_intake *intake, uint32_t longest_ms);

/* Whether the next round should take a step. */
bool yard_intake_expects_waiting(const yard_intake *intake);

/* The rest return false if the connection failed or the generation ended. */

bool yard_intake_read_edits(const yard_intake *intake);

/* The edits that were added before these jobs must have been read. */
bool yard_intake_dispatch(yard_intake *intake, yard_claimed_job_list *list);

/* Sets aside what was sorted out, and takes as many waiting jobs as the pool has room for. `room`
 * is the pool's for jobs of any client. */
bool yard_intake_step(yard_intake *intake, size_t room, size_t *taken);

/* Ends the use of the entries, with a step if any are to be set aside and `ok`. */
bool yard_intake_finish(yard_intake *intake, yard_entries *entries, bool ok);
