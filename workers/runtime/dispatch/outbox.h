/* What a worker owes one partition: the jobs that it holds, whose leases must be renewed, and the
 * replies that wait to be sent. Every call is safe from any thread. */
#pragma once
#include "workers/runtime/dispatch/claimed_job.h"

typedef struct yard_edit_reply {
    STAILQ_ENTRY(yard_edit_reply) turn;
    uint64_t generation;
    yard_outcome outcome;
    char bytes[];
} yard_edit_reply;

/* Replies that are ready. It must stay where yard_reply_batch_init put it. */
typedef struct {
    yard_claimed_job_list jobs[YARD_QUEUES];
    STAILQ_HEAD(, yard_edit_reply) edits; /* in order */
} yard_reply_batch;

void yard_reply_batch_init(yard_reply_batch *batch);
bool yard_reply_batch_is_empty(const yard_reply_batch *batch);

/* Frees the replies to edits that come before `until`; all of them if it is NULL. */
void yard_reply_batch_drop_edits(yard_reply_batch *batch, const yard_edit_reply *until);

/* The two roles that send replies. Each collects its own batch. */
typedef enum { YARD_BY_REPLY_SENDER, YARD_BY_SYNCER, YARD_SENDERS } yard_sender;

/* Each may be NULL. They are called without the outbox's lock. */
typedef struct {
    void (*posted)(void *context, yard_sender sender); /* see yard_outbox_await_batch */
    void (*released)(void *context, yard_queue queue);
    void *context;
} yard_outbox_hooks;

typedef struct yard_outbox {
    yard_outbox_hooks hooks;
    pthread_mutex_t lock;
    pthread_cond_t released;
    yard_reply_batch ready[YARD_SENDERS];
    size_t ready_jobs;
    size_t awaited_jobs; /* 0 unless the reply sender is waiting for that many */
    yard_sender edit_sender;
    LIST_HEAD(, yard_claimed_job) held;
    size_t held_count[YARD_QUEUES];
} yard_outbox;

/* `edit_sender` sends the replies to edits. Those to jobs are always the reply sender's. */
void yard_outbox_init(yard_outbox *outbox, yard_sender edit_sender, yard_outbox_hooks hooks);
void yard_outbox_destroy(yard_outbox *outbox);

/* From now until they are released, the claimed jobs' leases are renewed. */
void yard_outbox_hold(yard_outbox *outbox, yard_claimed_job_list *list);

/* Destroys the claimed jobs, and empties the list. */
void yard_outbox_release(yard_outbox *outbox, yard_claimed_job_list *list);

/* Drops replies that will never be sent, and leaves `batch` empty. */
void yard_outbox_discard(yard_outbox *outbox, yard_reply_batch *batch);

void yard_outbox_post_job(yard_claimed_job *claimed);

/* Copies the reply. False if memory ran out. */
bool yard_outbox_post_edit(yard_outbox *outbox, uint64_t generation, yard_outcome outcome);

/* `posted` is called when a sender's batch is no longer empty. While many urgent jobs are held and
 * few replies are ready, this returns true, once between collections. `posted` is then also called
 * when enough are ready, or one to an edit. They may never come, so the reply
 * sender must limit its wait. */
bool yard_outbox_await_batch(yard_outbox *outbox);

/* Appends all that is ready to `batch`. */
void yard_outbox_collect(yard_outbox *outbox, yard_sender sender, yard_reply_batch *batch);

typedef struct {
    size_t count[YARD_QUEUES], total;
} yard_holding;

/* What is held, after waiting up to `wait_ms` for something to be released. */
yard_holding yard_outbox_holding(yard_outbox *outbox, uint64_t wait_ms);

/* Sets the lists to the held jobs of this generation, or to as many as there is memory for. */
void yard_outbox_list_held(yard_outbox *outbox, uint64_t generation, yard_id_list ids[YARD_QUEUES]);

/* Stops the jobs that have these IDs, among those that were last listed. So it spares a job that
 * was handed over, found missing, and taken back meanwhile. It sorts the lists. */
void yard_outbox_cancel(yard_outbox *outbox, yard_id_list ids[YARD_QUEUES]);
