/* Seeded random numbers (SplitMix64): one seed gives one sequence on every machine. */
#pragma once
#include <stdint.h>

static inline uint64_t yard_random_next(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* From 0 up to, but not including, `count`. */
static inline uint32_t yard_random_below(uint64_t *state, uint32_t count)
{
    return (uint32_t)((yard_random_next(state) >> 32) * count >> 32);
}

/* From 0 up to, but not including, 1. */
static inline double yard_random_share(uint64_t *state)
{
    return (double)(yard_random_next(state) >> 11) * 0x1p-53;
}
