/* From a byte for each cell to a bitboard. */
#pragma once
#include <endian.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* One bit of each of 32 bytes, with the first byte's lowest. */
static inline uint32_t yard_gather_bits(const uint8_t *bytes, unsigned bit)
{
#ifdef __SSE2__
    const __m128i *halves = (const void *)bytes;
    const __m128i shift = _mm_cvtsi32_si128(7 - (int)bit);
    return (uint32_t)_mm_movemask_epi8(_mm_sll_epi16(_mm_loadu_si128(halves), shift)) |
           (uint32_t)_mm_movemask_epi8(_mm_sll_epi16(_mm_loadu_si128(halves + 1), shift)) << 16;
#else
    uint32_t bits = 0;
    for (int first = 0; first < 32; first += 8) {
        uint64_t word;
        memcpy(&word, bytes + first, sizeof word);
        word = le64toh(word) >> bit & UINT64_C(0x0101010101010101);
        bits |= (uint32_t)(word * UINT64_C(0x0102040810204080) >> 56) << first;
    }
    return bits;
#endif
}
