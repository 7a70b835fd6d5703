/* A hash table whose entries live inside their owners. It takes no lock; a zeroed one is empty.
 * It grows a bucket at a time (linear hashing), so that adding never takes long. */
#pragma once
#include <stddef.h>

#include "maps/base/hash.h"

/* Make it the owner's first member, so that one pointer serves for both. */
typedef struct yard_index_entry {
    yard_hash key;
    struct yard_index_entry *next;
} yard_index_entry;

typedef struct {
    yard_index_entry **buckets;
    size_t bucket_count, capacity; /* the capacity is a power of 2, and under twice the buckets */
    size_t count;
    yard_index_entry *only_bucket; /* used until there is memory for more */
} yard_index;

/* The owner of the entry with this key, or NULL. */
void *yard_index_find(const yard_index *index, yard_hash key);

/* Each call starts loading one step more of what finding the key will read: 0, then 1. */
void yard_index_prefetch(const yard_index *index, yard_hash key, int step);

/* Cannot fail: without memory to grow, the table only gets slower. The key must be new. */
void yard_index_add(yard_index *index, yard_index_entry *entry);

/* The entry must be in the table. */
void yard_index_remove(yard_index *index, const yard_index_entry *entry);

/* The owner that follows `entry` in no particular order: the first after NULL, NULL at the end. */
void *yard_index_next(const yard_index *index, const yard_index_entry *entry);

/* Leaves the table empty, after passing each owner to `release` unless that is NULL. */
void yard_index_clear(yard_index *index, void (*release)(void *owner));
