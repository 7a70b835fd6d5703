#include "workers/runtime/mirror.h"

#include <stdlib.h>
#include <string.h>

#include "queue/verdicts.h"
#include "workers/replica/edit.h"
#include "workers/replica/losses.h"
#include "workers/runtime/mirror_internal.h"
#include "workers/runtime/outbox.h"

/* Redis pages by count alone, so the count follows the size of the latest edits. */
enum { LONGEST_PAGE = 256, PAGE_BYTES = 16 << 20 };

void yard_mirror_init(yard_mirror *mirror, const char *partition, const yard_logger *logger,
                      struct yard_outbox *outbox)
{
    *mirror = (yard_mirror){.partition = partition,
                            .logger = logger,
                            .outbox = outbox,
                            .lock = PTHREAD_MUTEX_INITIALIZER};
    yard_replica_init(&mirror->replica);
}

void yard_mirror_destroy(yard_mirror *mirror)
{
    yard_replica_destroy(&mirror->replica);
    yard_text_free(&mirror->outcome);
    yard_text_free(&mirror->reply);
    free(mirror->skipped);
    pthread_mutex_destroy(&mirror->lock);
}

/* Static functions, and those of mirror_internal.h, are called with the lock. */

bool yard_mirror_stop(yard_mirror *mirror, const char *at, const char *why)
{
    yard_log(mirror->logger, YARD_LOG_ERROR, "stopped serving", "partition", mirror->partition,
             "at", at, "cause", why, NULL);
    mirror->halted = true;
    return false;
}

bool yard_mirror_stop_for_memory(yard_mirror *mirror, const char *at)
{
    return yard_mirror_stop(mirror, at, "the worker ran out of memory");
}

bool yard_mirror_end_generation(yard_mirror *mirror, const char *why)
{
    if (mirror->is_loaded)
        yard_log(mirror->logger, YARD_LOG_WARN, "reloading", "partition", mirror->partition,
                 "cause", why, NULL);
    mirror->is_loaded = false;
    mirror->generation++;
    return false;
}

static yard_hash hash_of_entry(const yard_entry *entry)
{
    return yard_hash_extend(yard_hash_of(entry->body.at, entry->body.size), entry->data.at,
                            entry->data.size);
}

static bool is_skipped(const yard_mirror *mirror, yard_id edit)
{
    for (size_t i = 0; i < mirror->skipped_count; i++)
        if (yard_id_compare(mirror->skipped[i], edit) == 0)
            return true;
    return false;
}

static bool post_reply(yard_mirror *mirror, const yard_entry *entry, yard_edit_result result)
{
    char client[YARD_MAX_NAME + 1] = {0};
    yard_text_clear(&mirror->reply);
    if (yard_entry_is_answerable(entry)) {
        memcpy(client, entry->client.at, entry->client.size);
        yard_put_opening(&mirror->reply, entry->id);
        yard_put_bytes(&mirror->reply, yard_text_bytes(&mirror->outcome));
    }
    yard_outcome outcome = {entry->stream_id, client, yard_text_bytes(&mirror->reply),
                            result == YARD_EDIT_NOT_BUILT ? "unsupported" : NULL};
    return !mirror->reply.out_of_memory &&
           yard_outbox_post_edit(mirror->outbox, mirror->generation, outcome);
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
    const yard_channel *channel;
    const yard_entries *edits;
    yard_edit_verdict verdicts[LONGEST_PAGE];
    size_t verdict_count, next_verdict;
} batch;

/* For the rest of the page at once, which spares round trips. */
static bool ask_verdicts(yard_mirror *mirror, batch *page, size_t first)
{
    for (size_t i = first; i < page->edits->count; i++) {
        yard_entry entry = yard_entries_at(page->edits, i);
        yard_edit_verdict *verdict = &page->verdicts[page->verdict_count];
        char id[YARD_ID_TEXT_SIZE];
        bool is_needed = false;
        if (!is_skipped(mirror, entry.stream_id) &&
            !yard_edit_examine(&entry, &is_needed, &verdict->is_accepted))
            return yard_mirror_stop_for_memory(mirror, yard_id_format(entry.stream_id, id));
        verdict->edit = entry.stream_id;
        page->verdict_count += is_needed;
    }
    yard_verdict_terms terms = {mirror->outbox != NULL, mirror->replica.limits.level == 1};
    bool is_current;
    return yard_verdicts_ask(page->channel->connection, &page->channel->member, terms,
                             page->verdicts, page->verdict_count, &is_current) &&
           (is_current ||
            yard_mirror_end_generation(mirror, "the edits have been trimmed or flushed"));
}

