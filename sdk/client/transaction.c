#include "sdk/client/transaction.h"

#include <inttypes.h>
#include <stdio.h>

#include "queue/losses.h"

enum {
    ADDED_FIELDS_SIZE = 256,
    PROBE_BYTES = 1 << 15, /* a Redis with less free room than this counts as full */
    /* Room comes and goes as workers empty the queues, so one refusal proves little. */
    MIN_REFUSALS = 3,
    MIN_REFUSED_MS = 2000,
};

/* The fields that the client adds, after an opening brace that replaces the body's own. */
static yard_bytes open_body(const yard_channel *channel, const yard_client_request *request,
                            uint64_t now_ms, char text[ADDED_FIELDS_SIZE])
{
    const yard_edited_world *edited =
        yard_edited_worlds_find(&channel->in_flight.worlds, request->world);
    char version[YARD_ID_TEXT_SIZE];
    int size;
    if (request->needs_guard && request->kind == YARD_REQUEST_EDIT)
        size = snprintf(text, ADDED_FIELDS_SIZE, "{\"once\":\"%s/%" PRIu64 "\",",
                        channel->name.text, request->number);
    else if (request->needs_guard && edited)
        size = snprintf(text, ADDED_FIELDS_SIZE, "{\"after\":\"%s\",",
                        yard_id_format(edited->version, version));
    else
        size = snprintf(text, ADDED_FIELDS_SIZE, "{");
    if (request->deadline_ms)
        size += snprintf(text + size, ADDED_FIELDS_SIZE - (size_t)size,
                         "\"deadline_ms\":%" PRIu64 ",", request->deadline_ms - now_ms);
    return (yard_bytes){text, (size_t)size};
}

static void add_entry(yard_channel *channel, const yard_client_request *request, uint64_t now_ms)
{
    char opening[ADDED_FIELDS_SIZE];
    char digits[YARD_ID_TEXT_SIZE];
    yard_concatenation body = channel->is_verbatim
                                  ? yard_joined(yard_bytes_of(request->body), (yard_bytes){0})
                                  : yard_joined(open_body(channel, request, now_ms, opening),
                                                yard_bytes_of(request->body + 1));
    yard_command_add(channel->commands, "XADD", yard_key(yard_stream_name(request->stream)), "*",
                     "client", channel->name.text, "id",
                     yard_joined(yard_bytes_of(request->result ? "" : YARD_REPLAY_ID),
                                 (yard_bytes){digits, yard_number_format(request->number, digits)}),
                     "body", body);
    if (!request->given.data) {
        yard_command_end(channel->commands);
        return;
    }
    yard_command_add(channel->commands, "data");
    yard_command_send_ending_with(
        channel->commands, (yard_bytes){request->given.data, request->given.data_size}, false);
}

/* Redis weighs this command against its memory, and then finds no such stream to add to. */
static bool has_room(yard_connection *connection)
{
    static const char padding[PROBE_BYTES];
    yard_command_send(connection, "XADD", yard_key("none"), "NOMKSTREAM", "*", "padding",
                      ((yard_bytes){padding, sizeof padding}));
    return yard_command_receive_number(connection, NULL);
}

/* In a bare pipeline, a full or migrating Redis could refuse an edit and take what follows it. */
static void queue_entries(yard_channel *channel, const yard_batch *batch, uint64_t now_ms)
{
    yard_command_send(channel->commands, "MULTI");
    for (size_t i = 0; i < batch->count; i++)
        add_entry(channel, batch->requests[i], now_ms);
}

static void receive_confirmations(yard_connection *connection, const yard_batch *batch)
{
    for (size_t i = 0; i <= batch->count; i++)
        yard_command_receive_number(connection, NULL);
}

static void note_outcomes(yard_channel *channel, const yard_batch *batch, uint64_t now_ms)
{
    yard_auto_reply *ids = yard_command_receive_array(channel->commands, batch->count);
    for (size_t i = 0; i < batch->count; i++) {
        yard_client_request *request = batch->requests[i];
        if (!request->may_repeat)
            request->sent_ms = now_ms;
        if (!ids) {
            request->may_repeat |= yard_connection_failure(channel->commands) != YARD_FAILURE_FULL;
        } else if (ids->element[i]->type == REDIS_REPLY_ERROR) {
            yard_in_flight_fail(&channel->in_flight, request, "failed", ids->element[i]->str);
        } else {
            request->stream_id = yard_reply_id(ids->element[i]);
            request->due_ms = now_ms + YARD_FIRST_AUDIT_MS;
            request->refusals = 0;
            yard_in_flight_move(&channel->in_flight, request, YARD_SENT);
        }
    }
}

static void fail_as_too_large(yard_in_flight *in_flight, yard_client_request *request,
                              yard_failure failure)
{
    char message[160];
    snprintf(message, sizeof message, "the request has %zu bytes, which is more than %s",
             request->bytes,
             failure == YARD_FAILURE_FULL
                 ? "Redis has free; raise its maxmemory"
                 : "Redis takes at once; see its proto-max-bulk-len and client-query-buffer-limit");
    bool is_in_doubt = request->kind == YARD_REQUEST_EDIT && request->may_repeat;
    if (is_in_doubt || !request->result)
        yard_in_flight_lose_world(in_flight, request->world);
    yard_in_flight_fail(in_flight, request, is_in_doubt ? "outcome_unknown" : "too_large", message);
}

static void note_refusal(yard_channel *channel, yard_client_request *request, uint64_t now_ms)
{
    yard_failure failure = yard_connection_failure(channel->commands);
    if (failure == YARD_FAILURE_OTHER)
        return;
    /* This client's unanswered requests hold room that they will give back. */
    if (failure == YARD_FAILURE_FULL && !TAILQ_EMPTY(&channel->in_flight.stages[YARD_SENT]))
        request->refusals = 0;
    if (request->refusals++ == 0)
        request->first_refused_ms = now_ms;
    if (failure == YARD_FAILURE_TOO_LARGE ||
        (request->refusals >= MIN_REFUSALS && now_ms - request->first_refused_ms >= MIN_REFUSED_MS))
        fail_as_too_large(&channel->in_flight, request, failure);
}

/* True if Redis is known to have added nothing. It may hang up on a large entry without a word, so
 * EXEC waits until that is confirmed. */
static bool is_refused(yard_channel *channel, const yard_batch *batch, uint64_t now_ms)
{
    yard_connection *connection = channel->commands;
    queue_entries(channel, batch, now_ms);
    if (batch->requests[0]->bytes > YARD_LARGE_REQUEST_BYTES) {
        receive_confirmations(connection, batch);
        if (!yard_connection_is_open(connection))
            return true;
        yard_command_send(connection, "EXEC");
    } else {
        yard_command_send(connection, "EXEC");
        receive_confirmations(connection, batch);
    }
    note_outcomes(channel, batch, now_ms);
    return !yard_connection_is_open(connection) &&
           yard_connection_failure(connection) == YARD_FAILURE_FULL;
}

void yard_transact(yard_channel *channel, const yard_batch *batch, uint64_t now_ms)
{
    yard_client_request *first = batch->requests[0];
    if (first->refusals > 0 && !has_room(channel->commands)) {
        first->refusals = 1; /* all requests are refused, so start counting again */
        first->first_refused_ms = now_ms;
    } else if (is_refused(channel, batch, now_ms) && !channel->is_verbatim && batch->count == 1 &&
               first->bytes > PROBE_BYTES) {
        note_refusal(channel, first, now_ms);
    }
}
