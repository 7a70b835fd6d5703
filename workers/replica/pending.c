#include "workers/replica/pending.h"

#include <stdlib.h>

#include "workers/replica/checkpoint.h"
#include "workers/replica/history.h"
#include "workers/replica/marks.h"

/* A previewed edit is applied twice, so a client that floods the partition gets few. */
enum { PREVIEWS_AT_ONCE = 64, PREVIEWS_PER_MS = 2 };

/* No world's name has a space. */
static yard_hash token_key(const yard_name *token)
{
    return yard_hash_extend(yard_name_hash("once "), token->text, strlen(token->text));
}

/* Held while the world's preview rests on an edit that has no reply yet. */
static yard_hash unanswered_key(const yard_name *world)
{
    return yard_hash_extend(yard_name_hash("unanswered "), world->text, strlen(world->text));
}

static yard_hash client_key(const yard_entry *entry)
{
    return yard_hash_extend(yard_name_hash("client "), entry->client.at ? entry->client.at : "",
                            entry->client.size);
}

/* These six need the lock. */

/* Makes the mark last until this edit, which is the latest. NULL if memory ran out. */
static yard_mark *renew(yard_replica *replica, yard_hash key, const char *name, yard_id edit)
{
    yard_pending *pending = &replica->pending;
    yard_mark *mark = yard_mark_find(replica, key);
    if (mark) {
        TAILQ_REMOVE(&pending->by_age, mark, by_age);
    } else {
        size_t size = strlen(name) + 1;
        if (!(mark = calloc(1, sizeof *mark + size)))
            return NULL;
        mark->entry.key = key;
        memcpy(mark->name, name, size);
        yard_index_add(&pending->marks, &mark->entry);
    }
    mark->last = edit;
    TAILQ_INSERT_TAIL(&pending->by_age, mark, by_age);
    return mark;
}

static bool hold(yard_replica *replica, yard_hash key, const char *name, yard_id edit)
{
    yard_mark *mark = renew(replica, key, name, edit);
    if (mark && !yard_mark_is_held(mark))
        mark->held_from = edit;
    return mark != NULL;
}

/* Gives `copy` a world as the edits before this one leave it. False if that is not known. */
static bool copy_world(const yard_replica *replica, const yard_name *name, yard_id edit,
                       yard_world *copy)
{
    const yard_mark *mark = yard_mark_find(replica, yard_name_hash(name->text));
    if (!name->text[0] || yard_mark_is_held(mark))
        return !name->text[0];
    *copy = mark && yard_id_compare(mark->preview.version, replica->last) > 0
                ? mark->preview
                : yard_replica_current(replica, name->text, edit.ms);
    if (copy->snapshot)
        yard_snapshot_retain(copy->snapshot);
    return true;
}

/* Whether the outcome depends only on the edit's worlds and the partition's limits. */
static bool is_independent(const yard_replica *replica, const yard_entry *entry,
                           const yard_footprint *footprint)
{
    const yard_name *token = &footprint->once;
    bool may_repeat =
        token->text[0] && (yard_mark_find(replica, token_key(token)) ||
                           yard_tokens_find(&replica->tokens, token->text, entry->stream_id.ms));
    /* Each world that a pending edit could add has a mark. */
    bool has_room =
        replica->world_count + replica->pending.marks.count < (size_t)replica->limits.max_worlds;
    return !may_repeat && (has_room || footprint->adds_no_world);
}

/* A client's edits are answered in order. And an operator may skip any edit that has no reply, so
 * an outcome that rests on one is not final. */
static bool may_answer(const yard_replica *replica, const yard_entry *entry,
                       const yard_footprint *footprint)
{
    return !yard_mark_is_held(yard_mark_find(replica, client_key(entry))) &&
           !yard_mark_find(replica, unanswered_key(&footprint->world)) &&
           !yard_mark_find(replica, unanswered_key(&footprint->from));
}

static bool count_preview(yard_replica *replica, const yard_entry *entry)
{
    yard_mark *client = renew(replica, client_key(entry), "", entry->stream_id);
    if (client && yard_id_compare(client->counted_from, replica->last) <= 0) {
        client->counted_from = entry->stream_id;
        client->previews = 0;
    }
    return client &&
           ++client->previews <=
               PREVIEWS_AT_ONCE + PREVIEWS_PER_MS * (entry->stream_id.ms - client->counted_from.ms);
}

/* Applies the edit to a replica that has only its worlds. On success *next is its world's new
 * version, with a reference to the snapshot, or zero if it was refused. */
static bool preview(yard_replica *replica, const yard_entry *entry, const yard_footprint *footprint,
                    yard_patience patience, yard_text *outcome, yard_world *next)
{
    yard_id edit = entry->stream_id;
    const yard_name *names[] = {&footprint->world, &footprint->from};
    yard_world worlds[2] = {{0}, {0}};
    pthread_mutex_lock(&replica->lock);
    yard_limits limits = replica->limits;
    bool ok = count_preview(replica, entry) && is_independent(replica, entry, footprint) &&
              copy_world(replica, names[0], edit, &worlds[0]) &&
              copy_world(replica, names[1], edit, &worlds[1]);
    pthread_mutex_unlock(&replica->lock);

    if (!ok) {
        yard_snapshot_release(worlds[0].snapshot);
        return false;
    }
    yard_replica scratch;
    yard_replica_init(&scratch);
    scratch.limits = limits;
    for (int i = 0; i < 2; i++) {
        if (ok && yard_world_exists(&worlds[i], edit.ms))
            ok = yard_replica_set_world(&scratch, names[i]->text, worlds[i]);
        yard_snapshot_release(worlds[i].snapshot);
    }
    yard_fault fault = {0};
    yard_edit_result result =
        ok ? yard_edit_try(&scratch, entry, YARD_VERDICT_UNKNOWN, patience, outcome, &fault)
           : YARD_EDIT_STOPPED;
    if (result == YARD_EDIT_APPLIED) {
        *next = yard_replica_current(&scratch, names[0]->text, edit.ms);
        next->version = edit;
        if (next->snapshot)
            yard_snapshot_retain(next->snapshot);
    }
    yard_replica_destroy(&scratch);
    return result == YARD_EDIT_APPLIED || result == YARD_EDIT_REFUSED;
}

