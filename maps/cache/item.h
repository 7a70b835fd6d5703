/* An item of the cache, and how the structures of its depth are made. */
#pragma once
#include "maps/base/lru.h"
#include "maps/cache/nav_data_internal.h"
#include "maps/hierarchy/build.h"

enum { YARD_HINT_SLOTS = 1 << 15 };

typedef struct {
    yard_lru_item item; /* its parent is the data of a depth below */
    yard_nav_data data;
    yard_cache *cache;
    yard_hash rules;
    yard_snapshot *snapshot;     /* the first that was seen with this content */
    const yard_feature *profile; /* that snapshot's */
    size_t terrain_tiles;        /* that only this item may be keeping alive */
    yard_node_list tables;       /* all that a remnant has, beside its cache */
    bool is_shared;              /* more than one world has had these cells */
    bool is_transient;           /* every spec that has opened it said so */
} yard_cached_nav;

struct yard_cache {
    yard_lru lru;
    const yard_kernels *kernels;
    unsigned build_threads;
    /* The key of the latest item of each line: the snapshots that one world goes through as it is
     * edited. A slot that is stale or taken over is harmless. */
    yard_hash hints[YARD_NAV_DEPTHS][YARD_HINT_SLOTS];
    yard_hash stopped[YARD_NAV_DEPTHS][YARD_HINT_SLOTS]; /* likewise, of a build that was stopped */
};

/* Of data that yard_nav_open gave. */
static inline yard_cached_nav *yard_owner_of(const yard_nav_data *data)
{
    return (yard_cached_nav *)(void *)((char *)data - offsetof(yard_cached_nav, data));
}

static inline yard_cached_nav *yard_parent_of(const yard_cached_nav *cached)
{
    return (yard_cached_nav *)cached->item.parent;
}

/* Adds the structures of its own depth, not yet built, to those of its parent. False if memory ran
 * out. */
bool yard_cached_nav_create(yard_cached_nav *fresh, yard_nav_spec spec,
                            const yard_cached_nav *base);

/* Begins or resumes their build. False if it was stopped or memory ran out. */
bool yard_cached_nav_build(yard_cached_nav *fresh, const yard_cached_nav *base, yard_stop stop);

/* Frees what its own depth added, even if that is only partly built. */
void yard_cached_nav_release(yard_cached_nav *gone);
