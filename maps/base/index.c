#include "maps/base/index.h"

#include <stdlib.h>

enum { FIRST_BUCKET_COUNT = 64 };

static size_t bucket_number(const yard_index *index, yard_hash key)
{
    return key.low & (index->bucket_count - 1);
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
    index->count++;
}

static void grow(yard_index *index)
{
    yard_index grown = {.bucket_count =
                            index->buckets ? 2 * index->bucket_count : FIRST_BUCKET_COUNT};
    grown.buckets = calloc(grown.bucket_count, sizeof(yard_index_entry *));
    if (!grown.buckets)
        return;
    for (yard_index_entry *entry = yard_index_next(index, NULL), *next; entry; entry = next) {
        next = yard_index_next(index, entry);
        link_entry(&grown, entry);
    }
    free(index->buckets);
    *index = grown;
}

void yard_index_add(yard_index *index, yard_index_entry *entry)
{
    if (2 * index->count >= index->bucket_count)
        grow(index);
    link_entry(index, entry);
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
