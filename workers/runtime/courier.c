/* The duty that sends replies, in batches. */
#include "workers/runtime/partition.h"

/* A batch ends once it is this large, since Redis does nothing else while it takes one. */
enum { BATCH_BYTES = 1 << 20 };

static bool is_wanted(const yard_duty *duty, const yard_ticket *ticket)
{
    const yard_partition *partition = duty->partition;
    bool was_cut_short = ticket->job.failed && partition->site.abandoned;
    return !yard_job_is_outdated(&ticket->job) &&
           ticket->job.generation == duty->channel.generation && !was_cut_short &&
           !ticket->job.reply.out_of_memory;
}

bool yard_duty_send_replies(yard_duty *duty, yard_ticket_list *tickets)
{
    yard_partition *partition = duty->partition;
    yard_stream stream = yard_queue_stream(TAILQ_FIRST(tickets)->queue);
    yard_outcome outcomes[YARD_MAX_OUTCOMES];
    const yard_ticket *sent[YARD_MAX_OUTCOMES];
    size_t count = 0;
    size_t bytes = 0;
    yard_ticket *rest = TAILQ_FIRST(tickets);
    for (; rest && count < YARD_MAX_OUTCOMES && bytes < BATCH_BYTES;
         rest = TAILQ_NEXT(rest, turn)) {
        if (!is_wanted(duty, rest))
            continue;
        sent[count] = rest;
        outcomes[count] = yard_ticket_outcome(rest);
        bytes += outcomes[count++].reply.size;
    }
    if (count > 0 &&
        !yard_replies_send(duty->channel.link, &duty->channel.member, stream, outcomes, count))
        return false;
    uint64_t now_us = yard_site_now_us(&partition->site);
    for (size_t i = 0; i < count; i++)
        yard_tally_job(&partition->tally, sent[i], now_us);

    yard_ticket_list done = TAILQ_HEAD_INITIALIZER(done);
    for (yard_ticket *ticket; (ticket = TAILQ_FIRST(tickets)) != rest;) {
        TAILQ_REMOVE(tickets, ticket, turn);
        TAILQ_INSERT_TAIL(&done, ticket, turn);
    }
    yard_outbox_release(&partition->outbox, &done);
    return true;
}

static bool send_edit_replies(yard_channel *channel, yard_mail *mail)
{
    yard_outcome outcomes[YARD_MAX_OUTCOMES];
    size_t count = 0;
    const yard_edit_reply *rest = STAILQ_FIRST(&mail->edits);
    /* Those of a later generation wait until this channel has joined it. */
    for (; rest && rest->generation <= channel->generation && count < YARD_MAX_OUTCOMES;
         rest = STAILQ_NEXT(rest, turn))
        if (rest->generation == channel->generation)
            outcomes[count++] = rest->outcome;
    if (count > 0 &&
        !yard_replies_send(channel->link, &channel->member, YARD_STREAM_EDITS, outcomes, count))
        return false;
    yard_mail_drop_edits(mail, rest);
    return true;
}

/* Sending twice does no harm, so whatever was not confirmed is kept for the next round. */
static bool send_some(yard_duty *duty, yard_mail *mail)
{
    if (!send_edit_replies(&duty->channel, mail))
        return false;
    for (int queue = 0; queue < YARD_QUEUES; queue++)
        if (!TAILQ_EMPTY(&mail->jobs[queue]) && !yard_duty_send_replies(duty, &mail->jobs[queue]))
            return false;
    return true;
}

void yard_run_courier(yard_duty *duty)
{
    yard_partition *partition = duty->partition;
    yard_mail mail;
    yard_mail_init(&mail);
    for (bool is_over = false; !is_over;) {
        bool is_stopping = partition->phase == YARD_STOPPING;
        bool may_wait = !is_stopping && yard_mail_is_empty(&mail);
        yard_outbox_collect(&partition->outbox, &mail, may_wait ? YARD_BLOCK_MS : 0);
        if (is_stopping && yard_mail_is_empty(&mail))
            break;
        bool ok = yard_duty_connect(duty) && send_some(duty, &mail);
        yard_duty_report(duty, ok);
        is_over = is_stopping && !ok;
    }
    yard_outbox_discard(&partition->outbox, &mail);
}
