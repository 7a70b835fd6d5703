#include "maps/kernels/kernels.h"

#if defined(__x86_64__)
#include "maps/kernels/lanes.h"
#include "maps/kernels/tile_sweep.h"
#include "maps/kernels/wavefront.h"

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

AVX2 static void relax_subtiles(uint32_t *row, const uint16_t *patterns,
                                const yard_subtile *subtiles, size_t stride, uint32_t base,
                                size_t count)
{
    for (size_t i = 0; i < count; i++, row += YARD_NARROW_LANES, subtiles += stride)
        relax_narrow(row, patterns + (size_t)subtiles->pattern * YARD_NARROW_LANES,
                     base + ((uint32_t)subtiles->base << YARD_LABEL_SHIFT), YARD_NARROW_LANES);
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

AVX2 static void price(uint8_t *costs, const uint16_t *distances, uint32_t base)
{
    for (size_t i = 0; i < YARD_TILE; i += YARD_LANES) {
        __m256 sums = _mm256_cvtepi32_ps(plus_narrow(each(base), distances + i));
        /* A far distance has come out as -1. */
        _mm256_storeu_ps((void *)(costs + i * sizeof(float)),
                         _mm256_blendv_ps(_mm256_div_ps(sums, _mm256_set1_ps(YARD_STRAIGHT_UNITS)),
                                          _mm256_set1_ps(INFINITY), sums));
    }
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

AVX2 static inline __m256i load_costs(const uint16_t *from)
{
    return _mm256_cvtepu16_epi32(_mm_loadu_si128((const void *)from));
}

/* `costs` are sums of two cells', and `moves` those of the steps' starts. */
AVX2 static INLINED __m256i step_labels(__m256i costs, const uint8_t *moves, yard_units units,
                                        unsigned direction)
{
    enum { HALF_UNIT = 1 << (YARD_LABEL_SHIFT - 1) };
    const bool is_diagonal = yard_is_diagonal(direction);
    __m256i steps =
        _mm256_madd_epi16(costs, each((is_diagonal ? units.diagonal : units.straight) * HALF_UNIT));
    /* This rounds up, since a diagonal's direction overwrites the half that may be left. */
    if (is_diagonal)
        steps = _mm256_add_epi32(steps, each(HALF_UNIT));
    steps = _mm256_or_si256(steps, each(yard_label_of(0, direction)));
    __m256i allowed = _mm256_slli_epi32(_mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)moves)),
                                        31 - (int)direction);
    return _mm256_castps_si256(_mm256_blendv_ps(_mm256_castsi256_ps(each(YARD_LABEL_FAR)),
                                                _mm256_castsi256_ps(steps),
                                                _mm256_castsi256_ps(allowed)));
}

AVX2 static void weigh(yard_line_steps *restrict steps, yard_padded_tile *restrict east,
                       const yard_nav_tile *restrict tile, yard_units units)
{
    for (int x = 0; x < YARD_TILE; x += YARD_LANES) {
        __m256i left = load_costs(tile->cost + x);
        __m256i right = load_costs(tile->cost + x + 1);
        for (int y = 0;; y++) {
            const int index = yard_cell_index(x, y);
            const uint8_t *moves = tile->moves + index;
            store(yard_padded_line(east, y) + x,
                  step_labels(_mm256_add_epi32(left, right), moves, units, YARD_EAST));
            if (y == YARD_TILE)
                break;
            const __m256i below_left = load_costs(tile->cost + index + YARD_SPAN);
            const __m256i below_right = load_costs(tile->cost + index + YARD_SPAN + 1);
            const __m256i south =
                step_labels(_mm256_add_epi32(left, below_left), moves, units, YARD_SOUTH);
            const __m256i falling =
                step_labels(_mm256_add_epi32(left, below_right), moves, units, YARD_SOUTH_EAST);
            const __m256i rising =
                step_labels(_mm256_add_epi32(right, below_left), moves + 1, units, YARD_SOUTH_WEST);
            store(yard_padded_line(&steps->straight, y) + x, south);
            store(yard_padded_line(&steps->falling, y) + x, falling);
            store(yard_padded_line(&steps->rising, y) + x, rising);
            left = below_left;
            right = below_right;
        }
    }
    for (int y = 0; y < YARD_TILE; y++)
        yard_padded_line(&steps->straight, y)[YARD_TILE] =
            yard_step_label(tile, units, yard_cell_index(YARD_TILE, y), YARD_SOUTH);
}

enum { LINE_VECTORS = YARD_PADDED_SIDE / YARD_LANES };

/* A line of labels as the next one needs it: with no directions, but for the reversal of its
 * steps'.
 */
AVX2 static INLINED __m256i as_origin(__m256i labels, bool backwards)
{
    labels = without_way(labels, false);
    return backwards ? labels : _mm256_or_si256(labels, each(YARD_LABEL_REVERSED));
}

/* Lowers a line by the one in `from`, which it then replaces: reading back a line that was just
 * written, one place aside, would stall. Returns a bit for each place that changed, in the order
 * that packing leaves them in. */
