/* Bitboards of 32 by 32 cells, a word a row. */
#pragma once
#include <stdint.h>

static inline uint32_t yard_bits_reversed(uint32_t bits)
{
    bits = __builtin_bswap32(bits);
    bits = (bits & 0x0F0F0F0FU) << 4 | (bits >> 4 & 0x0F0F0F0FU);
    bits = (bits & 0x33333333U) << 2 | (bits >> 2 & 0x33333333U);
    return (bits & 0x55555555U) << 1 | (bits >> 1 & 0x55555555U);
}

static inline uint32_t yard_bits_rotated_down(uint32_t bits, unsigned places)
{
    return bits >> places | bits << (-places & 31);
}

static inline void yard_bits_transpose(uint32_t rows[32])
{
    uint32_t mask = 0xFFFF;
#pragma GCC unroll 5
    for (int size = 16; size > 0; size /= 2) {
        for (int block = 0; block < 32; block += 2 * size) {
            for (int row = block; row < block + size; row++) {
                uint32_t swapped = (rows[row] >> size ^ rows[row + size]) & mask;
                rows[row] ^= swapped << size;
                rows[row + size] ^= swapped;
            }
        }
        mask ^= mask << size / 2;
    }
}
