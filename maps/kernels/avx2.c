#include "maps/kernels/kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>

/* Only these functions use AVX2, so the program still starts on a CPU without it. */
#define AVX2 __attribute__((target("avx2")))

AVX2 static inline __m256i load(const void *from)
{
    return _mm256_loadu_si256(from);
}

AVX2 static inline void store(void *to, __m256i lanes)
{
    _mm256_storeu_si256(to, lanes);
}

AVX2 static inline __m256i each(uint32_t value)
{
    return _mm256_set1_epi32((int)value);
}

AVX2 static void relax(uint32_t *row, const uint32_t *through, uint32_t toll, size_t length)
{
    __m256i tolls = each(toll);
    for (size_t i = 0; i < length; i += YARD_LANES)
        store(row + i, _mm256_min_epu32(load(row + i), _mm256_add_epi32(load(through + i), tolls)));
}

AVX2 static void relax_narrow(uint32_t *row, const uint16_t *through, uint32_t toll, size_t length)
{
    __m256i tolls = each(toll);
    for (size_t i = 0; i < length; i += YARD_LANES) {
        __m256i marks = _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)(through + i)));
        __m256i are_far = _mm256_cmpeq_epi32(marks, each(YARD_NARROW_FAR));
        __m256i offered = _mm256_or_si256(_mm256_add_epi32(marks, tolls), are_far);
        store(row + i, _mm256_min_epu32(load(row + i), offered));
    }
}

AVX2 static uint32_t least_sum(const uint32_t *a, const uint32_t *b, size_t count)
{
    const __m256i lane_numbers = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    __m256i least = each(YARD_FAR);
    for (size_t i = 0; i < count; i += YARD_LANES) {
        __m256i past_end = _mm256_cmpgt_epi32(lane_numbers, each((uint32_t)(count - i - 1)));
        __m256i sums = _mm256_add_epi32(load(a + i), load(b + i));
        least = _mm256_min_epu32(least, _mm256_or_si256(sums, past_end));
    }
    __m128i four = _mm_min_epu32(_mm256_castsi256_si128(least), _mm256_extracti128_si256(least, 1));
    __m128i two = _mm_min_epu32(four, _mm_shuffle_epi32(four, _MM_SHUFFLE(1, 0, 3, 2)));
    __m128i one = _mm_min_epu32(two, _mm_shuffle_epi32(two, _MM_SHUFFLE(2, 3, 0, 1)));
    return (uint32_t)_mm_cvtsi128_si32(one);
}

AVX2 static inline __m256i through_neighbour(const yard_sweep *tile, int spot, unsigned direction)
{
    __m256i marks = load(tile->marks[spot + YARD_SWEEP_MARGIN + yard_spot_offset(direction)]);
    return _mm256_add_epi32(_mm256_andnot_si256(each(YARD_MARK_WAY), marks),
                            each(tile->steps[spot][direction]));
}

/* Returns the bits that changed. The neighbour in the same row was written last, so it is read
 * last. */
AVX2 static inline __m256i settle(yard_sweep *tile, int spot, unsigned along_row)
{
    __m256i before = load(tile->marks[spot + YARD_SWEEP_MARGIN]);
    __m256i best = _mm256_min_epu32(before, through_neighbour(tile, spot, along_row + 1));
    best = _mm256_min_epu32(best, through_neighbour(tile, spot, along_row + 2));
    best = _mm256_min_epu32(best, through_neighbour(tile, spot, along_row + 3));
    best = _mm256_min_epu32(best, through_neighbour(tile, spot, along_row));
    store(tile->marks[spot + YARD_SWEEP_MARGIN], best);
    return _mm256_xor_si256(before, best);
}

AVX2 static bool sweep(yard_sweep *tile, bool backwards)
{
    __m256i changes = _mm256_setzero_si256();
    int count = tile->free_count;
    if (backwards)
        for (int i = count - 1; i >= 0; i--)
            changes = _mm256_or_si256(changes, settle(tile, tile->free_spots[i], YARD_EAST));
    else
        for (int i = 0; i < count; i++)
            changes = _mm256_or_si256(changes, settle(tile, tile->free_spots[i], YARD_WEST));
    return !_mm256_testz_si256(changes, changes);
}

/* No way comes out as -1, which packs into the byte 255. */
AVX2 static inline __m256i directions_of(const uint32_t *from)
{
    const __m256i direction_of_way = _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7);
    __m256i marks = load(from);
    __m256i directions = _mm256_permutevar8x32_epi32(direction_of_way, marks);
    __m256i at_goal = _mm256_and_si256(_mm256_cmpeq_epi32(marks, each(0)), each(YARD_DIRECTIONS));
    __m256i no_way = _mm256_cmpgt_epi32(marks, each(YARD_MARK_FAR - 1));
    return _mm256_or_si256(directions, _mm256_or_si256(at_goal, no_way));
}

AVX2 static void point(uint8_t *directions, const uint32_t *marks)
{
    __m256i first = _mm256_packs_epi32(directions_of(marks), directions_of(marks + 8));
    __m256i second = _mm256_packs_epi32(directions_of(marks + 16), directions_of(marks + 24));
    /* Packing works within each half of the register, which leaves the groups of four shuffled. */
    store(directions, _mm256_permutevar8x32_epi32(_mm256_packs_epi16(first, second),
                                                  _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

const yard_kernels *yard_kernels_avx2(void)
{
    static const yard_kernels kernels = {"avx2", relax, relax_narrow, least_sum, sweep, point};
    return __builtin_cpu_supports("avx2") ? &kernels : NULL;
}

#else

const yard_kernels *yard_kernels_avx2(void)
{
    return NULL;
}

#endif
