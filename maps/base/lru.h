/* A single-flight cache with least-recently-used eviction. The first thread to ask for a key builds
 * its item, outside the lock, while any others wait. An item is pinned while it is in use, and is
 * then never evicted, so pinned items alone can exceed the budget. */
#pragma once
#include <sys/queue.h>

#include "maps/base/ghosts.h"
#include "maps/base/interner.h"
#include "maps/base/status.h"
#include "maps/base/stop.h"

/* The first member of every item. */
typedef struct yard_lru_item {
    yard_index_entry entry;
    size_t bytes;                 /* beside its interned nodes; its builder sets this */
    struct yard_lru_item *parent; /* an item that it is built on and has a pin of, or NULL */
    uint64_t lineage;             /* see ghosts.h; its builder may set this */
    uint64_t changed_us;          /* when its build began, and then when it ended */
    bool is_built;
    bool is_obsolete; /* it goes as soon as it is unpinned, whatever the budget */
    bool has_failed;
    unsigned pins;
    TAILQ_ENTRY(yard_lru_item) in_idle;
} yard_lru_item;

typedef struct {
    size_t item_size;
    void (*release)(void *item); /* what the item holds, even if its build failed */
    bool keeps_latest; /* or an item that is larger than the budget would be built for every use */
    size_t budget_bytes;

    pthread_mutex_t lock;
    pthread_cond_t built;
    yard_interner interner; /* what items share; its bytes count against the budget too */
    yard_index items;
    TAILQ_HEAD(, yard_lru_item) idle; /* unpinned, the least recently used first */
    size_t item_bytes;
    uint64_t hits, builds, evictions;
    yard_ghosts ghosts;
} yard_lru;

/* Set the first four fields, and zero the rest, before this. */
void yard_lru_init(yard_lru *lru);

/* Every item must be unpinned first. */
void yard_lru_destroy(yard_lru *lru);

void yard_lru_lock(yard_lru *lru);
void yard_lru_unlock(yard_lru *lru);

/* Evicts what is obsolete or over the budget, and unlocks. */
void yard_lru_trim_and_unlock(yard_lru *lru);

void yard_lru_set_budget(yard_lru *lru, size_t budget_bytes);

/* Evicts idle items, the least recently used first, until `bytes` are freed. False if there were
 * none. */
bool yard_lru_evict(yard_lru *lru, size_t bytes);

/* The rest need the lock. */

static inline size_t yard_lru_bytes(const yard_lru *lru)
{
    return lru->item_bytes + lru->interner.bytes;
}

/* Pins the item with this key. If it is not built, it is new and zeroed, and the caller must build
 * it and call yard_lru_finish. A wait for another thread's build lets go of the lock, and ends with
 * YARD_STOPPED when `stop` says so. */
YARD_MUST_USE yard_status yard_lru_acquire(yard_lru *lru, yard_hash key, yard_stop stop,
                                           yard_lru_item **out);

/* Returns `status`. A failed item is unpinned. The failure may be the builder's own deadline, so a
 * thread that was waiting builds the item itself. */
yard_status yard_lru_finish(yard_lru *lru, yard_lru_item *item, yard_status status);

void yard_lru_pin(yard_lru *lru, yard_lru_item *item);

/* An item that was not used is the next to be evicted. */
void yard_lru_unpin(yard_lru *lru, yard_lru_item *item, bool was_used);
