#include "queue/client/transaction.h"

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

/* The body's opening brace, and the fields that the client adds. */
static yard_bytes open_body(const yard_courier *courier, const yard_errand *errand, uint64_t now_ms,
                            char text[ADDED_FIELDS_SIZE])
{
    const yard_mark *mark = yard_marks_find(&courier->agenda.marks, errand->world);
    char version[YARD_ID_TEXT_SIZE];
    int size;
    if (errand->needs_guard && errand->kind == YARD_ERRAND_EDIT)
        size = snprintf(text, ADDED_FIELDS_SIZE, "{\"once\":\"%s/%" PRIu64 "\",",
                        courier->name.text, errand->number);
    else if (errand->needs_guard && mark)
        size = snprintf(text, ADDED_FIELDS_SIZE, "{\"after\":\"%s\",",
                        yard_id_format(mark->version, version));
    else
        size = snprintf(text, ADDED_FIELDS_SIZE, "{");
    if (errand->deadline_ms)
        size += snprintf(text + size, ADDED_FIELDS_SIZE - (size_t)size,
                         "\"deadline_ms\":%" PRIu64 ",", errand->deadline_ms - now_ms);
    return (yard_bytes){text, (size_t)size};
}

static void add_entry(yard_courier *courier, const yard_errand *errand, uint64_t now_ms)
{
    char opening[ADDED_FIELDS_SIZE];
    char digits[YARD_ID_TEXT_SIZE];
    yard_command_add(courier->commands, "XADD %k * client %s id %B body %B",
                     yard_stream_name(yard_errand_stream(errand)), courier->name.text,
                     yard_bytes_of(errand->result ? "" : YARD_REPLAY_ID),
                     (yard_bytes){digits, yard_number_format(errand->number, digits)},
                     open_body(courier, errand, now_ms, opening), yard_bytes_of(errand->body + 1));
    if (!errand->given.data) {
        yard_command_send(courier->commands, "");
        return;
    }
    yard_command_add(courier->commands, "data");
    yard_command_send_ending_with(courier->commands,
                                  (yard_bytes){errand->given.data, errand->given.data_size}, false);
}

/* Redis weighs this command against its memory, and then finds no such stream to add to. */
static bool has_room(yard_connection *connection)
{
    static const char padding[PROBE_BYTES];
    yard_command_send(connection, "XADD %k NOMKSTREAM * padding %b", "none",
                      (yard_bytes){padding, sizeof padding});
    return yard_command_receive_number(connection, NULL);
}

/* In a bare pipeline, a full or migrating Redis could refuse an edit and take what follows it. */
static void queue_entries(yard_courier *courier, const yard_batch *batch, uint64_t now_ms)
{
    yard_command_send(courier->commands, "MULTI");
    for (size_t i = 0; i < batch->count; i++)
        add_entry(courier, batch->errands[i], now_ms);
}

static void receive_confirmations(yard_connection *connection, const yard_batch *batch)
{
    for (size_t i = 0; i <= batch->count; i++)
        yard_command_receive_number(connection, NULL);
}

static void note_outcomes(yard_courier *courier, const yard_batch *batch, uint64_t now_ms)
{
    redisReply *ids = yard_command_receive_array(courier->commands, batch->count);
    for (size_t i = 0; i < batch->count; i++) {
        yard_errand *errand = batch->errands[i];
        if (!errand->may_repeat)
            errand->sent_ms = now_ms;
        if (!ids) {
            errand->may_repeat |= yard_connection_failure(courier->commands) != YARD_FAILURE_FULL;
        } else if (ids->element[i]->type == REDIS_REPLY_ERROR) {
            yard_agenda_fail(&courier->agenda, errand, "failed", ids->element[i]->str);
        } else {
            errand->stream_id = yard_reply_id(ids->element[i]);
            errand->due_ms = now_ms + YARD_FIRST_AUDIT_MS;
            errand->refusals = 0;
            yard_agenda_move(&courier->agenda, errand, YARD_SENT);
        }
    }
    freeReplyObject(ids);
}

static void fail_as_too_large(yard_agenda *agenda, yard_errand *errand, yard_failure failure)
{
    char message[160];
    snprintf(message, sizeof message, "the request has %zu bytes, which is more than %s",
             errand->bytes,
             failure == YARD_FAILURE_FULL
                 ? "Redis has free; raise its maxmemory"
                 : "Redis takes at once; see its proto-max-bulk-len and client-query-buffer-limit");
    bool is_in_doubt = errand->kind == YARD_ERRAND_EDIT && errand->may_repeat;
    if (is_in_doubt || !errand->result)
        yard_agenda_lose_world(agenda, errand->world);
    yard_agenda_fail(agenda, errand, is_in_doubt ? "outcome_unknown" : "too_large", message);
}

static void note_refusal(yard_courier *courier, yard_errand *errand, uint64_t now_ms)
{
    yard_failure failure = yard_connection_failure(courier->commands);
    if (failure == YARD_FAILURE_OTHER)
        return;
    if (errand->refusals++ == 0)
        errand->first_refused_ms = now_ms;
    if (failure == YARD_FAILURE_TOO_LARGE ||
        (errand->refusals >= MIN_REFUSALS && now_ms - errand->first_refused_ms >= MIN_REFUSED_MS))
        fail_as_too_large(&courier->agenda, errand, failure);
}

/* True if Redis is known to have added nothing. It may hang up on a large entry without a word, so
 * EXEC waits until that is confirmed. */
static bool is_refused(yard_courier *courier, const yard_batch *batch, uint64_t now_ms)
{
    yard_connection *connection = courier->commands;
    queue_entries(courier, batch, now_ms);
    if (batch->errands[0]->bytes > YARD_LARGE_REQUEST_BYTES) {
        receive_confirmations(connection, batch);
        if (!yard_connection_is_open(connection))
            return true;
        yard_command_send(connection, "EXEC");
    } else {
        yard_command_send(connection, "EXEC");
        receive_confirmations(connection, batch);
    }
    note_outcomes(courier, batch, now_ms);
    return !yard_connection_is_open(connection) &&
           yard_connection_failure(connection) == YARD_FAILURE_FULL;
}

void yard_transact(yard_courier *courier, const yard_batch *batch, uint64_t now_ms)
{
    yard_errand *first = batch->errands[0];
    if (first->refusals > 0 && !has_room(courier->commands)) {
        first->refusals = 1; /* all requests are refused, so start counting again */
        first->first_refused_ms = now_ms;
    } else if (is_refused(courier, batch, now_ms) && batch->count == 1 &&
               first->bytes > PROBE_BYTES) {
        note_refusal(courier, first, now_ms);
    }
}
