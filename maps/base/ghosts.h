/* A cache's ghost list: the names of what it lately evicted for lack of room. Building one of those
 * again is a rebuild, which tells a cache that thrashes from one that is only full. A slot holds
 * the latest name that hashes to it, so a few rebuilds are missed. A zeroed list is empty. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

enum { YARD_GHOST_BITS = 14, YARD_GHOST_SECONDS = 120 };

typedef struct {
    uint64_t count, time_us;
} yard_rebuilds;

typedef struct {
    uint32_t tag, until_s;
    uint32_t used_at; /* by the cache's count of uses */
} yard_ghost;

typedef struct {
    yard_rebuilds rebuilds; /* since creation */
    yard_ghost slots[1 << YARD_GHOST_BITS];
} yard_ghosts;

/* An item has two names: its key, and a lineage that all versions of it share, or 0 for none. */
void yard_ghosts_note_eviction(yard_ghosts *ghosts, uint64_t key, uint64_t lineage,
                               uint32_t used_at);

/* True if it was a rebuild; *used_at is then the last use before the eviction. */
bool yard_ghosts_note_build(yard_ghosts *ghosts, uint64_t key, uint64_t lineage, uint64_t took_us,
                            uint32_t *used_at);
