/* Reading a replica: worlds by name and version, and lists of them. */
#include <stdio.h>
#include <stdlib.h>

#include "workers/replica/history.h"
#include "workers/replica/marks.h"

void yard_world_list_clear(yard_world_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        yard_snapshot_release(list->items[i].world.snapshot);
    free(list->items);
    *list = (yard_world_list){0};
}

static yard_named_world named(const yard_lineage *lineage, const yard_event *version)
{
    yard_named_world listed = {.world = version->world};
    snprintf(listed.name.text, sizeof listed.name.text, "%s", lineage->name);
    return listed;
}

yard_world yard_replica_current(const yard_replica *replica, const char *name, uint64_t now_ms)
{
    const yard_lineage *lineage = yard_lineage_named(replica, name);
    return lineage && yard_world_exists(&lineage->newest->world, now_ms) ? lineage->newest->world
                                                                         : (yard_world){0};
}

bool yard_replica_capture(const yard_replica *replica, yard_id at, uint64_t now_ms,
                          yard_world_list *worlds)
{
    bool latest = yard_id_compare(at, replica->last) == 0;
    if (!YARD_RESERVE(*worlds, replica->lineages.count))
        return false;
    for (const yard_lineage *lineage = yard_index_next(&replica->lineages, NULL); lineage;
         lineage = yard_index_next(&replica->lineages, &lineage->entry)) {
        const yard_event *version = latest ? lineage->newest : lineage->oldest;
        if (yard_id_compare(version->world.version, at) > 0 ||
            !yard_world_exists(&version->world, now_ms))
            continue;
        yard_snapshot_retain(version->world.snapshot);
        worlds->items[worlds->count++] = named(lineage, version);
    }
    return true;
}

static bool refuse_unknown(const char *name, yard_fault *fault)
{
    return yard_refuse(fault, YARD_UNKNOWN_WORLD, "world: there is no world \"%s\"", name);
}

static bool refuse_gone(const yard_replica *replica, const char *name, yard_id at,
                        yard_fault *fault)
{
    char text[YARD_ID_TEXT_SIZE];
    if (!replica->has_log)
        return yard_refuse(fault, YARD_VERSION_GONE,
                           "version: older than the history; ask for a later one, and raise "
                           "history_ms by partition.configure to keep versions longer");
    if (yard_id_compare(at, replica->log_start) >= 0)
        return yard_refuse(fault, YARD_VERSION_GONE,
                           "version: older than the history, but Redis still has its edits; run "
                           "`pathyard export %s FILE --version %s` soon, and ask with --map FILE",
                           name, yard_id_format(at, text));
    return yard_refuse(fault, YARD_VERSION_GONE,
                       "version: older than the history and than Redis's edits; `pathyard export` "
                       "still reaches versions from %s on. Raise history_ms by "
                       "partition.configure to keep versions longer",
                       yard_id_format(replica->log_start, text));
}

/* The latest of a world's events that is not after `at`, or NULL. */
static const yard_event *event_as_of(const yard_replica *replica, const char *name, yard_id at)
{
    const yard_lineage *lineage = yard_lineage_named(replica, name);
    const yard_event *event = lineage ? lineage->newest : NULL;
    while (event && yard_id_compare(event->world.version, at) > 0)
        event = event->older;
    return event;
}

static bool find_version(const yard_replica *replica, const char *name, uint64_t now_ms, yard_id at,
                         yard_world *world, yard_fault *fault)
{
    if (yard_id_compare(at, replica->last) > 0)
        return yard_refuse(fault, YARD_VERSION_LOST,
                           "version: later than the partition's last edit");
    const yard_event *version = event_as_of(replica, name, at);
    /* Workers settle at different moments, so the job's own time decides. */
    if (!version || !yard_world_exists(&version->world, at.ms)) {
        bool is_old = yard_id_compare(at, replica->settled) < 0 ||
                      yard_is_past_history(replica, at.ms, now_ms);
        return is_old ? refuse_gone(replica, name, at, fault) : refuse_unknown(name, fault);
    }
    uint64_t ended_ms = yard_world_expiry(&version->world);
    if (ended_ms < replica->settled.ms) /* a checkpoint would not have it */
        return refuse_gone(replica, name, at, fault);
    if (version->newer && version->newer->world.version.ms < ended_ms)
        ended_ms = version->newer->world.version.ms;
    *world = version->world;
    return !yard_is_past_history(replica, ended_ms, now_ms) ||
           refuse_gone(replica, name, at, fault);
}

