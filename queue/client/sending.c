/* Which errands go to Redis next. */
#include "queue/client/clock.h"
#include "queue/client/transaction.h"

enum { HALVINGS_TO_ONE = 8 }; /* of YARD_MAX_BATCH */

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

static bool is_complete(const yard_courier *courier, const yard_batch *chosen,
                        const yard_errand *next)
{
    return chosen->count > 0 &&
           (chosen->count >= (size_t)YARD_MAX_BATCH >> courier->batch_halvings ||
            chosen->bytes >= YARD_BATCH_BYTES || next->bytes > YARD_LARGE_REQUEST_BYTES ||
            chosen->errands[0]->bytes > YARD_LARGE_REQUEST_BYTES);
}

/* A replay can fail where the original did not, so jobs wait for the outcomes. */
static void choose(yard_courier *courier, yard_batch *chosen, uint64_t now_ms)
{
    yard_agenda *agenda = &courier->agenda;
    for (YARD_EACH_ERRAND(errand, &agenda->stages[YARD_UNSENT])) {
        if (is_complete(courier, chosen, errand) ||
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

bool yard_courier_send(yard_courier *courier)
{
    uint64_t now_ms = yard_uptime_ms();
    yard_batch chosen = {0};
    choose(courier, &chosen, now_ms);
    if (chosen.count == 0)
        return false;
    yard_transact(courier, &chosen, now_ms);
    if (yard_connection_is_open(courier->commands))
        courier->batch_halvings -= courier->batch_halvings > 0;
    else if (yard_connection_failure(courier->commands) == YARD_FAILURE_FULL)
        courier->batch_halvings = HALVINGS_TO_ONE;
    return !TAILQ_EMPTY(&courier->agenda.stages[YARD_UNSENT]);
}
