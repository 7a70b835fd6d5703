#include "workers/replica/operations.h"

#include <inttypes.h>

#include "workers/replica/export.h"

enum { MAX_QUICK_CELLS = 1 << 20 }; /* of a new world */

/* Comes before a long step that has no stop check. */
static bool check_patience(const yard_edit *edit)
{
    return !edit->patience.is_short || yard_refuse(edit->fault, YARD_EXPIRED, "it would take long");
}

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

/* Refuses unless the partition may have this many more worlds. */
static bool check_room(yard_edit *edit, size_t more_worlds)
{
    yard_replica *replica = edit->replica;
    size_t max = (size_t)replica->limits.max_worlds;
    if (more_worlds == 0 || replica->world_count + more_worlds <= max)
        return true;
    if (edit->entry->stream_id.ms > replica->next_expiry_ms && !check_patience(edit))
        return false;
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
        return check_room(edit, 1);
    return edit->request->replace ||
           yard_refuse(edit->fault, YARD_WORLD_EXISTS,
                       "world: \"%s\" exists; set replace to overwrite it",
                       edit->request->world.text);
}

/* Makes it the world's version as of this edit. */
static bool store(yard_edit *edit, const yard_name *name, yard_world world)
{
    world.version = edit->entry->stream_id;
    world.is_replay = yard_bytes_begin_with(edit->entry->client, YARD_REPLAYING_CLIENT) &&
                      yard_bytes_begin_with(edit->entry->id, YARD_REPLAY_ID);
    return yard_replica_set_world(edit->replica, name->text, world) ||
           yard_refuse_for_memory(edit->fault);
}

/* Of a new world, on all its floors. */
static size_t cell_count(const yard_edit_request *request)
{
    return yard_rect_area(request->bounds) * (size_t)yard_max(request->floors, 1);
}

/* A new world's data is its terrain, its heights, and then what its changes take. */
static size_t terrain_bytes(const yard_edit_request *request)
{
    return request->has_fill ? 0 : cell_count(request);
}

/* With `fill` they may be left out, and are if any change takes data. */
static size_t height_bytes(const yard_edit *edit)
{
    const yard_edit_request *request = edit->request;
    const bool are_left_out =
        request->has_fill && (!edit->entry->data.at || request->changes.takes_data);
    return request->has_heights && !are_left_out ? cell_count(request) * YARD_HEIGHT_BYTES : 0;
}

/* How many of the first bytes of the entry's data make the new world, and are not its changes'. */
static size_t world_bytes(const yard_edit *edit)
{
    const yard_edit_request *request = edit->request;
    if (request->op == YARD_WORLD_IMPORT)
        return edit->entry->data.size;
    return request->op == YARD_WORLD_CREATE ? terrain_bytes(request) + height_bytes(edit) : 0;
}

/* Applies the changes and stores the result. Takes over the reference to its snapshot. */
static bool publish(yard_edit *edit, yard_world world)
{
    yard_changes changes = edit->request->changes;
    yard_bytes data = edit->entry->data;
    size_t skipped = world_bytes(edit);
    if (data.at)
        changes.data = (yard_bytes){data.at + skipped, data.size - skipped};
    bool ok =
        yard_changes_apply_until(&changes, edit->patience.stop, &world.snapshot, edit->fault) &&
        store(edit, &edit->request->world, world);
    yard_snapshot_release(world.snapshot);
    yard_add_string(edit->outcome, "world", edit->request->world.text);
    yard_add_id(edit->outcome, "version", edit->entry->stream_id);
    return ok;
}

static bool check_data(const yard_edit *edit)
{
    const yard_edit_request *request = edit->request;
    const yard_bytes data = edit->entry->data;
    const size_t size = world_bytes(edit);
    const bool takes_more = request->changes.takes_data;
    if (request->has_fill ? data.at && !takes_more && !request->has_heights : !data.at)
        return yard_refuse(edit->fault, YARD_BAD_REQUEST,
                           "data: give either the entry's data or the body's fill");
    return data.size == size || (data.size > size && takes_more) ||
           yard_refuse(edit->fault, YARD_BAD_REQUEST, "data: %zu bytes, but %s make %zu cells%s",
                       data.size,
                       request->floors > 1 ? "width, height and floors" : "width and height",
                       cell_count(request),
                       !request->has_heights ? ""
                       : request->has_fill   ? ", whose heights take 4 bytes each"
                                             : ", whose terrain and heights take 5 bytes each");
}

/* For a world that the entry's data makes anew. Takes over the reference. */
static bool publish_created(yard_edit *edit, yard_snapshot *snapshot)
{
    bool is_configured =
        !edit->entry->client.at && yard_bytes_are(edit->entry->id, YARD_CONFIGURED_ID);
    return publish(edit, (yard_world){snapshot, .ttl_ms = (uint64_t)edit->request->ttl_ms,
                                      .ends_loss = !is_configured});
}

static bool create_world(yard_edit *edit)
{
    if (cell_count(edit->request) > YARD_MAX_WORLD_CELLS)
        return yard_refuse(edit->fault, YARD_TOO_LARGE,
                           "floors: together they have over %" PRIu64 " cells",
                           YARD_MAX_WORLD_CELLS);
    if (!check_data(edit) ||
        !check_version(edit, &edit->request->world, current(edit, &edit->request->world)) ||
        !check_name_is_free(edit) ||
        (cell_count(edit->request) > MAX_QUICK_CELLS && !check_patience(edit)))
        return false;
    yard_snapshot *snapshot;
    const yard_edit_request *request = edit->request;
    const uint8_t *data = (const uint8_t *)edit->entry->data.at;
    const yard_up up = request->is_z_up ? YARD_UP_Z : YARD_UP_Y;
    const yard_world_spec spec = {.bounds = request->bounds,
                                  .grid = request->grid,
                                  .terrain = request->has_fill ? NULL : data,
                                  .fill = request->fill,
                                  .floors = request->floors,
                                  .frame = request->frame,
                                  .up = request->has_heights ? up : YARD_NO_HEIGHTS,
                                  .heights =
                                      height_bytes(edit) ? data + terrain_bytes(request) : NULL};
    if (yard_snapshot_create(spec, &snapshot) != YARD_OK)
        return yard_refuse_for_memory(edit->fault);
    return publish_created(edit, snapshot);
}