bool yard_replica_find(yard_replica *replica, const char *name, uint64_t now_ms, const yard_id *at,
                       yard_world *world, yard_fault *fault)
{
    pthread_mutex_lock(&replica->lock);
    *world = yard_replica_current(replica, name, now_ms);
    bool found = at ? find_version(replica, name, now_ms, *at, world, fault)
                    : world->snapshot || refuse_unknown(name, fault);
    if (found)
        yard_snapshot_retain(world->snapshot);
    else
        *world = (yard_world){0};
    pthread_mutex_unlock(&replica->lock);
    return found;
}

/* For an edit that is not settled. It is nearly always one of the world's last few versions. */
static bool has_seen(const yard_replica *replica, const char *name, yard_id edit)
{
    const yard_event *event = event_as_of(replica, name, edit);
    if (event && yard_id_compare(event->world.version, edit) == 0)
        return true;
    for (event = replica->oldest_event; event && yard_id_compare(event->world.version, edit) < 0;)
        event = event->next;
    return event && yard_id_compare(event->world.version, edit) == 0;
}

static bool lacks_edit(const yard_replica *replica, const char *name, uint64_t now_ms, yard_id edit)
{
    yard_world world = yard_replica_current(replica, name, now_ms);
    /* A later edit to the world does not stand in for a lost one, while the history can tell. */
    bool can_tell = yard_id_compare(edit, replica->settled) > 0 &&
                    (!world.snapshot || !yard_is_past_history(replica, edit.ms, now_ms));
    return (world.snapshot && yard_id_compare(world.version, edit) < 0) ||
           (can_tell && !has_seen(replica, name, edit));
}

bool yard_replica_check_edits(yard_replica *replica, const char *name, const yard_entry *job,
                              yard_id after, yard_fault *fault)
{
    uint64_t now_ms = job->stream_id.ms;
    pthread_mutex_lock(&replica->lock);
    bool lacks_after = yard_id_is_set(after) && lacks_edit(replica, name, now_ms, after);
    bool has_loss = replica->losses.count > 0 &&
                    yard_replica_current(replica, name, now_ms).snapshot &&
                    yard_losses_tell(replica, name, job->client, after);
    pthread_mutex_unlock(&replica->lock);
    char text[YARD_ID_TEXT_SIZE];
    if (lacks_after)
        return yard_refuse(fault, YARD_VERSION_LOST, "after: \"%s\" does not have the edit %s",
                           name, yard_id_format(after, text));
    return !has_loss ||
           yard_refuse(fault, YARD_VERSION_LOST,
                       "world: \"%s\" has lost edits; send them again, create the world again, or "
                       "take it as it is by a world.edit with \"accept_loss\":true",
                       name);
}

yard_id yard_replica_horizon(yard_replica *replica)
{
    if (!replica->pending.has_any)
        return (yard_id){0};
    pthread_mutex_lock(&replica->lock);
    yard_id horizon = replica->pending.received;
    pthread_mutex_unlock(&replica->lock);
    return horizon;
}

static bool is_applied(const yard_replica *replica, yard_id edit)
{
    return yard_id_compare(edit, replica->last) <= 0;
}

/* Whether the job would certainly be answered on this preview, once its edit is applied. */
static bool suits(const yard_replica *replica, const yard_lookup *lookup, const yard_world *preview)
{
    uint64_t now_ms = lookup->job->stream_id.ms;
    if (replica->losses.count > 0 || !yard_world_exists(preview, now_ms) ||
        (lookup->at && yard_id_compare(*lookup->at, preview->version) != 0) ||
        yard_id_compare(lookup->after, preview->version) > 0)
        return false;
    if (!is_applied(replica, lookup->after))
        return yard_mark_find(replica, yard_edit_key(lookup->after)) != NULL;
    return !yard_id_is_set(lookup->after) ||
           !lacks_edit(replica, lookup->name, now_ms, lookup->after);
}

