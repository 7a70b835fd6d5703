#include "workers/replica/history.h"

#include <stdlib.h>

/* A world counts as gone the moment that it expires; sweeping only frees its memory. When many
 * expire together, each edit sweeps some. */
enum { SWEEP_INTERVAL_MS = 1000, SWEPT_PER_EDIT = 256 };

/* A short edit that draws much is slow to replay, so its drawing brings a checkpoint nearer too. */
enum { DRAWN_BYTES_PER_ENTRY_BYTE = 64 };

void yard_replica_init(yard_replica *replica)
{
    *replica = (yard_replica){.lock = PTHREAD_MUTEX_INITIALIZER};
    yard_replica_reset(replica);
}

static void free_event(yard_event *event)
{
    yard_snapshot_release(event->world.snapshot);
    free(event->limits);
    free(event);
}

static void free_lineage(void *owner)
{
    yard_lineage *lineage = owner;
    for (yard_event *event = lineage->oldest, *newer; event; event = newer) {
        newer = event->newer;
        free_event(event);
    }
    free(lineage);
}

void yard_replica_reset(yard_replica *replica)
{
    pthread_mutex_lock(&replica->lock);
    for (yard_event *event = replica->oldest_event, *next; event; event = next) {
        next = event->next;
        if (!event->lineage)
            free_event(event);
    }
    yard_index_clear(&replica->lineages, free_lineage);
    replica->directory = NULL;
    yard_tokens_clear(&replica->tokens);
    yard_uploads_clear(&replica->uploads);
    replica->oldest_event = replica->newest_event = NULL;
    replica->history_bytes = replica->unsettled_bytes = replica->settled_bytes =
        replica->last_sweep_ms = 0;
    replica->world_count = replica->settled_entry_size = 0;
    replica->next_expiry_ms = UINT64_MAX;
    replica->last = replica->settled = replica->last_removal = replica->log_start = (yard_id){0};
    replica->limits = replica->settled_limits = yard_limits_default();
    pthread_mutex_unlock(&replica->lock);
}

void yard_replica_destroy(yard_replica *replica)
{
    yard_replica_reset(replica);
    yard_index_clear(&replica->losses, free);
    pthread_mutex_destroy(&replica->lock);
}

void yard_replica_set_log_start(yard_replica *replica, yard_id checkpoint)
{
    pthread_mutex_lock(&replica->lock);
    replica->log_start = checkpoint;
    pthread_mutex_unlock(&replica->lock);
}

yard_lineage *yard_lineage_named(const yard_replica *replica, const char *name)
{
    return yard_index_find(&replica->lineages, yard_name_hash(name));
}

static yard_event *add_event(yard_replica *replica, yard_id edit, size_t weight)
{
    yard_event *event = calloc(1, sizeof *event);
    if (!event)
        return NULL;
    event->world.version = edit;
    event->weight = weight;
    replica->history_bytes += weight;
    pthread_mutex_lock(&replica->lock);
    *(replica->oldest_event ? &replica->newest_event->next : &replica->oldest_event) = event;
    replica->newest_event = event;
    pthread_mutex_unlock(&replica->lock);
    return event;
}

static yard_lineage *add_lineage(yard_replica *replica, const char *name)
{
    size_t length = strlen(name);
    yard_lineage *lineage = calloc(1, sizeof *lineage + length + 1);
    if (lineage) {
        lineage->entry.key = yard_name_hash(name);
        memcpy(lineage->name, name, length + 1);
        yard_index_add(&replica->lineages, &lineage->entry);
    }
    return lineage;
}

static void extend_lineage(yard_replica *replica, yard_lineage *lineage, yard_event *event)
{
    yard_event *older = lineage->newest;
    replica->world_count -= older && older->world.snapshot;
    replica->world_count += event->world.snapshot != NULL;
    if (older && older->world.snapshot && (!event->world.snapshot || event->world.ends_loss))
        replica->last_removal = event->world.version;
    event->lineage = lineage;
    event->older = older;
    *(older ? &older->newer : &lineage->oldest) = event;
    lineage->newest = event;
    yard_directory_set(&replica->directory, lineage,
                       event->world.snapshot ? yard_world_expiry(&event->world) : 0);
    if (yard_world_expiry(&event->world) < replica->next_expiry_ms)
        replica->next_expiry_ms = yard_world_expiry(&event->world);
}

bool yard_replica_set_world(yard_replica *replica, const char *name, yard_world world)
{
    yard_lineage *lineage = yard_lineage_named(replica, name);
    bool is_new_snapshot =
        world.snapshot && (!lineage || lineage->newest->world.snapshot != world.snapshot);
    yard_event *event = add_event(replica, world.version,
                                  is_new_snapshot ? yard_snapshot_added_bytes(world.snapshot) : 0);
    if (!event)
        return false;
    pthread_mutex_lock(&replica->lock);
    if (!lineage)
        lineage = add_lineage(replica, name);
    if (lineage) {
        event->world = world;
        event->entry_bytes = event->weight / DRAWN_BYTES_PER_ENTRY_BYTE;
        replica->unsettled_bytes += event->entry_bytes;
        if (world.snapshot)
            yard_snapshot_retain(world.snapshot);
        extend_lineage(replica, lineage, event);
    }
    bool ok = lineage && yard_losses_follow(replica, event);
    pthread_mutex_unlock(&replica->lock);
    return ok;
}

