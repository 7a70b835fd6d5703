#include "sdk/client/io_thread.h"

#include <poll.h>
#include <string.h>

#include "sdk/client/clock.h"
#include "sdk/client/verbatim.h"

enum {
    SWEEP_EVERY_MS = 50,
    AUDIT_EVERY_MS = 1000,
    SENTINEL_EVERY_MS = 500,
    PING_EVERY_MS = 500,
    SHORTEST_PAUSE_MS = 20,
    LONGEST_PAUSE_MS = 1000,
};

typedef struct {
    uint64_t sweep_ms, audit_ms, sentinel_ms, ping_ms, connect_ms; /* when each is next due */
    uint64_t pause_ms;                                             /* after the next failure */
} timers;

static bool is_online(const yard_io_thread *io)
{
    return yard_connection_is_open(io->commands) && yard_connection_is_open(io->replies);
}

static const char *connection_error(const yard_io_thread *io)
{
    bool replies_failed = yard_connection_is_open(io->commands);
    return yard_connection_error(replies_failed ? io->replies : io->commands);
}

/* The empty transaction shows at once if this user may not have any. */
const char *yard_io_thread_connect(yard_io_thread *io)
{
    io->must_recover = !io->is_verbatim;
    if (!yard_connection_open(io->commands))
        return connection_error(io);
    yard_command_send(io->commands, "MULTI");
    yard_command_send(io->commands, "EXEC");
    yard_command_receive_number(io->commands, NULL);
    if (yard_command_receive_number(io->commands, NULL) && yard_connection_open(io->replies) &&
        strcmp(yard_connection_address(io->commands).text,
               yard_connection_address(io->replies).text) != 0)
        yard_connection_fail(io->commands, "the partition has moved");
    return is_online(io) ? NULL : connection_error(io);
}

static void disconnect(yard_io_thread *io)
{
    yard_connection_close(io->commands);
    yard_connection_close(io->replies);
    io->is_popping = false;
    /* Unread replies may be from a history that the next Redis does not have. */
    freeReplyObject(io->popped);
    io->popped = NULL;
}

static void pause_after_failure(yard_io_thread *io, timers *due)
{
    yard_mailbox_report(&io->mailbox, connection_error(io));
    disconnect(io);
    due->connect_ms = io->is_verbatim ? UINT64_MAX : yard_uptime_ms() + due->pause_ms;
    due->pause_ms = due->pause_ms * 2 < LONGEST_PAUSE_MS ? due->pause_ms * 2 : LONGEST_PAUSE_MS;
}

/* A demoted primary goes on taking writes for a while. A silent sentinel is asked less often, as
 * replies wait meanwhile. */
static void follow_sentinels(yard_io_thread *io, timers *due)
{
    uint64_t began_ms = yard_uptime_ms();
    if (began_ms < due->sentinel_ms)
        return;
    if (yard_connection_was_failed_over(io->commands))
        yard_connection_fail(io->commands, "the sentinels name another primary");
    due->sentinel_ms = began_ms + SENTINEL_EVERY_MS + 10 * (yard_uptime_ms() - began_ms);
}

/* Redis's `timeout` closes an idle connection, which a verbatim client would not open again. */
static void keep_alive(yard_io_thread *io, timers *due)
{
    if (!io->is_verbatim || !is_online(io) || yard_uptime_ms() < due->ping_ms)
        return;
    yard_command_send(io->commands, "PING");
    yard_command_receive_number(io->commands, NULL);
    due->ping_ms = yard_uptime_ms() + PING_EVERY_MS;
}

/* True if there is more to do at once. */
static bool exchange(yard_io_thread *io, timers *due)
{
    yard_io_thread_receive(io);
    follow_sentinels(io, due);
    keep_alive(io, due);
    if (!io->is_verbatim && is_online(io) && !io->is_popping && !io->popped &&
        (io->must_recover || yard_uptime_ms() >= due->audit_ms)) {
        yard_io_thread_audit(io);
        due->audit_ms = yard_uptime_ms() + AUDIT_EVERY_MS;
    }
    if (!is_online(io) || io->must_recover)
        return false;
    yard_io_thread_listen(io);
    bool has_more = yard_io_thread_send(io);
    if (is_online(io) && due->pause_ms > SHORTEST_PAUSE_MS) {
        yard_mailbox_report(&io->mailbox, "");
        due->pause_ms = SHORTEST_PAUSE_MS;
    }
    return has_more;
}

static void await_work(const yard_io_thread *io)
{
    struct pollfd sources[] = {
        {.fd = io->mailbox.work_event, .events = POLLIN},
        {.fd = io->is_popping ? io->replies->redis->fd : -1, .events = POLLIN}};
    poll(sources, YARD_COUNT_OF(sources), SWEEP_EVERY_MS);
}

static void fail_open_requests(yard_io_thread *io)
{
    for (yard_stage stage = YARD_UNSENT; stage < YARD_JOURNAL; stage++)
        for (YARD_EACH_REQUEST(request, &io->in_flight.stages[stage]))
            yard_in_flight_fail(&io->in_flight, request, YARD_DISCONNECTED, io->mailbox.last_error);
}

static void take_turn(yard_io_thread *io, timers *due)
{
    yard_in_flight_collect(&io->in_flight);
    uint64_t now_ms = yard_uptime_ms();
    if (atomic_exchange(&io->mailbox.has_cancellations, false) || now_ms >= due->sweep_ms) {
        bool was_online = is_online(io);
        yard_io_thread_sweep(io);
        due->sweep_ms = now_ms + SWEEP_EVERY_MS;
        if (was_online && !is_online(io))
            pause_after_failure(io, due);
    }
    bool has_more = false;
    if (is_online(io) || now_ms >= due->connect_ms) {
        if (!is_online(io))
            yard_io_thread_connect(io);
        has_more = is_online(io) && exchange(io, due);
        if (!is_online(io))
            pause_after_failure(io, due);
    }
    if (io->is_verbatim && !is_online(io))
        fail_open_requests(io);
    if (!has_more && !io->mailbox.is_closing)
        await_work(io);
}

void *yard_io_thread_run(void *argument)
{
    yard_io_thread *io = argument;
    /* Otherwise, when CPUs are short, waking this thread takes the CPU from the game's tick. */
    if (!io->is_verbatim)
        pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    /* Any pause but the shortest means that the game has not been told of a good connection. */
    timers due = {.ping_ms = yard_uptime_ms() + PING_EVERY_MS, .pause_ms = 2 * SHORTEST_PAUSE_MS};
    while (!io->mailbox.is_closing)
        take_turn(io, &due);
    yard_in_flight_collect(&io->in_flight);
    for (bool has_more = io->is_verbatim; has_more && is_online(io);)
        has_more = yard_io_thread_send(io);
    disconnect(io);
    return NULL;
}
