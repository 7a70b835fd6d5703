#include "workers/runtime/sync/replica_sync.h"

#include <stdlib.h>
#include <string.h>

#include "queue/losses.h"
#include "queue/verdicts.h"
#include "workers/replica/edit.h"
#include "workers/replica/losses.h"
#include "workers/runtime/dispatch/outbox.h"

/* Redis pages by count alone, so the count follows the size of the latest edits. */
enum { LONGEST_PAGE = 256, PAGE_BYTES = 16 << 20 };

void yard_replica_sync_init(yard_replica_sync *self, const char *partition,
                            const yard_logger *logger, struct yard_outbox *outbox)
{
    *self = (yard_replica_sync){.partition = partition,
                                .logger = logger,
                                .outbox = outbox,
                                .lock = PTHREAD_MUTEX_INITIALIZER};
    yard_replica_init(&self->replica);
}

void yard_replica_sync_destroy(yard_replica_sync *self)
{
    yard_replica_destroy(&self->replica);
    yard_text_free(&self->outcome);
    yard_text_free(&self->reply);
    free(self->skipped);
    pthread_mutex_destroy(&self->lock);
}

/* Static functions, and those for replica_load.c, are called with the lock. */

bool yard_replica_sync_stop(yard_replica_sync *self, const char *at, const char *why)
{
    yard_log(self->logger, YARD_LOG_ERROR, "stopped serving", "partition", self->partition, "at",
             at, "cause", why, NULL);
    self->halted = true;
    return false;
}

bool yard_replica_sync_stop_for_memory(yard_replica_sync *self, const char *at)
{
    return yard_replica_sync_stop(self, at, "the worker ran out of memory");
}

bool yard_replica_sync_end_generation(yard_replica_sync *self, const char *why)
{
    if (self->is_loaded)
        yard_log(self->logger, YARD_LOG_WARN, "reloading", "partition", self->partition, "cause",
                 why, NULL);
    self->is_loaded = false;
    self->generation++;
    return false;
}

static yard_hash hash_of_entry(const yard_entry *entry)
{
    return yard_hash_extend(yard_hash_of(entry->body.at, entry->body.size), entry->data.at,
                            entry->data.size);
}

static bool is_skipped(const yard_replica_sync *self, yard_id edit)
{
    for (size_t i = 0; i < self->skipped_count; i++)
        if (yard_id_compare(self->skipped[i], edit) == 0)
            return true;
    return false;
}

static bool post_reply(yard_replica_sync *self, const yard_entry *entry, yard_edit_result result)
{
    char client[YARD_MAX_NAME + 1] = {0};
    yard_text_clear(&self->reply);
    if (yard_entry_is_answerable(entry)) {
        memcpy(client, entry->client.at, entry->client.size);
        yard_put_opening(&self->reply, entry->id);
        yard_put_bytes(&self->reply, yard_text_bytes(&self->outcome));
    }
    yard_outcome outcome = {entry->stream_id, client, yard_text_bytes(&self->reply),
                            result == YARD_EDIT_NOT_BUILT ? "unsupported" : NULL};
    return !self->reply.out_of_memory &&
           yard_outbox_post_edit(self->outbox, self->generation, outcome);
}

static size_t next_page_size(size_t page_size, size_t edit_bytes)
{
    size_t fitting = YARD_SHORTEST_PAGE + PAGE_BYTES / (edit_bytes + 1);
    page_size += page_size < LONGEST_PAGE;
    return page_size < fitting ? page_size : fitting;
}

static bool is_reread(yard_position position)
{
    return position.last_size <= YARD_REREAD_BYTES;
}

/* A page's edits, and the verdicts of those that need one, once they have been asked for. */
typedef struct {
    const yard_attachment *attachment;
    const yard_entries *edits;
    yard_edit_verdict verdicts[LONGEST_PAGE];
    size_t verdict_count, next_verdict;
} batch;

/* For the rest of the page at once, which spares round trips. */
static bool ask_verdicts(yard_replica_sync *self, batch *page, size_t first)
{
    for (size_t i = first; i < page->edits->count; i++) {
        yard_entry entry = yard_entries_at(page->edits, i);
        yard_edit_verdict *verdict = &page->verdicts[page->verdict_count];
        char id[YARD_ID_TEXT_SIZE];
        bool is_needed = false;
        if (!is_skipped(self, entry.stream_id) &&
            !yard_edit_examine(&entry, &is_needed, &verdict->is_accepted))
            return yard_replica_sync_stop_for_memory(self, yard_id_format(entry.stream_id, id));
        verdict->edit = entry.stream_id;
        page->verdict_count += is_needed;
    }
    yard_verdict_terms terms = {self->outbox != NULL, self->replica.limits.level == 1};
    bool is_current;
    return yard_verdicts_ask(page->attachment->connection, &page->attachment->registration, terms,
                             page->verdicts, page->verdict_count, &is_current) &&
           (is_current ||
            yard_replica_sync_end_generation(self, "the edits have been trimmed or flushed"));
}

