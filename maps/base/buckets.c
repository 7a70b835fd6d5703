#include "maps/base/buckets.h"

#include <stdlib.h>

void yard_buckets_begin(yard_buckets *buckets)
{
    for (size_t i = 0; i < YARD_RING; i++)
        buckets->ring[i].count = 0;
    buckets->in_ring = buckets->later.count = buckets->now = 0;
    buckets->has_begun = false;
}

void yard_buckets_clear(yard_buckets *buckets)
{
    for (size_t i = 0; i < YARD_RING; i++)
        free(buckets->ring[i].items);
    free(buckets->later.items);
    memset(buckets, 0, sizeof *buckets);
}

bool yard_buckets_advance(yard_buckets *buckets, const yard_bucket **next)
{
    if (buckets->has_begun) {
        buckets->in_ring -= buckets->ring[buckets->now % YARD_RING].count;
        buckets->ring[buckets->now % YARD_RING].count = 0;
    }
    buckets->has_begun = true;
    yard_heap *later = &buckets->later;
    for (*next = NULL; buckets->in_ring + later->count > 0; buckets->now++) {
        if (buckets->in_ring == 0)
            buckets->now = later->items[0].key;
        while (later->count > 0 && later->items[0].key == buckets->now)
            if (!yard_buckets_put(buckets, buckets->now, (uint32_t)yard_heap_pop(later).tie))
                return false;
        if (buckets->ring[buckets->now % YARD_RING].count > 0) {
            *next = &buckets->ring[buckets->now % YARD_RING];
            break;
        }
    }
    return true;
}
