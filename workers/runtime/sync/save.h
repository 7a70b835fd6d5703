/* Saving a partition's worlds, straight from Redis and with no worker. */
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
} yard_saved;

/* Sets `file` to the worlds as they are now, as `partition.restore` takes them. It fails for a
 * partition that has none, with the cause in `why`, and writes nothing to Redis. */
bool yard_save_partition(yard_connection *connection, const char *partition,
                         const yard_logger *logger, yard_saved *saved, const char **why);
