#include "workers/runtime/dispatch/outbox.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#include "maps/base/clock.h"

void yard_reply_batch_init(yard_reply_batch *batch)
{
    for (int queue = 0; queue < YARD_QUEUES; queue++)
        TAILQ_INIT(&batch->jobs[queue]);
    STAILQ_INIT(&batch->edits);
}

bool yard_reply_batch_is_empty(const yard_reply_batch *batch)
{
    return TAILQ_EMPTY(&batch->jobs[YARD_URGENT]) && TAILQ_EMPTY(&batch->jobs[YARD_BULK]) &&
           STAILQ_EMPTY(&batch->edits);
}

void yard_reply_batch_drop_edits(yard_reply_batch *batch, const yard_edit_reply *until)
{
    for (yard_edit_reply *reply; (reply = STAILQ_FIRST(&batch->edits)) != until;) {
        STAILQ_REMOVE_HEAD(&batch->edits, turn);
        free(reply);
    }
}

void yard_outbox_init(yard_outbox *outbox, yard_sender edit_sender, yard_outbox_hooks hooks)
{
    *outbox = (yard_outbox){.lock = PTHREAD_MUTEX_INITIALIZER,
                            .hooks = hooks,
                            .released = PTHREAD_COND_INITIALIZER,
                            .edit_sender = edit_sender};
    for (int sender = 0; sender < YARD_SENDERS; sender++)
        yard_reply_batch_init(&outbox->ready[sender]);
}

void yard_outbox_destroy(yard_outbox *outbox)
{
    for (int sender = 0; sender < YARD_SENDERS; sender++)
        yard_outbox_discard(outbox, &outbox->ready[sender]);
    pthread_cond_destroy(&outbox->released);
    pthread_mutex_destroy(&outbox->lock);
}

void yard_outbox_hold(yard_outbox *outbox, yard_claimed_job_list *list)
{
    pthread_mutex_lock(&outbox->lock);
    for (yard_claimed_job *claimed = TAILQ_FIRST(list); claimed;
         claimed = TAILQ_NEXT(claimed, turn)) {
        claimed->outbox = outbox;
        LIST_INSERT_HEAD(&outbox->held, claimed, lease);
        outbox->held_count[claimed->queue]++;
    }
    pthread_mutex_unlock(&outbox->lock);
}

void yard_outbox_release(yard_outbox *outbox, yard_claimed_job_list *list)
{
    if (TAILQ_EMPTY(list))
        return;
    pthread_mutex_lock(&outbox->lock);
    for (yard_claimed_job *claimed = TAILQ_FIRST(list); claimed;
         claimed = TAILQ_NEXT(claimed, turn)) {
        LIST_REMOVE(claimed, lease);
        outbox->held_count[claimed->queue]--;
    }
    pthread_cond_broadcast(&outbox->released);
    pthread_mutex_unlock(&outbox->lock);
    if (outbox->hooks.released)
        outbox->hooks.released(outbox->hooks.context, TAILQ_FIRST(list)->queue);
    for (yard_claimed_job *claimed = TAILQ_FIRST(list), *next; claimed; claimed = next) {
        next = TAILQ_NEXT(claimed, turn);
        yard_claimed_job_destroy(claimed);
    }
    TAILQ_INIT(list);
}

void yard_outbox_discard(yard_outbox *outbox, yard_reply_batch *batch)
{
    yard_reply_batch_drop_edits(batch, NULL);
    for (int queue = 0; queue < YARD_QUEUES; queue++)
        yard_outbox_release(outbox, &batch->jobs[queue]);
}

void yard_outbox_post_job(yard_claimed_job *claimed)
{
    yard_outbox *outbox = claimed->outbox;
    pthread_mutex_lock(&outbox->lock);
    bool is_first = yard_reply_batch_is_empty(&outbox->ready[YARD_BY_REPLY_SENDER]);
    TAILQ_INSERT_TAIL(&outbox->ready[YARD_BY_REPLY_SENDER].jobs[claimed->queue], claimed, turn);
    bool is_enough = ++outbox->ready_jobs == outbox->awaited_jobs;
    pthread_mutex_unlock(&outbox->lock);
    if ((is_first || is_enough) && outbox->hooks.posted)
        outbox->hooks.posted(outbox->hooks.context, YARD_BY_REPLY_SENDER);
}

