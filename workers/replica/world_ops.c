#include <inttypes.h>
#include <stdlib.h>

#include "workers/replica/operations.h"

#define LONGEST_TTL_MS (INT64_C(1) << 53)

static bool has(const yard_edit *edit, const char *field)
{
    return yard_json_at(&edit->body, field).value != NULL;
}

static bool read_side(yard_edit *edit, const char *field, int32_t *side)
{
    yard_json value = yard_json_at(&edit->body, field);
    int64_t max = edit->limits.max_side;
    if (json_number_value(value.value) > (double)max)
        return yard_json_refuse(value, YARD_TOO_LARGE, "over the limit of %" PRId64, max);
    return yard_json_small(value, 1, (int32_t)max, side);
}

static bool read_bounds(yard_edit *edit)
{
    yard_json value = yard_json_at(&edit->body, "origin");
    yard_cell origin = {0, 0};
    if (!read_side(edit, "width", &edit->bounds.width) ||
        !read_side(edit, "height", &edit->bounds.height) || !yard_json_cell(value, &origin))
        return false;
    edit->bounds.x = origin.x;
    edit->bounds.y = origin.y;
    return (llabs(origin.x) <= YARD_MAX_COORDINATE && llabs(origin.y) <= YARD_MAX_COORDINATE) ||
           yard_json_refuse(value, YARD_BAD_REQUEST, "expected coordinates within %d of 0",
                            YARD_MAX_COORDINATE);
}

bool yard_world_edit_read(yard_edit *edit)
{
    const yard_json *body = &edit->body;
    return yard_json_name(yard_json_at(body, "world"), &edit->world) &&
           yard_json_name(yard_json_at(body, "from"), &edit->from) &&
           yard_json_id(yard_json_at(body, "if_version"), &edit->if_version) &&
           yard_json_flag(yard_json_at(body, "replace"), &edit->replace) &&
           yard_json_flag(yard_json_at(body, "accept_loss"), &edit->accept_loss) &&
           yard_json_integer(yard_json_at(body, "ttl_ms"), 1, LONGEST_TTL_MS, &edit->ttl_ms) &&
           yard_json_integer(yard_json_at(body, "fill"), 0, UINT8_MAX, &edit->fill) &&
           yard_json_choice(yard_json_at(body, "grid"), YARD_GRID_NAMES, &edit->grid) &&
           read_bounds(edit) &&
           yard_changes_read(yard_json_at(body, "changes"), (size_t)edit->limits.max_changes,
                             &edit->changes);
}

static yard_world current(const yard_edit *edit, const yard_name *name)
{
    return yard_replica_current(edit->replica, name->text, edit->entry->stream_id.ms);
}

/* A world that does not exist is at version 0-0. */
static bool check_version(const yard_edit *edit, const yard_name *name, yard_world world)
{
    char version[YARD_ID_TEXT_SIZE];
    return !has(edit, "if_version") || yard_id_compare(edit->if_version, world.version) == 0 ||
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
    if (!current(edit, &edit->world).snapshot)
        return yard_edit_check_room(edit, 1);
    return edit->replace ||
           yard_refuse(edit->fault, YARD_WORLD_EXISTS,
                       "world: \"%s\" exists; set replace to overwrite it", edit->world.text);
}

/* Applies the changes and stores the result. Takes over the reference to its snapshot. */
static bool publish(yard_edit *edit, yard_world world)
{
    world.version = edit->entry->stream_id;
    world.is_replay = yard_edit_is_replay(edit);
    bool ok = yard_changes_apply(&edit->changes, &world.snapshot, edit->fault) &&
              (yard_replica_set_world(edit->replica, edit->world.text, world) ||
               yard_refuse_for_memory(edit->fault));
    yard_snapshot_release(world.snapshot);
    yard_put(edit->outcome, ",");
    yard_put_world(edit->outcome, edit->world.text, world.version);
    return ok;
}

static bool check_data(const yard_edit *edit)
{
    yard_bytes data = edit->entry->data;
    size_t cells = (size_t)edit->bounds.width * (size_t)edit->bounds.height;
    if ((data.at != NULL) == has(edit, "fill"))
        return yard_refuse(edit->fault, YARD_BAD_REQUEST,
                           "data: give either the entry's data or the body's fill");
    return !data.at || data.size == cells ||
           yard_refuse(edit->fault, YARD_BAD_REQUEST,
                       "data: %zu bytes, but width and height make %zu cells", data.size, cells);
}

bool yard_world_create(yard_edit *edit)
{
    if (!check_data(edit) || !check_version(edit, &edit->world, current(edit, &edit->world)) ||
        !check_name_is_free(edit))
        return false;
    yard_snapshot *snapshot;
    if (yard_snapshot_create(edit->bounds, (yard_grid)edit->grid,
                             (const uint8_t *)edit->entry->data.at, (uint8_t)edit->fill,
                             &snapshot) != YARD_OK)
        return yard_refuse_for_memory(edit->fault);
    bool is_configured =
        !edit->entry->client.at && yard_bytes_are(edit->entry->id, YARD_CONFIGURED_ID);
    return publish(edit, (yard_world){snapshot, .ttl_ms = (uint64_t)edit->ttl_ms,
                                      .ends_loss = !is_configured});
}

bool yard_world_fork(yard_edit *edit)
{
    yard_world parent;
    if (!find_existing(edit, "from", &edit->from, &parent) || !check_name_is_free(edit))
        return false;
    yard_snapshot *snapshot;
    if (yard_snapshot_fork(parent.snapshot, &snapshot) != YARD_OK)
        return yard_refuse_for_memory(edit->fault);
    return publish(edit, (yard_world){snapshot, .ttl_ms = (uint64_t)edit->ttl_ms, .ends_loss = true,
                                      .parent = yard_name_hash(edit->from.text)});
}

bool yard_world_change(yard_edit *edit)
{
    yard_world world;
    return find_existing(edit, "world", &edit->world, &world) &&
           publish(edit, (yard_world){yard_snapshot_retain(world.snapshot), .ttl_ms = world.ttl_ms,
                                      .ends_loss = edit->accept_loss});
}

bool yard_world_delete(yard_edit *edit)
{
    yard_world world;
    return find_existing(edit, "world", &edit->world, &world) && publish(edit, (yard_world){0});
}
