#include "queue/client/agenda.h"

void yard_agenda_init(yard_agenda *agenda, yard_mailbox *mailbox, size_t max_journal_bytes)
{
    *agenda = (yard_agenda){.mailbox = mailbox, .max_journal_bytes = max_journal_bytes};
    for (int stage = 0; stage < YARD_STAGE_COUNT; stage++)
        TAILQ_INIT(&agenda->stages[stage]);
    yard_marks_init(&agenda->marks);
}

void yard_agenda_clear(yard_agenda *agenda)
{
    for (int stage = 0; stage < YARD_STAGE_COUNT; stage++)
        for (YARD_EACH_ERRAND(errand, &agenda->stages[stage]))
            yard_errand_destroy(errand);
    yard_marks_clear(&agenda->marks);
}

/* Nearly always, its place is at one of the ends. */
static void insert_in_order(yard_errands *list, yard_errand *errand)
{
    if (TAILQ_EMPTY(list) || errand->number < TAILQ_FIRST(list)->number) {
        TAILQ_INSERT_HEAD(list, errand, in_stage);
        return;
    }
    yard_errand *before = TAILQ_LAST(list, yard_errands);
    while (before->number > errand->number)
        before = TAILQ_PREV(before, yard_errands, in_stage);
    TAILQ_INSERT_AFTER(list, before, errand, in_stage);
}

static void enter(yard_agenda *agenda, yard_errand *errand, yard_stage stage)
{
    errand->stage = stage;
    errand->is_missing = false;
    insert_in_order(&agenda->stages[stage], errand);
    if (stage == YARD_JOURNAL) {
        agenda->journal_bytes += errand->bytes;
        return;
    }
    LIST_INSERT_HEAD(&agenda->open[errand->number % YARD_BUCKETS], errand, in_bucket);
    agenda->sent_edits += stage == YARD_SENT && errand->kind == YARD_ERRAND_EDIT;
    agenda->replays += !errand->result;
    if (!errand->result && errand->number > agenda->last_replay)
        agenda->last_replay = errand->number;
}

static void leave(yard_agenda *agenda, yard_errand *errand)
{
    TAILQ_REMOVE(&agenda->stages[errand->stage], errand, in_stage);
    if (errand->stage == YARD_JOURNAL) {
        agenda->journal_bytes -= errand->bytes;
        return;
    }
    LIST_REMOVE(errand, in_bucket);
    agenda->sent_edits -= errand->stage == YARD_SENT && errand->kind == YARD_ERRAND_EDIT;
    agenda->replays -= !errand->result;
}

static void deliver(yard_agenda *agenda, yard_errand *errand)
{
    if (errand->result)
        yard_mailbox_deliver(agenda->mailbox, errand->result);
    errand->result = NULL;
}

void yard_agenda_collect(yard_agenda *agenda)
{
    yard_errands submitted = TAILQ_HEAD_INITIALIZER(submitted);
    yard_mailbox_collect(agenda->mailbox, &submitted);
    for (YARD_EACH_ERRAND(errand, &submitted)) {
        if (yard_errand_prepare(errand)) {
            enter(agenda, errand, YARD_UNSENT);
        } else {
            deliver(agenda, errand);
            yard_errand_destroy(errand);
        }
    }
}

yard_errand *yard_agenda_find(const yard_agenda *agenda, uint64_t number)
{
    yard_errand *errand = LIST_FIRST(&agenda->open[number % YARD_BUCKETS]);
    while (errand && errand->number != number)
        errand = LIST_NEXT(errand, in_bucket);
    return errand;
}

void yard_agenda_move(yard_agenda *agenda, yard_errand *errand, yard_stage stage)
{
    leave(agenda, errand);
    enter(agenda, errand, stage);
}

void yard_agenda_end(yard_agenda *agenda, yard_errand *errand)
{
    leave(agenda, errand);
    deliver(agenda, errand);
    yard_errand_destroy(errand);
}

void yard_agenda_fail(yard_agenda *agenda, yard_errand *errand, const char *code,
                      const char *message)
{
    if (errand->result)
        yard_result_fail(errand->result, code, message);
    yard_agenda_end(agenda, errand);
}

static void mark_world(yard_marks *marks, const yard_errand *edit)
{
    const yard_mark *parent = yard_marks_find(marks, edit->parent);
    bool inherits_loss = parent && parent->is_lost;
    yard_mark *mark = yard_marks_touch(marks, edit->world);
    if (!mark)
        return;
    if (edit->starts_world)
        mark->is_lost = inherits_loss;
    if (edit->number >= mark->number) {
        mark->number = edit->number;
        mark->version = edit->stream_id;
    }
}

static void trim_journal(yard_agenda *agenda)
{
    for (YARD_EACH_ERRAND(oldest, &agenda->stages[YARD_JOURNAL])) {
        if (agenda->journal_bytes <= agenda->max_journal_bytes)
            return;
        yard_mark *mark = yard_marks_find(&agenda->marks, oldest->world);
        if (mark && yard_id_compare(oldest->stream_id, mark->unreplayable) > 0)
            mark->unreplayable = oldest->stream_id;
        yard_agenda_end(agenda, oldest);
    }
}

void yard_agenda_keep_edit(yard_agenda *agenda, yard_errand *edit, yard_id version)
{
    /* Recovery relies on the journal's IDs rising. So it takes no edit whose ID never came, nor a
     * repeat of the caller's own `once`, which changed nothing and has an old version. */
    bool is_repeat = !edit->may_repeat && yard_id_compare(version, edit->stream_id) != 0;
    if (yard_id_is_set(version) ? is_repeat : !yard_id_is_set(edit->stream_id)) {
        yard_agenda_end(agenda, edit);
        return;
    }
    /* The version names the copy that took effect, which is the first of any. */
    if (yard_id_is_set(version)) {
        edit->stream_id = version;
        edit->may_repeat = false;
    }
    mark_world(&agenda->marks, edit);
    leave(agenda, edit);
    deliver(agenda, edit);
    enter(agenda, edit, YARD_JOURNAL);
    trim_journal(agenda);
}

void yard_agenda_lose_world(yard_agenda *agenda, const char *world)
{
    yard_mark *mark = yard_marks_touch(&agenda->marks, world);
    if (mark)
        mark->is_lost = true;
}