bool yard_outbox_post_edit(yard_outbox *outbox, uint64_t generation, yard_outcome outcome)
{
    size_t client_size = strlen(outcome.client) + 1;
    yard_edit_reply *reply = malloc(sizeof *reply + client_size + outcome.reply.size);
    if (!reply)
        return false;
    reply->generation = generation;
    reply->outcome = outcome;
    reply->outcome.client = memcpy(reply->bytes, outcome.client, client_size);
    reply->outcome.reply.at =
        memcpy(reply->bytes + client_size, outcome.reply.at, outcome.reply.size);
    pthread_mutex_lock(&outbox->lock);
    bool is_first = STAILQ_EMPTY(&outbox->ready[outbox->edit_sender].edits);
    STAILQ_INSERT_TAIL(&outbox->ready[outbox->edit_sender].edits, reply, turn);
    pthread_mutex_unlock(&outbox->lock);
    if (is_first && outbox->hooks.posted)
        outbox->hooks.posted(outbox->hooks.context, outbox->edit_sender);
    return true;
}

bool yard_outbox_await_batch(yard_outbox *outbox)
{
    /* Waiting for all would stall a client that sends a job for each reply. */
    enum { MANY_JOBS = 64, HELD_PER_AWAITED = 4 };
    pthread_mutex_lock(&outbox->lock);
    const size_t held = outbox->held_count[YARD_URGENT];
    const size_t enough = MIN(held / HELD_PER_AWAITED, (size_t)MANY_JOBS);
    const bool waits = outbox->awaited_jobs == 0 && held >= MANY_JOBS && outbox->ready_jobs > 0 &&
                       outbox->ready_jobs < enough &&
                       STAILQ_EMPTY(&outbox->ready[YARD_BY_REPLY_SENDER].edits);
    if (waits)
        outbox->awaited_jobs = enough;
    pthread_mutex_unlock(&outbox->lock);
    return waits;
}

void yard_outbox_collect(yard_outbox *outbox, yard_sender sender, yard_reply_batch *batch)
{
    yard_reply_batch *ready = &outbox->ready[sender];
    pthread_mutex_lock(&outbox->lock);
    for (int queue = 0; queue < YARD_QUEUES; queue++)
        TAILQ_CONCAT(&batch->jobs[queue], &ready->jobs[queue], turn);
    STAILQ_CONCAT(&batch->edits, &ready->edits);
    if (sender == YARD_BY_REPLY_SENDER)
        outbox->ready_jobs = outbox->awaited_jobs = 0;
    pthread_mutex_unlock(&outbox->lock);
}

yard_holding yard_outbox_holding(yard_outbox *outbox, uint64_t wait_ms)
{
    yard_holding holding;
    pthread_mutex_lock(&outbox->lock);
    if (wait_ms > 0 && !LIST_EMPTY(&outbox->held))
        yard_wait_on(&outbox->released, &outbox->lock, wait_ms);
    for (int queue = 0; queue < YARD_QUEUES; queue++)
        holding.count[queue] = outbox->held_count[queue];
    pthread_mutex_unlock(&outbox->lock);
    holding.total = holding.count[YARD_URGENT] + holding.count[YARD_BULK];
    return holding;
}

void yard_outbox_list_held(yard_outbox *outbox, uint64_t generation, yard_id_list ids[YARD_QUEUES])
{
    ids[YARD_URGENT].count = ids[YARD_BULK].count = 0;
    pthread_mutex_lock(&outbox->lock);
    for (yard_claimed_job *claimed = LIST_FIRST(&outbox->held); claimed;
         claimed = LIST_NEXT(claimed, lease))
        claimed->was_listed = claimed->job.generation == generation &&
                              YARD_PUSH(ids[claimed->queue], claimed->job.entry.stream_id);
    pthread_mutex_unlock(&outbox->lock);
}

static int compare_ids(const void *a, const void *b)
{
    return yard_id_compare(*(const yard_id *)a, *(const yard_id *)b);
}

void yard_outbox_cancel(yard_outbox *outbox, yard_id_list ids[YARD_QUEUES])
{
    for (yard_id_list *list = ids; list < ids + YARD_QUEUES; list++)
        if (list->count > 0)
            qsort(list->items, list->count, sizeof *list->items, compare_ids);
    pthread_mutex_lock(&outbox->lock);
    for (yard_claimed_job *claimed = LIST_FIRST(&outbox->held); claimed;
         claimed = LIST_NEXT(claimed, lease)) {
        const yard_id_list *list = &ids[claimed->queue];
        if (claimed->was_listed && list->count > 0 &&
            bsearch(&claimed->job.entry.stream_id, list->items, list->count, sizeof *list->items,
                    compare_ids))
            claimed->job.is_cancelled = true;
    }
    pthread_mutex_unlock(&outbox->lock);
}
