#include "sdk/client/deadlines.h"

#include <poll.h>
#include <signal.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include "sdk/client/clock.h"

enum { LOOK_EVERY_MS = 50, HELD_UP_MS = 100 };

/* A deadline is in the request's JSON, which submitting does not read. */
static void prepare_submitted(yard_mailbox *mailbox, size_t partition)
{
    yard_client_requests requests = TAILQ_HEAD_INITIALIZER(requests);
    yard_mailbox_borrow(mailbox, partition, &requests);
    for (yard_client_request *next, *request = TAILQ_FIRST(&requests); request; request = next) {
        next = TAILQ_NEXT(request, in_stage);
        if (yard_request_prepare(request))
            continue;
        TAILQ_REMOVE(&requests, request, in_stage);
        yard_mailbox_deliver(mailbox, request->result);
        request->result = NULL;
        yard_request_destroy(request);
    }
    yard_mailbox_put_back(mailbox, partition, &requests);
}

static void expire(yard_mailbox *mailbox, uint64_t now_ms)
{
    for (size_t bucket = 0; bucket < YARD_BUCKETS; bucket++)
        for (pathyard_result *late; (late = yard_mailbox_replace_late(mailbox, bucket, now_ms));) {
            yard_result_fail(late, "expired", YARD_EXPIRED_MESSAGE);
            yard_mailbox_deliver(mailbox, late);
        }
}

static void *run(void *argument)
{
    const yard_deadlines *deadlines = argument;
    yard_mailbox *mailbox = deadlines->mailbox;
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    struct pollfd stop = {.fd = deadlines->stop_event, .events = POLLIN};
    while (poll(&stop, 1, LOOK_EVERY_MS) <= 0) {
        uint64_t now_ms = yard_uptime_ms();
        bool is_any_held_up = false;
        for (size_t i = 0; i < mailbox->count; i++) {
            uint64_t collected_ms = mailbox->partitions[i].collected_ms;
            if (collected_ms == 0 || collected_ms + HELD_UP_MS > now_ms)
                continue;
            is_any_held_up = true;
            prepare_submitted(mailbox, i);
        }
        if (is_any_held_up)
            expire(mailbox, now_ms);
    }
    return NULL;
}

bool yard_deadlines_start(yard_deadlines *deadlines, yard_mailbox *mailbox)
{
    deadlines->stop_event = eventfd(0, EFD_CLOEXEC);
    if (deadlines->stop_event < 0)
        return false;
    deadlines->mailbox = mailbox;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    bool started = pthread_create(&deadlines->thread, NULL, run, deadlines) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!started) {
        close(deadlines->stop_event);
        deadlines->mailbox = NULL;
    }
    return started;
}

void yard_deadlines_stop(yard_deadlines *deadlines)
{
    if (!deadlines->mailbox)
        return;
    eventfd_write(deadlines->stop_event, 1);
    pthread_join(deadlines->thread, NULL);
    close(deadlines->stop_event);
}
