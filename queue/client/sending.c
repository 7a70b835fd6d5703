/* Which errands go to Redis, and with what added. */
#include <inttypes.h>
#include <stdio.h>

#include "queue/client/clock.h"
#include "queue/client/courier.h"

enum { MOST_ENTRIES = 256, ENOUGH_BYTES = 1 << 20, ADDED_FIELDS_SIZE = 256 };

typedef struct {
    yard_errand *errands[MOST_ENTRIES];
    size_t count, bytes;
    bool has_edit;
} batch;

/* True if the job was ended. */
static bool end_if_unwanted(yard_agenda *agenda, yard_errand *job, uint64_t now_ms)
{
    if (job->result->is_cancelled)
        yard_agenda_end(agenda, job);
    else if (job->deadline_ms && now_ms >= job->deadline_ms)
        yard_agenda_fail(agenda, job, "expired", "the deadline passed before a reply came");
    else
        return false;
    return true;
}

void yard_courier_sweep(yard_courier *courier)
{
    yard_agenda *agenda = &courier->agenda;
    uint64_t now_ms = yard_uptime_ms();
    size_t deletions = 0;
    for (yard_stage stage = YARD_UNSENT; stage < YARD_JOURNAL; stage++) {
        for (YARD_EACH_ERRAND(job, &agenda->stages[stage])) {
            if (job->kind != YARD_ERRAND_JOB)
                continue;
            /* Until recovery is over, the ID may be from another Redis. */
            if (stage == YARD_SENT && job->result->is_cancelled && !courier->must_recover) {
                yard_command_send(courier->commands, "XDEL %k %i",
                                  yard_stream_name(yard_errand_stream(job)), job->stream_id);
                deletions++;
            }
            if (!end_if_unwanted(agenda, job, now_ms) && stage == YARD_RESTING &&
                now_ms >= job->due_ms)
                yard_agenda_move(agenda, job, YARD_UNSENT);
        }
    }
    for (; deletions > 0; deletions--)
        yard_command_receive_number(courier->commands, NULL);
}

typedef enum { SEND, ENDED, WAIT } verdict;

static verdict judge_edit(yard_courier *courier, yard_errand *edit, uint64_t now_ms)
{
    if (!edit->may_repeat || now_ms - edit->sent_ms <= courier->once_ms)
        return SEND;
    yard_agenda_lose_world(&courier->agenda, edit->world);
    yard_agenda_fail(&courier->agenda, edit, "outcome_unknown",
                     "the edit may have been made, and it is too late to send it again safely");
    return ENDED;
}

static verdict judge(yard_courier *courier, yard_errand *errand, bool follows_edit, uint64_t now_ms)
{
    yard_agenda *agenda = &courier->agenda;
    if (errand->kind == YARD_ERRAND_EDIT)
        return judge_edit(courier, errand, now_ms);
    yard_mark *mark = yard_marks_find(&agenda->marks, errand->world);
    if (errand->kind == YARD_ERRAND_ACCEPT) {
        yard_marks_remove(&agenda->marks, mark);
        yard_agenda_end(agenda, errand);
        return ENDED;
    }
    if (end_if_unwanted(agenda, errand, now_ms))
        return ENDED;
    if (!errand->needs_guard || !mark || !mark->is_lost)
        return SEND;
    if (follows_edit || agenda->sent_edits > 0)
        return WAIT; /* that edit may be making the world anew */
    yard_agenda_fail(agenda, errand, "version_lost",
                     "the world may lack an edit of this client; create it again, or accept it");
    return ENDED;
}

/* A replay can fail where the original did not, so jobs wait for the outcomes. */
static void choose(yard_courier *courier, batch *chosen, uint64_t now_ms)
{
    yard_agenda *agenda = &courier->agenda;
    for (YARD_EACH_ERRAND(errand, &agenda->stages[YARD_UNSENT])) {
        if (chosen->count == MOST_ENTRIES || chosen->bytes >= ENOUGH_BYTES ||
            (agenda->replays > 0 && errand->number > agenda->last_replay))
            return;
        if (agenda->replays > 0 && errand->kind != YARD_ERRAND_EDIT)
            continue;
        verdict judged = judge(courier, errand, chosen->has_edit, now_ms);
        if (judged == WAIT)
            return;
        if (judged == SEND) {
            chosen->errands[chosen->count++] = errand;
            chosen->bytes += errand->bytes;
            chosen->has_edit |= errand->kind == YARD_ERRAND_EDIT;
        }
    }
}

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
    yard_command_add(courier->commands, "XADD %k * client %s id %u body %B",
                     yard_stream_name(yard_errand_stream(errand)), courier->name.text,
                     errand->number, open_body(courier, errand, now_ms, opening),
                     yard_bytes_of(errand->body + 1));
    if (!errand->given.data) {
        yard_command_send(courier->commands, "");
        return;
    }
    yard_command_add(courier->commands, "data");
    yard_command_send_ending_with(courier->commands,
                                  (yard_bytes){errand->given.data, errand->given.data_size}, false);
}

/* In a bare pipeline, a full or migrating Redis could refuse an edit and take what follows it. */
static redisReply *transact(yard_courier *courier, const batch *chosen, uint64_t now_ms)
{
    yard_command_send(courier->commands, "MULTI");
    for (size_t i = 0; i < chosen->count; i++)
        add_entry(courier, chosen->errands[i], now_ms);
    yard_command_send(courier->commands, "EXEC");
    for (size_t i = 0; i <= chosen->count; i++)
        yard_command_receive_number(courier->commands, NULL);
    return yard_command_receive_array(courier->commands, chosen->count);
}

bool yard_courier_send(yard_courier *courier)
{
    uint64_t now_ms = yard_uptime_ms();
    batch chosen = {0};
    choose(courier, &chosen, now_ms);
    if (chosen.count == 0)
        return false;
    redisReply *ids = transact(courier, &chosen, now_ms);
    for (size_t i = 0; i < chosen.count; i++) {
        yard_errand *errand = chosen.errands[i];
        if (!errand->may_repeat)
            errand->sent_ms = now_ms;
        if (!ids) {
            errand->may_repeat |= !yard_link_redis_is_full(courier->commands);
        } else if (ids->element[i]->type == REDIS_REPLY_ERROR) {
            yard_agenda_fail(&courier->agenda, errand, "failed", ids->element[i]->str);
        } else {
            errand->stream_id = yard_reply_id(ids->element[i]);
            errand->due_ms = now_ms + YARD_FIRST_AUDIT_MS;
            yard_agenda_move(&courier->agenda, errand, YARD_SENT);
        }
    }
    freeReplyObject(ids);
    return !TAILQ_EMPTY(&courier->agenda.stages[YARD_UNSENT]);
}
