/* Stored distances. They take 16 bits each where all of a table's fit, which halves its cache
 * misses too. Rows that are being worked on are plain arrays of 32 bits. */
#pragma once
#include "maps/kernels/kernels.h"

typedef struct {
    const void *items;
    bool is_narrow; /* YARD_NARROW_FAR then stands for YARD_FAR */
} yard_row;

static inline size_t yard_row_item_size(yard_row row)
{
    return row.is_narrow ? sizeof(uint16_t) : sizeof(uint32_t);
}

static inline yard_row yard_row_from(yard_row row, size_t first)
{
    return (yard_row){(const char *)row.items + first * yard_row_item_size(row), row.is_narrow};
}

static inline uint32_t yard_row_at(yard_row row, size_t i)
{
    if (!row.is_narrow)
        return ((const uint32_t *)row.items)[i];
    uint16_t distance = ((const uint16_t *)row.items)[i];
    return distance == YARD_NARROW_FAR ? YARD_FAR : distance;
}

static inline void yard_row_read(yard_row row, uint32_t *restrict into, size_t length)
{
    for (size_t i = 0; i < length; i++)
        into[i] = yard_row_at(row, i);
}

static inline void yard_row_clear(uint32_t *row, size_t length)
{
    for (size_t i = 0; i < length; i++)
        row[i] = YARD_FAR;
}

/* The kernels of the same names, for either width. */

static inline void yard_row_relax(const yard_kernels *kernels, uint32_t *row, yard_row through,
                                  uint32_t base, size_t length)
{
    if (through.is_narrow)
        kernels->relax_narrow(row, through.items, base, length);
    else
        kernels->relax(row, through.items, base, length);
}

static inline uint32_t yard_row_min_sum(const yard_kernels *kernels, const uint32_t *a, yard_row b,
                                        size_t count)
{
    return b.is_narrow ? kernels->min_sum_narrow(a, b.items, count)
                       : kernels->min_sum(a, b.items, count);
}
