/* Hash consing for derived structures. An interned node is immutable, counted by reference and
 * named by a hash of what it was built from, so equal nodes are built once however many worlds have
 * them. Every call is safe from any thread. */
#pragma once
#include <pthread.h>
#include <stdatomic.h>

#include "maps/base/index.h"

/* Nodes of different kinds never share a key, even when built from the same input. */
typedef enum {
    YARD_INTERNED_NAV_TILE,
    YARD_INTERNED_COMPONENT_TREE,
    YARD_INTERNED_JUMP_SHAPE,
    YARD_INTERNED_JUMP_TILE,
    YARD_INTERNED_JUMP_TREE,
    YARD_INTERNED_LEAF,
    YARD_INTERNED_LEAF_TABLE,
    YARD_INTERNED_LEAF_FIELDS,
    YARD_INTERNED_TABLE,
    YARD_INTERNED_CLUSTER,
    YARD_INTERNED_WAY_FLOW_TILE,
    YARD_INTERNED_COST_FLOW_TILE,
    YARD_INTERNED_LINK_TABLE,
    YARD_INTERNED_NEAR_WALKS,
    YARD_INTERNED_LIST,
    YARD_INTERNED_RAMP_PORTALS,
    YARD_INTERNED_COLUMN,
} yard_interned_kind;

/* The first member of every node. */
typedef struct {
    yard_index_entry entry;
    atomic_uint references;
    size_t bytes;
    const void *held[3]; /* nodes released with this one; NULL for none */
} yard_interned;

/* It is part of a yard_lru, which sets it up and takes it down. */
typedef struct {
    pthread_mutex_t lock;
    yard_index index;
    atomic_size_t bytes;
} yard_interner;

yard_hash yard_interned_key(yard_interned_kind kind, yard_hash input);

/* A new reference to the node with this key, or NULL. */
const void *yard_interned_find(yard_interner *interner, yard_hash key);

/* The same for many keys, whose cache misses then overlap. */
void yard_interned_find_all(yard_interner *interner, const yard_hash *keys, size_t count,
                            const void **found);

/* Starts loading what finding each of these nodes will read. The caller has references to them. */
void yard_interned_prefetch(yard_interner *interner, const void *const *nodes, size_t count);

/* Starts loading what publishing a node with this key will read. */
void yard_interned_expect(yard_interner *interner, yard_hash key);

/* An unpublished node of `bytes` in all, with only its header set. NULL if memory ran out. */
void *yard_interned_allocate(yard_hash key, size_t bytes);

/* Returns a reference to the node, or to an equal one that another thread published first. */
const void *yard_interned_publish(yard_interner *interner, void *node);

/* A reference to a node that keeps one or more others alive, for a node that has too many to hold.
 * NULL if memory ran out. */
const void *yard_interned_hold_all(yard_interner *interner, const void *const *nodes, size_t count);

/* Both accept NULL. Releasing a large tree may suspend the thread, so hold no lock. */
const void *yard_interned_retain(const void *node);
void yard_interned_release(yard_interner *interner, const void *node);

static inline yard_hash yard_interned_name(const void *node)
{
    return ((const yard_interned *)node)->entry.key;
}

/* Whether it has a reference beside the caller's. Only a hint, since other threads may change that.
 */
static inline bool yard_interned_is_shared(const void *node)
{
    return atomic_load_explicit(&((const yard_interned *)node)->references, memory_order_relaxed) >
           1;
}
