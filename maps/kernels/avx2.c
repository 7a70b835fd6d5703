#include "maps/kernels/kernels.h"

#if defined(__x86_64__)
#include <immintrin.h>

#include "maps/kernels/tile_sweep.h"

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

AVX2 static void relax(uint32_t *row, const uint32_t *through, uint32_t base, size_t length)
{
    __m256i bases = each(base);
    for (size_t i = 0; i < length; i += YARD_LANES)
        store(row + i, _mm256_min_epu32(load(row + i), _mm256_add_epi32(load(through + i), bases)));
}

/* All ones where the narrow value is far. */
AVX2 static inline __m256i plus_narrow(__m256i lanes, const uint16_t *from)
{
    __m256i values = _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)from));
    return _mm256_or_si256(_mm256_add_epi32(lanes, values),
                           _mm256_cmpeq_epi32(values, each(YARD_NARROW_FAR)));
}

AVX2 static void relax_narrow(uint32_t *row, const uint16_t *through, uint32_t base, size_t length)
{
    __m256i bases = each(base);
    for (size_t i = 0; i < length; i += YARD_LANES)
        store(row + i, _mm256_min_epu32(load(row + i), plus_narrow(bases, through + i)));
}

AVX2 static void relax_in_narrow(uint16_t *row, const uint16_t *through, uint16_t base,
                                 size_t length)
{
    __m256i bases = _mm256_set1_epi16((short)base);
    for (size_t i = 0; i < length; i += 2 * YARD_LANES)
        store(row + i,
              _mm256_min_epu16(load(row + i), _mm256_adds_epu16(load(through + i), bases)));
}

/* Lowers `min` by the first `count` lanes of `sums`. */
AVX2 static inline __m256i lowered(__m256i min, __m256i sums, size_t count)
{
    const __m256i lane_numbers = _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7);
    __m256i past_end = _mm256_cmpgt_epi32(lane_numbers, each((uint32_t)(count - 1)));
    return _mm256_min_epu32(min, _mm256_or_si256(sums, past_end));
}

AVX2 static inline uint32_t min_lane(__m256i lanes)
{
    __m128i four = _mm_min_epu32(_mm256_castsi256_si128(lanes), _mm256_extracti128_si256(lanes, 1));
    __m128i two = _mm_min_epu32(four, _mm_shuffle_epi32(four, _MM_SHUFFLE(1, 0, 3, 2)));
    __m128i one = _mm_min_epu32(two, _mm_shuffle_epi32(two, _MM_SHUFFLE(2, 3, 0, 1)));
    return (uint32_t)_mm_cvtsi128_si32(one);
}

AVX2 static uint32_t min_sum(const uint32_t *a, const uint32_t *b, size_t count)
{
    __m256i min = each(YARD_FAR);
    for (size_t i = 0; i < count; i += YARD_LANES)
        min = lowered(min, _mm256_add_epi32(load(a + i), load(b + i)), count - i);
    return min_lane(min);
}

AVX2 static uint32_t min_sum_narrow(const uint32_t *a, const uint16_t *b, size_t count)
{
    __m256i min = each(YARD_FAR);
    for (size_t i = 0; i < count; i += YARD_LANES)
        min = lowered(min, plus_narrow(load(a + i), b + i), count - i);
    return min_lane(min);
}

AVX2 static uint32_t find_sum(const uint32_t *a, const uint32_t *b, uint32_t sum)
{
    for (uint32_t i = 0;; i += YARD_LANES) {
        __m256i equal = _mm256_cmpeq_epi32(_mm256_add_epi32(load(a + i), load(b + i)), each(sum));
        unsigned lanes = (unsigned)_mm256_movemask_ps(_mm256_castsi256_ps(equal));
        if (lanes)
            return i + (uint32_t)__builtin_ctz(lanes);
    }
}

#define INLINED __attribute__((always_inline)) inline

AVX2 static INLINED __m256i without_way(__m256i labels, bool is_narrow)
{
    return is_narrow ? labels : _mm256_andnot_si256(each(YARD_LABEL_WAY), labels);
}

AVX2 static INLINED __m256i lowered_by(__m256i best, __m256i next, uint32_t step, bool is_narrow)
{
    return is_narrow ? _mm256_min_epu16(best, _mm256_adds_epu16(next, each(step)))
                     : _mm256_min_epu32(best, _mm256_add_epi32(next, each(step)));
}

/* Returns whether the row changed. A cell's four neighbours stay in registers: reading back the one
 * that was just written would take longer than all the rest. */
