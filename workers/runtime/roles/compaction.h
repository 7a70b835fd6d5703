/* When the replicator writes a checkpoint, which frees the edits before it and the checkpoint that
 * it replaces.
 *
 * While Redis has room, a checkpoint that falls due is held in memory for some minutes before it is
 * written. So the log reaches further back than the history does, for `pathyard export`.
 *
 * The calls return false if the connection failed or the generation ended. */
#pragma once
#include "workers/replica/checkpoint.h"
#include "workers/runtime/partition.h"

/* Clear it for each generation, and set `role`. */
typedef struct {
    yard_role *role;
    uint64_t max_memory, used_memory; /* Redis's; the first is 0 for no limit */
    uint64_t applied_bytes;           /* of all the edits, at the last run */
    bool is_over_share;               /* the log has more than its share of Redis's memory */
    bool lacks_checkpoint;
    bool has_advanced_when_full;
    yard_id checkpoint;     /* the latest that it knows of */
    uint64_t checkpoint_ms; /* when that was written, or one was last tried; 0 for long ago */

    yard_checkpoint held; /* taken and not yet written; its `at` is 0-0 if there is none */
    bool held_ends_large; /* its last edit is too large to leave in the log */
} yard_compaction;

void yard_compaction_clear(yard_compaction *self);

/* About once a second. */
bool yard_compaction_observe(yard_compaction *self, const yard_server *server);

/* True if so many edits have come since the last run that the next should not wait its turn. */
bool yard_compaction_is_pressing(yard_compaction *self);

/* Settles old edits by the clock, and newer ones too if the log has outgrown its share of Redis's
 * memory (redis_shares.h). Then it writes a checkpoint if one is due. */
bool yard_compaction_run(yard_compaction *self);
