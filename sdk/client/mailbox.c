#include "sdk/client/mailbox.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "sdk/client/clock.h"

bool yard_mailbox_init(yard_mailbox *mailbox, size_t count, size_t max_pending, size_t max_bytes)
{
    mailbox->max_pending = max_pending;
    mailbox->max_bytes = max_bytes;
    pthread_mutex_init(&mailbox->lock, NULL);
    TAILQ_INIT(&mailbox->ready);
    mailbox->partitions = calloc(count, sizeof *mailbox->partitions);
    mailbox->count = mailbox->partitions ? count : 0;
    for (size_t i = 0; i < mailbox->count; i++) {
        TAILQ_INIT(&mailbox->partitions[i].submitted);
        pthread_mutex_init(&mailbox->partitions[i].borrowing, NULL);
    }
    mailbox->work_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    mailbox->result_event = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
    return mailbox->partitions && mailbox->work_event >= 0 && mailbox->result_event >= 0;
}

void yard_mailbox_clear(yard_mailbox *mailbox)
{
    for (size_t i = 0; i < mailbox->count; i++) {
        yard_client_requests *submitted = &mailbox->partitions[i].submitted;
        for (yard_client_request *next, *request = TAILQ_FIRST(submitted); request;
             request = next) {
            next = TAILQ_NEXT(request, in_stage);
            yard_request_destroy(request);
        }
        pthread_mutex_destroy(&mailbox->partitions[i].borrowing);
    }
    free(mailbox->partitions);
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

void yard_mailbox_wake(yard_mailbox *mailbox)
{
    eventfd_write(mailbox->work_event, 1);
}

static void ask_for_turn(yard_mailbox *mailbox, yard_mailbox_partition *partition)
{
    partition->has_work = true;
    yard_mailbox_wake(mailbox);
}

/* Half of a limit is set aside in equal parts, so that the requests that pile up for a lost node
 * cannot shut out the other partitions. `own` and `total` include the new request. */
static bool is_within(const yard_mailbox *mailbox, size_t limit, size_t own, size_t total)
{
    size_t part = limit / 2 / mailbox->count;
    if (part == 0 && limit >= mailbox->count)
        part = 1;
    return own <= part ? total <= limit : total <= limit - part * (mailbox->count - 1);
}

static bool admits(const yard_mailbox *mailbox, yard_pending own, size_t bytes)
{
    yard_pending total = mailbox->total;
    /* A request that is larger than the bound can still go alone. */
    if (own.count == 0)
        return total.count < mailbox->max_pending && total.bytes < mailbox->max_bytes;
    return is_within(mailbox, mailbox->max_pending, own.count + 1, total.count + 1) &&
           is_within(mailbox, mailbox->max_bytes, own.bytes + bytes, total.bytes + bytes);
}

static void track(yard_mailbox *mailbox, pathyard_result *result)
{
    yard_pending *own = &mailbox->partitions[result->partition].pending;
    LIST_INSERT_HEAD(&mailbox->pending[result->id % YARD_BUCKETS], result, in_bucket);
    mailbox->total.count++;
    mailbox->total.bytes += result->request_bytes;
    own->count++;
    own->bytes += result->request_bytes;
}

uint64_t yard_mailbox_post(yard_mailbox *mailbox, yard_client_request *request)
{
    yard_mailbox_partition *partition = &mailbox->partitions[request->result->partition];
    size_t bytes = request->result->request_bytes;
    uint64_t id = 0;
    pthread_mutex_lock(&mailbox->lock);
    bool was_empty = TAILQ_EMPTY(&partition->submitted);
    if (admits(mailbox, partition->pending, bytes)) {
        id = request->number = request->result->id = ++mailbox->last_id;
        track(mailbox, request->result);
        if (partition->collected_ms == 0)
            partition->collected_ms = request->submitted_ms;
        TAILQ_INSERT_TAIL(&partition->submitted, request, in_stage);
    }
    pthread_mutex_unlock(&mailbox->lock);
    if (id && was_empty)
        ask_for_turn(mailbox, partition);
    return id;
}

static void stop_tracking(yard_mailbox *mailbox, pathyard_result *result)
{
    yard_pending *own = &mailbox->partitions[result->partition].pending;
    LIST_REMOVE(result, in_bucket);
    mailbox->total.count--;
    mailbox->total.bytes -= result->request_bytes;
    own->count--;
    own->bytes -= result->request_bytes;
    if (!result->is_ready)
        return;
    TAILQ_REMOVE(&mailbox->ready, result, in_ready);
    if (TAILQ_EMPTY(&mailbox->ready))
        eventfd_read(mailbox->result_event, &(eventfd_t){0});
    bool was_full = mailbox->result_bytes >= mailbox->max_bytes;
    mailbox->result_bytes -= result->bytes;
    for (size_t i = 0; was_full && mailbox->result_bytes < mailbox->max_bytes && i < mailbox->count;
         i++)
        if (mailbox->partitions[i].pending.count > 0)
            ask_for_turn(mailbox, &mailbox->partitions[i]);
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
    yard_mailbox_partition *partition = result ? &mailbox->partitions[result->partition] : NULL;
    if (was_ready)
        stop_tracking(mailbox, result);
    pthread_mutex_unlock(&mailbox->lock);
    if (was_ready)
        pathyard_result_free(result);
    else if (was_pending && !atomic_exchange(&partition->has_cancellations, true))
        ask_for_turn(mailbox, partition);
    return was_pending;
}

size_t yard_mailbox_find_error(yard_mailbox *mailbox, char *why, size_t why_size)
{
    size_t found = 0;
    pthread_mutex_lock(&mailbox->lock);
    while (found < mailbox->count && !mailbox->partitions[found].last_error[0])
        found++;
    snprintf(why, why_size, "%s",
             found < mailbox->count ? mailbox->partitions[found].last_error : "");
    pthread_mutex_unlock(&mailbox->lock);
    return found;
}

void yard_mailbox_close(yard_mailbox *mailbox)
{
    mailbox->is_closing = true;
    yard_mailbox_wake(mailbox);
}

void yard_mailbox_borrow(yard_mailbox *mailbox, size_t partition, yard_client_requests *requests)
{
    pthread_mutex_lock(&mailbox->partitions[partition].borrowing);
    pthread_mutex_lock(&mailbox->lock);
    TAILQ_CONCAT(requests, &mailbox->partitions[partition].submitted, in_stage);
    pthread_mutex_unlock(&mailbox->lock);
}

void yard_mailbox_put_back(yard_mailbox *mailbox, size_t partition, yard_client_requests *requests)
{
    yard_mailbox_partition *own = &mailbox->partitions[partition];
    pthread_mutex_lock(&mailbox->lock);
    TAILQ_CONCAT(requests, &own->submitted, in_stage);
    TAILQ_CONCAT(&own->submitted, requests, in_stage);
    pthread_mutex_unlock(&mailbox->lock);
    pthread_mutex_unlock(&own->borrowing);
}

void yard_mailbox_collect(yard_mailbox *mailbox, size_t partition, yard_client_requests *requests)
{
    mailbox->partitions[partition].collected_ms = yard_uptime_ms();
    yard_mailbox_borrow(mailbox, partition, requests);
    pthread_mutex_unlock(&mailbox->partitions[partition].borrowing);
}

static bool is_late(const pathyard_result *result, uint64_t now_ms)
{
    return result->deadline_ms && now_ms >= result->deadline_ms && !result->is_ready &&
           !result->is_cancelled;
}

/* The replacement is ahead in the bucket, so it is what the game would cancel. */
pathyard_result *yard_mailbox_replace_late(yard_mailbox *mailbox, size_t bucket, uint64_t now_ms)
{
    pthread_mutex_lock(&mailbox->lock);
    pathyard_result *late = LIST_FIRST(&mailbox->pending[bucket]);
    while (late && !is_late(late, now_ms))
        late = LIST_NEXT(late, in_bucket);
    pathyard_result *replacement = late ? calloc(1, sizeof *replacement) : NULL;
    if (replacement) {
        late->is_cancelled = true;
        replacement->id = late->id;
        replacement->user = late->user;
        replacement->partition = late->partition;
        track(mailbox, replacement);
    }
    pthread_mutex_unlock(&mailbox->lock);
    return replacement;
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

void yard_mailbox_report(yard_mailbox *mailbox, size_t partition, const char *last_error)
{
    pthread_mutex_lock(&mailbox->lock);
    yard_mailbox_partition *own = &mailbox->partitions[partition];
    snprintf(own->last_error, sizeof own->last_error, "%s", last_error);
    pthread_mutex_unlock(&mailbox->lock);
}