AVX2 static INLINED uint64_t advance_line(uint32_t *labels, __m256i *from,
                                          const yard_line_steps *steps, ptrdiff_t between,
                                          bool backwards, bool is_turned)
{
    const uint32_t *straight = yard_padded_line(&steps->straight, 0) + between;
    const uint32_t *falling = yard_padded_line(&steps->falling, 0) + between;
    const uint32_t *rising = yard_padded_line(&steps->rising, 0) + between;
    const __m256i turned_reversal =
        _mm256_set1_epi32(backwards ? YARD_LABEL_REVERSED : -YARD_LABEL_REVERSED);
    __m256i across = _mm256_permute2x128_si256(from[0], from[0], 0);
    __m256i changed[LINE_VECTORS];
#pragma GCC unroll 5
    for (int i = 0; i < LINE_VECTORS; i++) {
        const int x = i * YARD_LANES;
        const __m256i before = load(labels + x);
        __m256i best = _mm256_min_epu32(before, _mm256_add_epi32(from[i], load(straight + x)));
        __m256i left = _mm256_add_epi32(_mm256_alignr_epi8(from[i], across, 12),
                                        load((backwards ? rising : falling) + x - 1));
        if (is_turned && backwards)
            left = _mm256_add_epi32(left, turned_reversal);
        if (i + 1 < LINE_VECTORS) {
            across = _mm256_permute2x128_si256(from[i], from[i + 1], 0x21);
            __m256i right = _mm256_add_epi32(_mm256_alignr_epi8(across, from[i], 4),
                                             load((backwards ? falling : rising) + x));
            if (is_turned && !backwards)
                right = _mm256_add_epi32(right, turned_reversal);
            best = _mm256_min_epu32(best, right);
        }
        best = _mm256_min_epu32(best, left);
        store(labels + x, best);
        from[i] = as_origin(best, backwards);
        changed[i] = _mm256_cmpgt_epi32(before, best);
    }
    const __m256i packed = _mm256_packs_epi16(_mm256_packs_epi32(changed[0], changed[1]),
                                              _mm256_packs_epi32(changed[2], changed[3]));
    return (uint32_t)_mm256_movemask_epi8(packed) |
           (uint64_t)_mm256_movemask_ps(_mm256_castsi256_ps(changed[4])) << YARD_TILE;
}

/* Packing puts the first four places of each of four vectors before all their other four. */
static inline uint64_t in_line_order(uint64_t packed)
{
    uint64_t places = packed >> YARD_TILE << YARD_TILE;
    for (int four = 0; four < 8; four++)
        places |= (packed >> 4 * four & 0xF) << (four % 4 * YARD_LANES + four / 4 * 4);
    return places;
}

AVX2 static INLINED yard_lines advance_lines(yard_padded_tile *labels, const yard_line_steps *steps,
                                             uint64_t stale, bool backwards, bool is_turned)
{
    const ptrdiff_t stride = steps->is_open ? 0 : YARD_PADDED_SIDE;
    const ptrdiff_t on = backwards ? -1 : 1;
    const uint64_t last = UINT64_C(1) << (backwards ? 0 : YARD_TILE); /* it has no next */
    yard_lines changed = {0, 0};
    for (stale &= ~last; stale;) {
        const int first = backwards ? 63 - __builtin_clzll(stale) : __builtin_ctzll(stale);
        uint32_t *line = yard_padded_line(labels, first);
        ptrdiff_t between = (first - backwards) * stride;
        __m256i from[LINE_VECTORS];
#pragma GCC unroll 5
        for (int i = 0; i < LINE_VECTORS; i++)
            from[i] = as_origin(load(line + i * YARD_LANES), backwards);
        uint64_t bit = UINT64_C(1) << first;
        uint64_t places;
        do {
            line += on * YARD_PADDED_SIDE;
            bit = backwards ? bit >> 1 : bit << 1;
            places = advance_line(line, from, steps, between, backwards, is_turned);
            between += on * stride;
            changed.places |= places;
            changed.lines |= places ? bit : 0;
        } while ((places | (stale & bit)) && bit != last);
        stale &= backwards ? bit - 1 : -bit;
    }
    changed.places = in_line_order(changed.places);
    return changed;
}

AVX2 static yard_lines advance(yard_padded_tile *labels, const yard_line_steps *steps,
                               bool backwards, uint64_t stale)
{
    if (steps->is_turned)
        return backwards ? advance_lines(labels, steps, stale, true, true)
                         : advance_lines(labels, steps, stale, false, true);
    return backwards ? advance_lines(labels, steps, stale, true, false)
                     : advance_lines(labels, steps, stale, false, false);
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
    for (int y = 0; y < YARD_PADDED_SIDE; y += YARD_LANES)
        for (int x = 0; (uint8_t)(changed.lines >> y) && x < YARD_PADDED_SIDE; x += 4)
            if (changed.places >> x & 0xF)
                turn_half_block(yard_padded_line(to, x) + y, yard_padded_line(from, y) + x);
}

const yard_kernels *yard_kernels_avx2(void)
{
    static const yard_kernels kernels = {"avx2",         relax,   relax_narrow,   relax_in_narrow,
                                         relax_subtiles, min_sum, min_sum_narrow, find_sum,
                                         sweep,          point,   price,          find_led,
                                         weigh,          advance, turn,           &yard_wave_avx2};
    return __builtin_cpu_supports("avx2") ? &kernels : NULL;
}

#else

const yard_kernels *yard_kernels_avx2(void)
{
    return NULL;
}

#endif
