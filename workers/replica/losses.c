#include "workers/replica/losses.h"

#include <stdio.h>
#include <stdlib.h>

#include "workers/replica/history.h"
#include "workers/replica/marks.h"

typedef struct {
    yard_index_entry entry;
    yard_id version;
    yard_hash content;
    bool is_over, is_stored;
    char key[];
} loss;

/* A for loop's header. Its body may remove the current one. */
#define EACH_LOSS(each, replica)                                                                   \
    loss *next_, *(each) = yard_index_next(&(replica)->losses, NULL);                              \
    (each) && (next_ = yard_index_next(&(replica)->losses, &(each)->entry), true);                 \
    (each) = next_

#define EACH_LINEAGE(each, replica)                                                                \
    const yard_lineage *(each) = yard_index_next(&(replica)->lineages, NULL);                      \
    (each);                                                                                        \
    (each) = yard_index_next(&(replica)->lineages, &(each)->entry)

/* The static functions in this file are called with the lock, since jobs add to the index. */

static yard_hash content_of(const yard_world *world)
{
    return world->snapshot ? yard_snapshot_hash(world->snapshot) : (yard_hash){0};
}

static yard_world newest(const yard_replica *replica, const char *name)
{
    const yard_lineage *lineage = yard_lineage_named(replica, name);
    return lineage ? lineage->newest->world : (yard_world){0};
}

static loss *find_open(const yard_replica *replica, yard_hash key)
{
    loss *found = yard_index_find(&replica->losses, key);
    return found && !found->is_over ? found : NULL;
}

static bool is_of_client(const loss *record)
{
    return strchr(record->key, ' ') != NULL;
}

static loss *put(yard_replica *replica, const char *key, yard_id version, yard_hash content)
{
    loss *record = yard_index_find(&replica->losses, yard_name_hash(key));
    size_t size = strlen(key) + 1;
    if (!record) {
        record = calloc(1, sizeof *record + size);
        if (!record)
            return NULL;
        record->entry.key = yard_name_hash(key);
        memcpy(record->key, key, size);
        yard_index_add(&replica->losses, &record->entry);
    }
    record->version = version;
    record->content = content;
    record->is_over = record->is_stored = false;
    replica->losses_changed = true;
    return record;
}

static void end(yard_replica *replica, loss *record)
{
    record->is_over = replica->losses_changed = true;
}

static void drop(yard_replica *replica, loss *record)
{
    yard_index_remove(&replica->losses, &record->entry);
    free(record);
}

bool yard_losses_follow(yard_replica *replica, const yard_event *version)
{
    if (replica->losses.count == 0)
        return true;
    const yard_world *world = &version->world;
    loss *own = find_open(replica, version->lineage->entry.key);
    int order = own ? yard_id_compare(world->version, own->version) : 1;
    if (own && order >= 0 && yard_hash_equal(content_of(world), own->content)) {
        end(replica, own);
        return true;
    }
    if (order <= 0)
        return true;
    const loss *inherited = find_open(replica, world->parent);
    if (inherited && yard_id_compare(world->version, inherited->version) > 0)
        return own || put(replica, version->lineage->name, world->version, inherited->content);
    if (own && !world->is_replay && (world->ends_loss || !world->snapshot))
        end(replica, own);
    return true;
}

static bool follow_history(yard_replica *replica)
{
    for (const yard_event *event = replica->oldest_event; event; event = event->next)
        if (event->lineage && !yard_losses_follow(replica, event))
            return false;
    return true;
}

bool yard_losses_tell(yard_replica *replica, const char *name, yard_bytes client, yard_id after)
{
    const loss *of_world = find_open(replica, yard_name_hash(name));
    if (!of_world || !yard_id_is_set(after) || !yard_name_valid(client) ||
        yard_bytes_begin_with(client, YARD_REPLAYING_CLIENT))
        return of_world != NULL;
    yard_loss_record record;
    snprintf(record.key, sizeof record.key, "%s %.*s", name, (int)client.size, client.at);
    const loss *told = find_open(replica, yard_name_hash(record.key));
    if (told && yard_hash_equal(told->content, of_world->content))
        return yard_id_compare(after, told->version) <= 0;
    put(replica, record.key, replica->last, of_world->content); /* or it is told again */
    return true;
}

bool yard_losses_presume(yard_replica *replica)
{
    bool ok = true;
    pthread_mutex_lock(&replica->lock);
    for (EACH_LOSS(record, replica)) {
        record->is_stored = false;
        if (record->is_over || is_of_client(record))
            drop(replica, record);
    }
    /* A preview may have been acknowledged. */
    for (const yard_mark *mark = TAILQ_FIRST(&replica->pending.by_age); mark;
         mark = TAILQ_NEXT(mark, by_age))
        if (yard_id_compare(mark->preview.version, replica->last) > 0 &&
            !find_open(replica, mark->entry.key))
            ok = ok && put(replica, mark->name, mark->preview.version, content_of(&mark->preview));
    for (EACH_LINEAGE(lineage, replica)) {
        const yard_world *world = &lineage->newest->world;
        if (!find_open(replica, lineage->entry.key))
            ok = ok && put(replica, lineage->name, world->version, content_of(world));
    }
    replica->losses_changed = true;
    pthread_mutex_unlock(&replica->lock);
    return ok;
}

