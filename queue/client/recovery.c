/* Asking Redis what it still has, so that only what was lost is sent again. */
#include <string.h>

#include "queue/client/clock.h"
#include "queue/client/courier.h"
#include "queue/edits.h"

enum { PROBES_PER_TRIP = 256, ENOUGH_BYTES = 1 << 20, LONGEST_AUDIT_GAP_MS = 30000 };

static void ask_entry(yard_connection *connection, yard_stream stream, yard_id id)
{
    yard_command_send(connection, "XRANGE %k %i %i", yard_stream_name(stream), id, id);
}

/* A failure shows in the next receive. */
static bool receive_is_there(yard_connection *connection)
{
    redisReply *reply = yard_command_receive(connection);
    bool is_there = reply && reply->elements > 0;
    freeReplyObject(reply);
    return is_there;
}

/* False if the connection fails. */
static bool has_lost(yard_connection *connection, yard_id edit)
{
    bool is_lost;
    return yard_edits_have_lost(connection, edit, &is_lost) && is_lost;
}

/* Walks back through the journal. True if all before it is known to be in Redis. */
static bool replay_lost_edits(yard_courier *courier)
{
    yard_agenda *agenda = &courier->agenda;
    yard_errand *edit = TAILQ_LAST(&agenda->stages[YARD_JOURNAL], yard_errands);
    for (yard_errand *earlier; edit && yard_connection_is_open(courier->commands); edit = earlier) {
        earlier = TAILQ_PREV(edit, yard_errands, in_stage);
        yard_mark *mark = yard_marks_find(&agenda->marks, edit->world);
        if (!has_lost(courier->commands, edit->stream_id)) {
            if (!courier->may_have_a_gap)
                return true;
            if (mark)
                mark->intact_in = courier->recoveries;
        } else if (mark && mark->intact_in == courier->recoveries) {
            mark->is_lost = true; /* a replay would land after a later edit */
            yard_agenda_end(agenda, edit);
        } else {
            yard_agenda_move(agenda, edit, YARD_UNSENT);
        }
    }
    return false;
}

static void find_lost_worlds(yard_courier *courier)
{
    yard_mark *mark = TAILQ_FIRST(&courier->agenda.marks.by_age);
    for (; mark; mark = TAILQ_NEXT(mark, by_age)) {
        if (yard_id_is_set(mark->unreplayable) && has_lost(courier->commands, mark->unreplayable)) {
            mark->is_lost = true;
            mark->unreplayable = (yard_id){0};
        }
    }
}

static void note_finding(yard_courier *courier, yard_errand *errand, bool is_there,
                         const yard_ledger *ledger)
{
    uint64_t now_ms = yard_uptime_ms();
    uint64_t age_ms = now_ms - errand->sent_ms;
    errand->due_ms = now_ms + (age_ms < LONGEST_AUDIT_GAP_MS ? age_ms : LONGEST_AUDIT_GAP_MS);
    if (errand->kind == YARD_ERRAND_JOB)
        errand->is_missing = !is_there;
    else if (!is_there && !yard_ledger_has_trimmed(ledger, errand->stream_id))
        yard_agenda_move(&courier->agenda, errand, YARD_UNSENT);
    else
        errand->is_missing = yard_id_compare(errand->stream_id, ledger->answered) <= 0;
}

/* Looks for some sent errands from `errand` on, and returns the first that it did not get to. */
static yard_errand *probe(yard_courier *courier, yard_errand *errand, uint64_t due_by_ms)
{
    yard_errand *sought[PROBES_PER_TRIP];
    bool is_there[PROBES_PER_TRIP];
    size_t count = 0;
    for (size_t bytes = 0; errand && count < PROBES_PER_TRIP && bytes < ENOUGH_BYTES;
         errand = TAILQ_NEXT(errand, in_stage)) {
        if (errand->due_ms <= due_by_ms) {
            ask_entry(courier->commands, yard_errand_stream(errand), errand->stream_id);
            sought[count++] = errand;
            bytes += errand->bytes;
        }
    }
    if (count == 0)
        return NULL;
    yard_ledger_ask(courier->commands);
    for (size_t i = 0; i < count; i++)
        is_there[i] = receive_is_there(courier->commands);
    yard_ledger ledger;
    if (!yard_ledger_receive(courier->commands, &ledger))
        return NULL;
    for (size_t i = 0; i < count; i++)
        note_finding(courier, sought[i], is_there[i], &ledger);
    return errand;
}

/* The probe for an entry that cannot exist shows at once if this user may not look for any. */
static bool watch_for_flush(yard_courier *courier)
{
    ask_entry(courier->commands, YARD_STREAM_EDITS, (yard_id){0});
    yard_ledger_ask(courier->commands);
    receive_is_there(courier->commands);
    yard_ledger ledger;
    if (!yard_ledger_receive(courier->commands, &ledger))
        return false;
    if (strcmp(ledger.epoch.text, courier->epoch.text) != 0)
        courier->must_recover = courier->may_have_a_gap = true;
    courier->epoch = ledger.epoch;
    return true;
}

void yard_courier_audit(yard_courier *courier)
{
    if (!watch_for_flush(courier))
        return;
    bool is_recovery = courier->must_recover;
    courier->recoveries += is_recovery;
    if (is_recovery && !replay_lost_edits(courier))
        find_lost_worlds(courier);
    yard_errands *sent = &courier->agenda.stages[YARD_SENT];
    uint64_t due_by_ms = is_recovery ? UINT64_MAX : yard_uptime_ms();
    for (yard_errand *rest = TAILQ_FIRST(sent); rest;)
        rest = probe(courier, rest, due_by_ms);
    if (!yard_connection_is_open(courier->commands))
        return;
    courier->must_recover = courier->may_have_a_gap = false;
    if (!yard_courier_drain(courier)) {
        courier->must_recover |= is_recovery;
        return;
    }
    /* These replies were popped and lost with a connection, or Redis has lost them. */
    for (YARD_EACH_ERRAND(errand, sent)) {
        if (errand->is_missing) {
            errand->may_repeat = true;
            yard_agenda_move(&courier->agenda, errand, YARD_UNSENT);
        }
    }
}
