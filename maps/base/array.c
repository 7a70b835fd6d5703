#include "maps/base/array.h"

#include <stdlib.h>

enum { SMALLEST_CAPACITY = 4 };

void *yard_array_grow(void *items, size_t *capacity, size_t needed, size_t item_size)
{
    size_t wanted = *capacity ? 2 * *capacity : SMALLEST_CAPACITY;
    if (wanted < needed)
        wanted = needed;
    void *grown = reallocarray(items, wanted, item_size);
    if (!grown)
        return items;
    *capacity = wanted;
    return grown;
}
