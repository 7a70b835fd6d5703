/* Saving a partition's worlds, or one of them, straight from Redis and with no worker. */
#pragma once
#include "maps/world/archive/archive.h"
#include "queue/connection.h"
#include "workers/protocol/json.h"
#include "workers/runtime/base/log.h"

typedef struct {
    yard_archive file; /* the caller frees its items */
    size_t world_count;
    size_t loss_count;    /* of worlds that have lost edits, or have been lost whole */
    yard_name lost_world; /* one of those */
    yard_id version;      /* of an exported world */
} yard_saved;

/* Sets `file` to the worlds as they are now, as `partition.restore` takes them. It fails for a
 * partition that has none, with the cause in `why`, and writes nothing to Redis. */
bool yard_save_partition(yard_connection *connection, const char *partition,
                         const yard_logger *logger, yard_saved *saved, const char **why);

/* Sets `file` to one world (workers/replica/export.h), as it is now or as it was at the stream ID
 * `at`. The edits are replayed from the checkpoint, so the workers' history sets no limit. */
bool yard_save_world(yard_connection *connection, const char *partition, const yard_logger *logger,
                     const char *name, const yard_id *at, yard_saved *saved, yard_fault *fault);
