/* The store of derived structures. A part is immutable, counted by reference and named by a hash
 * of what it was built from, so equal parts are built once however many worlds have them.
 * Every call is safe from any thread. */
#pragma once
#include <pthread.h>
#include <stdatomic.h>

#include "maps/base/index.h"

/* Parts of different kinds never share a key, even when built from the same input. */
typedef enum {
    YARD_PART_NAV_TILE,
    YARD_PART_COMPONENT_TREE,
    YARD_PART_JUMP_SHAPE,
    YARD_PART_JUMP_TILE,
    YARD_PART_JUMP_HOOK,
    YARD_PART_LEAF,
    YARD_PART_TABLE,
    YARD_PART_CLUSTER,
    YARD_PART_WAY_SHEET,
    YARD_PART_COST_SHEET,
} yard_part_kind;

/* The first member of every part. */
typedef struct {
    yard_index_entry entry;
    atomic_uint references;
    size_t bytes;
    const void *held[3]; /* parts released with this one; NULL for none */
} yard_part;

typedef struct {
    pthread_mutex_t lock;
    yard_index index;
    atomic_size_t bytes;
} yard_parts;

void yard_parts_init(yard_parts *parts);

/* Every part must be released first. */
void yard_parts_destroy(yard_parts *parts);

yard_hash yard_part_key(yard_part_kind kind, yard_hash input);

/* A new reference to the part with this key, or NULL. */
const void *yard_part_find(yard_parts *parts, yard_hash key);

/* The same for many keys, whose cache misses then overlap. */
void yard_part_find_all(yard_parts *parts, const yard_hash *keys, size_t count, const void **found);

/* An unpublished part of `bytes` in all, with only its yard_part set. NULL if memory ran out. */
void *yard_part_allocate(yard_hash key, size_t bytes);

/* Returns a reference to the part, or to an equal one that another thread published first. */
const void *yard_part_publish(yard_parts *parts, void *part);

/* Both accept NULL. */
const void *yard_part_retain(const void *part);
void yard_part_release(yard_parts *parts, const void *part);

static inline yard_hash yard_part_name(const void *part)
{
    return ((const yard_part *)part)->entry.key;
}
