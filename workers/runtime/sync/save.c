#include "workers/runtime/sync/save.h"

#include <stdio.h>

#include "workers/replica/export.h"
#include "workers/replica/losses.h"
#include "workers/runtime/sync/replica_load.h"

/* Loading starts again if a worker trims the edits meanwhile. */
enum { ATTEMPTS = 3 };

/* Sets *now_ms by Redis's clock. */
static bool load(yard_replica_sync *replica_sync, yard_connection *connection, uint64_t *now_ms)
{
    bool is_loaded = false;
    for (int attempt = 0; !is_loaded && !replica_sync->halted && attempt < ATTEMPTS; attempt++) {
        yard_connection_close(connection);
        is_loaded =
            yard_replica_sync_attach(replica_sync, &(yard_attachment){.connection = connection});
    }
    uint64_t now_us = 0;
    is_loaded = is_loaded && yard_connection_time(connection, &now_us);
    *now_ms = now_us / 1000;
    return is_loaded;
}

static const char *why_not_loaded(yard_connection *connection)
{
    return yard_connection_is_open(connection) ? "it could not be loaded"
                                               : yard_connection_error(connection);
}

bool yard_save_partition(yard_connection *connection, const char *partition,
                         const yard_logger *logger, yard_saved *saved, const char **why)
{
    yard_replica_sync replica_sync;
    yard_replica_sync_init(&replica_sync, partition, logger, NULL);
    uint64_t now_ms;
    bool is_loaded = load(&replica_sync, connection, &now_ms);
    yard_checkpoint state = {0};
    bool is_taken = is_loaded && yard_checkpoint_take_latest(&replica_sync.replica, now_ms, &state);
    bool ok = is_taken && state.worlds.count > 0 && yard_checkpoint_encode(&state, &saved->file);
    if (is_taken && state.worlds.count == 0)
        *why = "it has no worlds; check --partition and --redis";
    else if (is_loaded)
        *why = "out of memory";
    else
        *why = why_not_loaded(connection);
    saved->world_count = state.worlds.count;
    saved->loss_count = yard_losses_count_open(&replica_sync.replica, &saved->lost_world);
    yard_checkpoint_clear(&state);
    yard_replica_sync_destroy(&replica_sync);
    return ok;
}

/* The replica has no edit after `at`, unless its checkpoint does. A world that is there with an
 * earlier version has not changed since. */
static bool find_as_of(const yard_replica *replica, const char *name, yard_id at, yard_world *world,
                       yard_fault *fault)
{
    char text[YARD_ID_TEXT_SIZE];
    *world = yard_replica_current(replica, name, at.ms);
    if (world->snapshot && yard_id_compare(world->version, at) <= 0)
        return true;
    if (yard_id_compare(replica->last, at) <= 0)
        return yard_refuse(fault, YARD_UNKNOWN_WORLD,
                           "there was no such world at %s; check the name, --version and "
                           "--partition",
                           yard_id_format(at, text));
    if (!world->snapshot)
        return yard_refuse(fault, YARD_VERSION_GONE,
                           "Redis has the edits after %s, and there was no such world then; check "
                           "the name, or give a later --version",
                           yard_id_format(replica->last, text));
    return yard_refuse(fault, YARD_VERSION_GONE,
                       "Redis no longer has the edits for that version; the oldest that it can "
                       "rebuild is --version %s. Raise history_ms by partition.configure to keep "
                       "versions longer",
                       yard_id_format(world->version, text));
}

static bool check_not_ahead(const yard_replica *replica, yard_connection *connection, yard_id at,
                            yard_fault *fault)
{
    yard_id end = replica->last;
    if (yard_id_compare(at, end) > 0 && !yard_edits_find_end(connection, &end))
        return yard_refuse(fault, YARD_FAILED, "%s", yard_connection_error(connection));
    return yard_id_compare(at, end) <= 0 ||
           yard_refuse(fault, YARD_VERSION_LOST,
                       "--version is later than the partition's last edit; check --partition and "
                       "--redis");
}

static bool export_loaded(yard_replica *replica, const char *name, const yard_id *at,
                          uint64_t now_ms, yard_saved *saved, yard_fault *fault)
{
    yard_named_world found = {.world = yard_replica_current(replica, name, now_ms)};
    snprintf(found.name.text, sizeof found.name.text, "%s", name);
    if (at && !find_as_of(replica, name, *at, &found.world, fault))
        return false;
    if (!found.world.snapshot)
        return yard_refuse(fault, YARD_UNKNOWN_WORLD,
                           "there is no such world; check --partition, or give a --version from "
                           "before it was deleted");
    const yard_entry job = {.stream_id = {now_ms, 0}, .client = yard_bytes_of("")};
    saved->loss_count = !at && !yard_replica_check_edits(replica, name, &job, (yard_id){0}, fault);
    saved->lost_world = found.name;
    saved->world_count = 1;
    saved->version = found.world.version;
    return yard_export_encode(&found, &saved->file) || yard_refuse_for_memory(fault);
}

bool yard_save_world(yard_connection *connection, const char *partition, const yard_logger *logger,
                     const char *name, const yard_id *at, yard_saved *saved, yard_fault *fault)
{
    yard_replica_sync replica_sync;
    yard_replica_sync_init(&replica_sync, partition, logger, NULL);
    replica_sync.until = at;
    uint64_t now_ms;
    bool ok = (load(&replica_sync, connection, &now_ms) ||
               yard_refuse(fault, YARD_FAILED, "%s", why_not_loaded(connection))) &&
              (!at || check_not_ahead(&replica_sync.replica, connection, *at, fault)) &&
              export_loaded(&replica_sync.replica, name, at, now_ms, saved, fault);
    yard_replica_sync_destroy(&replica_sync);
    return ok;
}
