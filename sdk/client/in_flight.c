#include "sdk/client/in_flight.h"

void yard_in_flight_init(yard_in_flight *in_flight, yard_mailbox *mailbox, size_t partition,
                         yard_journal_budget *budget)
{
    *in_flight = (yard_in_flight){.mailbox = mailbox, .partition = partition, .budget = budget};
    for (int stage = 0; stage < YARD_STAGE_COUNT; stage++)
        TAILQ_INIT(&in_flight->stages[stage]);
    yard_edited_worlds_init(&in_flight->worlds);
}

void yard_in_flight_clear(yard_in_flight *in_flight)
{
    for (int stage = 0; stage < YARD_STAGE_COUNT; stage++)
        for (YARD_EACH_REQUEST(request, &in_flight->stages[stage]))
            yard_request_destroy(request);
    yard_edited_worlds_clear(&in_flight->worlds);
}

/* Nearly always, its place is at one of the ends. */
static void insert_in_order(yard_client_requests *list, yard_client_request *request)
{
    if (TAILQ_EMPTY(list) || request->number < TAILQ_FIRST(list)->number) {
        TAILQ_INSERT_HEAD(list, request, in_stage);
        return;
    }
    yard_client_request *before = TAILQ_LAST(list, yard_client_requests);
    while (before->number > request->number)
        before = TAILQ_PREV(before, yard_client_requests, in_stage);
    TAILQ_INSERT_AFTER(list, before, request, in_stage);
}

static void enter(yard_in_flight *in_flight, yard_client_request *request, yard_stage stage)
{
    request->stage = stage;
    request->is_missing = false;
    insert_in_order(&in_flight->stages[stage], request);
    if (stage == YARD_JOURNAL) {
        in_flight->journal_bytes += request->bytes;
        in_flight->budget->bytes += request->bytes;
        return;
    }
    LIST_INSERT_HEAD(&in_flight->open[request->number % YARD_BUCKETS], request, in_bucket);
    in_flight->sent_edits += stage == YARD_SENT && request->kind == YARD_REQUEST_EDIT;
    in_flight->replays += !request->result;
    if (!request->result && request->number > in_flight->last_replay)
        in_flight->last_replay = request->number;
}

static void leave(yard_in_flight *in_flight, yard_client_request *request)
{
    TAILQ_REMOVE(&in_flight->stages[request->stage], request, in_stage);
    if (request->stage == YARD_JOURNAL) {
        in_flight->journal_bytes -= request->bytes;
        in_flight->budget->bytes -= request->bytes;
        return;
    }
    LIST_REMOVE(request, in_bucket);
    in_flight->sent_edits -= request->stage == YARD_SENT && request->kind == YARD_REQUEST_EDIT;
    in_flight->replays -= !request->result;
}

static void deliver(yard_in_flight *in_flight, yard_client_request *request)
{
    if (request->result)
        yard_mailbox_deliver(in_flight->mailbox, request->result);
    request->result = NULL;
}

/* A journal may pass its equal part of the budget while the others leave room. */
static void trim_journal(yard_in_flight *in_flight)
{
    const yard_journal_budget *budget = in_flight->budget;
    for (YARD_EACH_REQUEST(oldest, &in_flight->stages[YARD_JOURNAL])) {
        if (budget->bytes <= budget->max_bytes ||
            in_flight->journal_bytes <= budget->max_bytes / in_flight->mailbox->count)
            return;
        yard_edited_world *edited = yard_edited_worlds_find(&in_flight->worlds, oldest->world);
        if (edited && yard_id_compare(oldest->stream_id, edited->unreplayable) > 0)
            edited->unreplayable = oldest->stream_id;
        yard_in_flight_end(in_flight, oldest);
    }
}

void yard_in_flight_collect(yard_in_flight *in_flight)
{
    yard_client_requests submitted = TAILQ_HEAD_INITIALIZER(submitted);
    trim_journal(in_flight);
    yard_mailbox_collect(in_flight->mailbox, in_flight->partition, &submitted);
    for (YARD_EACH_REQUEST(request, &submitted)) {
        if (yard_request_prepare(request)) {
            enter(in_flight, request, YARD_UNSENT);
        } else {
            deliver(in_flight, request);
            yard_request_destroy(request);
        }
    }
}

yard_client_request *yard_in_flight_find(const yard_in_flight *in_flight, uint64_t number)
{
    yard_client_request *request = LIST_FIRST(&in_flight->open[number % YARD_BUCKETS]);
    while (request && request->number != number)
        request = LIST_NEXT(request, in_bucket);
    return request;
}

void yard_in_flight_move(yard_in_flight *in_flight, yard_client_request *request, yard_stage stage)
{
    leave(in_flight, request);
    enter(in_flight, request, stage);
}

void yard_in_flight_end(yard_in_flight *in_flight, yard_client_request *request)
{
    leave(in_flight, request);
    deliver(in_flight, request);
    yard_request_destroy(request);
}

void yard_in_flight_fail(yard_in_flight *in_flight, yard_client_request *request, const char *code,
                         const char *message)
{
    if (request->result)
        yard_result_fail(request->result, code, message);
    yard_in_flight_end(in_flight, request);
}

static void note_edit(yard_edited_worlds *worlds, const yard_client_request *edit)
{
    const yard_edited_world *parent = yard_edited_worlds_find(worlds, edit->parent);
    bool inherits_loss = parent && parent->is_lost;
    yard_edited_world *edited = yard_edited_worlds_touch(worlds, edit->world);
    if (!edited)
        return;
    if (edit->starts_world)
        edited->is_lost = inherits_loss;
    if (edit->number >= edited->number) {
        edited->number = edit->number;
        edited->version = edit->stream_id;
    }
}

void yard_in_flight_keep_edit(yard_in_flight *in_flight, yard_client_request *edit, yard_id version)
{
    /* Recovery relies on the journal's IDs rising. So it takes no edit whose ID never came, nor a
     * repeat of the caller's own `once`, which changed nothing and has an old version. */
    bool is_repeat = !edit->may_repeat && yard_id_compare(version, edit->stream_id) != 0;
    if (yard_id_is_set(version) ? is_repeat : !yard_id_is_set(edit->stream_id)) {
        yard_in_flight_end(in_flight, edit);
        return;
    }
    /* The version names the copy that took effect, which is the first of any. */
    if (yard_id_is_set(version)) {
        edit->stream_id = version;
        edit->may_repeat = false;
    }
    note_edit(&in_flight->worlds, edit);
    leave(in_flight, edit);
    deliver(in_flight, edit);
    enter(in_flight, edit, YARD_JOURNAL);
    trim_journal(in_flight);
}

void yard_in_flight_lose_world(yard_in_flight *in_flight, const char *world)
{
    yard_edited_world *edited = yard_edited_worlds_touch(&in_flight->worlds, world);
    if (edited)
        edited->is_lost = true;
}
