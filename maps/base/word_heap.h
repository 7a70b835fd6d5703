/* A heap of single words, the least first, for searches that can pack a key and a node into one.
 * With four children a parent, and no branch in choosing among them, it takes about half the time
 * of heap.h. A zeroed one is empty. */
#pragma once
#include <stdint.h>

#include "maps/base/array.h"

typedef YARD_ARRAY(uint64_t) yard_word_heap;

static inline void yard_word_heap_raise(uint64_t *words, size_t slot, uint64_t word)
{
    for (; slot > 0 && word < words[(slot - 1) / 4]; slot = (slot - 1) / 4)
        words[slot] = words[(slot - 1) / 4];
    words[slot] = word;
}

/* False if memory ran out. */
static inline bool yard_word_heap_push(yard_word_heap *heap, uint64_t word)
{
    if (!YARD_RESERVE(*heap, heap->count + 4))
        return false;
    yard_word_heap_raise(heap->items, heap->count++, word);
    return true;
}

/* It must not be empty. */
static inline uint64_t yard_word_heap_pop(yard_word_heap *heap)
{
    uint64_t *words = heap->items;
    uint64_t min = words[0];
    size_t count = --heap->count;
    uint64_t last = words[count];
    words[count] = words[count + 1] = words[count + 2] = UINT64_MAX;
    size_t hole = 0;
    for (size_t first = 1; first < count; first = 4 * hole + 1) {
        size_t left = first + (words[first + 1] < words[first]);
        size_t right = first + 2 + (words[first + 3] < words[first + 2]);
        size_t child = left ^ ((left ^ right) & -(size_t)(words[right] < words[left]));
        words[hole] = words[child];
        hole = child;
    }
    if (count > 0)
        yard_word_heap_raise(words, hole, last);
    return min;
}