void yard_losses_pass_checkpoint(yard_replica *replica)
{
    pthread_mutex_lock(&replica->lock);
    for (EACH_LOSS(record, replica)) {
        /* A checkpoint does not say what came before a version, so only an older one is proof. */
        yard_world world = newest(replica, record->key);
        if (yard_id_compare(record->version, replica->last) <= 0 &&
            (!world.snapshot || yard_id_compare(world.version, record->version) > 0))
            end(replica, record);
    }
    pthread_mutex_unlock(&replica->lock);
}

void yard_losses_withdraw(yard_replica *replica, yard_id edit)
{
    pthread_mutex_lock(&replica->lock);
    for (EACH_LOSS(record, replica))
        if (yard_id_compare(record->version, edit) == 0)
            end(replica, record);
    pthread_mutex_unlock(&replica->lock);
}

/* An old world that the replica did not know is one whose deletion was lost. */
static bool find_lost_deletions(yard_replica *replica, yard_id settled)
{
    bool has_any = false;
    for (EACH_LINEAGE(lineage, replica)) {
        if (yard_id_compare(lineage->oldest->world.version, settled) > 0 ||
            yard_index_find(&replica->losses, lineage->entry.key))
            continue;
        if (!put(replica, lineage->name, settled, (yard_hash){0}))
            return false;
        has_any = true;
    }
    return !has_any || follow_history(replica);
}

bool yard_losses_conclude(yard_replica *replica, yard_id settled, size_t *count)
{
    *count = 0;
    pthread_mutex_lock(&replica->lock);
    bool ok = find_lost_deletions(replica, settled);
    for (EACH_LOSS(record, replica)) {
        yard_world world = newest(replica, record->key);
        if (record->is_stored)
            continue;
        /* Edits that made no difference are no loss. */
        if (record->is_over || yard_hash_equal(content_of(&world), record->content))
            drop(replica, record);
        else
            *count += world.snapshot != NULL;
    }
    pthread_mutex_unlock(&replica->lock);
    return ok;
}

bool yard_losses_merge(yard_replica *replica, const yard_loss_record *records, size_t count)
{
    bool ok = true;
    bool has_new = false;
    pthread_mutex_lock(&replica->lock);
    for (size_t i = 0; ok && i < count; i++) {
        loss *own = yard_index_find(&replica->losses, yard_name_hash(records[i].key));
        if (!own || (own->is_over && !own->is_stored) ||
            yard_id_compare(records[i].version, own->version) > 0) {
            own = put(replica, records[i].key, records[i].version, records[i].content);
            ok = own != NULL;
            has_new |= ok && !is_of_client(own);
        }
        if (ok && yard_id_compare(records[i].version, own->version) == 0) {
            own->content = records[i].content;
            own->is_stored = true;
        }
    }
    ok = ok && (!has_new || follow_history(replica));
    pthread_mutex_unlock(&replica->lock);
    return ok;
}

void yard_losses_limit_absent(yard_replica *replica, size_t max_kept,
                              bool (*is_wanted)(const void *context, const char *world),
                              const void *context)
{
    size_t kept = 0;
    pthread_mutex_lock(&replica->lock);
    for (EACH_LOSS(record, replica))
        if (!record->is_over && !is_of_client(record) && !newest(replica, record->key).snapshot &&
            !is_wanted(context, record->key) && ++kept > max_kept)
            end(replica, record);
    pthread_mutex_unlock(&replica->lock);
}

size_t yard_losses_count_open(yard_replica *replica, yard_name *example)
{
    size_t count = 0;
    pthread_mutex_lock(&replica->lock);
    for (EACH_LOSS(record, replica))
        if (!record->is_over && !is_of_client(record) && count++ == 0)
            snprintf(example->text, sizeof example->text, "%s", record->key);
    pthread_mutex_unlock(&replica->lock);
    return count;
}

static bool take_change(yard_replica *replica, loss *record, yard_loss_records *changes)
{
    /* That a client was told matters only while its world has the loss. */
    record->is_over |= !find_open(replica, yard_hash_of(record->key, strcspn(record->key, " ")));
    if (record->is_over == record->is_stored) {
        yard_loss_record change = {
            .version = record->version, .content = record->content, .is_over = record->is_over};
        snprintf(change.key, sizeof change.key, "%s", record->key);
        if (!YARD_PUSH(*changes, change))
            return false;
    }
    record->is_stored = true;
    if (record->is_over)
        drop(replica, record);
    return true;
}

bool yard_losses_take_changes(yard_replica *replica, yard_loss_records *changes)
{
    bool ok = true;
    pthread_mutex_lock(&replica->lock);
    if (replica->losses_changed)
        for (EACH_LOSS(record, replica))
            ok = ok && take_change(replica, record, changes);
    replica->losses_changed = !ok;
    pthread_mutex_unlock(&replica->lock);
    return ok;
}