static yard_verdict take_verdict(const yard_mirror *mirror, batch *page, yard_id edit)
{
    if (is_skipped(mirror, edit))
        return YARD_VERDICT_SKIPPED;
    if (page->next_verdict == page->verdict_count ||
        yard_id_compare(page->verdicts[page->next_verdict].edit, edit) != 0)
        return YARD_VERDICT_UNKNOWN;
    return page->verdicts[page->next_verdict++].is_accepted ? YARD_VERDICT_ACCEPTED
                                                            : YARD_VERDICT_REFUSED;
}

static bool apply(yard_mirror *mirror, batch *page, size_t index, const yard_entry *entry)
{
    char id[YARD_ID_TEXT_SIZE];
    yard_fault fault = {0};
    yard_edit_result result;
    do
        result =
            yard_edit_apply(&mirror->replica, entry, take_verdict(mirror, page, entry->stream_id),
                            &mirror->outcome, &fault);
    while (result == YARD_EDIT_NEEDS_VERDICT && ask_verdicts(mirror, page, index));
    if (result == YARD_EDIT_NEEDS_VERDICT)
        return false;
    if (result == YARD_EDIT_IMPOSSIBLE)
        return yard_mirror_stop(mirror, yard_id_format(entry->stream_id, id), fault.message);
    mirror->edits_applied++;
    mirror->position.last = entry->stream_id;
    mirror->position.last_size = yard_entry_size(entry);
    mirror->position.page_size = next_page_size(mirror->position.page_size, yard_entry_size(entry));
    if (is_reread(mirror->position))
        mirror->position.last_hash = hash_of_entry(entry);

    if (!mirror->outbox || yard_id_compare(entry->stream_id, mirror->position.answered) <= 0)
        return true;
    if (fault.code != YARD_NO_FAULT && !yard_entry_is_answerable(entry))
        yard_log(mirror->logger, YARD_LOG_WARN, "refused an edit that has no client", "partition",
                 mirror->partition, "edit", yard_id_format(entry->stream_id, id), "cause",
                 fault.message, NULL);
    return post_reply(mirror, entry, result) ||
           yard_mirror_stop_for_memory(mirror, yard_id_format(entry->stream_id, id));
}

static bool begins_with_last(const yard_edit_page *page, yard_position asked)
{
    if (page->edits.count == 0)
        return false;
    yard_entry first = yard_entries_at(&page->edits, 0);
    return yard_id_compare(first.stream_id, asked.last) == 0 &&
           yard_hash_equal(hash_of_entry(&first), asked.last_hash);
}

static bool check_page(yard_mirror *mirror, const yard_edit_page *page, yard_position asked)
{
    const yard_ledger *ledger = &page->ledger;
    if (strcmp(ledger->epoch.text, mirror->ledger.epoch.text) != 0)
        return yard_mirror_end_generation(mirror, "Redis was flushed, or an edit was skipped");
    if (yard_id_compare(ledger->checkpoint, mirror->position.last) > 0)
        return yard_mirror_end_generation(mirror, "the edits that come next have been trimmed");
    bool last_must_be_there =
        is_reread(asked) && yard_id_compare(ledger->checkpoint, asked.last) <= 0;
    if (yard_id_compare(ledger->answered, asked.answered) < 0 ||
        (last_must_be_there && !begins_with_last(page, asked)))
        return yard_mirror_end_generation(mirror, "Redis has lost edits");
    if (yard_id_compare(ledger->answered, mirror->position.answered) > 0)
        mirror->position.answered = ledger->answered;
    if (yard_id_compare(ledger->checkpoint, mirror->ledger.checkpoint) > 0)
        mirror->ledger = *ledger;
    return true;
}

static bool read_losses(yard_mirror *mirror, yard_connection *connection, uint64_t ledger_count)
{
    if (ledger_count <= mirror->losses_read)
        return true;
    yard_loss_record *records;
    size_t count;
    bool ok = yard_losses_read(connection, &records, &count) &&
              (yard_losses_merge(&mirror->replica, records, count) ||
               yard_mirror_stop_for_memory(mirror, "the record of losses"));
    free(records);
    if (ok)
        mirror->losses_read = ledger_count;
    return ok;
}

