/* Popping replies, and turning each into a result or another try. */
#include <poll.h>

#include "queue/client/clock.h"
#include "queue/client/courier.h"
#include "queue/client/members.h"
#include "queue/losses.h"

#define POP_SECONDS "0.5"
enum { LONGEST_POP_MS = 600, REPLIES_PER_POP = 64, MOST_RETRIES = 5, FIRST_REST_MS = 100 };

static void fail_for_memory(pathyard_result *result)
{
    yard_result_fail(result, "no_memory", "the client has no memory for the reply");
}

static void settle_edit(yard_agenda *agenda, yard_errand *edit, const json_t *reply,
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
        yard_agenda_keep_edit(agenda, edit, has_version ? version : (yard_id){0});
        return;
    }
    if (!edit->result) /* the game was told that it succeeded */
        yard_agenda_lose_world(agenda, edit->world);
    yard_agenda_end(agenda, edit);
}

/* These leave any error in the job's result. */
static void fetch_field(yard_connection *connection, yard_errand *job, const json_t *answer,
                        size_t index)
{
    size_t size = yard_stored_size(answer, job->format);
    if (size == 0)
        return;
    yard_command_send(connection, "GET %s", yard_text_in(answer, "key"));
    redisReply *value = yard_command_receive(connection);
    yard_bytes cells = value ? yard_reply_bytes(value) : (yard_bytes){0};
    job->result->bytes += size;
    if (cells.size != size)
        yard_result_fail(job->result, "overloaded", "the field was gone before it was fetched");
    else if (!(job->result->answers[index].field = yard_stored_copy(answer, job->format, cells)))
        fail_for_memory(job->result);
    freeReplyObject(value);
}

static void fetch_fields(yard_courier *courier, yard_errand *job, const json_t *answers)
{
    size_t bytes = 0;
    for (size_t i = 0; i < job->result->count; i++)
        bytes += yard_stored_size(json_array_get(answers, i), job->format);
    if (bytes > courier->mailbox.max_bytes)
        yard_result_fail(job->result, "too_large", "the fields are over the client's max_bytes");
    for (size_t i = 0; i < job->result->count; i++) /* an error leaves no answers */
        fetch_field(courier->commands, job, json_array_get(answers, i), i);
}

static void settle_job(yard_courier *courier, yard_errand *job, const json_t *reply,
                       yard_bytes text)
{
    if (yard_result_read(job->result, reply, text))
        fetch_fields(courier, job, json_object_get(reply, "results"));
    else
        fail_for_memory(job->result);
    bool is_overloaded = strcmp(job->result->code, "overloaded") == 0;
    bool is_lost = job->needs_guard && strcmp(job->result->code, "version_lost") == 0;
    /* A replay can make good what this client's `after` names. For any other loss the job only
     * waits for other clients' replays, since a search of the journal holds up every request. */
    const char *message = yard_text_in(json_object_get(reply, "error"), "message");
    if (is_lost && strncmp(message, "world:", strlen("world:")) != 0)
        courier->must_recover = courier->may_have_a_gap = true;
    if (is_overloaded && !yard_connection_is_open(courier->commands)) {
        yard_agenda_move(&courier->agenda, job, YARD_UNSENT);
    } else if ((is_overloaded || is_lost) && job->retries < MOST_RETRIES) {
        job->due_ms = yard_uptime_ms() + ((uint64_t)FIRST_REST_MS << job->retries++);
        yard_agenda_move(&courier->agenda, job, YARD_RESTING);
    } else {
        yard_agenda_end(&courier->agenda, job);
    }
}

/* A reply that no open errand is waiting for is a duplicate, or its job was cancelled. */
static void read_reply(yard_courier *courier, yard_bytes text)
{
    json_t *reply = text.at ? json_loadb(text.at, text.size, 0, NULL) : NULL;
    const char *id = yard_text_in(reply, "id");
    if (strncmp(id, YARD_REPLAY_ID, strlen(YARD_REPLAY_ID)) == 0)
        id += strlen(YARD_REPLAY_ID);
    uint64_t number;
    yard_errand *errand = yard_number_parse(yard_bytes_of(id), &number)
                              ? yard_agenda_find(&courier->agenda, number)
                              : NULL;
    if (errand && errand->kind == YARD_ERRAND_EDIT)
        settle_edit(&courier->agenda, errand, reply, text);
    else if (errand && errand->kind == YARD_ERRAND_JOB)
        settle_job(courier, errand, reply, text);
    json_decref(reply);
}

/* LPOP gives the replies, and BLMPOP gives [key, replies]. */
static const redisReply *replies_in(const redisReply *popped)
{
    bool has_key = popped->elements == 2 && popped->element[1]->type == REDIS_REPLY_ARRAY;
    return has_key ? popped->element[1] : popped;
}

static void read_popped(yard_courier *courier)
{
    if (!courier->popped)
        return;
    const redisReply *replies = replies_in(courier->popped);
    while (courier->next_popped < replies->elements) {
        if (!yard_mailbox_has_room(&courier->mailbox))
            return;
        read_reply(courier, yard_reply_bytes(replies->element[courier->next_popped++]));
    }
    freeReplyObject(courier->popped);
    courier->popped = NULL;
}

static void finish_pop(yard_courier *courier)
{
    courier->popped = yard_command_receive(courier->replies);
    courier->next_popped = 0;
    courier->is_popping = false;
}

void yard_courier_receive(yard_courier *courier)
{
    if (courier->is_popping) {
        struct pollfd socket = {.fd = courier->replies->redis->fd, .events = POLLIN};
        if (poll(&socket, 1, 0) > 0)
            finish_pop(courier);
        else if (yard_uptime_ms() > courier->pop_sent_ms + LONGEST_POP_MS + courier->timeout_ms)
            yard_connection_fail(courier->replies, "no answer in time");
    }
    read_popped(courier);
}

void yard_courier_listen(yard_courier *courier)
{
    if (courier->is_popping || courier->popped || !yard_mailbox_has_room(&courier->mailbox))
        return;
    yard_command_send(courier->replies, "BLMPOP " POP_SECONDS " 1 %K LEFT COUNT %u",
                      "reply:", yard_bytes_of(courier->name.text), (uint64_t)REPLIES_PER_POP);
    courier->is_popping = yard_command_flush(courier->replies);
    courier->pop_sent_ms = yard_uptime_ms();
}

bool yard_courier_drain(yard_courier *courier)
{
    while (!courier->popped && yard_connection_is_open(courier->commands)) {
        yard_command_send(courier->replies, "LPOP %K %u",
                          "reply:", yard_bytes_of(courier->name.text), (uint64_t)REPLIES_PER_POP);
        finish_pop(courier);
        if (!courier->popped)
            return false;
        bool is_last = courier->popped->elements < REPLIES_PER_POP;
        read_popped(courier);
        if (is_last)
            return !courier->popped;
    }
    return false;
}
