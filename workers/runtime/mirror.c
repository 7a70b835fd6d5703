#include "workers/runtime/mirror.h"

#include <stdlib.h>
#include <string.h>

#include "workers/replica/checkpoint.h"
#include "workers/replica/edit.h"
#include "workers/runtime/outbox.h"

/* Each read asks for the last edit again, as proof that it is still there, unless it is large. */
enum { REREAD_BYTES = 4096 };

/* Redis pages by count alone, so the count follows the size of the latest edits. */
enum { SHORTEST_PAGE = 2, LONGEST_PAGE = 256, PAGE_BYTES = 16 << 20 };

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

/* The static functions in this file are called with the lock. */

static bool halt(yard_mirror *mirror, const char *at, const char *why)
{
    yard_log(mirror->logger, YARD_LOG_ERROR, "stopped serving", "partition", mirror->partition,
             "at", at, "cause", why, NULL);
    mirror->halted = true;
    return false;
}

static bool end_generation(yard_mirror *mirror, const char *why)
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
    size_t fitting = SHORTEST_PAGE + PAGE_BYTES / (edit_bytes + 1);
    page_size += page_size < LONGEST_PAGE;
    return page_size < fitting ? page_size : fitting;
}

static bool is_reread(yard_position position)
{
    return position.last_size <= REREAD_BYTES;
}

static bool apply(yard_mirror *mirror, const yard_entry *entry)
{
    char id[YARD_ID_TEXT_SIZE];
    yard_fault fault = {0};
    yard_edit_result result = yard_edit_apply(
        &mirror->replica, entry, is_skipped(mirror, entry->stream_id), &mirror->outcome, &fault);
    if (result == YARD_EDIT_IMPOSSIBLE)
        return halt(mirror, yard_id_format(entry->stream_id, id), fault.message);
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
           halt(mirror, yard_id_format(entry->stream_id, id), "the worker ran out of memory");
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
        return end_generation(mirror, "Redis was flushed, or an edit was skipped");
    if (yard_id_compare(ledger->checkpoint, mirror->position.last) > 0)
        return end_generation(mirror, "the edits that come next have been trimmed");
    bool last_must_be_there =
        is_reread(asked) && yard_id_compare(ledger->checkpoint, asked.last) <= 0;
    if (yard_id_compare(ledger->answered, asked.answered) < 0 ||
        (last_must_be_there && !begins_with_last(page, asked)))
        return end_generation(mirror, "Redis has lost edits");
    if (yard_id_compare(ledger->answered, mirror->position.answered) > 0)
        mirror->position.answered = ledger->answered;
    if (yard_id_compare(ledger->checkpoint, mirror->ledger.checkpoint) > 0)
        mirror->ledger = *ledger;
    return true;
}

/* Clears the page. Sets *is_last if no edit came after it. */
static bool take_page(yard_mirror *mirror, const yard_channel *channel, yard_edit_page *page,
                      yard_position asked, bool *is_last)
{
    bool ok = channel->generation == mirror->generation && !mirror->halted &&
              check_page(mirror, page, asked);
    for (size_t i = 0; ok && i < page->edits.count; i++) {
        yard_entry entry = yard_entries_at(&page->edits, i);
        if (yard_id_compare(entry.stream_id, mirror->position.last) > 0)
            ok = apply(mirror, &entry);
    }
    *is_last = page->edits.count < asked.page_size;
    yard_entries_clear(&page->edits);
    return ok;
}

static bool read_to_end(yard_mirror *mirror, yard_channel *channel)
{
    for (bool is_last = false; !is_last;) {
        yard_edit_page page;
        yard_position asked = mirror->position;
        yard_edits_ask(channel->link, asked.last, is_reread(asked), asked.page_size);
        if (!yard_edits_receive(channel->link, &page) ||
            !take_page(mirror, channel, &page, asked, &is_last))
            return false;
    }
    return true;
}

static bool load_checkpoint(yard_mirror *mirror, yard_link *link)
{
    char *bytes;
    size_t size;
    if (!yard_checkpoint_read(link, &bytes, &size))
        return false;
    if (!bytes)
        return true;
    yard_checkpoint checkpoint = {0};
    yard_fault fault;
    bool ok =
        yard_checkpoint_decode((yard_bytes){bytes, size}, SIZE_MAX / 2, &checkpoint, &fault) &&
        (yard_checkpoint_install(&checkpoint, &mirror->replica) || yard_refuse_for_memory(&fault));
    mirror->position.last = checkpoint.at;
    yard_checkpoint_clear(&checkpoint);
    free(bytes);
    return ok || halt(mirror, "the checkpoint", fault.message);
}

