#include "workers/runtime/sync/replica_sync.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/clock.h"
#include "queue/losses.h"
#include "workers/replica/losses.h"
#include "workers/runtime/sync/replica_defer.h"

/* Redis pages by count alone, so the count follows the size of the latest edits. */
enum { PAGE_BYTES = 16 << 20 };

/* Edits can be read several times faster than applied, so after this long a reader only reads. */
enum { UNHURRIED_MS = 20 };

void yard_replica_sync_init(yard_replica_sync *self, const char *partition,
                            const yard_logger *logger, struct yard_outbox *outbox)
{
    *self = (yard_replica_sync){.partition = partition,
                                .logger = logger,
                                .outbox = outbox,
                                .reading = PTHREAD_MUTEX_INITIALIZER,
                                .lock = PTHREAD_MUTEX_INITIALIZER,
                                .deferred.advanced = PTHREAD_COND_INITIALIZER};
    yard_replica_init(&self->replica);
    self->replica.has_log = true;
}

void yard_replica_sync_destroy(yard_replica_sync *self)
{
    yard_deferred_clear(self);
    pthread_cond_destroy(&self->deferred.advanced);
    yard_replica_destroy(&self->replica);
    yard_text_free(&self->outcome);
    yard_text_free(&self->reply);
    free(self->skipped);
    pthread_mutex_destroy(&self->lock);
    pthread_mutex_destroy(&self->reading);
}

/* Static functions, and those for replica_load.c, are called with the lock. */

static yard_hash hash_of_entry(const yard_entry *entry)
{
    return yard_hash_extend(yard_hash_of(entry->body.at, entry->body.size), entry->data.at,
                            entry->data.size);
}

static size_t next_page_size(size_t page_size, size_t edit_bytes)
{
    size_t fitting = YARD_SHORTEST_PAGE + PAGE_BYTES / (edit_bytes + 1);
    page_size += page_size < YARD_LONGEST_PAGE;
    return page_size < fitting ? page_size : fitting;
}

static bool is_reread(yard_position position)
{
    return position.last_size <= YARD_REREAD_BYTES;
}

bool yard_replica_sync_lag(const yard_replica_sync *self, uint64_t now_ms, uint64_t *lag_ms)
{
    enum { RECENT_MS = 2000 };
    uint64_t read_ms = self->read_ms;
    uint64_t since_ms = self->behind_since_ms;
    *lag_ms = since_ms && since_ms < now_ms ? now_ms - since_ms : 0;
    return !self->halted && (since_ms || yard_clock_ms() - read_ms < RECENT_MS);
}

static void pass(yard_position *position, const yard_entry *entry)
{
    position->last = entry->stream_id;
    position->last_size = yard_entry_size(entry);
    position->page_size = next_page_size(position->page_size, yard_entry_size(entry));
    if (is_reread(*position))
        position->last_hash = hash_of_entry(entry);
}

static bool begins_with_last(const yard_edit_page *page, yard_position asked)
{
    if (page->edits.count == 0)
        return false;
    yard_entry first = yard_entries_at(&page->edits, 0);
    return yard_id_compare(first.stream_id, asked.last) == 0 &&
           yard_hash_equal(hash_of_entry(&first), asked.last_hash);
}

static bool check_page(yard_replica_sync *self, const yard_edit_page *page, yard_position asked)
{
    const yard_log_position *log_position = &page->log_position;
    if (strcmp(log_position->epoch.text, self->log_position.epoch.text) != 0)
        return yard_replica_sync_end_generation(self, "Redis was flushed, or an edit was skipped");
    if (yard_id_compare(log_position->checkpoint, self->position.last) > 0)
        return yard_replica_sync_end_generation(self, "the edits that come next have been trimmed");
    bool last_must_be_there =
        is_reread(asked) && yard_id_compare(log_position->checkpoint, asked.last) <= 0;
    if (yard_id_compare(log_position->answered, asked.answered) < 0 ||
        (last_must_be_there && !begins_with_last(page, asked)))
        return yard_replica_sync_end_generation(self, "Redis has lost edits");
    if (yard_id_compare(log_position->answered, self->position.answered) > 0)
        self->position.answered = log_position->answered;
    if (yard_id_compare(log_position->checkpoint, self->log_position.checkpoint) > 0) {
        self->log_position = *log_position;
        yard_replica_set_log_start(&self->replica, log_position->checkpoint);
    }
    return true;
}

static bool read_losses(yard_replica_sync *self, yard_connection *connection,
                        uint64_t log_position_count)
{
    if (log_position_count <= self->losses_read)
        return true;
    yard_loss_record *records;
    size_t count;
    bool ok = yard_losses_read(connection, &records, &count) &&
              (yard_losses_merge(&self->replica, records, count) ||
               yard_replica_sync_stop_for_memory(self, "the record of losses"));
    free(records);
    if (ok)
        self->losses_read = log_position_count;
    return ok;
}

