#include "maps/base/hash.h"

#include <xxhash.h>

yard_hash yard_hash_of(const void *bytes, size_t size)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, size);
    return (yard_hash){hash.low64, hash.high64};
}

yard_hash yard_hash_join(yard_hash first, yard_hash second)
{
    const uint64_t words[] = {first.low, first.high, second.low, second.high};
    return yard_hash_of(words, sizeof words);
}

yard_hash yard_hash_extend(yard_hash first, const void *bytes, size_t size)
{
    return yard_hash_join(first, yard_hash_of(bytes, size));
}
