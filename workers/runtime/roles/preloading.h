/* Keeps the worlds of a worker's settings in its partition, and true to their files.
 *
 * A changed file replaces its world. If the world had been edited, it is first forked to another
 * name, and the game is told of the loss. A file that was replaced does not come back while a live
 * worker has the newer one, so workers with different files do not undo each other. A file that
 * workers of level 1 could not read waits until they have gone.
 *
 * The calls return false if the connection failed, the generation ended or the replica sync halted.
 */
#pragma once
#include "workers/runtime/partition.h"

typedef struct {
    yard_role *role;
    struct yard_preloaded *worlds; /* of this partition */
    size_t count;
    uint64_t next_look_ms;
} yard_preloading;

/* False if memory ran out. Destroy it either way. */
bool yard_preloading_init(yard_preloading *self, yard_role *role);
void yard_preloading_destroy(yard_preloading *self);

/* At the start of each generation, before any job is taken. */
bool yard_preloading_begin(yard_preloading *self);

/* From time to time, for the files that had to give way or wait. */
bool yard_preloading_retry(yard_preloading *self);
