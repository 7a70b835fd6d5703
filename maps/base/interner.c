#include "maps/base/interner.h"

#include <stdlib.h>

#include "maps/base/array.h"
#include "maps/base/scheduler.h"

yard_hash yard_interned_key(yard_interned_kind kind, yard_hash input)
{
    return (yard_hash){input.low, input.high + kind};
}

const void *yard_interned_retain(const void *node)
{
    if (node)
        atomic_fetch_add_explicit(&((yard_interned *)node)->references, 1, memory_order_relaxed);
    return node;
}

const void *yard_interned_find(yard_interner *interner, yard_hash key)
{
    pthread_mutex_lock(&interner->lock);
    const void *found = yard_interned_retain(yard_index_find(&interner->index, key));
    pthread_mutex_unlock(&interner->lock);
    return found;
}

void yard_interned_find_all(yard_interner *interner, const yard_hash *keys, size_t count,
                            const void **found)
{
    pthread_mutex_lock(&interner->lock);
    for (int step = 0; step < 2; step++)
        for (size_t i = 0; i < count; i++)
            yard_index_prefetch(&interner->index, keys[i], step);
    for (size_t i = 0; i < count; i++)
        found[i] = yard_interned_retain(yard_index_find(&interner->index, keys[i]));
    pthread_mutex_unlock(&interner->lock);
}

void yard_interned_prefetch(yard_interner *interner, const void *const *nodes, size_t count)
{
    pthread_mutex_lock(&interner->lock);
    for (size_t i = 0; i < count; i++) {
        __builtin_prefetch(nodes[i]);
        __builtin_prefetch((const yard_interned *)nodes[i] + 1); /* what its finder reads first */
    }
    for (size_t i = 0; i < count; i++)
        yard_index_prefetch(&interner->index, yard_interned_name(nodes[i]), 0);
    pthread_mutex_unlock(&interner->lock);
}

void yard_interned_expect(yard_interner *interner, yard_hash key)
{
    pthread_mutex_lock(&interner->lock);
    yard_index_prefetch(&interner->index, key, 0);
    pthread_mutex_unlock(&interner->lock);
}

void *yard_interned_allocate(yard_hash key, size_t bytes)
{
    yard_interned *node = malloc(bytes);
    if (node)
        *node = (yard_interned){.entry.key = key, .references = 1, .bytes = bytes};
    return node;
}

static void discard(yard_interner *interner, yard_interned *node)
{
    for (size_t i = 0; i < YARD_COUNT_OF(node->held); i++)
        yard_interned_release(interner, node->held[i]);
    free(node);
    yard_scheduler_yield();
}

const void *yard_interned_publish(yard_interner *interner, void *node)
{
    yard_interned *fresh = node;
    pthread_mutex_lock(&interner->lock);
    const void *earlier = yard_interned_retain(yard_index_find(&interner->index, fresh->entry.key));
    if (!earlier) {
        yard_index_add(&interner->index, &fresh->entry);
        interner->bytes += fresh->bytes;
    }
    pthread_mutex_unlock(&interner->lock);
    if (!earlier)
        return fresh;
    discard(interner, fresh);
    return earlier;
}

void yard_interned_release(yard_interner *interner, const void *node)
{
    yard_interned *held = (yard_interned *)node;
    if (!held)
        return;
    /* The last reference goes under the lock, or a search could revive a dying node. */
    unsigned references = atomic_load(&held->references);
    while (references > 1)
        if (atomic_compare_exchange_weak(&held->references, &references, references - 1))
            return;
    pthread_mutex_lock(&interner->lock);
    bool was_last = atomic_fetch_sub(&held->references, 1) == 1;
    if (was_last) {
        for (size_t i = 0; i < YARD_COUNT_OF(held->held); i++)
            __builtin_prefetch(held->held[i]);
        yard_index_remove(&interner->index, &held->entry);
        interner->bytes -= held->bytes;
    }
    pthread_mutex_unlock(&interner->lock);
    if (was_last)
        discard(interner, held);
}

const void *yard_interned_hold_all(yard_interner *interner, const void *const *nodes, size_t count)
{
    const void *list = yard_interned_retain(nodes[0]);
    for (size_t i = 1; list && i < count; i++) {
        if (nodes[i] == nodes[i - 1])
            continue;
        const yard_hash names =
            yard_hash_join(yard_interned_name(list), yard_interned_name(nodes[i]));
        yard_interned *longer =
            yard_interned_allocate(yard_interned_key(YARD_INTERNED_LIST, names), sizeof *longer);
        if (!longer) {
            yard_interned_release(interner, list);
            return NULL;
        }
        longer->held[0] = list;
        longer->held[1] = yard_interned_retain(nodes[i]);
        list = yard_interned_publish(interner, longer);
    }
    return list;
}
