/* The worlds that `stress` works on: a fork for each shard, so that a user's world is only read.
 * They have a TTL, in case the run is killed. */
#pragma once
#include "maps/base/geometry.h"
#include "queue/member.h"
#include "service/cli/commands/stress/plan.h"
#include "service/cli/session.h"
#include "workers/protocol/json.h"

enum { YARD_ARENA_SPOTS = 4096 };

typedef struct {
    yard_token run;     /* makes its worlds' names unique */
    size_t world_count; /* that exist: first the one that is forked, then the shards' */
    yard_rect bounds;
    yard_cell spots[YARD_ARENA_SPOTS]; /* free cells, for queries' ends */
} yard_arena;

/* False after complaining. Close it either way. */
bool yard_arena_open(yard_arena *arena, yard_session *session, const yard_stress_plan *plan);

/* Deletes the worlds. False after complaining. */
bool yard_arena_close(yard_arena *arena, yard_session *session);

yard_name yard_arena_shard_world(const yard_arena *arena, size_t shard);

/* Free or not. */
yard_cell yard_arena_any_cell(const yard_arena *arena, uint64_t *random);