AVX2 static INLINED bool sweep_row(yard_tile_sweep *tile, int row, bool backwards, bool is_narrow)
{
    ptrdiff_t on = backwards ? -1 : 1;
    int first = yard_cell_index(backwards ? YARD_TILE : 0, row);
    uint32_t(*labels)[YARD_LANES] = &tile->labels[first + YARD_SWEEP_MARGIN];
    uint32_t(*steps)[YARD_NAV_TILE_CELLS] = &tile->steps[backwards ? YARD_EAST : YARD_WEST];
    __m256i above = without_way(load(labels - on * YARD_SPAN), is_narrow);
    __m256i behind = above; /* no step leads to these two from the row's first cell */
    __m256i beside = above;
    __m256i changes = _mm256_setzero_si256();
#pragma GCC unroll 3
    for (ptrdiff_t i = 0; i != on * YARD_SPAN; i += on) {
        __m256i ahead = without_way(load(labels + i - on * YARD_TILE), is_narrow);
        __m256i before = load(labels + i);
        __m256i best = lowered_by(before, behind, steps[1][first + i], is_narrow);
        best = lowered_by(best, above, steps[2][first + i], is_narrow);
        best = lowered_by(best, ahead, steps[3][first + i], is_narrow);
        __asm__("" : "+x"(best)); /* or the compiler puts all four minima after the last cell's */
        best = lowered_by(best, beside, steps[0][first + i], is_narrow);
        store(labels + i, best);
        changes = _mm256_or_si256(changes, _mm256_xor_si256(before, best));
        beside = without_way(best, is_narrow);
        behind = above;
        above = ahead;
    }
    return !_mm256_testz_si256(changes, changes);
}

AVX2 static INLINED uint64_t sweep_rows(yard_tile_sweep *tile, bool backwards, uint64_t stale,
                                        bool is_narrow)
{
    uint64_t changed = 0;
    for (int i = 0; i < YARD_SPAN; i++) {
        int row = backwards ? YARD_TILE - i : i;
        if (yard_sweep_visits(row, backwards, stale | changed))
            changed |= (uint64_t)sweep_row(tile, row, backwards, is_narrow) << row;
    }
    return changed;
}

/* Each case is compiled by itself. */
AVX2 static uint64_t sweep(yard_tile_sweep *tile, bool backwards, uint64_t stale)
{
    if (tile->is_narrow)
        return backwards ? sweep_rows(tile, true, stale, true)
                         : sweep_rows(tile, false, stale, true);
    return backwards ? sweep_rows(tile, true, stale, false) : sweep_rows(tile, false, stale, false);
}

/* No way comes out as -1, which packs into the byte 255. */
AVX2 static inline __m256i directions_of(const uint32_t *from)
{
    const __m256i direction_of_way = _mm256_setr_epi32(0, 2, 4, 6, 1, 3, 5, 7);
    __m256i labels = load(from);
    __m256i directions = _mm256_permutevar8x32_epi32(direction_of_way, labels);
    __m256i at_goal = _mm256_and_si256(_mm256_cmpeq_epi32(labels, each(0)), each(YARD_DIRECTIONS));
    __m256i no_way = _mm256_cmpgt_epi32(labels, each(YARD_LABEL_FAR - 1));
    return _mm256_or_si256(directions, _mm256_or_si256(at_goal, no_way));
}

