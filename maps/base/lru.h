/* A single-flight cache with least-recently-used eviction. The first thread to ask for a key builds
 * its item, outside the lock, while any others wait. An item is pinned while it is in use, and is
 * then never evicted, so pinned items alone can exceed the budget.
 *
 * Two rules amend the order of eviction:
 * - As in GreedyDual, an item that costs much to get back for its size stays for longer: until the
 *   ordinary items have turned over YARD_COSTLY_CREDIT times since its last use.
 * - As in LIRS, a rebuilt item displaces none that was used since its own previous use. It is on
 *   probation, and goes first unless it is used again. Otherwise, items that are used in turn and
 *   do not all fit would each be evicted just before their use. */
#pragma once
#include <sys/queue.h>

#include "maps/base/ghosts.h"
#include "maps/base/interner.h"
#include "maps/base/status.h"
#include "maps/base/stop.h"

enum { YARD_COSTLY_CREDIT = 16 };

/* The queues of unpinned items. The first two are emptied first. */
typedef enum {
    YARD_IDLE_OBSOLETE,
    YARD_IDLE_UNPROVEN, /* not used, or on probation */
    YARD_IDLE_ORDINARY,
    YARD_IDLE_COSTLY,
    YARD_IDLE_QUEUES,
} yard_idle_queue;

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
    bool is_costly;       /* its owner may set this while it is pinned, */
    bool is_on_probation; /* and clear this */
    bool is_remnant;      /* see yard_lru_add_remnant */
    unsigned pins;
    uint32_t used_at; /* by `uses` */
    yard_idle_queue queue;
    uint64_t kept_until; /* by `turnovers` */
    TAILQ_ENTRY(yard_lru_item) in_idle;
} yard_lru_item;

typedef struct {
    size_t item_size;
    void (*release)(void *item); /* what it holds, even if its build failed; with no lock */
    bool keeps_latest; /* or an item that is larger than the budget would be built for every use */
    size_t budget_bytes;

    pthread_mutex_t lock;
    pthread_cond_t built;
    yard_interner interner; /* what items share; its bytes count against the budget too */
    yard_index items;
    TAILQ_HEAD(, yard_lru_item) idle[YARD_IDLE_QUEUES]; /* the next to go first */
    const yard_lru_item *latest; /* the one that was used last, while it is idle */
    uint32_t uses;               /* it wraps */
    uint64_t turnovers;          /* GreedyDual's inflation value */
    size_t item_bytes, remnants;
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

/* Evicts idle items until `bytes` are freed. False if there were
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

/* Adds an idle, costly item for what is worth keeping of an evicted one. It counts as no build and
 * no eviction. The caller fills in all that follows the first member before it unlocks. NULL if the
 * key is taken or memory ran out. */
yard_lru_item *yard_lru_add_remnant(yard_lru *lru, yard_hash key, size_t bytes);

/* Makes a built item obsolete. */
void yard_lru_discard(yard_lru *lru, yard_lru_item *item);

void yard_lru_pin(yard_lru *lru, yard_lru_item *item);

/* An item that was not used is the next to be evicted. */
void yard_lru_unpin(yard_lru *lru, yard_lru_item *item, bool was_used);
