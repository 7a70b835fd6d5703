/* Syncs the embedded Redis's append-only file (AOF) from outside, so that edits can wait for the
 * disk while Redis, and so jobs, do not. Redis 7.0 has no WAITAOF.
 *
 * The AOF is a folder: a base file, numbered increments of which Redis appends to the last, and a
 * manifest that lists them. Redis syncs a base file and a manifest before it relies on them. */
#pragma once
#include <limits.h>

#include "maps/base/hash.h"
#include "queue/url.h"

/* In the data folder, beside the socket. The lock tells an embedded Redis from any other. */
#define YARD_EMBEDDED_LOCK "lock"
#define YARD_AOF_FOLDER "appendonlydir"

/* In the AOF's folder: "INCREMENT BYTES", a position up to which the AOF is known to be synced.
 * Nothing waits for this file to reach the disk, so the true position may be later. */
#define YARD_AOF_SYNCED "synced"

typedef struct {
    uint64_t increment, bytes;
} yard_aof_position;

/* For one thread, but any may call yard_aof_open. */
typedef struct {
    char socket[PATH_MAX];
    yard_hash listing; /* of the folder when it was last synced */
    yard_aof_position synced;
} yard_aof;

/* False if the URL is not a unix socket's, and so cannot be an embedded Redis's. */
bool yard_aof_init(yard_aof *aof, const yard_url *url);

/* Opens the AOF's folder. -1 with errno ENOENT if the socket is not that of an embedded Redis that
 * keeps its data. */
int yard_aof_open(const yard_aof *aof);

/* Returns once all that Redis had written is on disk. False with errno set. */
bool yard_aof_sync(yard_aof *aof, int folder);

/* Syncs a file or a folder, which is named as for openat. False with errno set. */
bool yard_sync_path(int folder, const char *name);
