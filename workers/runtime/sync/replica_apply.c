#include "workers/runtime/sync/replica_apply.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/clock.h"
#include "workers/replica/pending.h"
#include "workers/runtime/dispatch/outbox.h"

enum {
    /* A thread that reads edits spends about this long on one, and on a page of them. Past the
     * second it still takes those that are too small to reach a stop check. */
    EDIT_BUDGET_US = 2000,
    PAGE_BUDGET_US = 10000,
    /* Parsing and copying have no stop check, so they are judged by size. */
    BODY_BYTES_PER_US = 16,
    DATA_BYTES_PER_US = 512,
    SMALL_EDIT_US = 100,

    MAX_DEFERRED_BYTES = 256 << 20,
    BYTES_PER_DEFERRED_EDIT = 768, /* beside its own, mostly in Redis's reply */
    WAKE_INTERVAL_US = 1000,
};

static bool is_past(void *deadline_us)
{
    return yard_clock_us() > *(const uint64_t *)deadline_us;
}

static uint64_t reading_us(const yard_entry *entry)
{
    return entry->body.size / BODY_BYTES_PER_US + entry->data.size / DATA_BYTES_PER_US;
}

/* Sets the edit's deadline. False if it is not even worth beginning. */
static bool plan_attempt(const yard_entry *entry, uint64_t page_deadline_us, uint64_t *deadline_us)
{
    uint64_t now_us = yard_clock_us();
    *deadline_us =
        now_us + EDIT_BUDGET_US < page_deadline_us ? now_us + EDIT_BUDGET_US : page_deadline_us;
    return reading_us(entry) <= SMALL_EDIT_US || now_us + reading_us(entry) <= *deadline_us;
}

static bool is_skipped(const yard_replica_sync *self, yard_id edit)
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

/* One edit being applied. */
typedef struct {
    const yard_entry *entry;
    yard_text *outcome;
    yard_fault fault;
    yard_edit_result result;
    bool is_outdated; /* Redis would give no verdict on it */
} attempt;

