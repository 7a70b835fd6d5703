/* A partition's state as bytes: a checkpoint in Redis, or a file of saved worlds.
 *
 * "PATHYARD", the format's number, and one zstd frame with a checksum. The frame holds a length,
 * that many bytes of JSON (the limits, worlds and tokens) and an archive of the worlds' cells.
 * The two numbers are little-endian and 32 bits wide.
 *
 * Formats 1, 2 and 4 are those of the archive, and 1 is only read. Format 3 has the content of
 * format 2 (or 1), and marks a partition above feature level 1: workers of level 1 do not look at a
 * checkpoint's level, and must not load it. The lowest format that will do is written. */
#pragma once
#include "maps/world/archive/archive.h"
#include "workers/replica/replica.h"

enum {
    YARD_NEWEST_CHECKPOINT_FORMAT = 4,
    YARD_MAX_UNPACKED_BYTES = 1 << 30, /* of a file that is restored by one edit */
};

/* A zeroed one is empty. */
typedef struct {
    yard_id at;
    uint64_t entry_bytes; /* the replica's settled_bytes */
    yard_limits limits;
    yard_world_list worlds;
    yard_tokens tokens;
} yard_checkpoint;

void yard_checkpoint_clear(yard_checkpoint *checkpoint);

/* The replica's settled state; or the worlds that it has at `now_ms`, with no tokens or limits.
 * False if memory ran out. Only the replica's writer may call them. */
bool yard_checkpoint_take(const yard_replica *replica, yard_checkpoint *checkpoint);
bool yard_checkpoint_take_latest(const yard_replica *replica, uint64_t now_ms,
                                 yard_checkpoint *checkpoint);

/* Makes an empty replica the checkpoint's state. False if memory ran out. */
bool yard_checkpoint_install(yard_checkpoint *checkpoint, yard_replica *replica);

/* False if memory ran out. */
bool yard_checkpoint_encode(const yard_checkpoint *checkpoint, yard_archive *bytes);

/* Refuses only a header that names a format which this release does not read. */
bool yard_checkpoint_check_format(yard_bytes bytes, yard_fault *fault);

/* What the header says, or 0. */
uint64_t yard_checkpoint_unpacked_size(yard_bytes bytes);

/* Visits at least the name of every world that decoding could give, in far less time. False if it
 * cannot tell, or if `visit` returns false. */
bool yard_checkpoint_skim(yard_bytes bytes, bool (*visit)(void *context, yard_bytes name),
                          void *context);

/* Refuses one that would unpack to more than `max_bytes`. Clear it afterwards either way. */
bool yard_checkpoint_decode(yard_bytes bytes, size_t max_bytes, yard_checkpoint *checkpoint,
                            yard_fault *fault);
