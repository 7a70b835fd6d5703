#include "sdk/client/io_thread.h"

#include <poll.h>
#include <string.h>

#include "sdk/client/clock.h"
#include "sdk/client/verbatim.h"

enum {
    SWEEP_EVERY_MS = 50,
    AUDIT_EVERY_MS = 1000,
    SENTINEL_EVERY_MS = 500,
    SHORTEST_PAUSE_MS = 20,
    LONGEST_PAUSE_MS = 1000,
};

typedef struct {
    uint64_t sweep_ms, audit_ms, sentinel_ms, connect_ms; /* when each is next due */
    uint64_t pause_ms;                                    /* after the next failure */
} timetable;

static bool is_online(const yard_io_thread *io_thread)
{
    return yard_connection_is_open(io_thread->commands) &&
           yard_connection_is_open(io_thread->replies);
}

static const char *connection_error(const yard_io_thread *io_thread)
{
    bool replies_failed = yard_connection_is_open(io_thread->commands);
    return yard_connection_error(replies_failed ? io_thread->replies : io_thread->commands);
}

/* The empty transaction shows at once if this user may not have any. */
const char *yard_io_thread_connect(yard_io_thread *io_thread)
{
    io_thread->must_recover = !io_thread->is_verbatim;
    if (!yard_connection_open(io_thread->commands))
        return connection_error(io_thread);
    yard_command_send(io_thread->commands, "MULTI");
    yard_command_send(io_thread->commands, "EXEC");
    yard_command_receive_number(io_thread->commands, NULL);
    if (yard_command_receive_number(io_thread->commands, NULL) &&
        yard_connection_open(io_thread->replies) &&
        strcmp(yard_connection_address(io_thread->commands).text,
               yard_connection_address(io_thread->replies).text) != 0)
        yard_connection_fail(io_thread->commands, "the partition has moved");
    return is_online(io_thread) ? NULL : connection_error(io_thread);
}

static void disconnect(yard_io_thread *io_thread)
{
    yard_connection_close(io_thread->commands);
    yard_connection_close(io_thread->replies);
    io_thread->is_popping = false;
    /* Unread replies may be from a history that the next Redis does not have. */
    freeReplyObject(io_thread->popped);
    io_thread->popped = NULL;
}

static void pause_after_failure(yard_io_thread *io_thread, timetable *due)
{
    yard_mailbox_report(&io_thread->mailbox, connection_error(io_thread));
    disconnect(io_thread);
    due->connect_ms = io_thread->is_verbatim ? UINT64_MAX : yard_uptime_ms() + due->pause_ms;
    due->pause_ms = due->pause_ms * 2 < LONGEST_PAUSE_MS ? due->pause_ms * 2 : LONGEST_PAUSE_MS;
}

/* A demoted primary goes on taking writes for a while. A silent sentinel is asked less often, as
 * replies wait meanwhile. */
static void follow_sentinels(yard_io_thread *io_thread, timetable *due)
{
    uint64_t began_ms = yard_uptime_ms();
    if (began_ms < due->sentinel_ms)
        return;
    if (yard_connection_was_failed_over(io_thread->commands))
        yard_connection_fail(io_thread->commands, "the sentinels name another primary");
    due->sentinel_ms = began_ms + SENTINEL_EVERY_MS + 10 * (yard_uptime_ms() - began_ms);
}

/* True if there is more to do at once. */
static bool exchange(yard_io_thread *io_thread, timetable *due)
{
    yard_io_thread_receive(io_thread);
    follow_sentinels(io_thread, due);
    if (!io_thread->is_verbatim && is_online(io_thread) && !io_thread->is_popping &&
        !io_thread->popped && (io_thread->must_recover || yard_uptime_ms() >= due->audit_ms)) {
        yard_io_thread_audit(io_thread);
        due->audit_ms = yard_uptime_ms() + AUDIT_EVERY_MS;
    }
    if (!is_online(io_thread) || io_thread->must_recover)
        return false;
    yard_io_thread_listen(io_thread);
    bool has_more = yard_io_thread_send(io_thread);
    if (is_online(io_thread) && due->pause_ms > SHORTEST_PAUSE_MS) {
        yard_mailbox_report(&io_thread->mailbox, "");
        due->pause_ms = SHORTEST_PAUSE_MS;
    }
    return has_more;
}

static void await_work(const yard_io_thread *io_thread)
{
    struct pollfd sources[] = {
        {.fd = io_thread->mailbox.work_event, .events = POLLIN},
        {.fd = io_thread->is_popping ? io_thread->replies->redis->fd : -1, .events = POLLIN}};
    poll(sources, sizeof sources / sizeof *sources, SWEEP_EVERY_MS);
}

static void fail_open_requests(yard_io_thread *io_thread)
{
    for (yard_stage stage = YARD_UNSENT; stage < YARD_JOURNAL; stage++)
        for (YARD_EACH_REQUEST(request, &io_thread->in_flight.stages[stage]))
            yard_in_flight_fail(&io_thread->in_flight, request, YARD_DISCONNECTED,
                                io_thread->mailbox.trouble);
}

static void take_turn(yard_io_thread *io_thread, timetable *due)
{
    yard_in_flight_collect(&io_thread->in_flight);
    uint64_t now_ms = yard_uptime_ms();
    if (atomic_exchange(&io_thread->mailbox.has_cancellations, false) || now_ms >= due->sweep_ms) {
        bool was_online = is_online(io_thread);
        yard_io_thread_sweep(io_thread);
        due->sweep_ms = now_ms + SWEEP_EVERY_MS;
        if (was_online && !is_online(io_thread))
            pause_after_failure(io_thread, due);
    }
    bool has_more = false;
    if (is_online(io_thread) || now_ms >= due->connect_ms) {
        if (!is_online(io_thread))
            yard_io_thread_connect(io_thread);
        has_more = is_online(io_thread) && exchange(io_thread, due);
        if (!is_online(io_thread))
            pause_after_failure(io_thread, due);
    }
    if (io_thread->is_verbatim && !is_online(io_thread))
        fail_open_requests(io_thread);
    if (!has_more && !io_thread->mailbox.is_closing)
        await_work(io_thread);
}

void *yard_io_thread_run(void *argument)
{
    yard_io_thread *io_thread = argument;
    /* Otherwise, when CPUs are short, waking this thread takes the CPU from the game's tick. */
    if (!io_thread->is_verbatim)
        pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    /* Any pause but the shortest means that the game has not been told of a good connection. */
    timetable due = {.pause_ms = 2 * SHORTEST_PAUSE_MS};
    while (!io_thread->mailbox.is_closing)
        take_turn(io_thread, &due);
    yard_in_flight_collect(&io_thread->in_flight);
    for (bool has_more = io_thread->is_verbatim; has_more && is_online(io_thread);)
        has_more = yard_io_thread_send(io_thread);
    disconnect(io_thread);
    return NULL;
}