bool yard_replica_set_limits(yard_replica *replica, yard_id edit, const yard_limits *limits)
{
    yard_event *event = add_event(replica, edit, 0);
    if (!event || !(event->limits = malloc(sizeof *limits)))
        return false;
    pthread_mutex_lock(&replica->lock);
    replica->limits = *event->limits = *limits;
    pthread_mutex_unlock(&replica->lock);
    return true;
}

static bool sweep(yard_replica *replica, yard_id edit, size_t max)
{
    if (edit.ms <= replica->next_expiry_ms)
        return true;
    const yard_lineage *first;
    while ((first = yard_directory_first_to_expire(replica->directory)) &&
           first->listing.expiry_ms < edit.ms && max-- > 0)
        if (!yard_replica_set_world(replica, first->name, (yard_world){.version = edit}))
            return false;
    replica->next_expiry_ms = first ? first->listing.expiry_ms : UINT64_MAX;
    if (edit.ms <= replica->next_expiry_ms)
        replica->last_sweep_ms = edit.ms;
    return true;
}

bool yard_replica_sweep(yard_replica *replica, yard_id edit)
{
    return sweep(replica, edit, SIZE_MAX);
}

bool yard_replica_commit(yard_replica *replica, yard_id edit, size_t entry_bytes)
{
    if (edit.ms - replica->last_sweep_ms >= SWEEP_INTERVAL_MS &&
        !sweep(replica, edit, SWEPT_PER_EDIT))
        return false;
    yard_event *event = add_event(replica, edit, entry_bytes + 2 * sizeof *event);
    if (!event)
        return false;
    event->entry_bytes = entry_bytes;
    replica->unsettled_bytes += entry_bytes;
    pthread_mutex_lock(&replica->lock);
    replica->last = edit;
    pthread_mutex_unlock(&replica->lock);
    yard_uploads_expire(replica->uploads, edit);
    yard_replica_settle(replica, edit.ms);
    return true;
}

static void discard(yard_garbage *garbage, yard_event *event)
{
    event->next = garbage->first;
    garbage->first = event;
}

void yard_garbage_clear(yard_garbage *garbage)
{
    for (yard_event *event; (event = garbage->first);) {
        garbage->first = event->next;
        free_event(event);
    }
}

/* Discards the version that the event replaced, and the event too unless it is a version itself. */
static void settle_event(yard_replica *replica, yard_event *event, yard_garbage *garbage)
{
    replica->settled = event->world.version;
    replica->settled_bytes += event->entry_bytes;
    replica->unsettled_bytes -= event->entry_bytes;
    replica->settled_entry_size = event->entry_bytes; /* its last event is the commit */
    replica->history_bytes -= event->weight;
    if (event->limits)
        replica->settled_limits = *event->limits;
    if (event->older)
        discard(garbage, event->older);
    event->older = NULL;
    yard_lineage *lineage = event->lineage;
    if (lineage && event->world.snapshot) {
        lineage->oldest = event;
        return;
    }
    if (lineage && event->newer) {
        lineage->oldest = event->newer;
        event->newer->older = NULL;
    } else if (lineage) {
        yard_index_remove(&replica->lineages, &lineage->entry);
        free(lineage);
    }
    discard(garbage, event);
}

static bool must_settle(const yard_replica *replica, const yard_event *event, uint64_t now_ms)
{
    yard_id edit = event->world.version;
    /* An edit's effects are settled together. */
    return yard_id_compare(edit, replica->settled) <= 0 ||
           yard_is_past_history(replica, edit.ms, now_ms) ||
           replica->history_bytes > (uint64_t)replica->limits.history_bytes;
}

static void settle(yard_replica *replica, uint64_t now_ms, yard_id until, yard_garbage *garbage)
{
    pthread_mutex_lock(&replica->lock);
    for (yard_event *event; (event = replica->oldest_event);) {
        if (yard_id_compare(event->world.version, until) > 0 &&
            !must_settle(replica, event, now_ms))
            break;
        replica->oldest_event = event->next;
        settle_event(replica, event, garbage);
    }
    /* A checkpoint needs the tokens that the edits after it could still meet. */
    yard_tokens_forget(&replica->tokens, replica->settled.ms);
    pthread_mutex_unlock(&replica->lock);
    yard_uploads_forget(&replica->uploads, replica->settled);
}

void yard_replica_settle(yard_replica *replica, uint64_t now_ms)
{
    yard_garbage garbage = {0};
    yard_replica_settle_into(replica, now_ms, &garbage);
    yard_garbage_clear(&garbage);
}

void yard_replica_settle_into(yard_replica *replica, uint64_t now_ms, yard_garbage *garbage)
{
    settle(replica, now_ms, (yard_id){0}, garbage);
}

void yard_replica_shorten_history(yard_replica *replica, uint64_t max_bytes, yard_id until,
                                  yard_garbage *garbage)
{
    yard_id last = {0};
    uint64_t bytes = replica->unsettled_bytes;
    for (const yard_event *event = replica->oldest_event;
         event && bytes > max_bytes && yard_id_compare(event->world.version, until) <= 0;
         event = event->next) {
        last = event->world.version;
        bytes -= event->entry_bytes;
    }
    settle(replica, 0, last, garbage);
}
