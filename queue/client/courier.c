#include "queue/client/courier.h"

#include <poll.h>
#include <string.h>

#include "queue/client/clock.h"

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

static bool is_online(const yard_courier *courier)
{
    return yard_connection_is_open(courier->commands) && yard_connection_is_open(courier->replies);
}

/* The empty transaction shows at once if this user may not have any. */
static void connect_connections(yard_courier *courier)
{
    courier->must_recover = true;
    if (!yard_connection_open(courier->commands))
        return;
    yard_command_send(courier->commands, "MULTI");
    yard_command_send(courier->commands, "EXEC");
    yard_command_receive_number(courier->commands, NULL);
    if (yard_command_receive_number(courier->commands, NULL) &&
        yard_connection_open(courier->replies) &&
        strcmp(yard_connection_address(courier->commands).text,
               yard_connection_address(courier->replies).text) != 0)
        yard_connection_fail(courier->commands, "the partition has moved");
}

static void disconnect(yard_courier *courier)
{
    yard_connection_close(courier->commands);
    yard_connection_close(courier->replies);
    courier->is_popping = false;
    /* Unread replies may be from a history that the next Redis does not have. */
    freeReplyObject(courier->popped);
    courier->popped = NULL;
}

static void pause_after_failure(yard_courier *courier, timetable *due)
{
    bool replies_failed = yard_connection_is_open(courier->commands);
    yard_mailbox_report(
        &courier->mailbox,
        yard_connection_error(replies_failed ? courier->replies : courier->commands));
    disconnect(courier);
    due->connect_ms = yard_uptime_ms() + due->pause_ms;
    due->pause_ms = due->pause_ms * 2 < LONGEST_PAUSE_MS ? due->pause_ms * 2 : LONGEST_PAUSE_MS;
}

/* A demoted primary goes on taking writes for a while. A silent sentinel is asked less often, as
 * replies wait meanwhile. */
static void follow_sentinels(yard_courier *courier, timetable *due)
{
    uint64_t began_ms = yard_uptime_ms();
    if (began_ms < due->sentinel_ms)
        return;
    if (yard_connection_was_failed_over(courier->commands))
        yard_connection_fail(courier->commands, "the sentinels name another primary");
    due->sentinel_ms = began_ms + SENTINEL_EVERY_MS + 10 * (yard_uptime_ms() - began_ms);
}

/* True if there is more to do at once. */
static bool exchange(yard_courier *courier, timetable *due)
{
    yard_courier_receive(courier);
    follow_sentinels(courier, due);
    if (is_online(courier) && !courier->is_popping && !courier->popped &&
        (courier->must_recover || yard_uptime_ms() >= due->audit_ms)) {
        yard_courier_audit(courier);
        due->audit_ms = yard_uptime_ms() + AUDIT_EVERY_MS;
    }
    if (!is_online(courier) || courier->must_recover)
        return false;
    yard_courier_listen(courier);
    bool has_more = yard_courier_send(courier);
    if (is_online(courier) && due->pause_ms > SHORTEST_PAUSE_MS) {
        yard_mailbox_report(&courier->mailbox, "");
        due->pause_ms = SHORTEST_PAUSE_MS;
    }
    return has_more;
}

static void await_work(const yard_courier *courier)
{
    struct pollfd sources[] = {
        {.fd = courier->mailbox.work_event, .events = POLLIN},
        {.fd = courier->is_popping ? courier->replies->redis->fd : -1, .events = POLLIN}};
    poll(sources, sizeof sources / sizeof *sources, SWEEP_EVERY_MS);
}

static void take_turn(yard_courier *courier, timetable *due)
{
    yard_agenda_collect(&courier->agenda);
    uint64_t now_ms = yard_uptime_ms();
    if (atomic_exchange(&courier->mailbox.has_cancellations, false) || now_ms >= due->sweep_ms) {
        bool was_online = is_online(courier);
        yard_courier_sweep(courier);
        due->sweep_ms = now_ms + SWEEP_EVERY_MS;
        if (was_online && !is_online(courier))
            pause_after_failure(courier, due);
    }
    bool has_more = false;
    if (is_online(courier) || now_ms >= due->connect_ms) {
        if (!is_online(courier))
            connect_connections(courier);
        has_more = is_online(courier) && exchange(courier, due);
        if (!is_online(courier))
            pause_after_failure(courier, due);
    }
    if (!has_more && !courier->mailbox.is_closing)
        await_work(courier);
}

void *yard_courier_run(void *argument)
{
    yard_courier *courier = argument;
    /* Otherwise, when CPUs are short, waking this thread takes the CPU from the game's tick. */
    pthread_setschedparam(pthread_self(), SCHED_BATCH, &(struct sched_param){0});
    /* Any pause but the shortest means that the game has not been told of a good connection. */
    timetable due = {.pause_ms = 2 * SHORTEST_PAUSE_MS};
    while (!courier->mailbox.is_closing)
        take_turn(courier, &due);
    disconnect(courier);
    return NULL;
}
