#include "workers/replica/operations.h"

static yard_world current(const yard_edit *edit, const yard_name *name)
{
    return yard_replica_current(edit->replica, name->text, edit->entry->stream_id.ms);
}

/* A world that does not exist is at version 0-0. */
static bool check_version(const yard_edit *edit, const yard_name *name, yard_world world)
{
    char version[YARD_ID_TEXT_SIZE];
    return !edit->request->has_if_version ||
           yard_id_compare(edit->request->if_version, world.version) == 0 ||
           yard_refuse(edit->fault, YARD_VERSION_CONFLICT, "if_version: \"%s\" is at version %s",
                       name->text, yard_id_format(world.version, version));
}

static bool find_existing(const yard_edit *edit, const char *field, const yard_name *name,
                          yard_world *world)
{
    *world = current(edit, name);
    if (!world->snapshot)
        return yard_refuse(edit->fault, YARD_UNKNOWN_WORLD, "%s: there is no world \"%s\"", field,
                           name->text);
    return check_version(edit, name, *world);
}

bool yard_edit_check_room(yard_edit *edit, size_t more_worlds)
{
    yard_replica *replica = edit->replica;
    size_t max = (size_t)replica->limits.max_worlds;
    if (more_worlds == 0 || replica->world_count + more_worlds <= max)
        return true;
    if (!yard_replica_sweep(replica, edit->entry->stream_id))
        return yard_refuse_for_memory(edit->fault);
    return replica->world_count + more_worlds <= max ||
           yard_refuse(edit->fault, YARD_TOO_LARGE,
                       "world: the partition may have %zu worlds; delete some or raise max_worlds",
                       max);
}

static bool check_name_is_free(yard_edit *edit)
{
    if (!current(edit, &edit->request->world).snapshot)
        return yard_edit_check_room(edit, 1);
    return edit->request->replace ||
           yard_refuse(edit->fault, YARD_WORLD_EXISTS,
                       "world: \"%s\" exists; set replace to overwrite it",
                       edit->request->world.text);
}

/* Applies the changes and stores the result. Takes over the reference to its snapshot. */
static bool publish(yard_edit *edit, yard_world world)
{
    world.version = edit->entry->stream_id;
    world.is_replay = yard_edit_is_replay(edit);
    bool ok = yard_changes_apply(&edit->request->changes, &world.snapshot, edit->fault) &&
              (yard_replica_set_world(edit->replica, edit->request->world.text, world) ||
               yard_refuse_for_memory(edit->fault));
    yard_snapshot_release(world.snapshot);
    yard_add_string(edit->outcome, "world", edit->request->world.text);
    yard_add_id(edit->outcome, "version", world.version);
    return ok;
}

static bool check_data(const yard_edit *edit)
{
    yard_bytes data = edit->entry->data;
    size_t cells = (size_t)edit->request->bounds.width * (size_t)edit->request->bounds.height;
    if ((data.at != NULL) == edit->request->has_fill)
        return yard_refuse(edit->fault, YARD_BAD_REQUEST,
                           "data: give either the entry's data or the body's fill");
    return !data.at || data.size == cells ||
           yard_refuse(edit->fault, YARD_BAD_REQUEST,
                       "data: %zu bytes, but width and height make %zu cells", data.size, cells);
}

bool yard_world_create(yard_edit *edit)
{
    if (!check_data(edit) ||
        !check_version(edit, &edit->request->world, current(edit, &edit->request->world)) ||
        !check_name_is_free(edit))
        return false;
    yard_snapshot *snapshot;
    if (yard_snapshot_create(edit->request->bounds, edit->request->grid,
                             (const uint8_t *)edit->entry->data.at, edit->request->fill,
                             &snapshot) != YARD_OK)
        return yard_refuse_for_memory(edit->fault);
    bool is_configured =
        !edit->entry->client.at && yard_bytes_are(edit->entry->id, YARD_CONFIGURED_ID);
    return publish(edit, (yard_world){snapshot, .ttl_ms = (uint64_t)edit->request->ttl_ms,
                                      .ends_loss = !is_configured});
}

bool yard_world_fork(yard_edit *edit)
{
    yard_world parent;
    if (!find_existing(edit, "from", &edit->request->from, &parent) || !check_name_is_free(edit))
        return false;
    yard_snapshot *snapshot;
    if (yard_snapshot_fork(parent.snapshot, &snapshot) != YARD_OK)
        return yard_refuse_for_memory(edit->fault);
    return publish(edit, (yard_world){snapshot, .ttl_ms = (uint64_t)edit->request->ttl_ms,
                                      .ends_loss = true,
                                      .parent = yard_name_hash(edit->request->from.text)});
}

bool yard_world_edit(yard_edit *edit)
{
    yard_world world;
    return find_existing(edit, "world", &edit->request->world, &world) &&
           publish(edit, (yard_world){yard_snapshot_retain(world.snapshot), .ttl_ms = world.ttl_ms,
                                      .ends_loss = edit->request->accept_loss});
}

bool yard_world_delete(yard_edit *edit)
{
    yard_world world;
    return find_existing(edit, "world", &edit->request->world, &world) &&
           publish(edit, (yard_world){0});
}
