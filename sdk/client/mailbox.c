#include "sdk/client/mailbox.h"

#include <stdio.h>
#include <sys/eventfd.h>
#include <unistd.h>

bool yard_mailbox_init(yard_mailbox *mailbox, size_t max_pending, size_t max_bytes)
{
    mailbox->max_pending = max_pending;
    mailbox->max_bytes = max_bytes;
    pthread_mutex_init(&mailbox->lock, NULL);
    TAILQ_INIT(&mailbox->submitted);
    TAILQ_INIT(&mailbox->ready);
    yard_mailbox_report(mailbox, "not connected yet");
    mailbox->work_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    mailbox->result_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return mailbox->work_event >= 0 && mailbox->result_event >= 0;
}

void yard_mailbox_clear(yard_mailbox *mailbox)
{
    for (yard_client_request *next, *request = TAILQ_FIRST(&mailbox->submitted); request;
         request = next) {
        next = TAILQ_NEXT(request, in_stage);
        yard_request_destroy(request);
    }
    for (pathyard_result *next, *result = TAILQ_FIRST(&mailbox->ready); result; result = next) {
        next = TAILQ_NEXT(result, in_ready);
        pathyard_result_free(result);
    }
    if (mailbox->work_event >= 0)
        close(mailbox->work_event);
    if (mailbox->result_event >= 0)
        close(mailbox->result_event);
    pthread_mutex_destroy(&mailbox->lock);
}

uint64_t yard_mailbox_post(yard_mailbox *mailbox, yard_client_request *request)
{
    uint64_t id = 0;
    pthread_mutex_lock(&mailbox->lock);
    bool was_empty = TAILQ_EMPTY(&mailbox->submitted);
    /* A request that is larger than the bound can still go alone. */
    if (mailbox->pending_count == 0 ||
        (mailbox->pending_count < mailbox->max_pending &&
         mailbox->request_bytes + request->result->request_bytes <= mailbox->max_bytes)) {
        id = request->number = request->result->id = ++mailbox->last_id;
        mailbox->pending_count++;
        mailbox->request_bytes += request->result->request_bytes;
        LIST_INSERT_HEAD(&mailbox->pending[id % YARD_BUCKETS], request->result, in_bucket);
        TAILQ_INSERT_TAIL(&mailbox->submitted, request, in_stage);
    }
    pthread_mutex_unlock(&mailbox->lock);
    if (id && was_empty)
        eventfd_write(mailbox->work_event, 1);
    return id;
}

static void stop_tracking(yard_mailbox *mailbox, pathyard_result *result)
{
    LIST_REMOVE(result, in_bucket);
    mailbox->pending_count--;
    mailbox->request_bytes -= result->request_bytes;
    if (!result->is_ready)
        return;
    TAILQ_REMOVE(&mailbox->ready, result, in_ready);
    if (TAILQ_EMPTY(&mailbox->ready))
        eventfd_read(mailbox->result_event, &(eventfd_t){0});
    if (mailbox->result_bytes >= mailbox->max_bytes)
        eventfd_write(mailbox->work_event, 1);
    mailbox->result_bytes -= result->bytes;
}

pathyard_result *yard_mailbox_take(yard_mailbox *mailbox)
{
    pthread_mutex_lock(&mailbox->lock);
    pathyard_result *result = TAILQ_FIRST(&mailbox->ready);
    if (result)
        stop_tracking(mailbox, result);
    pthread_mutex_unlock(&mailbox->lock);
    return result;
}

bool yard_mailbox_cancel(yard_mailbox *mailbox, uint64_t id)
{
    pthread_mutex_lock(&mailbox->lock);
    pathyard_result *result = LIST_FIRST(&mailbox->pending[id % YARD_BUCKETS]);
    while (result && result->id != id)
        result = LIST_NEXT(result, in_bucket);
    bool was_pending = result && !atomic_exchange(&result->is_cancelled, true);
    bool was_ready = result && result->is_ready;
    if (was_ready)
        stop_tracking(mailbox, result);
    pthread_mutex_unlock(&mailbox->lock);
    if (was_ready)
        pathyard_result_free(result);
    else if (was_pending && !atomic_exchange(&mailbox->has_cancellations, true))
        eventfd_write(mailbox->work_event, 1);
    return was_pending;
}

bool yard_mailbox_is_connected(yard_mailbox *mailbox, char *why, size_t why_size)
{
    pthread_mutex_lock(&mailbox->lock);
    bool is_connected = !mailbox->last_error[0];
    if (why)
        snprintf(why, why_size, "%s", mailbox->last_error);
    pthread_mutex_unlock(&mailbox->lock);
    return is_connected;
}

void yard_mailbox_close(yard_mailbox *mailbox)
{
    mailbox->is_closing = true;
    eventfd_write(mailbox->work_event, 1);
}

void yard_mailbox_collect(yard_mailbox *mailbox, yard_client_requests *requests)
{
    eventfd_read(mailbox->work_event, &(eventfd_t){0});
    pthread_mutex_lock(&mailbox->lock);
    TAILQ_CONCAT(requests, &mailbox->submitted, in_stage);
    pthread_mutex_unlock(&mailbox->lock);
}

void yard_mailbox_deliver(yard_mailbox *mailbox, pathyard_result *result)
{
    pthread_mutex_lock(&mailbox->lock);
    bool is_unwanted = result->is_cancelled;
    if (is_unwanted) {
        stop_tracking(mailbox, result);
    } else {
        if (TAILQ_EMPTY(&mailbox->ready))
            eventfd_write(mailbox->result_event, 1);
        result->is_ready = true;
        mailbox->result_bytes += result->bytes;
        TAILQ_INSERT_TAIL(&mailbox->ready, result, in_ready);
    }
    pthread_mutex_unlock(&mailbox->lock);
    if (is_unwanted)
        pathyard_result_free(result);
}

bool yard_mailbox_has_room(yard_mailbox *mailbox)
{
    pthread_mutex_lock(&mailbox->lock);
    bool has_room = mailbox->result_bytes < mailbox->max_bytes;
    pthread_mutex_unlock(&mailbox->lock);
    return has_room;
}

void yard_mailbox_report(yard_mailbox *mailbox, const char *last_error)
{
    pthread_mutex_lock(&mailbox->lock);
    snprintf(mailbox->last_error, sizeof mailbox->last_error, "%s", last_error);
    pthread_mutex_unlock(&mailbox->lock);
}