/* For the following quick edits too, which spares round trips. */
static bool ask_verdicts(const yard_replica_sync *self, yard_edit_batch *batch, attempt *edit)
{
    batch->verdict_count = batch->next_verdict = 0;
    uint64_t spent_us = 0;
    for (const yard_entry *entry = edit->entry; entry < batch->entries + batch->count; entry++) {
        spent_us += reading_us(entry);
        if (entry != edit->entry && spent_us > PAGE_BUDGET_US)
            break;
        yard_edit_verdict *verdict = &batch->verdicts[batch->verdict_count];
        bool is_needed = false;
        if (!is_skipped(self, entry->stream_id) &&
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
    if (is_skipped(self, edit))
        return YARD_VERDICT_SKIPPED;
    if (batch->next_verdict == batch->verdict_count ||
        yard_id_compare(batch->verdicts[batch->next_verdict].edit, edit) != 0)
        return YARD_VERDICT_UNKNOWN;
    return batch->verdicts[batch->next_verdict++].is_accepted ? YARD_VERDICT_ACCEPTED
                                                              : YARD_VERDICT_REFUSED;
}

/* For the replica's writer, with or without the lock. */
static void try_edit(yard_replica_sync *self, yard_edit_batch *batch, attempt *edit,
                     yard_patience patience)
{
    do
        edit->result = yard_edit_try(&self->replica, edit->entry,
                                     take_verdict(self, batch, edit->entry->stream_id), patience,
                                     edit->outcome, &edit->fault);
    while (edit->result == YARD_EDIT_NEEDS_VERDICT && ask_verdicts(self, batch, edit));
}

/* Acts on the result of an attempt that was not stopped. */
static bool conclude(yard_replica_sync *self, const attempt *edit)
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

/* Goes on from the first edit that is unexamined, until it meets one that cannot be. */
static void examine(yard_replica_sync *self, bool is_writer)
{
    yard_deferred *deferred = &self->deferred;
    uint64_t page_deadline_us = yard_clock_us() + PAGE_BUDGET_US;
    for (const yard_deferred_edit *edit; (edit = deferred->unexamined);) {
        const yard_entry *entry = &edit->entry;
        yard_footprint footprint = yard_footprint_of(entry);
        uint64_t deadline_us;
        yard_patience patience = {{is_past, &deadline_us}, .is_short = true};
        bool is_first = edit == deferred->first;
        bool is_quick = !is_first && !is_skipped(self, entry->stream_id) &&
                        plan_attempt(entry, page_deadline_us, &deadline_us);
        yard_examination result =
            yard_pending_examine(&self->replica, entry, &footprint, is_quick ? &patience : NULL,
                                 is_writer && is_first, &self->outcome);
        if (result == YARD_PENDING_UNEXAMINED)
            return;
        deferred->unexamined = edit->next;
        /* If this fails, the reply is sent in its turn. */
        if (result == YARD_PENDING_DECIDED && needs_reply(self, entry) &&
            yard_entry_is_answerable(entry))
            post_reply(self, entry, &self->outcome, YARD_EARLY_REPLY);
    }
}

static size_t deferred_size(const yard_entry *entry)
{
    return yard_entry_size(entry) + BYTES_PER_DEFERRED_EDIT;
}

/* Defers the edits from *taken on. */
static bool defer(yard_replica_sync *self, const yard_edit_batch *batch, yard_entries *page,
                  size_t *taken)
{
    yard_deferred *deferred = &self->deferred;
    bool is_blocked = deferred->unexamined != NULL;
    size_t first = *taken;
    for (yard_deferred_edit *edit; *taken < batch->count && (edit = calloc(1, sizeof *edit));) {
        edit->entry = batch->entries[(*taken)++];
        *(deferred->first ? &deferred->last->next : &deferred->first) = edit;
        deferred->last = edit;
        deferred->unexamined = deferred->unexamined ? deferred->unexamined : edit;
        deferred->bytes += deferred_size(&edit->entry);
    }
    if (*taken > first) {
        self->behind_since_ms = deferred->first->entry.stream_id.ms;
        deferred->last->page = *page;
        *page = (yard_entries){0};
        yard_pending_receive(&self->replica, deferred->last->entry.stream_id);
    }
    if (!is_blocked)
        examine(self, !deferred->is_applying);
    return *taken == batch->count || yard_replica_sync_stop_for_memory(self, "a deferred edit");
}

bool yard_edit_batch_take(yard_replica_sync *self, yard_edit_batch *batch, yard_entries *page,
                          size_t *taken)
{
    bool may_defer = self->is_loaded && self->deferred.wake_jobs;
    uint64_t page_deadline_us = batch->count > 0 ? yard_clock_us() + PAGE_BUDGET_US : 0;
    for (*taken = 0; *taken < batch->count; ++*taken) {
        attempt edit = {&batch->entries[*taken], &self->outcome, .result = YARD_EDIT_STOPPED};
        uint64_t deadline_us;
        if (!may_defer && !self->deferred.first)
            try_edit(self, batch, &edit, (yard_patience){0});
        else if (!self->deferred.first && plan_attempt(edit.entry, page_deadline_us, &deadline_us))
            try_edit(self, batch, &edit, (yard_patience){{is_past, &deadline_us}, true});
        if (edit.result == YARD_EDIT_STOPPED)
            return defer(self, batch, page, taken);
        if (!conclude(self, &edit))
            return false;
    }
    return true;
}

static void drop_first(yard_deferred *deferred)
{
    yard_deferred_edit *first = deferred->first;
    deferred->first = first->next;
    if (deferred->unexamined == first)
        deferred->unexamined = first->next;
    deferred->bytes -= deferred_size(&first->entry);
    yard_entries_clear(&first->page);
    free(first);
}

/* The replicator at work on the deferred edits. */
typedef struct {
    yard_replica_sync *replica_sync;
    yard_edit_batch batch;
    yard_text outcome;
    uint64_t woken_us;
    bool owes_wake;
} applier;

static bool is_outdated(const applier *self)
{
    return self->replica_sync->generation != self->batch.attachment->generation ||
           self->replica_sync->halted;
}

/* Without the lock. */
static void wake_jobs(applier *self)
{
    const yard_deferred *deferred = &self->replica_sync->deferred;
    if (self->owes_wake)
        deferred->wake_jobs(deferred->context);
    self->owes_wake = false;
    self->woken_us = yard_clock_us();
}

static bool check_in(void *context)
{
    wake_jobs(context);
    return is_outdated(context);
}

static bool apply_first(applier *self, const yard_entry *entry)
{
    yard_replica_sync *replica_sync = self->replica_sync;
    yard_deferred *deferred = &replica_sync->deferred;
    if (deferred->unexamined == deferred->first) {
        examine(replica_sync, true);
        self->owes_wake = true;
    }
    replica_sync->behind_since_ms = entry->stream_id.ms;
    deferred->is_applying = true;
    pthread_mutex_unlock(&replica_sync->lock);
    if (reading_us(entry) > SMALL_EDIT_US || entry->data.at ||
        yard_clock_us() - self->woken_us > WAKE_INTERVAL_US)
        wake_jobs(self);
    attempt edit = {entry, .outcome = &self->outcome};
    try_edit(replica_sync, &self->batch, &edit, (yard_patience){.stop = {check_in, self}});
    pthread_mutex_lock(&replica_sync->lock);
    deferred->is_applying = false;
    pthread_cond_broadcast(&deferred->advanced);
    self->owes_wake = true;
    if (is_outdated(self) || !conclude(replica_sync, &edit))
        return false;
    drop_first(deferred);
    yard_pending_retire(&replica_sync->replica);
    return true;
}

bool yard_deferred_apply(yard_replica_sync *self, const yard_attachment *attachment)
{
    yard_deferred *deferred = &self->deferred;
    applier work;
    work.replica_sync = self;
    work.outcome = (yard_text){0};
    work.woken_us = 0;
    work.owes_wake = false;
    yard_edit_batch *batch = &work.batch;
    yard_edit_batch_begin(batch, attachment);
    pthread_mutex_lock(&self->lock);
    yard_id end = self->position.last;
    bool ok = !is_outdated(&work);
    while (ok && deferred->first && yard_id_compare(deferred->first->entry.stream_id, end) <= 0) {
        yard_edit_batch_begin(batch, attachment);
        for (const yard_deferred_edit *edit = deferred->first;
             edit && batch->count < YARD_LONGEST_PAGE; edit = edit->next)
            batch->entries[batch->count++] = edit->entry;
        for (size_t i = 0; ok && i < batch->count; i++)
            ok = apply_first(&work, &batch->entries[i]);
    }
    if (work.owes_wake && !deferred->first)
        self->behind_since_ms = 0;
    pthread_mutex_unlock(&self->lock);
    wake_jobs(&work);
    yard_text_free(&work.outcome);
    return ok;
}

void yard_deferred_open(yard_replica_sync *self, void (*wake)(void *context), void *context)
{
    pthread_mutex_lock(&self->lock);
    self->deferred.wake_jobs = wake;
    self->deferred.context = context;
    self->deferred.replicator = pthread_self();
    pthread_mutex_unlock(&self->lock);
}

void yard_deferred_close(yard_replica_sync *self, const yard_attachment *attachment)
{
    yard_deferred *deferred = &self->deferred;
    pthread_mutex_lock(&self->lock);
    for (bool ok = true; ok && deferred->first;) {
        pthread_mutex_unlock(&self->lock);
        ok = yard_deferred_apply(self, attachment);
        pthread_mutex_lock(&self->lock);
    }
    if (deferred->first)
        yard_pending_abandon(&self->replica);
    void (*wake)(void *) = deferred->wake_jobs;
    deferred->wake_jobs = NULL;
    pthread_cond_broadcast(&deferred->advanced);
    pthread_mutex_unlock(&self->lock);
    wake(deferred->context);
}

void yard_deferred_await_room(yard_replica_sync *self)
{
    yard_deferred *deferred = &self->deferred;
    /* The first may be of any size. */
    while (deferred->wake_jobs && !pthread_equal(deferred->replicator, pthread_self()) &&
           self->is_loaded && deferred->first &&
           deferred->bytes - deferred_size(&deferred->first->entry) > MAX_DEFERRED_BYTES)
        yard_wait_on(&deferred->advanced, &self->lock, PAGE_BUDGET_US / 1000);
}

void yard_deferred_clear(yard_replica_sync *self)
{
    while (self->deferred.first)
        drop_first(&self->deferred);
    yard_pending_clear(&self->replica);
}