static bool check_saved_sides(const yard_edit *edit, const yard_named_world *saved)
{
    yard_rect bounds = yard_snapshot_bounds(saved->world.snapshot);
    int64_t max = edit->replica->limits.max_side;
    return yard_max(bounds.width, bounds.height) <= max ||
           yard_refuse(edit->fault, YARD_TOO_LARGE,
                       "data: \"%s\" has a side over the limit of %" PRId64, saved->name.text, max);
}

static bool import_world(yard_edit *edit)
{
    if (!check_version(edit, &edit->request->world, current(edit, &edit->request->world)) ||
        !check_name_is_free(edit) || !check_patience(edit))
        return false;
    yard_named_world exported;
    yard_fault cause;
    if (!yard_export_decode(edit->entry->data, &exported, &cause))
        return yard_refuse(edit->fault, cause.code, "data: %s", cause.message);
    if (check_saved_sides(edit, &exported))
        return publish_created(edit, exported.world.snapshot);
    yard_snapshot_release(exported.world.snapshot);
    return false;
}

static bool fork_world(yard_edit *edit)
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

static bool edit_world(yard_edit *edit)
{
    yard_world world;
    return find_existing(edit, "world", &edit->request->world, &world) &&
           publish(edit, (yard_world){yard_snapshot_retain(world.snapshot), .ttl_ms = world.ttl_ms,
                                      .ends_loss = edit->request->accept_loss});
}

static bool delete_world(yard_edit *edit)
{
    yard_world world;
    return find_existing(edit, "world", &edit->request->world, &world) &&
           publish(edit, (yard_world){0});
}

static bool configure_partition(yard_edit *edit)
{
    yard_add_id(edit->outcome, "version", edit->entry->stream_id);
    yard_add_limits(edit->outcome, &edit->request->limits);
    return yard_replica_set_limits(edit->replica, edit->entry->stream_id, &edit->request->limits) ||
           yard_refuse_for_memory(edit->fault);
}

static void add_restored(yard_edit *edit, size_t count)
{
    yard_add_id(edit->outcome, "version", edit->entry->stream_id);
    yard_add_integer(edit->outcome, "restored", (int64_t)count);
}

static bool check_restored(yard_edit *edit, const yard_world_list *worlds)
{
    const yard_replica *replica = edit->replica;
    size_t new_worlds = 0;
    for (size_t i = 0; i < worlds->count; i++) {
        const char *name = worlds->items[i].name.text;
        if (!check_saved_sides(edit, &worlds->items[i]))
            return false;
        if (!yard_replica_current(replica, name, edit->entry->stream_id.ms).snapshot)
            new_worlds++;
        else if (!edit->request->replace)
            return yard_refuse(edit->fault, YARD_WORLD_EXISTS,
                               "data: \"%s\" exists; set replace to overwrite it", name);
    }
    return check_room(edit, new_worlds);
}

static bool restore(yard_edit *edit, yard_bytes file, size_t max_unpacked)
{
    yard_checkpoint saved = {0};
    yard_fault cause;
    bool ok = yard_checkpoint_decode(file, max_unpacked, &saved, &cause)
                  ? check_restored(edit, &saved.worlds)
                  : yard_refuse(edit->fault, cause.code, "data: %s", cause.message);
    for (size_t i = 0; ok && i < saved.worlds.count; i++) {
        yard_named_world *listed = &saved.worlds.items[i];
        listed->world.ends_loss = true;
        ok = store(edit, &listed->name, listed->world);
    }
    add_restored(edit, saved.worlds.count);
    yard_checkpoint_clear(&saved);
    return ok;
}

static bool restore_partition(yard_edit *edit)
{
    if (!check_patience(edit))
        return false;
    if (!edit->request->upload.text[0])
        return restore(edit, edit->entry->data, YARD_MAX_UNPACKED_BYTES);
    yard_upload *upload =
        yard_uploads_append(&edit->replica->uploads, &edit->request->upload,
                            (size_t)edit->request->offset, edit->entry, edit->fault);
    if (!upload)
        return false;
    if (edit->request->more) {
        add_restored(edit, 0);
        return true;
    }
    bool ok = restore(edit, (yard_bytes){upload->bytes.items, upload->bytes.count},
                      (size_t)YARD_MAX_UPLOAD_BYTES);
    yard_upload_close(upload);
    return ok;
}

bool yard_edit_operate(yard_edit *edit)
{
    static bool (*const operations[])(yard_edit * edit) = {
        [YARD_WORLD_CREATE] = create_world,
        [YARD_WORLD_FORK] = fork_world,
        [YARD_WORLD_EDIT] = edit_world,
        [YARD_WORLD_DELETE] = delete_world,
        [YARD_PARTITION_CONFIGURE] = configure_partition,
        [YARD_PARTITION_RESTORE] = restore_partition,
        [YARD_WORLD_IMPORT] = import_world,
    };
    return operations[edit->request->op](edit);
}
