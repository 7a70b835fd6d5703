#include "sdk/client/channel.h"

#include <string.h>

#include "sdk/client/clock.h"
#include "sdk/client/verbatim.h"

enum {
    AUDIT_EVERY_MS = 1000,
    SENTINEL_EVERY_MS = 500,
    PING_EVERY_MS = 500,
    SHORTEST_PAUSE_MS = 20,
    LONGEST_PAUSE_MS = 1000,
};

bool yard_channel_is_online(const yard_channel *channel)
{
    return yard_connection_is_open(channel->commands) && yard_connection_is_open(channel->replies);
}

static const char *connection_error(const yard_channel *channel)
{
    bool replies_failed = yard_connection_is_open(channel->commands);
    return yard_connection_error(replies_failed ? channel->replies : channel->commands);
}

/* The empty transaction shows at once if this user may not have any. */
const char *yard_channel_connect(yard_channel *channel)
{
    channel->must_recover = !channel->is_verbatim;
    if (!yard_connection_open(channel->commands))
        return connection_error(channel);
    channel->due.ping_ms = yard_uptime_ms() + PING_EVERY_MS;
    if (channel->mailbox->count > 1)
        channel->replies->redirect = channel->commands->address;
    yard_command_send(channel->commands, "MULTI");
    yard_command_send(channel->commands, "EXEC");
    yard_command_receive_number(channel->commands, NULL);
    if (yard_command_receive_number(channel->commands, NULL) &&
        yard_connection_open(channel->replies) &&
        strcmp(yard_connection_address(channel->commands).text,
               yard_connection_address(channel->replies).text) != 0)
        yard_connection_fail(channel->commands, "the partition has moved");
    return yard_channel_is_online(channel) ? NULL : connection_error(channel);
}

static void disconnect(yard_channel *channel)
{
    yard_connection_close(channel->commands);
    yard_connection_close(channel->replies);
    channel->is_popping = false;
    /* Unread replies may be from a history that the next Redis does not have. */
    freeReplyObject(channel->popped);
    channel->popped = NULL;
}

static void pause_after_failure(yard_channel *channel)
{
    yard_channel_timers *due = &channel->due;
    yard_mailbox_report(channel->mailbox, channel->partition, connection_error(channel));
    disconnect(channel);
    if (due->pause_ms == 0)
        due->pause_ms = SHORTEST_PAUSE_MS;
    due->connect_ms = channel->is_verbatim ? UINT64_MAX : yard_uptime_ms() + due->pause_ms;
    due->pause_ms = due->pause_ms * 2 < LONGEST_PAUSE_MS ? due->pause_ms * 2 : LONGEST_PAUSE_MS;
}

/* A demoted primary goes on taking writes for a while. A silent sentinel is asked less often, as
 * replies wait meanwhile. */
static void follow_sentinels(yard_channel *channel)
{
    yard_channel_timers *due = &channel->due;
    uint64_t began_ms = yard_uptime_ms();
    if (began_ms < due->sentinel_ms)
        return;
    if (yard_connection_was_failed_over(channel->commands))
        yard_connection_fail(channel->commands, "the sentinels name another primary");
    due->sentinel_ms = began_ms + SENTINEL_EVERY_MS + 10 * (yard_uptime_ms() - began_ms);
}

/* Redis's `timeout` closes an idle connection, which a verbatim client would not open again. */
static void keep_alive(yard_channel *channel)
{
    yard_channel_timers *due = &channel->due;
    if (!channel->is_verbatim || !yard_channel_is_online(channel) ||
        yard_uptime_ms() < due->ping_ms)
        return;
    yard_command_send(channel->commands, "PING");
    yard_command_receive_number(channel->commands, NULL);
    due->ping_ms = yard_uptime_ms() + PING_EVERY_MS;
}

/* True if there is more to do at once. */
static bool exchange(yard_channel *channel)
{
    yard_channel_timers *due = &channel->due;
    yard_channel_receive(channel);
    follow_sentinels(channel);
    keep_alive(channel);
    if (!channel->is_verbatim && yard_channel_is_online(channel) && !channel->is_popping &&
        !channel->popped && (channel->must_recover || yard_uptime_ms() >= due->audit_ms)) {
        yard_channel_audit(channel);
        due->audit_ms = yard_uptime_ms() + AUDIT_EVERY_MS;
    }
    if (!yard_channel_is_online(channel) || channel->must_recover)
        return false;
    yard_channel_listen(channel);
    bool has_more = yard_channel_send(channel);
    if (yard_channel_is_online(channel) && due->pause_ms != SHORTEST_PAUSE_MS) {
        yard_mailbox_report(channel->mailbox, channel->partition, "");
        due->pause_ms = SHORTEST_PAUSE_MS;
    }
    return has_more;
}

static void fail_open_requests(yard_channel *channel)
{
    const yard_mailbox_partition *own = &channel->mailbox->partitions[channel->partition];
    for (yard_stage stage = YARD_UNSENT; stage < YARD_JOURNAL; stage++)
        for (YARD_EACH_REQUEST(request, &channel->in_flight.stages[stage]))
            yard_in_flight_fail(&channel->in_flight, request, YARD_DISCONNECTED, own->last_error);
}

bool yard_channel_take_turn(yard_channel *channel)
{
    yard_channel_timers *due = &channel->due;
    yard_mailbox_partition *own = &channel->mailbox->partitions[channel->partition];
    yard_in_flight_collect(&channel->in_flight);
    uint64_t now_ms = yard_uptime_ms();
    if (atomic_exchange(&own->has_cancellations, false) || now_ms >= due->sweep_ms) {
        bool was_online = yard_channel_is_online(channel);
        yard_channel_sweep(channel);
        due->sweep_ms = now_ms + YARD_TURN_EVERY_MS / 2;
        if (was_online && !yard_channel_is_online(channel))
            pause_after_failure(channel);
    }
    bool has_more = false;
    if (yard_channel_is_online(channel) || now_ms >= due->connect_ms) {
        if (!yard_channel_is_online(channel))
            yard_channel_connect(channel);
        has_more = yard_channel_is_online(channel) && exchange(channel);
        if (!yard_channel_is_online(channel))
            pause_after_failure(channel);
    }
    if (channel->is_verbatim && !yard_channel_is_online(channel))
        fail_open_requests(channel);
    return has_more;
}

void yard_channel_finish(yard_channel *channel)
{
    yard_in_flight_collect(&channel->in_flight);
    bool has_more = channel->is_verbatim && !TAILQ_EMPTY(&channel->in_flight.stages[YARD_UNSENT]);
    if (has_more && !yard_channel_is_online(channel) && channel->due.connect_ms == 0)
        yard_channel_connect(channel);
    while (has_more && yard_channel_is_online(channel))
        has_more = yard_channel_send(channel);
    disconnect(channel);
}