/* Clears the page. Sets *is_last if no edit came after it. */
static bool take_page(yard_replica_sync *self, const yard_attachment *attachment,
                      yard_edit_page *page, yard_position asked, bool is_hurried, bool *is_last)
{
    bool ok = attachment->generation == self->generation && !self->halted &&
              check_page(self, page, asked) &&
              read_losses(self, attachment->connection, page->log_position.losses);
    yard_edit_batch batch;
    yard_edit_batch_begin(&batch, attachment);
    batch.is_hurried = is_hurried;
    *is_last = page->edits.count < asked.page_size;
    for (size_t i = 0; ok && i < page->edits.count && i < YARD_LONGEST_PAGE; i++) {
        yard_entry entry = yard_entries_at(&page->edits, i);
        if (self->until && yard_id_compare(entry.stream_id, *self->until) > 0)
            *is_last = true;
        else if (yard_id_compare(entry.stream_id, self->position.last) > 0)
            batch.entries[batch.count++] = entry;
    }
    size_t taken = 0;
    ok = ok && yard_edit_batch_take(self, &batch, &page->edits, &taken);
    for (size_t i = 0; i < taken; i++)
        pass(&self->position, &batch.entries[i]);
    if (taken > 0 && self->deferred.hooks.wake_replicator)
        self->deferred.hooks.wake_replicator(self->deferred.hooks.context);
    if (ok)
        self->read_ms = yard_clock_ms();
    if (ok && !self->deferred.first)
        self->behind_since_ms = *is_last ? 0 : self->position.last.ms;
    yard_entries_clear(&page->edits);
    return ok;
}

/* Sets *end too, unless it is NULL. */
static bool fetch_page(yard_connection *connection, yard_position asked, yard_id *end,
                       yard_edit_page *page)
{
    if (end && !yard_edits_find_end(connection, end))
        return false;
    yard_edits_ask(connection, asked.last, is_reread(asked), asked.page_size);
    return yard_edits_receive(connection, page);
}

/* If it `may_unlock`, the replicator can go on applying edits while this waits for Redis. */
static bool read_to_end(yard_replica_sync *self, yard_attachment *attachment, bool may_unlock)
{
    uint64_t hurry_ms = yard_clock_ms() + UNHURRIED_MS;
    yard_id end = {UINT64_MAX, 0};
    bool is_flood = false;
    for (bool is_last = false; !is_last && yard_id_compare(self->position.last, end) < 0;) {
        yard_edit_page page;
        yard_position asked = self->position;
        if (may_unlock)
            pthread_mutex_unlock(&self->lock);
        bool ok = fetch_page(attachment->connection, asked,
                             is_flood && end.ms == UINT64_MAX ? &end : NULL, &page);
        if (may_unlock)
            pthread_mutex_lock(&self->lock);
        if (!ok ||
            !take_page(self, attachment, &page, asked, yard_clock_ms() >= hurry_ms, &is_last))
            return false;
        /* In a flood every page is full. A load must go on, to find the end of each loss. */
        is_flood = self->is_loaded && asked.page_size == YARD_LONGEST_PAGE;
    }
    return true;
}

bool yard_replica_sync_read_to_end(yard_replica_sync *self, yard_attachment *attachment)
{
    return read_to_end(self, attachment, false);
}

yard_position yard_replica_sync_position(yard_replica_sync *self)
{
    pthread_mutex_lock(&self->lock);
    yard_position position = self->position;
    pthread_mutex_unlock(&self->lock);
    return position;
}

yard_position yard_replica_sync_ask(yard_replica_sync *self, yard_attachment *attachment)
{
    yard_position asked = yard_replica_sync_position(self);
    yard_edits_ask(attachment->connection, asked.last, is_reread(asked), asked.page_size);
    return asked;
}

bool yard_replica_sync_catch_up(yard_replica_sync *self, yard_attachment *attachment,
                                yard_position asked)
{
    yard_edit_page page;
    if (!yard_edits_receive(attachment->connection, &page))
        return false;
    bool is_last;
    pthread_mutex_lock(&self->lock);
    yard_deferred_await_room(self, attachment);
    bool ok = take_page(self, attachment, &page, asked, false, &is_last);
    pthread_mutex_unlock(&self->lock);
    if (!ok || is_last)
        return ok;
    pthread_mutex_lock(&self->reading);
    pthread_mutex_lock(&self->lock);
    ok = attachment->generation == self->generation && read_to_end(self, attachment, true);
    pthread_mutex_unlock(&self->lock);
    pthread_mutex_unlock(&self->reading);
    return ok;
}

bool yard_replica_sync_share_losses(yard_replica_sync *self, yard_attachment *attachment)
{
    yard_loss_records changes = {0};
    pthread_mutex_lock(&self->lock);
    bool ok = attachment->generation == self->generation &&
              (yard_losses_take_changes(&self->replica, &changes) ||
               yard_replica_sync_stop_for_memory(self, "the record of losses")) &&
              (yard_losses_write(attachment->connection, changes.items, changes.count) ||
               yard_replica_sync_end_generation(self, "a loss could not be recorded"));
    pthread_mutex_unlock(&self->lock);
    free(changes.items);
    return ok;
}

void yard_replica_sync_halt(yard_replica_sync *self, const char *at, const char *why)
{
    pthread_mutex_lock(&self->lock);
    yard_replica_sync_stop(self, at, why);
    pthread_mutex_unlock(&self->lock);
}

void yard_replica_sync_invalidate(yard_replica_sync *self, const yard_attachment *attachment,
                                  const char *why)
{
    pthread_mutex_lock(&self->lock);
    if (attachment->generation == self->generation)
        yard_replica_sync_end_generation(self, why);
    pthread_mutex_unlock(&self->lock);
}
