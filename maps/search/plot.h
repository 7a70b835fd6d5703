/* A world's ground laid out as one array, and a bucket queue over it, for searches that visit all
 * of its cells. Zeroed ones are empty. */
#pragma once
#include "maps/cache/view_internal.h"

typedef struct {
    uint16_t cost;
    uint8_t moves;
} yard_plot_cell;

typedef struct {
    int32_t width; /* whole tiles, and the far border */
    uint32_t cheapest, dearest;
    YARD_ARRAY(yard_plot_cell) cells;
} yard_plot;

/* False if memory ran out. */
bool yard_plot_lay_out(yard_plot *plot, const yard_view *view);

static inline uint32_t yard_plot_index(const yard_plot *plot, yard_cell cell)
{
    return (uint32_t)(cell.y * plot->width + cell.x);
}

static inline int32_t yard_plot_offset(const yard_plot *plot, unsigned direction)
{
    return yard_step(direction).y * plot->width + yard_step(direction).x;
}

typedef YARD_ARRAY(uint32_t) yard_bucket;

/* A ring: no cell may be put further ahead than it was made for. */
typedef struct {
    yard_bucket *ring;
    size_t size; /* a power of two */
    size_t waiting;
} yard_buckets;

/* Empties it, and lets cells be put up to `reach` buckets ahead. False if memory ran out. */
bool yard_buckets_begin(yard_buckets *buckets, size_t reach);
void yard_buckets_clear(yard_buckets *buckets);

static inline yard_bucket *yard_buckets_at(const yard_buckets *buckets, uint64_t number)
{
    return &buckets->ring[number & (buckets->size - 1)];
}

static inline bool yard_buckets_put(yard_buckets *buckets, uint64_t number, uint32_t cell)
{
    yard_bucket *bucket = yard_buckets_at(buckets, number);
    buckets->waiting++;
    return YARD_PUSH(*bucket, cell);
}

/* When its cells have been dealt with. */
static inline void yard_buckets_empty(yard_buckets *buckets, yard_bucket *bucket)
{
    buckets->waiting -= bucket->count;
    bucket->count = 0;
}
