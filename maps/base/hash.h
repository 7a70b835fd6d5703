/* 128-bit content hashes (XXH3). Equal hashes are taken to mean equal content. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t low, high;
} yard_hash;

yard_hash yard_hash_of(const void *bytes, size_t size);

/* The hash of `first` followed by `second`. */
yard_hash yard_hash_join(yard_hash first, yard_hash second);

/* The hash of `first` followed by some bytes. */
yard_hash yard_hash_extend(yard_hash first, const void *bytes, size_t size);

static inline bool yard_hash_equal(yard_hash a, yard_hash b)
{
    return a.low == b.low && a.high == b.high;
}

/* A sum of hashes names a set, and one member can be swapped for another. */
static inline yard_hash yard_hash_plus(yard_hash sum, yard_hash member)
{
    return (yard_hash){sum.low + member.low, sum.high + member.high};
}

static inline yard_hash yard_hash_minus(yard_hash sum, yard_hash member)
{
    return (yard_hash){sum.low - member.low, sum.high - member.high};
}
