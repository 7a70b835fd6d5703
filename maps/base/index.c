#include "maps/base/index.h"

#include <stdlib.h>

enum { FIRST_BUCKET_COUNT = 64, BUCKETS_PER_ENTRY = 3 };

static size_t bucket_number(const yard_index *index, yard_hash key)
{
    size_t number = key.low & (index->capacity - 1);
    return number < index->bucket_count ? number : number - index->capacity / 2;
}

static yard_index_entry **bucket_for(yard_index *index, yard_hash key)
{
    return index->buckets ? &index->buckets[bucket_number(index, key)] : &index->only_bucket;
}

void *yard_index_find(const yard_index *index, yard_hash key)
{
    yard_index_entry *entry =
        index->buckets ? index->buckets[bucket_number(index, key)] : index->only_bucket;
    while (entry && !yard_hash_equal(entry->key, key))
        entry = entry->next;
    return entry;
}

void yard_index_prefetch(const yard_index *index, yard_hash key, int step)
{
    if (!index->buckets)
        return;
    yard_index_entry **bucket = &index->buckets[bucket_number(index, key)];
    __builtin_prefetch(step == 0 ? (const void *)bucket : *bucket);
}

static void link_entry(yard_index *index, yard_index_entry *entry)
{
    yard_index_entry **bucket = bucket_for(index, entry->key);
    entry->next = *bucket;
    *bucket = entry;
}

static void link_again(yard_index *index, yard_index_entry **bucket)
{
    yard_index_entry *entry = *bucket;
    *bucket = NULL;
    for (yard_index_entry *next; entry; entry = next) {
        next = entry->next;
        link_entry(index, entry);
    }
}

/* False, like the next, if memory ran out. */
static bool make_first_buckets(yard_index *index)
{
    index->buckets = calloc(FIRST_BUCKET_COUNT, sizeof(yard_index_entry *));
    if (!index->buckets)
        return false;
    index->bucket_count = index->capacity = FIRST_BUCKET_COUNT;
    link_again(index, &index->only_bucket);
    return true;
}

static bool split_bucket(yard_index *index)
{
    if (index->bucket_count == index->capacity) {
        yard_index_entry **grown =
            realloc(index->buckets, 2 * index->capacity * sizeof(yard_index_entry *));
        if (!grown)
            return false;
        index->buckets = grown;
        index->capacity *= 2;
    }
    size_t added = index->bucket_count++;
    index->buckets[added] = NULL;
    link_again(index, &index->buckets[added - index->capacity / 2]);
    return true;
}

void yard_index_add(yard_index *index, yard_index_entry *entry)
{
    bool can_grow = index->buckets || make_first_buckets(index);
    while (can_grow && index->bucket_count < BUCKETS_PER_ENTRY * index->count)
        can_grow = split_bucket(index);
    link_entry(index, entry);
    index->count++;
}

void yard_index_remove(yard_index *index, const yard_index_entry *entry)
{
    yard_index_entry **link = bucket_for(index, entry->key);
    while (*link != entry)
        link = &(*link)->next;
    *link = entry->next;
    index->count--;
}

void *yard_index_next(const yard_index *index, const yard_index_entry *entry)
{
    if (entry && entry->next)
        return entry->next;
    if (!index->buckets)
        return entry ? NULL : index->only_bucket;
    for (size_t i = entry ? bucket_number(index, entry->key) + 1 : 0; i < index->bucket_count; i++)
        if (index->buckets[i])
            return index->buckets[i];
    return NULL;
}

void yard_index_clear(yard_index *index, void (*release)(void *owner))
{
    for (yard_index_entry *entry = release ? yard_index_next(index, NULL) : NULL, *next; entry;
         entry = next) {
        next = yard_index_next(index, entry);
        release(entry);
    }
    free(index->buckets);
    *index = (yard_index){0};
}
