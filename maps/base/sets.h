/* Union-find over small numbers, with path halving. Each set is named by its least member. */
#pragma once
#include <stdint.h>

static inline void yard_sets_start(uint32_t *parents, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        parents[i] = i;
}

static inline uint32_t yard_sets_find(uint32_t *parents, uint32_t member)
{
    while (parents[member] != member)
        member = parents[member] = parents[parents[member]];
    return member;
}

static inline void yard_sets_unite(uint32_t *parents, uint32_t a, uint32_t b)
{
    a = yard_sets_find(parents, a);
    b = yard_sets_find(parents, b);
    if (a < b)
        parents[b] = a;
    else
        parents[a] = b;
}
