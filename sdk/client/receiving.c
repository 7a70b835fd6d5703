/* Popping replies, and turning each into a result or another try. */
#include <poll.h>
#include <stdlib.h>

#include "queue/losses.h"
#include "sdk/client/channel.h"
#include "sdk/client/clock.h"
#include "sdk/client/json_read.h"
#include "sdk/client/verbatim.h"

#define POP_SECONDS "0.5"
enum { LONGEST_POP_MS = 600, REPLIES_PER_POP = 64, MAX_RETRIES = 5, FIRST_BACKOFF_MS = 100 };

static void fail_for_memory(pathyard_result *result)
{
    yard_result_fail(result, "no_memory", "the client has no memory for the reply");
}

static void settle_edit(yard_in_flight *in_flight, yard_client_request *edit, const json_t *reply,
                        yard_bytes text)
{
    if (edit->result && !yard_result_read(edit->result, reply, text))
        fail_for_memory(edit->result);
    /* Replayed, an acceptance would hide the very loss that took it. */
    bool is_acceptance =
        strstr(edit->body, "\"accept_loss\":true") && !strstr(edit->body, "\"changes\":");
    if (yard_text_in_is(reply, "status", "ok") && !is_acceptance) {
        yard_id version;
        bool has_version = yard_id_parse(yard_bytes_of(yard_text_in(reply, "version")), &version);
        yard_in_flight_keep_edit(in_flight, edit, has_version ? version : (yard_id){0});
        return;
    }
    if (!edit->result) /* the game was told that it succeeded */
        yard_in_flight_lose_world(in_flight, edit->world);
    yard_in_flight_end(in_flight, edit);
}

/* These leave any error in the job's result. */
static void fetch_field(yard_connection *connection, yard_client_request *job, const json_t *reply,
                        size_t index)
{
    const json_t *answer = json_array_get(json_object_get(reply, "results"), index);
    size_t size = yard_stored_size(answer, job->format);
    if (size == 0)
        return;
    yard_command_send(connection, "GET", yard_text_in(answer, "key"));
    yard_auto_reply *value = yard_command_receive(connection);
    yard_bytes cells = value ? yard_reply_bytes(value) : (yard_bytes){0};
    job->result->bytes += size + yard_stored_extra_size(reply, answer);
    if (cells.size != size)
        yard_result_fail(job->result, "overloaded", "the field was gone before it was fetched");
    else if (!(job->result->answers[index].field =
                   yard_stored_copy(reply, answer, job->format, cells)))
        fail_for_memory(job->result);
}

void yard_channel_fetch(yard_channel *channel, yard_client_request *request)
{
    pathyard_result *result = request->result;
    yard_command_send(channel->commands, "GET", request->body);
    yard_auto_reply *value = yard_command_receive(channel->commands);
    yard_bytes cells = value ? yard_reply_bytes(value) : (yard_bytes){0};
    if (!value)
        yard_result_fail(result, YARD_DISCONNECTED, yard_connection_error(channel->commands));
    else if (!cells.at)
        yard_result_fail(result, "overloaded", "the field was gone before it was fetched");
    else if (!yard_result_read(result, NULL, cells))
        fail_for_memory(result);
    yard_in_flight_end(&channel->in_flight, request);
}

static void fetch_fields(yard_channel *channel, yard_client_request *job, const json_t *reply)
{
    const json_t *answers = json_object_get(reply, "results");
    size_t bytes = 0;
    for (size_t i = 0; i < job->result->count; i++)
        bytes += yard_stored_size(json_array_get(answers, i), job->format);
    if (bytes > channel->mailbox->max_bytes)
        yard_result_fail(job->result, "too_large", "the fields are over the client's max_bytes");
    for (size_t i = 0; i < job->result->count; i++) /* an error leaves no answers */
        fetch_field(channel->commands, job, reply, i);
}

static void settle_job(yard_channel *channel, yard_client_request *job, const json_t *reply,
                       yard_bytes text)
{
    if (job->lacks_floors && yard_has_floors(reply))
        yard_result_fail(job->result, "bad_request", "floors: missing, and the world has several");
    else if (yard_result_read(job->result, reply, text))
        fetch_fields(channel, job, reply);
    else
        fail_for_memory(job->result);
    bool is_overloaded = strcmp(job->result->code, "overloaded") == 0;
    bool is_lost = job->needs_guard && strcmp(job->result->code, "version_lost") == 0;
    /* A replay can make good what this client's `after` names. For any other loss the job only
     * waits for other clients' replays, since a search of the journal holds up every request. */
    const char *message = yard_text_in(json_object_get(reply, "error"), "message");
    if (is_lost && strncmp(message, "world:", strlen("world:")) != 0)
        channel->must_recover = channel->may_have_a_gap = true;
    if (is_overloaded && !yard_connection_is_open(channel->commands)) {
        yard_in_flight_move(&channel->in_flight, job, YARD_UNSENT);
    } else if ((is_overloaded || is_lost) && job->retries < MAX_RETRIES) {
        job->due_ms = yard_uptime_ms() + ((uint64_t)FIRST_BACKOFF_MS << job->retries++);
        yard_in_flight_move(&channel->in_flight, job, YARD_BACKING_OFF);
    } else {
        yard_in_flight_end(&channel->in_flight, job);
    }
}

