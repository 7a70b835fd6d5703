/* The reply sender thread. It takes whatever is ready in the outbox and sends it in batches.
 *
 * The scripts answer an entry only once, so a batch that Redis did not confirm is just sent again.
 * A reply that was worked out in an earlier generation of the replica is dropped, since it may rest
 * on edits that Redis has lost; its job stays pending in Redis and is run again. */
#include "workers/runtime/threads/threads.h"

static bool is_wanted(const yard_thread *thread, const yard_claimed_job *claimed)
{
    const yard_partition *partition = thread->partition;
    bool was_cut_short =
        claimed->job.failed && (partition->site.abandoned || claimed->job.is_cancelled);
    return !yard_job_is_outdated(&claimed->job) &&
           claimed->job.generation == thread->attachment.generation && !was_cut_short &&
           !claimed->job.reply.out_of_memory;
}

bool yard_thread_send_replies(yard_thread *thread, yard_claimed_job_list *list)
{
    yard_partition *partition = thread->partition;
    yard_stream stream = yard_queue_stream(TAILQ_FIRST(list)->queue);
    yard_outcome outcomes[YARD_MAX_OUTCOMES];
    yard_redis_limits *limits = &partition->redis_limits;
    yard_claimed_job *sent[YARD_MAX_OUTCOMES];
    size_t count = 0;
    size_t bytes = 0;
    yard_claimed_job *rest = TAILQ_FIRST(list);
    for (; rest && count < YARD_MAX_OUTCOMES; rest = TAILQ_NEXT(rest, turn)) {
        yard_fault fault;
        if (!yard_redis_limits_check(limits, rest->job.reply.bytes.count, "reply", &fault))
            yard_claimed_job_refuse(rest, &fault);
        if (!is_wanted(thread, rest))
            continue;
        /* A reply that Redis might refuse goes alone. */
        if (count > 0 && bytes + rest->job.reply.bytes.count > YARD_SAFE_PAYLOAD_BYTES)
            break;
        sent[count] = rest;
        outcomes[count] = yard_claimed_job_outcome(rest);
        bytes += outcomes[count++].reply.size;
    }
    if (count > 0 &&
        !yard_replies_send(thread->attachment.connection, &thread->attachment.registration, stream,
                           outcomes, count, limits->evicts_volatile)) {
        yard_redis_limits_note_failure(limits, thread->attachment.connection, bytes,
                                       &sent[0]->hang_ups);
        return false;
    }
    uint64_t now_us = yard_site_now_us(&partition->site);
    for (size_t i = 0; i < count; i++)
        yard_counters_add_job(&partition->counters, sent[i], now_us);

    yard_claimed_job_list done = TAILQ_HEAD_INITIALIZER(done);
    for (yard_claimed_job *claimed; (claimed = TAILQ_FIRST(list)) != rest;) {
        TAILQ_REMOVE(list, claimed, turn);
        TAILQ_INSERT_TAIL(&done, claimed, turn);
    }
    yard_outbox_release(&partition->outbox, &done);
    return true;
}

bool yard_thread_send_edit_replies(yard_thread *thread, yard_reply_batch *batch)
{
    yard_attachment *attachment = &thread->attachment;
    yard_outcome outcomes[YARD_MAX_OUTCOMES];
    size_t count = 0;
    const yard_edit_reply *rest = STAILQ_FIRST(&batch->edits);
    for (; rest && rest->generation <= attachment->generation && count < YARD_MAX_OUTCOMES;
         rest = STAILQ_NEXT(rest, turn))
        if (rest->generation == attachment->generation)
            outcomes[count++] = rest->outcome;
    if (count > 0 &&
        !yard_replies_send(attachment->connection, &attachment->registration, YARD_STREAM_EDITS,
                           outcomes, count, thread->partition->redis_limits.evicts_volatile))
        return false;
    yard_reply_batch_drop_edits(batch, rest);
    return true;
}

/* Sending twice does no harm, so whatever was not confirmed is kept for the next round. */
static bool send_some(yard_thread *thread, yard_reply_batch *batch)
{
    if (!yard_thread_connect(thread) || !yard_thread_send_edit_replies(thread, batch))
        return false;
    for (int queue = 0; queue < YARD_QUEUES; queue++)
        if (!TAILQ_EMPTY(&batch->jobs[queue]) &&
            !yard_thread_send_replies(thread, &batch->jobs[queue]))
            return false;
    return true;
}

void yard_run_sender(yard_thread *thread, yard_sender sender,
                     bool (*run_round)(yard_thread *thread, yard_reply_batch *batch))
{
    yard_partition *partition = thread->partition;
    yard_reply_batch batch;
    yard_reply_batch_init(&batch);
    for (bool is_over = false; !is_over && !thread->has_given_up;) {
        bool is_stopping = partition->phase == YARD_STOPPING;
        bool may_wait = !is_stopping && yard_reply_batch_is_empty(&batch);
        yard_outbox_collect(&partition->outbox, sender, &batch, may_wait ? YARD_BLOCK_MS : 0);
        if (is_stopping && yard_reply_batch_is_empty(&batch))
            break;
        bool ok = run_round(thread, &batch);
        yard_thread_report(thread, ok);
        is_over = is_stopping && !ok;
    }
    yard_outbox_discard(&partition->outbox, &batch);
}

void yard_run_reply_sender(yard_thread *thread)
{
    yard_run_sender(thread, YARD_BY_REPLY_SENDER, send_some);
}
