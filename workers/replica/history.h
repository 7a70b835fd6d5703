/* How a replica keeps versions, for its own files. */
#pragma once
#include "workers/replica/directory.h"
#include "workers/replica/replica.h"

yard_lineage *yard_lineage_named(const yard_replica *replica, const char *name);

/* The last moment at which it exists, unless an edit renews it. */
static inline uint64_t yard_world_expiry(const yard_world *world)
{
    uint64_t expiry;
    bool lasts =
        !world->ttl_ms || __builtin_add_overflow(world->version.ms, world->ttl_ms, &expiry);
    return lasts ? UINT64_MAX : expiry;
}

static inline bool yard_world_exists(const yard_world *world, uint64_t now_ms)
{
    return world->snapshot && now_ms <= yard_world_expiry(world);
}

/* From losses.c, with the lock. The first takes a new version into account, and is false if memory
 * ran out. The second says whether a job on a world that exists must be told of a loss. */
bool yard_losses_follow(yard_replica *replica, const yard_event *version);
bool yard_losses_tell(yard_replica *replica, const char *name, yard_bytes client, yard_id after);

static inline bool yard_is_past_history(const yard_replica *replica, uint64_t then_ms,
                                        uint64_t now_ms)
{
    return now_ms > then_ms && now_ms - then_ms > (uint64_t)replica->limits.history_ms;
}