static bool load(yard_mirror *mirror, yard_channel *channel, const yard_server *server)
{
    end_generation(mirror, "Redis has restarted, failed over or been flushed");
    channel->generation = mirror->generation;
    mirror->server = *server;
    mirror->ledger = (yard_ledger){.epoch = channel->member.epoch};
    mirror->position = (yard_position){.last_size = SIZE_MAX, .page_size = SHORTEST_PAGE};
    yard_replica_reset(&mirror->replica);
    free(mirror->skipped);
    bool ok = yard_edits_read_skipped(channel->link, &mirror->skipped, &mirror->skipped_count) &&
              load_checkpoint(mirror, channel->link) && read_to_end(mirror, channel);
    /* A halted mirror still owes the replies to the edits before the one that stopped it. */
    mirror->is_loaded = ok || mirror->halted;
    if (!ok)
        return false;
    mirror->loads++;
    if (server->may_evict)
        yard_log(mirror->logger, YARD_LOG_WARN,
                 "Redis may evict jobs and worlds; set its maxmemory-policy to noeviction", NULL);
    yard_log(mirror->logger, YARD_LOG_INFO, "serving", "partition", mirror->partition, "redis",
             yard_link_address(channel->link).text, "worlds",
             yard_log_number(mirror->replica.world_count).text, NULL);
    return true;
}

bool yard_mirror_attach(yard_mirror *mirror, yard_channel *channel)
{
    uint64_t generation = mirror->generation;
    if (yard_link_is_open(channel->link) && channel->generation == generation)
        return true;
    channel->generation = 0;
    yard_server server;
    if (!yard_link_open(channel->link) || !yard_link_inspect(channel->link, &server) ||
        !yard_member_join(channel->link, &channel->member.epoch))
        return false;
    channel->redis_memory = server.max_memory ? server.max_memory : UINT64_MAX;

    pthread_mutex_lock(&mirror->lock);
    bool ok = mirror->is_loaded && strcmp(server.identity, mirror->server.identity) == 0 &&
              strcmp(channel->member.epoch.text, mirror->ledger.epoch.text) == 0;
    /* If another thread has loaded meanwhile, what this one saw may be the older of the two. */
    if (!ok && generation == mirror->generation && !mirror->halted)
        ok = load(mirror, channel, &server);
    channel->generation = ok ? mirror->generation : 0;
    pthread_mutex_unlock(&mirror->lock);
    return ok;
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
    yard_edits_ask(channel->link, asked.last, is_reread(asked), asked.page_size);
    return asked;
}

bool yard_mirror_catch_up(yard_mirror *mirror, yard_channel *channel, yard_position asked)
{
    yard_edit_page page;
    if (!yard_edits_receive(channel->link, &page))
        return false;
    bool is_last;
    pthread_mutex_lock(&mirror->lock);
    bool ok = take_page(mirror, channel, &page, asked, &is_last) &&
              (is_last || read_to_end(mirror, channel));
    pthread_mutex_unlock(&mirror->lock);
    return ok;
}

bool yard_mirror_follow(yard_mirror *mirror, yard_channel *channel, uint32_t wait_ms)
{
    yard_position asked = read_position(mirror);
    asked.last_size = SIZE_MAX; /* a blocking read cannot include the last edit */
    yard_edit_page page;
    if (!yard_edits_await(channel->link, asked.last, asked.page_size, wait_ms, &page))
        return false;
    bool is_last;
    pthread_mutex_lock(&mirror->lock);
    bool ok = take_page(mirror, channel, &page, asked, &is_last);
    pthread_mutex_unlock(&mirror->lock);
    return ok;
}

void yard_mirror_distrust(yard_mirror *mirror, const yard_channel *channel, const char *why)
{
    pthread_mutex_lock(&mirror->lock);
    if (channel->generation == mirror->generation)
        end_generation(mirror, why);
    pthread_mutex_unlock(&mirror->lock);
}