/* With the lock. Takes over the reference to the snapshot. */
static bool keep_preview(yard_replica *replica, const char *name, yard_id edit, yard_world next)
{
    yard_mark *mark = renew(replica, yard_name_hash(name), name, edit);
    bool is_kept = mark && yard_id_is_set(next.version);
    yard_snapshot_release(is_kept ? mark->preview.snapshot : next.snapshot);
    if (is_kept)
        mark->preview = next;
    return mark && renew(replica, yard_edit_key(edit), "", edit);
}

typedef struct {
    yard_replica *replica;
    yard_id edit;
} restoring;

static bool hold_saved_world(void *context, yard_bytes name)
{
    const restoring *self = context;
    yard_name copy = {0};
    if (!yard_name_valid(name))
        return true;
    memcpy(copy.text, name.at, name.size);
    pthread_mutex_lock(&self->replica->lock);
    bool ok = hold(self->replica, yard_name_hash(copy.text), copy.text, self->edit);
    pthread_mutex_unlock(&self->replica->lock);
    return ok;
}

static bool hold_saved_worlds(yard_replica *replica, const yard_entry *entry,
                              const yard_footprint *footprint, bool is_next)
{
    yard_bytes start = entry->data;
    if (footprint->continues_upload) {
        const yard_upload *upload =
            is_next ? yard_uploads_find(replica->uploads, &footprint->upload) : NULL;
        if (!upload)
            return false;
        start = (yard_bytes){upload->bytes.items, upload->bytes.count};
    }
    return yard_checkpoint_skim(start, hold_saved_world, &(restoring){replica, entry->stream_id});
}

void yard_pending_receive(yard_replica *replica, yard_id edit)
{
    pthread_mutex_lock(&replica->lock);
    if (!replica->pending.has_any)
        TAILQ_INIT(&replica->pending.by_age);
    replica->pending.has_any = true;
    replica->pending.received = edit;
    pthread_mutex_unlock(&replica->lock);
}

yard_examination yard_pending_examine(yard_replica *replica, const yard_entry *entry,
                                      const yard_footprint *footprint,
                                      const yard_patience *patience, bool is_next,
                                      yard_text *outcome)
{
    if (footprint->extent == YARD_TOUCHES_ALL ||
        (footprint->extent == YARD_TOUCHES_SAVED &&
         !hold_saved_worlds(replica, entry, footprint, is_next)))
        return YARD_PENDING_UNEXAMINED;
    yard_id edit = entry->stream_id;
    const char *name = footprint->world.text;
    yard_world next = {0};
    bool is_previewed = patience && footprint->extent == YARD_TOUCHES_WORLD && name[0] &&
                        preview(replica, entry, footprint, *patience, outcome, &next);
    pthread_mutex_lock(&replica->lock);
    bool is_decided = is_previewed && may_answer(replica, entry, footprint);
    bool ok = (is_previewed ? keep_preview(replica, name, edit, next)
                            : !name[0] || hold(replica, yard_name_hash(name), name, edit)) &&
              (is_decided || hold(replica, client_key(entry), "", edit)) &&
              (is_decided || !is_previewed ||
               hold(replica, unanswered_key(&footprint->world), "", edit)) &&
              (!footprint->once.text[0] || hold(replica, token_key(&footprint->once), "", edit));
    if (ok)
        replica->pending.examined = edit;
    pthread_mutex_unlock(&replica->lock);
    if (!ok)
        return YARD_PENDING_UNEXAMINED;
    return is_decided ? YARD_PENDING_DECIDED : YARD_PENDING_EXAMINED;
}

static void forget_until(yard_replica *replica, yard_id edit)
{
    yard_pending *pending = &replica->pending;
    for (yard_mark *mark = TAILQ_FIRST(&pending->by_age), *next;
         mark && yard_id_compare(mark->last, edit) <= 0; mark = next) {
        next = TAILQ_NEXT(mark, by_age);
        TAILQ_REMOVE(&pending->by_age, mark, by_age);
        yard_index_remove(&pending->marks, &mark->entry);
        yard_snapshot_release(mark->preview.snapshot);
        free(mark);
    }
    if (yard_id_compare(pending->received, edit) > 0)
        return;
    yard_index_clear(&pending->marks, NULL);
    pending->has_any = pending->is_abandoned = false;
    pending->received = pending->examined = (yard_id){0};
}

void yard_pending_retire(yard_replica *replica)
{
    pthread_mutex_lock(&replica->lock);
    forget_until(replica, replica->last);
    pthread_mutex_unlock(&replica->lock);
}

void yard_pending_abandon(yard_replica *replica)
{
    pthread_mutex_lock(&replica->lock);
    replica->pending.is_abandoned = true;
    pthread_mutex_unlock(&replica->lock);
}

void yard_pending_clear(yard_replica *replica)
{
    pthread_mutex_lock(&replica->lock);
    forget_until(replica, replica->pending.received);
    pthread_mutex_unlock(&replica->lock);
}
