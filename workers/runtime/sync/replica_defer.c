#include "workers/runtime/sync/replica_defer.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/clock.h"
#include "workers/replica/pending.h"

enum {
    /* A thread that reads edits spends about this long on one, and on a page of them. Past the
     * second it still takes those that are too small to reach a stop check. */
    EDIT_BUDGET_US = 2000,
    PAGE_BUDGET_US = 10000,
    SMALL_EDIT_US = 100,

    /* Of the edits that come together. In a flood, previewing all would slow the reader down. */
    FREE_PREVIEWS = 96,
    EDITS_PER_PREVIEW = 4,

    MAX_DEFERRED_BYTES = 256 << 20,
    REPLY_BYTES_PER_EDIT = 576, /* beside its own, in Redis's reply */
    MAX_COPIED_BYTES = 4096,
    WAKE_INTERVAL_US = 1000,
};

static bool is_past(void *deadline_us)
{
    return yard_clock_us() > *(const uint64_t *)deadline_us;
}

/* Sets the edit's deadline. False if it is not even worth beginning. */
static bool plan_attempt(const yard_entry *entry, uint64_t page_deadline_us, uint64_t *deadline_us)
{
    uint64_t now_us = yard_clock_us();
    *deadline_us =
        now_us + EDIT_BUDGET_US < page_deadline_us ? now_us + EDIT_BUDGET_US : page_deadline_us;
    return yard_edit_reading_us(entry) <= SMALL_EDIT_US ||
           now_us + yard_edit_reading_us(entry) <= *deadline_us;
}

/* Goes on from the first edit that is unexamined, until it meets one that cannot be. */
static void examine(yard_replica_sync *self, bool is_writer)
{
    yard_deferred *deferred = &self->deferred;
    uint64_t page_deadline_us = yard_clock_us() + PAGE_BUDGET_US;
    size_t examined = 0;
    size_t decided = 0;
    for (const yard_deferred_edit *edit; (edit = deferred->unexamined); examined++) {
        const yard_entry *entry = &edit->entry;
        yard_footprint footprint = yard_footprint_of(entry);
        uint64_t deadline_us;
        yard_patience patience = {{is_past, &deadline_us}, .is_short = true};
        bool is_first = edit == deferred->first;
        bool is_quick = !is_first && decided < FREE_PREVIEWS + examined / EDITS_PER_PREVIEW &&
                        !yard_edit_is_skipped(self, entry->stream_id) &&
                        plan_attempt(entry, page_deadline_us, &deadline_us);
        yard_examination result =
            yard_pending_examine(&self->replica, entry, &footprint, is_quick ? &patience : NULL,
                                 is_writer && is_first, &self->outcome);
        if (result == YARD_PENDING_UNEXAMINED)
            return;
        deferred->unexamined = edit->next;
        decided += result == YARD_PENDING_DECIDED;
        if (result == YARD_PENDING_DECIDED)
            yard_reply_early(self, entry, &self->outcome);
    }
}

static size_t bytes_of(const yard_entry *entry)
{
    return yard_entry_size(entry) + entry->stray.size;
}

/* Redis's reply takes several times the room of a small edit. Copies let a worker fall much
 * further behind before it stops reading, which holds up every job. */
static bool are_worth_copying(const yard_edit_batch *batch, size_t first)
{
    for (size_t i = first; i < batch->count; i++)
        if (bytes_of(&batch->entries[i]) > MAX_COPIED_BYTES)
            return false;
    return true;
}

/* NULL if memory ran out. */
static yard_deferred_edit *new_deferred_edit(yard_entry entry, bool copies)
{
    yard_bytes *fields[] = {&entry.client, &entry.id, &entry.body, &entry.data, &entry.stray};
    size_t size = sizeof(yard_deferred_edit) + bytes_of(&entry) + YARD_COUNT_OF(fields);
    yard_deferred_edit *edit = malloc(copies ? size : sizeof *edit);
    if (!edit)
        return NULL;
    char *copy = edit->copy;
    for (size_t i = 0; copies && i < YARD_COUNT_OF(fields); i++) {
        if (!fields[i]->at)
            continue;
        fields[i]->at = memcpy(copy, fields[i]->at, fields[i]->size);
        copy += fields[i]->size;
        *copy++ = '\0';
    }
    edit->next = NULL;
    edit->entry = entry;
    edit->size = size + (copies ? 0 : REPLY_BYTES_PER_EDIT);
    edit->page = (yard_entries){0};
    return edit;
}

