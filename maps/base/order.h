/* Orders for qsort. */
#pragma once
#include "maps/base/geometry.h"

static inline int yard_ascending_uint32(const void *first, const void *second)
{
    uint32_t a = *(const uint32_t *)first;
    uint32_t b = *(const uint32_t *)second;
    return (a > b) - (a < b);
}

static inline int yard_ascending_uint64(const void *first, const void *second)
{
    uint64_t a = *(const uint64_t *)first;
    uint64_t b = *(const uint64_t *)second;
    return (a > b) - (a < b);
}

static inline int yard_in_reading_order(const void *first, const void *second)
{
    return yard_cell_compare(*(const yard_cell *)first, *(const yard_cell *)second);
}
