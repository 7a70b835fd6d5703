/* A partition's state as bytes: a checkpoint in Redis, or a file of saved worlds.
 *
 * "PATHYARD", the format's number, and one zstd frame with a checksum. The frame holds a length,
 * that many bytes of JSON (the limits, worlds and tokens) and an archive of the worlds' cells.
 * The two numbers are little-endian and 32 bits wide. The format is that of the archive. */
#pragma once
#include "maps/archive/archive.h"
#include "workers/replica/replica.h"

enum { YARD_NEWEST_CHECKPOINT_FORMAT = 2 };

/* A zeroed one is empty. */
typedef struct {
    yard_id at;
    uint64_t entry_bytes; /* the replica's settled_bytes */
    yard_limits limits;
    yard_world_list worlds;
    yard_tokens tokens;
} yard_checkpoint;

void yard_checkpoint_clear(yard_checkpoint *checkpoint);

/* The replica's settled state; or the worlds that it has at `now_ms`, and no tokens.
 * False if memory ran out. Only the replica's writer may call them. */
bool yard_checkpoint_take(const yard_replica *replica, yard_checkpoint *checkpoint);
bool yard_checkpoint_take_latest(const yard_replica *replica, uint64_t now_ms,
                                 yard_checkpoint *checkpoint);

/* Makes an empty replica the checkpoint's state. False if memory ran out. */
bool yard_checkpoint_install(yard_checkpoint *checkpoint, yard_replica *replica);

/* False if memory ran out. */
bool yard_checkpoint_encode(const yard_checkpoint *checkpoint, yard_archive *bytes);

/* Refuses one that would unpack to more than `most_bytes`. Clear it afterwards either way. */
bool yard_checkpoint_decode(yard_bytes bytes, size_t most_bytes, yard_checkpoint *checkpoint,
                            yard_fault *fault);