AVX2 static void point(uint8_t *directions, const uint32_t *labels)
{
    __m256i first = _mm256_packs_epi32(directions_of(labels), directions_of(labels + 8));
    __m256i second = _mm256_packs_epi32(directions_of(labels + 16), directions_of(labels + 24));
    /* Packing works within each half of the register, which leaves the groups of four shuffled. */
    store(directions, _mm256_permutevar8x32_epi32(_mm256_packs_epi16(first, second),
                                                  _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
}

AVX2 static void find_led(uint32_t *led, const uint32_t *distances, const uint32_t *table,
                          size_t count)
{
    size_t stride = yard_whole_lanes(count);
    for (size_t i = 0; i < stride; i += YARD_LANES) {
        __m256i own = load(distances + i);
        __m256i found = _mm256_setzero_si256();
        for (size_t other = 0; other < count; other++) {
            __m256i between = load(table + other * stride + i);
            __m256i adds_up =
                _mm256_cmpeq_epi32(_mm256_add_epi32(between, each(distances[other])), own);
            found = _mm256_or_si256(
                found, _mm256_andnot_si256(_mm256_cmpeq_epi32(between, each(0)), adds_up));
        }
        store(led + i, _mm256_srli_epi32(found, 31));
    }
}

/* What `advance` needs to know of one of its three ways. */
typedef struct {
    __m256i weight, code, move;
    int offset;
} approach;

/* Multiplying pairs of 16 bits by a weight and by 0 drops the moves from the costs. */
AVX2 static inline __m256i offer(const uint32_t *labels, const uint32_t *costs, __m256i here,
                                 const approach *way)
{
    __m256i step =
        _mm256_madd_epi16(_mm256_add_epi16(here, load(costs + way->offset)), way->weight);
    step = _mm256_andnot_si256(each(YARD_LABEL_WAY),
                               _mm256_add_epi32(step, each(YARD_LABEL_WAY))); /* rounds up */
    __m256i label = _mm256_andnot_si256(each(YARD_LABEL_WAY), load(labels + way->offset));
    __m256i forbidden = _mm256_cmpeq_epi32(_mm256_and_si256(here, way->move), each(0));
    return _mm256_or_si256(_mm256_add_epi32(label, step), _mm256_or_si256(way->code, forbidden));
}

AVX2 static yard_lines advance(yard_padded_tile *labels, const yard_padded_tile *costs,
                               const yard_front *front, uint64_t stale)
{
    int step = front->step;
    const uint8_t *ways = front->ways;
    approach from[3];
    for (int i = 0; i < 3; i++)
        from[i] =
            (approach){each((i == 1 ? front->units.straight : front->units.diagonal)
                            << (YARD_LABEL_SHIFT - 1)),
                       each(yard_label_of(0, ways[i])), each(1U << (YARD_MOVES_SHIFT + ways[i])),
                       i - 1 - step * YARD_PADDED_SIDE};
    yard_lines changed = {0, 0};
    for (int line = step > 0 ? 1 : YARD_TILE - 1; line >= 0 && line <= YARD_TILE; line += step) {
        if (!((stale | changed.lines) >> (line - step) & 1))
            continue;
        uint32_t *label = yard_padded_line(labels, line);
        const uint32_t *cell = yard_padded_line(costs, line);
        uint64_t places = 0;
        for (int x = 0; x < YARD_PADDED_SIDE; x += YARD_LANES) {
            __m256i here = load(cell + x);
            __m256i before = load(label + x);
            __m256i best = before;
            for (int i = 0; i < 3; i++)
                best = _mm256_min_epu32(best, offer(label + x, cell + x, here, &from[i]));
            store(label + x, best);
            places |=
                (uint64_t)_mm256_movemask_ps(_mm256_castsi256_ps(_mm256_cmpgt_epi32(before, best)))
                << x;
        }
        changed.places |= places;
        changed.lines |= (uint64_t)(places != 0) << line;
    }
    return changed;
}

/* Four columns of eight lines become four lines. */
AVX2 static inline void turn_half_block(uint32_t *to, const uint32_t *from)
{
    __m256i rows[4];
    for (int i = 0; i < 4; i++)
        rows[i] = _mm256_loadu2_m128i((const void *)(from + (i + 4) * YARD_PADDED_SIDE),
                                      (const void *)(from + i * YARD_PADDED_SIDE));
    __m256i low[2] = {_mm256_unpacklo_epi32(rows[0], rows[1]),
                      _mm256_unpacklo_epi32(rows[2], rows[3])};
    __m256i high[2] = {_mm256_unpackhi_epi32(rows[0], rows[1]),
                       _mm256_unpackhi_epi32(rows[2], rows[3])};
    store(to, _mm256_unpacklo_epi64(low[0], low[1]));
    store(to + YARD_PADDED_SIDE, _mm256_unpackhi_epi64(low[0], low[1]));
    store(to + 2 * YARD_PADDED_SIDE, _mm256_unpacklo_epi64(high[0], high[1]));
    store(to + 3 * YARD_PADDED_SIDE, _mm256_unpackhi_epi64(high[0], high[1]));
}

AVX2 static void turn(yard_padded_tile *to, const yard_padded_tile *from, yard_lines changed)
{
    for (int y = 0; y < YARD_PADDED_SIDE; y += YARD_LANES) {
        for (int x = 0; (uint8_t)(changed.lines >> y) && x < YARD_PADDED_SIDE; x += YARD_LANES) {
            if (!(uint8_t)(changed.places >> x))
                continue;
            turn_half_block(yard_padded_line(to, x) + y, yard_padded_line(from, y) + x);
            turn_half_block(yard_padded_line(to, x + 4) + y, yard_padded_line(from, y) + x + 4);
        }
    }
}

const yard_kernels *yard_kernels_avx2(void)
{
    static const yard_kernels kernels = {"avx2",  relax,          relax_narrow, relax_in_narrow,
                                         min_sum, min_sum_narrow, find_sum,     sweep,
                                         point,   find_led,       advance,      turn};
    return __builtin_cpu_supports("avx2") ? &kernels : NULL;
}

#else

const yard_kernels *yard_kernels_avx2(void)
{
    return NULL;
}

#endif
