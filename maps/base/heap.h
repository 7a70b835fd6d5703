/* A binary heap of pairs of numbers, the least first. A zeroed one is empty. */
#pragma once
#include <stdint.h>

#include "maps/base/array.h"

typedef struct {
    uint64_t key, tie;
} yard_heap_item;

typedef YARD_ARRAY(yard_heap_item) yard_heap;

static inline bool yard_heap_precedes(yard_heap_item a, yard_heap_item b)
{
    /* A tie decides by a borrow, which needs no branch. Keys are far below UINT64_MAX. */
    return a.key < b.key + (a.tie < b.tie);
}

static inline void yard_heap_raise(yard_heap_item *items, size_t slot, yard_heap_item item)
{
    for (; slot > 0 && yard_heap_precedes(item, items[(slot - 1) / 2]); slot = (slot - 1) / 2)
        items[slot] = items[(slot - 1) / 2];
    items[slot] = item;
}

/* False if memory ran out. */
static inline bool yard_heap_push(yard_heap *heap, yard_heap_item item)
{
    if (!YARD_RESERVE(*heap, heap->count + 1))
        return false;
    yard_heap_raise(heap->items, heap->count++, item);
    return true;
}

/* It must not be empty. */
static inline yard_heap_item yard_heap_pop(yard_heap *heap)
{
    yard_heap_item *items = heap->items;
    yard_heap_item min = items[0];
    size_t count = --heap->count;
    size_t hole = 0;
    for (size_t child = 1; child < count; child = 2 * hole + 1) {
        child += yard_heap_precedes(items[child + 1], items[child]);
        items[hole] = items[child];
        hole = child;
    }
    if (hole < count)
        yard_heap_raise(items, hole, items[count]);
    return min;
}
