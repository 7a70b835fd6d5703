#include "workers/runtime/sync/save.h"

#include "workers/replica/checkpoint.h"
#include "workers/replica/losses.h"
#include "workers/runtime/sync/replica_load.h"

/* Loading starts again if a worker trims the edits meanwhile. */
enum { ATTEMPTS = 3 };

bool yard_save_partition(yard_connection *connection, const char *partition,
                         const yard_logger *logger, yard_saved *saved, const char **why)
{
    yard_replica_sync replica_sync;
    yard_replica_sync_init(&replica_sync, partition, logger, NULL);
    bool is_loaded = false;
    for (int attempt = 0; !is_loaded && !replica_sync.halted && attempt < ATTEMPTS; attempt++) {
        yard_connection_close(connection);
        is_loaded =
            yard_replica_sync_attach(&replica_sync, &(yard_attachment){.connection = connection});
    }
    uint64_t now_us = 0;
    is_loaded = is_loaded && yard_connection_time(connection, &now_us);
    yard_checkpoint state = {0};
    bool is_taken =
        is_loaded && yard_checkpoint_take_latest(&replica_sync.replica, now_us / 1000, &state);
    bool ok = is_taken && state.worlds.count > 0 && yard_checkpoint_encode(&state, &saved->file);
    if (is_taken && state.worlds.count == 0)
        *why = "it has no worlds; check --partition and --redis";
    else if (is_loaded)
        *why = "out of memory";
    else
        *why = yard_connection_is_open(connection) ? "it could not be loaded"
                                                   : yard_connection_error(connection);
    saved->world_count = state.worlds.count;
    saved->loss_count = yard_losses_count_open(&replica_sync.replica, &saved->lost_world);
    yard_checkpoint_clear(&state);
    yard_replica_sync_destroy(&replica_sync);
    return ok;
}
