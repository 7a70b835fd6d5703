/* Reading a replica: worlds by name and version, and lists of them. */
#include <stdio.h>
#include <stdlib.h>

#include "workers/replica/history.h"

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

static bool refuse_gone(yard_fault *fault)
{
    return yard_refuse(fault, YARD_VERSION_GONE,
                       "version: older than the history; fork a world to keep a version of it");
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
        return is_old ? refuse_gone(fault) : refuse_unknown(name, fault);
    }
    uint64_t ended_ms = yard_world_expiry(&version->world);
    if (ended_ms < replica->settled.ms) /* a checkpoint would not have it */
        return refuse_gone(fault);
    if (version->newer && version->newer->world.version.ms < ended_ms)
        ended_ms = version->newer->world.version.ms;
    *world = version->world;
    return !yard_is_past_history(replica, ended_ms, now_ms) || refuse_gone(fault);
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

/* Keeps the list in order and no longer than `max`; it has room for one more. */
static void insert_in_order(yard_world_list *worlds, size_t max, const yard_lineage *lineage)
{
    size_t place = worlds->count;
    for (; place > 0 && strcmp(worlds->items[place - 1].name.text, lineage->name) > 0; place--)
        worlds->items[place] = worlds->items[place - 1];
    if (place < max)
        worlds->items[place] = named(lineage, lineage->newest);
    worlds->count += worlds->count < max;
}

bool yard_replica_list(yard_replica *replica, const char *prefix, const char *after, size_t max,
                       uint64_t now_ms, yard_world_list *worlds)
{
    if (!YARD_RESERVE(*worlds, max + 1))
        return false;
    size_t prefix_length = strlen(prefix);
    pthread_mutex_lock(&replica->lock);
    for (const yard_lineage *lineage = yard_index_next(&replica->lineages, NULL); lineage;
         lineage = yard_index_next(&replica->lineages, &lineage->entry))
        if (strncmp(lineage->name, prefix, prefix_length) == 0 &&
            strcmp(lineage->name, after) > 0 && yard_world_exists(&lineage->newest->world, now_ms))
            insert_in_order(worlds, max, lineage);
    for (size_t i = 0; i < worlds->count; i++)
        yard_snapshot_retain(worlds->items[i].world.snapshot);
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
