#include "workers/runtime/sync/replica_apply.h"

#include <string.h>

#include "workers/runtime/dispatch/outbox.h"

enum { BODY_BYTES_PER_US = 16, DATA_BYTES_PER_US = 512, VERDICTS_BUDGET_US = 10000 };

uint64_t yard_edit_reading_us(const yard_entry *entry)
{
    return entry->body.size / BODY_BYTES_PER_US + entry->data.size / DATA_BYTES_PER_US;
}

bool yard_edit_is_skipped(const yard_replica_sync *self, yard_id edit)
{
    for (size_t i = 0; i < self->skipped_count; i++)
        if (yard_id_compare(self->skipped[i], edit) == 0)
            return true;
    return false;
}

static bool needs_reply(const yard_replica_sync *self, const yard_entry *entry)
{
    return self->outbox && yard_id_compare(entry->stream_id, self->position.answered) > 0;
}

static bool post_reply(yard_replica_sync *self, const yard_entry *entry, const yard_text *text,
                       const char *given_up)
{
    char client[YARD_MAX_NAME + 1] = {0};
    yard_text_clear(&self->reply);
    if (yard_entry_is_answerable(entry)) {
        memcpy(client, entry->client.at, entry->client.size);
        yard_put_opening(&self->reply, entry->id);
        yard_put_bytes(&self->reply, yard_text_bytes(text));
    }
    yard_outcome outcome = {entry->stream_id, client, yard_text_bytes(&self->reply), given_up};
    return !self->reply.out_of_memory &&
           yard_outbox_post_edit(self->outbox, self->generation, outcome);
}

/* For the following quick edits too, which spares round trips. */
static bool ask_verdicts(const yard_replica_sync *self, yard_edit_batch *batch, yard_attempt *edit)
{
    batch->verdict_count = batch->next_verdict = 0;
    uint64_t spent_us = 0;
    for (const yard_entry *entry = edit->entry; entry < batch->entries + batch->count; entry++) {
        spent_us += yard_edit_reading_us(entry);
        if (entry != edit->entry && spent_us > VERDICTS_BUDGET_US)
            break;
        yard_edit_verdict *verdict = &batch->verdicts[batch->verdict_count];
        bool is_needed = false;
        if (!yard_edit_is_skipped(self, entry->stream_id) &&
            !yard_edit_examine(entry, &is_needed, &verdict->is_accepted)) {
            edit->result = YARD_EDIT_IMPOSSIBLE;
            return yard_refuse_for_memory(&edit->fault);
        }
        verdict->edit = entry->stream_id;
        batch->verdict_count += is_needed;
    }
    yard_verdict_terms terms = {self->outbox != NULL, self->replica.limits.level == 1};
    bool is_current;
    if (!yard_verdicts_ask(batch->attachment->connection, &batch->attachment->registration, terms,
                           batch->verdicts, batch->verdict_count, &is_current))
        return false;
    edit->is_outdated = !is_current;
    return is_current;
}

static yard_verdict take_verdict(const yard_replica_sync *self, yard_edit_batch *batch,
                                 yard_id edit)
{
    if (yard_edit_is_skipped(self, edit))
        return YARD_VERDICT_SKIPPED;
    if (batch->next_verdict == batch->verdict_count ||
        yard_id_compare(batch->verdicts[batch->next_verdict].edit, edit) != 0)
        return YARD_VERDICT_UNKNOWN;
    return batch->verdicts[batch->next_verdict++].is_accepted ? YARD_VERDICT_ACCEPTED
                                                              : YARD_VERDICT_REFUSED;
}

void yard_attempt_run(yard_replica_sync *self, yard_edit_batch *batch, yard_attempt *edit,
                      yard_patience patience)
{
    do
        edit->result = yard_edit_try(&self->replica, edit->entry,
                                     take_verdict(self, batch, edit->entry->stream_id), patience,
                                     edit->outcome, &edit->fault);
    while (edit->result == YARD_EDIT_NEEDS_VERDICT && ask_verdicts(self, batch, edit));
}

bool yard_attempt_conclude(yard_replica_sync *self, const yard_attempt *edit)
{
    char id[YARD_ID_TEXT_SIZE];
    const yard_entry *entry = edit->entry;
    if (edit->is_outdated)
        return yard_replica_sync_end_generation(self, "the edits have been trimmed or flushed");
    if (edit->result == YARD_EDIT_NEEDS_VERDICT)
        return false;
    if (edit->result == YARD_EDIT_IMPOSSIBLE)
        return yard_replica_sync_stop(self, yard_id_format(entry->stream_id, id),
                                      edit->fault.message);
    self->edits_applied++;
    if (!needs_reply(self, entry))
        return true;
    if (edit->fault.code != YARD_NO_FAULT && !yard_entry_is_answerable(entry))
        yard_log(self->logger, YARD_LOG_WARN, "refused an edit that has no client", "partition",
                 self->partition, "edit", yard_id_format(entry->stream_id, id), "cause",
                 edit->fault.message, NULL);
    const char *given_up = edit->result == YARD_EDIT_NOT_BUILT ? "unsupported" : NULL;
    return post_reply(self, entry, edit->outcome, given_up) ||
           yard_replica_sync_stop_for_memory(self, yard_id_format(entry->stream_id, id));
}

void yard_reply_early(yard_replica_sync *self, const yard_entry *entry, const yard_text *outcome)
{
    if (needs_reply(self, entry))
        post_reply(self, entry, outcome, YARD_EARLY_REPLY);
}
