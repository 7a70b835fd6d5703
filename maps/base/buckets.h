/* Dial's bucket queue of cells: a ring for the next few buckets, and a heap for the cells that a
 * link or a very expensive step puts further ahead. A zeroed one is empty. */
#pragma once
#include "maps/base/heap.h"

enum { YARD_RING = 1024 };

typedef YARD_ARRAY(uint32_t) yard_bucket;

typedef struct {
    yard_bucket ring[YARD_RING];
    size_t in_ring;
    yard_heap later;
    uint64_t now; /* the number of the bucket in hand */
    bool has_begun;
} yard_buckets;

/* Empties it. */
void yard_buckets_begin(yard_buckets *buckets);
void yard_buckets_clear(yard_buckets *buckets);

/* Not before the bucket in hand. False if memory ran out. */
static inline bool yard_buckets_put(yard_buckets *buckets, uint64_t number, uint32_t cell)
{
    if (number - buckets->now >= YARD_RING)
        return yard_heap_push(&buckets->later, (yard_heap_item){number, cell});
    buckets->in_ring++;
    return YARD_PUSH(buckets->ring[number % YARD_RING], cell);
}

/* Drops the bucket in hand, and sets *next to the next that has cells, or to NULL. Cells may be put
 * into it while it is read. False if memory ran out. */
bool yard_buckets_advance(yard_buckets *buckets, const yard_bucket **next);