static yard_verdict take_verdict(const yard_replica_sync *self, batch *page, yard_id edit)
{
    if (is_skipped(self, edit))
        return YARD_VERDICT_SKIPPED;
    if (page->next_verdict == page->verdict_count ||
        yard_id_compare(page->verdicts[page->next_verdict].edit, edit) != 0)
        return YARD_VERDICT_UNKNOWN;
    return page->verdicts[page->next_verdict++].is_accepted ? YARD_VERDICT_ACCEPTED
                                                            : YARD_VERDICT_REFUSED;
}

static bool apply(yard_replica_sync *self, batch *page, size_t index, const yard_entry *entry)
{
    char id[YARD_ID_TEXT_SIZE];
    yard_fault fault = {0};
    yard_edit_result result;
    do
        result = yard_edit_apply(&self->replica, entry, take_verdict(self, page, entry->stream_id),
                                 &self->outcome, &fault);
    while (result == YARD_EDIT_NEEDS_VERDICT && ask_verdicts(self, page, index));
    if (result == YARD_EDIT_NEEDS_VERDICT)
        return false;
    if (result == YARD_EDIT_IMPOSSIBLE)
        return yard_replica_sync_stop(self, yard_id_format(entry->stream_id, id), fault.message);
    self->edits_applied++;
    self->position.last = entry->stream_id;
    self->position.last_size = yard_entry_size(entry);
    self->position.page_size = next_page_size(self->position.page_size, yard_entry_size(entry));
    if (is_reread(self->position))
        self->position.last_hash = hash_of_entry(entry);

    if (!self->outbox || yard_id_compare(entry->stream_id, self->position.answered) <= 0)
        return true;
    if (fault.code != YARD_NO_FAULT && !yard_entry_is_answerable(entry))
        yard_log(self->logger, YARD_LOG_WARN, "refused an edit that has no client", "partition",
                 self->partition, "edit", yard_id_format(entry->stream_id, id), "cause",
                 fault.message, NULL);
    return post_reply(self, entry, result) ||
           yard_replica_sync_stop_for_memory(self, yard_id_format(entry->stream_id, id));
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
    if (yard_id_compare(log_position->checkpoint, self->log_position.checkpoint) > 0)
        self->log_position = *log_position;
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
                      yard_edit_page *page, yard_position asked, bool *is_last)
{
    bool ok = attachment->generation == self->generation && !self->halted &&
              check_page(self, page, asked) &&
              read_losses(self, attachment->connection, page->log_position.losses);
    batch rest;
    rest.attachment = attachment;
    rest.edits = &page->edits;
    rest.verdict_count = rest.next_verdict = 0;
    for (size_t i = 0; ok && i < page->edits.count; i++) {
        yard_entry entry = yard_entries_at(&page->edits, i);
        if (yard_id_compare(entry.stream_id, self->position.last) > 0)
            ok = apply(self, &rest, i, &entry);
    }
    *is_last = page->edits.count < asked.page_size;
    yard_entries_clear(&page->edits);
    return ok;
}

bool yard_replica_sync_read_to_end(yard_replica_sync *self, yard_attachment *attachment)
{
    for (bool is_last = false; !is_last;) {
        yard_edit_page page;
        yard_position asked = self->position;
        yard_edits_ask(attachment->connection, asked.last, is_reread(asked), asked.page_size);
        if (!yard_edits_receive(attachment->connection, &page) ||
            !take_page(self, attachment, &page, asked, &is_last))
            return false;
    }
    return true;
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
    bool ok = take_page(self, attachment, &page, asked, &is_last) &&
              (is_last || yard_replica_sync_read_to_end(self, attachment));
    pthread_mutex_unlock(&self->lock);
    return ok;
}

bool yard_replica_sync_follow(yard_replica_sync *self, yard_attachment *attachment,
                              uint32_t wait_ms)
{
    yard_position asked = yard_replica_sync_position(self);
    asked.last_size = SIZE_MAX; /* a blocking read cannot include the last edit */
    yard_edit_page page;
    if (!yard_edits_await(attachment->connection, asked.last, asked.page_size, wait_ms, &page))
        return false;
    bool is_last;
    pthread_mutex_lock(&self->lock);
    bool ok = take_page(self, attachment, &page, asked, &is_last);
    pthread_mutex_unlock(&self->lock);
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
