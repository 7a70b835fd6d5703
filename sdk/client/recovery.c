/* Finds out what Redis or a connection has lost, so that only that is sent again.
 *
 * An audit runs once a second, and looks in Redis for sent requests that are overdue. If Redis is
 * done with one and its reply is not in the reply list either, the reply was lost, and the request
 * goes again. An edit's `once` token keeps it from being applied twice.
 *
 * A recovery is a fuller audit, after a reconnection, a flush or a `version_lost` reply. Nothing is
 * sent until it is over. It looks for every sent request, and walks back through the journal of
 * answered edits to queue again those that Redis no longer has; that is a replay.
 *
 * An edit cannot be replayed if it has left the journal, or if Redis has a later edit of the same
 * world. That world then counts as lost (edited_worlds.h), and its jobs fail. */
#include <string.h>

#include "queue/edits.h"
#include "sdk/client/channel.h"
#include "sdk/client/clock.h"

enum { PROBES_PER_TRIP = 256, ENOUGH_BYTES = 1 << 20, LONGEST_AUDIT_GAP_MS = 30000 };

static void ask_entry(yard_connection *connection, yard_stream stream, yard_id id)
{
    yard_command_send(connection, "XRANGE", yard_key(yard_stream_name(stream)), id, id);
}

/* A failure shows in the next receive. */
static bool receive_is_there(yard_connection *connection)
{
    yard_auto_reply *reply = yard_command_receive(connection);
    return reply && reply->elements > 0;
}

/* False if the connection fails. */
static bool has_lost(yard_connection *connection, yard_id edit)
{
    bool is_lost;
    return yard_edits_have_lost(connection, edit, &is_lost) && is_lost;
}

/* Walks back through the journal. True if all before it is known to be in Redis. */
static bool replay_lost_edits(yard_channel *channel)
{
    yard_in_flight *in_flight = &channel->in_flight;
    yard_client_request *edit = TAILQ_LAST(&in_flight->stages[YARD_JOURNAL], yard_client_requests);
    for (yard_client_request *earlier; edit && yard_connection_is_open(channel->commands);
         edit = earlier) {
        earlier = TAILQ_PREV(edit, yard_client_requests, in_stage);
        yard_edited_world *edited = yard_edited_worlds_find(&in_flight->worlds, edit->world);
        if (!has_lost(channel->commands, edit->stream_id)) {
            if (!channel->may_have_a_gap)
                return true;
            if (edited)
                edited->intact_in = channel->recoveries;
        } else if (edited && edited->intact_in == channel->recoveries) {
            edited->is_lost = true; /* a replay would land after a later edit */
            yard_in_flight_end(in_flight, edit);
        } else {
            yard_in_flight_move(in_flight, edit, YARD_UNSENT);
        }
    }
    return false;
}

static void find_lost_worlds(yard_channel *channel)
{
    yard_edited_world *edited = TAILQ_FIRST(&channel->in_flight.worlds.by_age);
    for (; edited; edited = TAILQ_NEXT(edited, by_age)) {
        if (yard_id_is_set(edited->unreplayable) &&
            has_lost(channel->commands, edited->unreplayable)) {
            edited->is_lost = true;
            edited->unreplayable = (yard_id){0};
        }
    }
}

static void note_finding(yard_channel *channel, yard_client_request *request, bool is_there,
                         const yard_log_position *log_position)
{
    uint64_t now_ms = yard_uptime_ms();
    uint64_t age_ms = now_ms - request->sent_ms;
    request->due_ms = now_ms + (age_ms < LONGEST_AUDIT_GAP_MS ? age_ms : LONGEST_AUDIT_GAP_MS);
    if (request->kind == YARD_REQUEST_JOB)
        request->is_missing = !is_there;
    else if (!is_there && !yard_log_position_has_trimmed(log_position, request->stream_id))
        yard_in_flight_move(&channel->in_flight, request, YARD_UNSENT);
    else
        request->is_missing = yard_id_compare(request->stream_id, log_position->answered) <= 0;
}

/* Looks for some sent requests from `request` on, and returns the first that it did not get to. */
static yard_client_request *probe(yard_channel *channel, yard_client_request *request,
                                  uint64_t due_by_ms)
{
    yard_client_request *sought[PROBES_PER_TRIP];
    bool is_there[PROBES_PER_TRIP];
    size_t count = 0;
    for (size_t bytes = 0; request && count < PROBES_PER_TRIP && bytes < ENOUGH_BYTES;
         request = TAILQ_NEXT(request, in_stage)) {
        if (request->due_ms <= due_by_ms) {
            ask_entry(channel->commands, request->stream, request->stream_id);
            sought[count++] = request;
            bytes += request->bytes;
        }
    }
    if (count == 0)
        return NULL;
    yard_log_position_ask(channel->commands);
    for (size_t i = 0; i < count; i++)
        is_there[i] = receive_is_there(channel->commands);
    yard_log_position log_position;
    if (!yard_log_position_receive(channel->commands, &log_position))
        return NULL;
    for (size_t i = 0; i < count; i++)
        note_finding(channel, sought[i], is_there[i], &log_position);
    return request;
}

/* The probe for an entry that cannot exist shows at once if this user may not look for any. */
static bool watch_for_flush(yard_channel *channel)
{
    ask_entry(channel->commands, YARD_STREAM_EDITS, (yard_id){0});
    yard_log_position_ask(channel->commands);
    receive_is_there(channel->commands);
    yard_log_position log_position;
    if (!yard_log_position_receive(channel->commands, &log_position))
        return false;
    if (strcmp(log_position.epoch.text, channel->epoch.text) != 0)
        channel->must_recover = channel->may_have_a_gap = true;
    channel->epoch = log_position.epoch;
    return true;
}

void yard_channel_audit(yard_channel *channel)
{
    if (!watch_for_flush(channel))
        return;
    bool is_recovery = channel->must_recover;
    channel->recoveries += is_recovery;
    if (is_recovery && !replay_lost_edits(channel))
        find_lost_worlds(channel);
    yard_client_requests *sent = &channel->in_flight.stages[YARD_SENT];
    uint64_t due_by_ms = is_recovery ? UINT64_MAX : yard_uptime_ms();
    for (yard_client_request *rest = TAILQ_FIRST(sent); rest;)
        rest = probe(channel, rest, due_by_ms);
    if (!yard_connection_is_open(channel->commands))
        return;
    channel->must_recover = channel->may_have_a_gap = false;
    if (!yard_channel_drain(channel)) {
        channel->must_recover |= is_recovery;
        return;
    }
    /* These replies were popped and lost with a connection, or Redis has lost them. */
    for (YARD_EACH_REQUEST(request, sent)) {
        if (request->is_missing) {
            request->may_repeat = true;
            yard_in_flight_move(&channel->in_flight, request, YARD_UNSENT);
        }
    }
}
