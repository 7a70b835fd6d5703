#include "workers/runtime/outbox.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/clock.h"

void yard_mail_init(yard_mail *mail)
{
    for (int queue = 0; queue < YARD_QUEUES; queue++)
        TAILQ_INIT(&mail->jobs[queue]);
    STAILQ_INIT(&mail->edits);
}

bool yard_mail_is_empty(const yard_mail *mail)
{
    return TAILQ_EMPTY(&mail->jobs[YARD_URGENT]) && TAILQ_EMPTY(&mail->jobs[YARD_BULK]) &&
           STAILQ_EMPTY(&mail->edits);
}

void yard_mail_drop_edits(yard_mail *mail, const yard_edit_reply *until)
{
    for (yard_edit_reply *reply; (reply = STAILQ_FIRST(&mail->edits)) != until;) {
        STAILQ_REMOVE_HEAD(&mail->edits, turn);
        free(reply);
    }
}

void yard_outbox_init(yard_outbox *outbox, yard_tray edit_tray)
{
    *outbox = (yard_outbox){.lock = PTHREAD_MUTEX_INITIALIZER,
                            .posted = {PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER},
                            .released = PTHREAD_COND_INITIALIZER,
                            .edit_tray = edit_tray};
    for (int tray = 0; tray < YARD_TRAYS; tray++)
        yard_mail_init(&outbox->mail[tray]);
}

void yard_outbox_destroy(yard_outbox *outbox)
{
    for (int tray = 0; tray < YARD_TRAYS; tray++) {
        yard_outbox_discard(outbox, &outbox->mail[tray]);
        pthread_cond_destroy(&outbox->posted[tray]);
    }
    pthread_cond_destroy(&outbox->released);
    pthread_mutex_destroy(&outbox->lock);
}

void yard_outbox_hold(yard_outbox *outbox, yard_claimed_job_list *claimed_jobs)
{
    pthread_mutex_lock(&outbox->lock);
    for (yard_claimed_job *claimed_job = TAILQ_FIRST(claimed_jobs); claimed_job;
         claimed_job = TAILQ_NEXT(claimed_job, turn)) {
        claimed_job->outbox = outbox;
        LIST_INSERT_HEAD(&outbox->held, claimed_job, lease);
        outbox->held_count[claimed_job->queue]++;
    }
    pthread_mutex_unlock(&outbox->lock);
}

void yard_outbox_release(yard_outbox *outbox, yard_claimed_job_list *claimed_jobs)
{
    if (TAILQ_EMPTY(claimed_jobs))
        return;
    pthread_mutex_lock(&outbox->lock);
    for (yard_claimed_job *claimed_job = TAILQ_FIRST(claimed_jobs); claimed_job;
         claimed_job = TAILQ_NEXT(claimed_job, turn)) {
        LIST_REMOVE(claimed_job, lease);
        outbox->held_count[claimed_job->queue]--;
    }
    pthread_cond_broadcast(&outbox->released);
    pthread_mutex_unlock(&outbox->lock);
    for (yard_claimed_job *claimed_job = TAILQ_FIRST(claimed_jobs), *next; claimed_job;
         claimed_job = next) {
        next = TAILQ_NEXT(claimed_job, turn);
        yard_claimed_job_destroy(claimed_job);
    }
    TAILQ_INIT(claimed_jobs);
}

void yard_outbox_discard(yard_outbox *outbox, yard_mail *mail)
{
    yard_mail_drop_edits(mail, NULL);
    for (int queue = 0; queue < YARD_QUEUES; queue++)
        yard_outbox_release(outbox, &mail->jobs[queue]);
}

void yard_outbox_post_job(yard_claimed_job *claimed_job)
{
    yard_outbox *outbox = claimed_job->outbox;
    pthread_mutex_lock(&outbox->lock);
    TAILQ_INSERT_TAIL(&outbox->mail[YARD_REPLY_SENDER_TRAY].jobs[claimed_job->queue], claimed_job,
                      turn);
    pthread_cond_signal(&outbox->posted[YARD_REPLY_SENDER_TRAY]);
    pthread_mutex_unlock(&outbox->lock);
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
    STAILQ_INSERT_TAIL(&outbox->mail[outbox->edit_tray].edits, reply, turn);
    pthread_cond_signal(&outbox->posted[outbox->edit_tray]);
    pthread_mutex_unlock(&outbox->lock);
    return true;
}

void yard_outbox_collect(yard_outbox *outbox, yard_tray tray, yard_mail *mail, uint64_t wait_ms)
{
    yard_mail *ready = &outbox->mail[tray];
    pthread_mutex_lock(&outbox->lock);
    if (wait_ms > 0 && yard_mail_is_empty(ready))
        yard_wait_on(&outbox->posted[tray], &outbox->lock, wait_ms);
    for (int queue = 0; queue < YARD_QUEUES; queue++)
        TAILQ_CONCAT(&mail->jobs[queue], &ready->jobs[queue], turn);
    STAILQ_CONCAT(&mail->edits, &ready->edits);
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
    for (yard_claimed_job *claimed_job = LIST_FIRST(&outbox->held); claimed_job;
         claimed_job = LIST_NEXT(claimed_job, lease))
        if (claimed_job->job.generation == generation &&
            !YARD_PUSH(ids[claimed_job->queue], claimed_job->job.entry.stream_id))
            break;
    pthread_mutex_unlock(&outbox->lock);
}
