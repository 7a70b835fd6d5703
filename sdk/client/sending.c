/* Which requests go to Redis next. */
#include "sdk/client/clock.h"
#include "sdk/client/transaction.h"

enum { HALVINGS_TO_ONE = 8 }; /* of YARD_MAX_BATCH */

/* True if the job was ended. */
static bool end_if_unwanted(yard_in_flight *in_flight, yard_client_request *job, uint64_t now_ms)
{
    if (job->result->is_cancelled)
        yard_in_flight_end(in_flight, job);
    else if (job->deadline_ms && now_ms >= job->deadline_ms)
        yard_in_flight_fail(in_flight, job, "expired", YARD_EXPIRED_MESSAGE);
    else
        return false;
    return true;
}

void yard_channel_sweep(yard_channel *channel)
{
    yard_in_flight *in_flight = &channel->in_flight;
    uint64_t now_ms = yard_uptime_ms();
    size_t deletions = 0;
    for (yard_stage stage = YARD_UNSENT; stage < YARD_JOURNAL; stage++) {
        for (YARD_EACH_REQUEST(job, &in_flight->stages[stage])) {
            if (job->kind != YARD_REQUEST_JOB)
                continue;
            /* Until recovery is over, the ID may be from another Redis. */
            if (stage == YARD_SENT && job->result->is_cancelled && !channel->must_recover) {
                yard_command_send(channel->commands, "XDEL",
                                  yard_key(yard_stream_name(job->stream)), job->stream_id);
                deletions++;
            }
            if (!end_if_unwanted(in_flight, job, now_ms) && stage == YARD_BACKING_OFF &&
                now_ms >= job->due_ms)
                yard_in_flight_move(in_flight, job, YARD_UNSENT);
        }
    }
    for (; deletions > 0; deletions--)
        yard_command_receive_number(channel->commands, NULL);
}

typedef enum { SEND, ENDED, WAIT } decision;

static decision judge_edit(yard_channel *channel, yard_client_request *edit, uint64_t now_ms)
{
    if (!edit->may_repeat || now_ms - edit->sent_ms <= channel->once_ms)
        return SEND;
    yard_in_flight_lose_world(&channel->in_flight, edit->world);
    yard_in_flight_fail(&channel->in_flight, edit, "outcome_unknown",
                        "the edit may have been made, and it is too late to send it again safely");
    return ENDED;
}

static decision judge(yard_channel *channel, yard_client_request *request, bool follows_edit,
                      uint64_t now_ms)
{
    yard_in_flight *in_flight = &channel->in_flight;
    if (request->kind == YARD_REQUEST_EDIT)
        return judge_edit(channel, request, now_ms);
    if (request->kind == YARD_REQUEST_FETCH) {
        yard_channel_fetch(channel, request);
        return ENDED;
    }
    yard_edited_world *edited = yard_edited_worlds_find(&in_flight->worlds, request->world);
    if (request->kind == YARD_REQUEST_ACCEPT) {
        yard_edited_worlds_remove(&in_flight->worlds, edited);
        yard_in_flight_end(in_flight, request);
        return ENDED;
    }
    if (end_if_unwanted(in_flight, request, now_ms))
        return ENDED;
    if (!request->needs_guard || !edited || !edited->is_lost)
        return SEND;
    if (follows_edit || in_flight->sent_edits > 0)
        return WAIT; /* that edit may be making the world anew */
    yard_in_flight_fail(in_flight, request, "version_lost",
                        "the world may lack an edit of this client; create it again, or accept it");
    return ENDED;
}

static bool is_complete(const yard_channel *channel, const yard_batch *chosen,
                        const yard_client_request *next)
{
    return chosen->count > 0 &&
           (chosen->count >= (size_t)YARD_MAX_BATCH >> channel->batch_halvings ||
            chosen->bytes >= YARD_BATCH_BYTES || next->bytes > YARD_LARGE_REQUEST_BYTES ||
            chosen->requests[0]->bytes > YARD_LARGE_REQUEST_BYTES);
}

/* A replay can fail where the original did not, so jobs wait for the outcomes. */
static void choose(yard_channel *channel, yard_batch *chosen, uint64_t now_ms)
{
    yard_in_flight *in_flight = &channel->in_flight;
    for (YARD_EACH_REQUEST(request, &in_flight->stages[YARD_UNSENT])) {
        if (is_complete(channel, chosen, request) ||
            (in_flight->replays > 0 && request->number > in_flight->last_replay))
            return;
        if (in_flight->replays > 0 && request->kind != YARD_REQUEST_EDIT)
            continue;
        decision judged = judge(channel, request, chosen->has_edit, now_ms);
        if (judged == WAIT)
            return;
        if (judged == SEND) {
            chosen->requests[chosen->count++] = request;
            chosen->bytes += request->bytes;
            chosen->has_edit |= request->kind == YARD_REQUEST_EDIT;
        }
    }
}

bool yard_channel_send(yard_channel *channel)
{
    uint64_t now_ms = yard_uptime_ms();
    yard_batch chosen = {0};
    choose(channel, &chosen, now_ms);
    if (chosen.count == 0)
        return false;
    yard_transact(channel, &chosen, now_ms);
    if (yard_connection_is_open(channel->commands))
        channel->batch_halvings -= channel->batch_halvings > 0;
    else if (yard_connection_failure(channel->commands) == YARD_FAILURE_FULL)
        channel->batch_halvings = HALVINGS_TO_ONE;
    return !TAILQ_EMPTY(&channel->in_flight.stages[YARD_UNSENT]);
}