/* The number in a reply that begins as a worker's successful ones do, or 0. */
static uint64_t number_of_success(const char *text)
{
    static const char before[] = "{\"id\":\"", after[] = "\",\"status\":\"ok\"";
    if (strncmp(text, before, strlen(before)) != 0)
        return 0;
    char *end;
    uint64_t number = strtoull(text + strlen(before), &end, 10);
    return strncmp(end, after, strlen(after)) == 0 ? number : 0;
}

/* Workers dropped replies that this client left unread for too long. A recovery finds out which,
 * and sends those requests again. */
static void note_lost_replies(yard_channel *channel)
{
    if (channel->is_verbatim)
        yard_connection_fail(channel->commands,
                             "replies were dropped, as too many were left unread");
    else
        channel->must_recover = true;
}

/* A reply that no open request is waiting for is a duplicate, or its job was cancelled. */
static void read_reply(yard_channel *channel, yard_bytes text)
{
    if (!text.at)
        return;
    /* Parsing paths costs about as much as finding them, which would spoil a load test. */
    uint64_t number = channel->is_verbatim ? number_of_success(text.at) : 0;
    json_auto_t *reply = number ? NULL : json_loadb(text.at, text.size, JSON_ALLOW_NUL, NULL);
    const char *id = yard_text_in(reply, "id");
    if (!id[0] && yard_text_in_is(json_object_get(reply, "error"), "code", "replies_lost"))
        note_lost_replies(channel);
    if (strncmp(id, YARD_REPLAY_ID, strlen(YARD_REPLAY_ID)) == 0)
        id += strlen(YARD_REPLAY_ID);
    yard_client_request *request = number || yard_number_parse(yard_bytes_of(id), &number)
                                       ? yard_in_flight_find(&channel->in_flight, number)
                                       : NULL;
    if (request && channel->is_verbatim) {
        if (!yard_result_read(request->result, reply, text))
            fail_for_memory(request->result);
        yard_in_flight_end(&channel->in_flight, request);
    } else if (request && request->kind == YARD_REQUEST_EDIT) {
        settle_edit(&channel->in_flight, request, reply, text);
    } else if (request && request->kind == YARD_REQUEST_JOB) {
        settle_job(channel, request, reply, text);
    }
}

/* LPOP gives the replies, and BLMPOP gives [key, replies]. */
static const redisReply *replies_in(const redisReply *popped)
{
    bool has_key = popped->elements == 2 && popped->element[1]->type == REDIS_REPLY_ARRAY;
    return has_key ? popped->element[1] : popped;
}

static void read_popped(yard_channel *channel)
{
    if (!channel->popped)
        return;
    const redisReply *replies = replies_in(channel->popped);
    while (channel->next_popped < replies->elements) {
        if (!yard_mailbox_has_room(channel->mailbox))
            return;
        read_reply(channel, yard_reply_bytes(replies->element[channel->next_popped++]));
    }
    freeReplyObject(channel->popped);
    channel->popped = NULL;
}

static void finish_pop(yard_channel *channel)
{
    channel->popped = yard_command_receive(channel->replies);
    channel->next_popped = 0;
    channel->is_popping = false;
}

void yard_channel_receive(yard_channel *channel)
{
    if (channel->is_popping) {
        struct pollfd socket = {.fd = channel->replies->redis->fd, .events = POLLIN};
        if (poll(&socket, 1, 0) > 0)
            finish_pop(channel);
        else if (yard_uptime_ms() > channel->pop_sent_ms + LONGEST_POP_MS + channel->timeout_ms)
            yard_connection_fail(channel->replies, "no answer in time");
    }
    read_popped(channel);
}

void yard_channel_listen(yard_channel *channel)
{
    if (channel->is_popping || channel->popped || !yard_mailbox_has_room(channel->mailbox))
        return;
    yard_command_send(channel->replies, "BLMPOP", POP_SECONDS, "1",
                      yard_key_of("reply:", channel->name.text), "LEFT", "COUNT", REPLIES_PER_POP);
    channel->is_popping = yard_command_flush(channel->replies);
    channel->pop_sent_ms = yard_uptime_ms();
}

bool yard_channel_drain(yard_channel *channel)
{
    while (!channel->popped && yard_connection_is_open(channel->commands)) {
        yard_command_send(channel->replies, "LPOP", yard_key_of("reply:", channel->name.text),
                          REPLIES_PER_POP);
        finish_pop(channel);
        if (!channel->popped)
            return false;
        bool is_last = channel->popped->elements < REPLIES_PER_POP;
        read_popped(channel);
        if (is_last)
            return !channel->popped;
    }
    return false;
}