/* Clears the page. Sets *is_last if no edit came after it. */
static bool take_page(yard_mirror *mirror, const yard_channel *channel, yard_edit_page *page,
                      yard_position asked, bool *is_last)
{
    bool ok = channel->generation == mirror->generation && !mirror->halted &&
              check_page(mirror, page, asked) &&
              read_losses(mirror, channel->connection, page->ledger.losses);
    batch rest;
    rest.channel = channel;
    rest.edits = &page->edits;
    rest.verdict_count = rest.next_verdict = 0;
    for (size_t i = 0; ok && i < page->edits.count; i++) {
        yard_entry entry = yard_entries_at(&page->edits, i);
        if (yard_id_compare(entry.stream_id, mirror->position.last) > 0)
            ok = apply(mirror, &rest, i, &entry);
    }
    *is_last = page->edits.count < asked.page_size;
    yard_entries_clear(&page->edits);
    return ok;
}

bool yard_mirror_read_to_end(yard_mirror *mirror, yard_channel *channel)
{
    for (bool is_last = false; !is_last;) {
        yard_edit_page page;
        yard_position asked = mirror->position;
        yard_edits_ask(channel->connection, asked.last, is_reread(asked), asked.page_size);
        if (!yard_edits_receive(channel->connection, &page) ||
            !take_page(mirror, channel, &page, asked, &is_last))
            return false;
    }
    return true;
}

static yard_position read_position(yard_mirror *mirror)
{
    pthread_mutex_lock(&mirror->lock);
    yard_position position = mirror->position;
    pthread_mutex_unlock(&mirror->lock);
    return position;
}

yard_position yard_mirror_ask(yard_mirror *mirror, yard_channel *channel)
{
    yard_position asked = read_position(mirror);
    yard_edits_ask(channel->connection, asked.last, is_reread(asked), asked.page_size);
    return asked;
}

bool yard_mirror_catch_up(yard_mirror *mirror, yard_channel *channel, yard_position asked)
{
    yard_edit_page page;
    if (!yard_edits_receive(channel->connection, &page))
        return false;
    bool is_last;
    pthread_mutex_lock(&mirror->lock);
    bool ok = take_page(mirror, channel, &page, asked, &is_last) &&
              (is_last || yard_mirror_read_to_end(mirror, channel));
    pthread_mutex_unlock(&mirror->lock);
    return ok;
}

bool yard_mirror_follow(yard_mirror *mirror, yard_channel *channel, uint32_t wait_ms)
{
    yard_position asked = read_position(mirror);
    asked.last_size = SIZE_MAX; /* a blocking read cannot include the last edit */
    yard_edit_page page;
    if (!yard_edits_await(channel->connection, asked.last, asked.page_size, wait_ms, &page))
        return false;
    bool is_last;
    pthread_mutex_lock(&mirror->lock);
    bool ok = take_page(mirror, channel, &page, asked, &is_last);
    pthread_mutex_unlock(&mirror->lock);
    return ok;
}

bool yard_mirror_share_losses(yard_mirror *mirror, yard_channel *channel)
{
    yard_loss_records changes = {0};
    pthread_mutex_lock(&mirror->lock);
    bool ok = channel->generation == mirror->generation &&
              (yard_losses_take_changes(&mirror->replica, &changes) ||
               yard_mirror_stop_for_memory(mirror, "the record of losses")) &&
              (yard_losses_write(channel->connection, changes.items, changes.count) ||
               yard_mirror_end_generation(mirror, "a loss could not be recorded"));
    pthread_mutex_unlock(&mirror->lock);
    free(changes.items);
    return ok;
}

void yard_mirror_halt(yard_mirror *mirror, const char *at, const char *why)
{
    pthread_mutex_lock(&mirror->lock);
    yard_mirror_stop(mirror, at, why);
    pthread_mutex_unlock(&mirror->lock);
}

void yard_mirror_distrust(yard_mirror *mirror, const yard_channel *channel, const char *why)
{
    pthread_mutex_lock(&mirror->lock);
    if (channel->generation == mirror->generation)
        yard_mirror_end_generation(mirror, why);
    pthread_mutex_unlock(&mirror->lock);
}