/* Defers the edits from *taken on. */
static bool defer(yard_replica_sync *self, const yard_edit_batch *batch, yard_entries *page,
                  size_t *taken)
{
    yard_deferred *deferred = &self->deferred;
    bool is_blocked = deferred->unexamined != NULL;
    size_t first = *taken;
    bool copies = are_worth_copying(batch, first);
    for (; *taken < batch->count; ++*taken) {
        yard_deferred_edit *edit = new_deferred_edit(batch->entries[*taken], copies);
        if (!edit)
            break;
        *(deferred->first ? &deferred->last->next : &deferred->first) = edit;
        deferred->last = edit;
        deferred->unexamined = deferred->unexamined ? deferred->unexamined : edit;
        deferred->bytes += edit->size;
    }
    if (*taken > first) {
        self->behind_since_ms = deferred->first->entry.stream_id.ms;
        if (!copies) {
            deferred->last->page = *page;
            *page = (yard_entries){0};
        }
        yard_pending_receive(&self->replica, deferred->last->entry.stream_id);
    }
    if (!is_blocked)
        examine(self, !deferred->is_applying);
    return *taken == batch->count || yard_replica_sync_stop_for_memory(self, "a deferred edit");
}

bool yard_edit_batch_take(yard_replica_sync *self, yard_edit_batch *batch, yard_entries *page,
                          size_t *taken)
{
    bool may_defer = self->is_loaded && self->deferred.hooks.replicator;
    uint64_t page_deadline_us = batch->count > 0 ? yard_clock_us() + PAGE_BUDGET_US : 0;
    for (*taken = 0; *taken < batch->count; ++*taken) {
        yard_attempt edit = {&batch->entries[*taken], &self->outcome, .result = YARD_EDIT_STOPPED};
        uint64_t deadline_us;
        if (!may_defer && !self->deferred.first)
            yard_attempt_run(self, batch, &edit, (yard_patience){0});
        else if (!self->deferred.first && !batch->is_hurried &&
                 plan_attempt(edit.entry, page_deadline_us, &deadline_us))
            yard_attempt_run(self, batch, &edit, (yard_patience){{is_past, &deadline_us}, true});
        if (edit.result == YARD_EDIT_STOPPED)
            return defer(self, batch, page, taken);
        if (!yard_attempt_conclude(self, &edit))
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
    deferred->bytes -= first->size;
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
        deferred->hooks.wake_jobs(deferred->hooks.context);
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
    if (yard_edit_reading_us(entry) > SMALL_EDIT_US || entry->data.at ||
        yard_clock_us() - self->woken_us > WAKE_INTERVAL_US)
        wake_jobs(self);
    yard_attempt edit = {entry, .outcome = &self->outcome};
    yard_attempt_run(replica_sync, &self->batch, &edit, (yard_patience){.stop = {check_in, self}});
    pthread_mutex_lock(&replica_sync->lock);
    deferred->is_applying = false;
    pthread_cond_broadcast(&deferred->advanced);
    self->owes_wake = true;
    if (is_outdated(self) || !yard_attempt_conclude(replica_sync, &edit))
        return false;
    drop_first(deferred);
    yard_pending_retire(&replica_sync->replica);
    return true;
}

bool yard_deferred_apply(yard_replica_sync *self, const yard_attachment *attachment,
                         uint64_t until_ms)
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
        if (yard_clock_ms() >= until_ms)
            break;
    }
    if (work.owes_wake && !deferred->first)
        self->behind_since_ms = 0;
    pthread_mutex_unlock(&self->lock);
    wake_jobs(&work);
    yard_text_free(&work.outcome);
    return ok;
}

bool yard_deferred_has_any(yard_replica_sync *self)
{
    pthread_mutex_lock(&self->lock);
    bool has_any = self->deferred.first != NULL;
    pthread_mutex_unlock(&self->lock);
    return has_any;
}

void yard_deferred_open(yard_replica_sync *self, yard_deferred_hooks hooks)
{
    pthread_mutex_lock(&self->lock);
    self->deferred.hooks = hooks;
    pthread_mutex_unlock(&self->lock);
}

void yard_deferred_close(yard_replica_sync *self, const yard_attachment *attachment)
{
    yard_deferred *deferred = &self->deferred;
    pthread_mutex_lock(&self->lock);
    for (bool ok = true; ok && deferred->first;) {
        pthread_mutex_unlock(&self->lock);
        ok = yard_deferred_apply(self, attachment, UINT64_MAX);
        pthread_mutex_lock(&self->lock);
    }
    if (deferred->first)
        yard_pending_abandon(&self->replica);
    yard_deferred_hooks hooks = deferred->hooks;
    deferred->hooks = (yard_deferred_hooks){0};
    pthread_cond_broadcast(&deferred->advanced);
    pthread_mutex_unlock(&self->lock);
    hooks.wake_jobs(hooks.context);
}

void yard_deferred_await_room(yard_replica_sync *self, const yard_attachment *attachment)
{
    yard_deferred *deferred = &self->deferred;
    /* The first may be of any size. */
    while (deferred->hooks.replicator && deferred->hooks.replicator != attachment &&
           self->is_loaded && deferred->first &&
           deferred->bytes - deferred->first->size > MAX_DEFERRED_BYTES)
        yard_wait_on(&deferred->advanced, &self->lock, PAGE_BUDGET_US / 1000);
}

void yard_deferred_clear(yard_replica_sync *self)
{
    while (self->deferred.first)
        drop_first(&self->deferred);
    yard_pending_clear(&self->replica);
}
