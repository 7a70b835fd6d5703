/* The duty that sends replies, in batches. */
#include "workers/runtime/partition.h"

static bool is_wanted(const yard_duty *duty, const yard_claimed_job *claimed_job)
{
    const yard_partition *partition = duty->partition;
    bool was_cut_short = claimed_job->job.failed && partition->site.abandoned;
    return !yard_job_is_outdated(&claimed_job->job) &&
           claimed_job->job.generation == duty->channel.generation && !was_cut_short &&
           !claimed_job->job.reply.out_of_memory;
}

bool yard_duty_send_replies(yard_duty *duty, yard_claimed_job_list *claimed_jobs)
{
    yard_partition *partition = duty->partition;
    yard_stream stream = yard_queue_stream(TAILQ_FIRST(claimed_jobs)->queue);
    yard_outcome outcomes[YARD_MAX_OUTCOMES];
    yard_redis_limits *limits = &partition->redis_limits;
    yard_claimed_job *sent[YARD_MAX_OUTCOMES];
    size_t count = 0;
    size_t bytes = 0;
    yard_claimed_job *rest = TAILQ_FIRST(claimed_jobs);
    for (; rest && count < YARD_MAX_OUTCOMES; rest = TAILQ_NEXT(rest, turn)) {
        yard_fault fault;
        if (!yard_redis_limits_check(limits, rest->job.reply.bytes.count, "reply", &fault))
            yard_claimed_job_refuse(rest, &fault);
        if (!is_wanted(duty, rest))
            continue;
        /* A reply that Redis might refuse goes alone. */
        if (count > 0 && bytes + rest->job.reply.bytes.count > YARD_SAFE_PAYLOAD_BYTES)
            break;
        sent[count] = rest;
        outcomes[count] = yard_claimed_job_outcome(rest);
        bytes += outcomes[count++].reply.size;
    }
    if (count > 0 && !yard_replies_send(duty->channel.connection, &duty->channel.member, stream,
                                        outcomes, count, limits->evicts_volatile)) {
        yard_redis_limits_note_failure(limits, duty->channel.connection, bytes, &sent[0]->hang_ups);
        return false;
    }
    uint64_t now_us = yard_site_now_us(&partition->site);
    for (size_t i = 0; i < count; i++)
        yard_tally_job(&partition->tally, sent[i], now_us);

    yard_claimed_job_list done = TAILQ_HEAD_INITIALIZER(done);
    for (yard_claimed_job *claimed_job; (claimed_job = TAILQ_FIRST(claimed_jobs)) != rest;) {
        TAILQ_REMOVE(claimed_jobs, claimed_job, turn);
        TAILQ_INSERT_TAIL(&done, claimed_job, turn);
    }
    yard_outbox_release(&partition->outbox, &done);
    return true;
}

bool yard_duty_send_edit_replies(yard_duty *duty, yard_mail *mail)
{
    yard_channel *channel = &duty->channel;
    yard_outcome outcomes[YARD_MAX_OUTCOMES];
    size_t count = 0;
    const yard_edit_reply *rest = STAILQ_FIRST(&mail->edits);
    for (; rest && rest->generation <= channel->generation && count < YARD_MAX_OUTCOMES;
         rest = STAILQ_NEXT(rest, turn))
        if (rest->generation == channel->generation)
            outcomes[count++] = rest->outcome;
    if (count > 0 &&
        !yard_replies_send(channel->connection, &channel->member, YARD_STREAM_EDITS, outcomes,
                           count, duty->partition->redis_limits.evicts_volatile))
        return false;
    yard_mail_drop_edits(mail, rest);
    return true;
}

/* Sending twice does no harm, so whatever was not confirmed is kept for the next round. */
static bool send_some(yard_duty *duty, yard_mail *mail)
{
    if (!yard_duty_send_edit_replies(duty, mail))
        return false;
    for (int queue = 0; queue < YARD_QUEUES; queue++)
        if (!TAILQ_EMPTY(&mail->jobs[queue]) && !yard_duty_send_replies(duty, &mail->jobs[queue]))
            return false;
    return true;
}

void yard_run_reply_sender(yard_duty *duty)
{
    yard_partition *partition = duty->partition;
    yard_mail mail;
    yard_mail_init(&mail);
    for (bool is_over = false; !is_over;) {
        bool is_stopping = partition->phase == YARD_STOPPING;
        bool may_wait = !is_stopping && yard_mail_is_empty(&mail);
        yard_outbox_collect(&partition->outbox, YARD_REPLY_SENDER_TRAY, &mail,
                            may_wait ? YARD_BLOCK_MS : 0);
        if (is_stopping && yard_mail_is_empty(&mail))
            break;
        bool ok = yard_duty_connect(duty) && send_some(duty, &mail);
        yard_duty_report(duty, ok);
        is_over = is_stopping && !ok;
    }
    yard_outbox_discard(&partition->outbox, &mail);
}
