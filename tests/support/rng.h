/* Seeded random numbers (SplitMix64): one seed gives one sequence on every machine.
 * C leaves the order of arguments and initialisers open, so draw once a statement. */
#pragma once
#include <stdbool.h>
#include <stdint.h>

#include "maps/base/geometry.h"
#include "maps/base/random.h"

typedef struct {
    uint64_t state; /* starts as the seed */
} rng;

static inline uint64_t rng_next(rng *random)
{
    return yard_random_next(&random->state);
}

/* Both ends are included. */
static inline int32_t rng_between(rng *random, int32_t low, int32_t high)
{
    uint64_t choices = (uint64_t)((int64_t)high - low + 1);
    return choices ? (int32_t)(low + (int64_t)(rng_next(random) % choices)) : low;
}

static inline bool rng_percent(rng *random, int32_t percent)
{
    return rng_between(random, 0, 99) < percent;
}

static inline yard_absolute_cell rng_cell(rng *random, yard_rect area)
{
    int32_t x = rng_between(random, area.x, area.x + area.width - 1);
    int32_t y = rng_between(random, area.y, area.y + area.height - 1);
    return (yard_absolute_cell){x, y};
}
