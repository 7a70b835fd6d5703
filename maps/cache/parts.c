#include "maps/cache/parts.h"

#include <stdlib.h>

#include "maps/base/array.h"

void yard_parts_init(yard_parts *parts)
{
    *parts = (yard_parts){.lock = PTHREAD_MUTEX_INITIALIZER};
}

void yard_parts_destroy(yard_parts *parts)
{
    yard_index_clear(&parts->index, NULL);
    pthread_mutex_destroy(&parts->lock);
}

yard_hash yard_part_key(yard_part_kind kind, yard_hash input)
{
    return (yard_hash){input.low, input.high + kind};
}

const void *yard_part_retain(const void *part)
{
    if (part)
        atomic_fetch_add_explicit(&((yard_part *)part)->references, 1, memory_order_relaxed);
    return part;
}

const void *yard_part_find(yard_parts *parts, yard_hash key)
{
    pthread_mutex_lock(&parts->lock);
    const void *found = yard_part_retain(yard_index_find(&parts->index, key));
    pthread_mutex_unlock(&parts->lock);
    return found;
}

void yard_part_find_all(yard_parts *parts, const yard_hash *keys, size_t count, const void **found)
{
    pthread_mutex_lock(&parts->lock);
    for (int step = 0; step < 2; step++)
        for (size_t i = 0; i < count; i++)
            yard_index_prefetch(&parts->index, keys[i], step);
    for (size_t i = 0; i < count; i++)
        found[i] = yard_part_retain(yard_index_find(&parts->index, keys[i]));
    pthread_mutex_unlock(&parts->lock);
}

void *yard_part_allocate(yard_hash key, size_t bytes)
{
    yard_part *part = malloc(bytes);
    if (part)
        *part = (yard_part){.entry.key = key, .references = 1, .bytes = bytes};
    return part;
}

static void discard(yard_parts *parts, yard_part *part)
{
    for (size_t i = 0; i < YARD_COUNT_OF(part->held); i++)
        yard_part_release(parts, part->held[i]);
    free(part);
}

const void *yard_part_publish(yard_parts *parts, void *part)
{
    yard_part *fresh = part;
    pthread_mutex_lock(&parts->lock);
    const void *earlier = yard_part_retain(yard_index_find(&parts->index, fresh->entry.key));
    if (!earlier) {
        yard_index_add(&parts->index, &fresh->entry);
        parts->bytes += fresh->bytes;
    }
    pthread_mutex_unlock(&parts->lock);
    if (!earlier)
        return fresh;
    discard(parts, fresh);
    return earlier;
}

void yard_part_release(yard_parts *parts, const void *part)
{
    yard_part *held = (yard_part *)part;
    if (!held)
        return;
    /* The last reference goes under the lock, or a search could revive a dying part. */
    unsigned references = atomic_load(&held->references);
    while (references > 1)
        if (atomic_compare_exchange_weak(&held->references, &references, references - 1))
            return;
    pthread_mutex_lock(&parts->lock);
    bool was_last = atomic_fetch_sub(&held->references, 1) == 1;
    if (was_last) {
        yard_index_remove(&parts->index, &held->entry);
        parts->bytes -= held->bytes;
    }
    pthread_mutex_unlock(&parts->lock);
    if (was_last)
        discard(parts, held);
}