/* False if the job must wait. Sets *preview if the job needs one. Whatever might be refused waits,
 * so that only applied edits decide an error. */
static bool can_answer(const yard_replica *replica, const yard_lookup *lookup,
                       const yard_world **preview)
{
    *preview = NULL;
    if (!replica->pending.has_any || is_applied(replica, lookup->horizon))
        return true;
    if (!lookup->name[0] || yard_id_compare(replica->pending.examined, lookup->horizon) < 0)
        return false;
    const yard_mark *mark = yard_mark_find(replica, yard_name_hash(lookup->name));
    if (yard_mark_is_held(mark) && yard_id_compare(mark->held_from, lookup->horizon) <= 0)
        return false;
    if (!mark || is_applied(replica, mark->preview.version))
        return is_applied(replica, lookup->after) &&
               (!lookup->at || is_applied(replica, *lookup->at));
    if (lookup->at && is_applied(replica, *lookup->at))
        return !yard_id_is_set(lookup->after) && replica->losses.count == 0;
    *preview = &mark->preview;
    return suits(replica, lookup, *preview);
}

bool yard_replica_must_wait(yard_replica *replica, const yard_lookup *lookup)
{
    const yard_world *preview;
    pthread_mutex_lock(&replica->lock);
    bool must_wait = !can_answer(replica, lookup, &preview) && !replica->pending.is_abandoned;
    pthread_mutex_unlock(&replica->lock);
    return must_wait;
}

yard_lookup_result yard_replica_look_up(yard_replica *replica, const yard_lookup *lookup,
                                        yard_world *world, yard_fault *fault)
{
    if (yard_id_is_set(lookup->horizon)) {
        const yard_world *preview;
        pthread_mutex_lock(&replica->lock);
        bool is_known = can_answer(replica, lookup, &preview);
        bool is_abandoned = replica->pending.is_abandoned;
        if (is_known && preview) {
            *world = *preview;
            yard_snapshot_retain(world->snapshot);
        }
        pthread_mutex_unlock(&replica->lock);
        if (!is_known && is_abandoned) {
            yard_refuse(fault, YARD_OVERLOADED,
                        "the worker stopped before it had applied every edit");
            return YARD_LOOKUP_REFUSED;
        }
        if (!is_known || preview)
            return is_known ? YARD_LOOKUP_FOUND : YARD_LOOKUP_MUST_WAIT;
    }
    const char *name = lookup->name;
    bool is_found =
        !name[0] ||
        (yard_replica_check_edits(replica, name, lookup->job, lookup->after, fault) &&
         yard_replica_find(replica, name, lookup->job->stream_id.ms, lookup->at, world, fault));
    return is_found ? YARD_LOOKUP_FOUND : YARD_LOOKUP_REFUSED;
}

bool yard_replica_list(yard_replica *replica, const char *prefix, const char *after, size_t max,
                       uint64_t now_ms, yard_world_list *worlds)
{
    if (!YARD_RESERVE(*worlds, max))
        return false;
    pthread_mutex_lock(&replica->lock);
    while (worlds->count < max) {
        char next[YARD_MAX_NAME + 2]; /* no name lies between `after` and this */
        snprintf(next, sizeof next, "%s\1", after);
        const yard_lineage *lineage = yard_directory_seek(
            replica->directory, strcmp(prefix, next) > 0 ? prefix : next, now_ms);
        if (!lineage || !yard_bytes_begin_with(yard_bytes_of(lineage->name), prefix))
            break;
        yard_snapshot_retain(lineage->newest->world.snapshot);
        worlds->items[worlds->count++] = named(lineage, lineage->newest);
        after = lineage->name;
    }
    pthread_mutex_unlock(&replica->lock);
    return true;
}

yard_replica_summary yard_replica_summarise(yard_replica *replica)
{
    pthread_mutex_lock(&replica->lock);
    yard_replica_summary summary = {replica->last, replica->world_count, replica->limits};
    pthread_mutex_unlock(&replica->lock);
    return summary;
}
