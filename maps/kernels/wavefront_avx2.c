#include "maps/kernels/wavefront.h"

#if defined(__x86_64__)
#include "maps/kernels/lanes.h"

enum { VECTORS = YARD_TILE / YARD_LANES }; /* in a line */

#define EACH_VECTOR(i) _Pragma("GCC unroll 4") for (int i = 0; i < VECTORS; i++) /* NOLINT */

/* Lines that are `by` apart stream through three delays, of 1, 2 and 4 lines, and each lane takes
 * those that add up to its number. */
AVX2 static INLINED void skew_by(yard_wave_tile *to, const yard_wave_tile *from, int by)
{
    enum { LEAD = YARD_LANES - 1 };
    const int stride = by < 0 ? -by : by;
    const int count = YARD_TILE / stride + LEAD;
    for (int strip = 0; strip < VECTORS * stride; strip++) {
        const int x = strip / stride * YARD_LANES;
        __m256i stages[3][YARD_TILE + LEAD];
#pragma GCC unroll 40
        for (int n = 0; n < count; n++) {
            const int line = (n - LEAD) * by;
            stages[0][n] = load(from->lines[yard_wrapped(line - by * x) + strip % stride] + x);
            if (n >= 1)
                stages[1][n] = _mm256_blend_epi32(stages[0][n], stages[0][n - 1], 0xAA);
            if (n >= 3)
                stages[2][n] = _mm256_blend_epi32(stages[1][n], stages[1][n - 2], 0xCC);
            if (n >= LEAD)
                store(to->lines[yard_wrapped(line) + strip % stride] + x,
                      _mm256_blend_epi32(stages[2][n], stages[2][n - 4], 0xF0));
        }
    }
}

AVX2 static void skew(yard_wave_tile *to, const yard_wave_tile *from, int by)
{
    if (by == 1)
        skew_by(to, from, 1);
    else if (by == -1)
        skew_by(to, from, -1);
    else if (by == 2)
        skew_by(to, from, 2);
    else
        skew_by(to, from, -2);
}

/* `chosen` in the lanes whose flags have their sign set. */
AVX2 static INLINED __m256i choose(__m256i flags, __m256i chosen, __m256i otherwise)
{
    return _mm256_castps_si256(_mm256_blendv_ps(
        _mm256_castsi256_ps(otherwise), _mm256_castsi256_ps(chosen), _mm256_castsi256_ps(flags)));
}

AVX2 static INLINED __m256i load_moves(const uint8_t *from)
{
    return _mm256_cvtepu8_epi32(_mm_loadl_epi64((const void *)from));
}

AVX2 static INLINED __m256i has_move(__m256i moves, int direction)
{
    return _mm256_slli_epi32(moves, 31 - direction);
}

AVX2 static INLINED __m256i if_allowed(__m256i times, __m256i moves, int direction)
{
    return choose(has_move(moves, direction), times, each(YARD_NEVER));
}

AVX2 static INLINED __m256i least_lag(__m256i paces)
{
    return _mm256_cvttps_epi32(
        _mm256_mul_ps(_mm256_cvtepi32_ps(paces), _mm256_set1_ps(YARD_LEAST_SHARE)));
}

AVX2 static INLINED __m256i root(__m256i paces, __m256i gaps, yard_wave_kind kind)
{
    __m256i less = _mm256_sub_epi32(paces, gaps);
    if (kind == YARD_WAVE_HEXES)
        less = _mm256_add_epi32(less, _mm256_add_epi32(less, less));
    const __m256i more = _mm256_add_epi32(paces, gaps);
    if (kind == YARD_WAVE_PLAIN)
        return _mm256_cvttps_epi32(
            _mm256_sqrt_ps(_mm256_cvtepi32_ps(_mm256_madd_epi16(less, more))));
    const __m256 real =
        _mm256_sqrt_ps(_mm256_mul_ps(_mm256_cvtepi32_ps(less), _mm256_cvtepi32_ps(more)));
    const __m256i near = _mm256_cvttps_epi32(_mm256_add_ps(real, _mm256_set1_ps(0.5F)));
    const __m256i remainder =
        _mm256_sub_epi32(_mm256_mullo_epi32(less, more), _mm256_mullo_epi32(near, near));
    return _mm256_add_epi32(near, _mm256_srai_epi32(remainder, 31));
}

AVX2 static INLINED __m256i arrival(__m256i straight, __m256i other, __m256i paces,
                                    yard_wave_kind kind)
{
    const __m256i first = _mm256_min_epu32(straight, other);
    if (kind != YARD_WAVE_HEXES) {
        const __m256i gaps = _mm256_min_epu32(_mm256_sub_epi32(straight, first), least_lag(paces));
        return _mm256_add_epi32(straight, root(paces, gaps, kind));
    }
    const __m256i gaps = _mm256_min_epu32(
        _mm256_sub_epi32(_mm256_max_epu32(straight, other), first), _mm256_srli_epi32(paces, 1));
    return _mm256_add_epi32(first,
                            _mm256_srli_epi32(_mm256_add_epi32(gaps, root(paces, gaps, kind)), 1));
}

/* A line in registers. Reading back one that was just written, a place to the side, would stall. */
typedef struct {
    __m256i vectors[VECTORS];
} line_lanes;

AVX2 static INLINED line_lanes load_line(const uint32_t *from)
{
    line_lanes line;
    EACH_VECTOR(i)
    line.vectors[i] = load(from + i * YARD_LANES);
    return line;
}

/* For each place of a line, the time a step of `back` along it. */
AVX2 static INLINED line_lanes shifted(const line_lanes *line, uint32_t beyond, int back)
{
    line_lanes result;
    EACH_VECTOR(i)
    {
        const __m256i own = line->vectors[i];
        const __m256i next = i + back >= 0 && i + back < VECTORS
                                 ? line->vectors[(i + back) & (VECTORS - 1)]
                                 : each(beyond);
        result.vectors[i] =
            back > 0 ? _mm256_alignr_epi8(_mm256_permute2x128_si256(own, next, 0x21), own, 4)
                     : _mm256_alignr_epi8(own, _mm256_permute2x128_si256(next, own, 0x21), 12);
    }
    return result;
}

AVX2 static INLINED __m256i places_of(int vector)
{
    return _mm256_add_epi32(_mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7),
                            each((uint32_t)vector * YARD_LANES));
}

AVX2 static INLINED __m256i paces_at(const yard_wave_front *front, int line, int i)
{
    return front->kind == YARD_WAVE_PLAIN
               ? each(front->scale)
               : _mm256_mullo_epi32(load(front->costs->lines[line] + i * YARD_LANES),
                                    each(front->scale));
}

AVX2 static INLINED __m256i lacks_diagonal(const yard_wave_front *front, int line)
{
    return _mm256_broadcastq_epi64(_mm_loadl_epi64((const void *)front->lacks_diagonal[line & 1]));
}

/* The neighbours of a line's cells. */
typedef struct {
    line_lanes across, down, diagonal;
} neighbours;

/* What they offer a vector of it. It leaves the straight ones as far as they are allowed. */
AVX2 static INLINED __m256i offer(const yard_wave_front *front, const neighbours *near, int line,
                                  int i, neighbours *allowed)
{
    const __m256i moves = load_moves(front->moves + line * YARD_TILE + i * YARD_LANES);
    const __m256i at_seam =
        _mm256_cmpeq_epi32(places_of(i), each((uint32_t)yard_wave_seam(front, line)));
    const uint32_t *halo = front->row_halo + 1 + i * YARD_LANES;
    const __m256i across = if_allowed(near->across.vectors[i], moves, front->across);
    const __m256i down =
        if_allowed(choose(at_seam, load(halo), near->down.vectors[i]), moves, front->down);
    __m256i diagonal =
        if_allowed(choose(at_seam, load(halo + front->back.x), near->diagonal.vectors[i]), moves,
                   front->diagonal);
    allowed->across.vectors[i] = across;
    allowed->down.vectors[i] = down;
    if (front->kind == YARD_WAVE_HEXES)
        diagonal = choose(lacks_diagonal(front, line), _mm256_max_epu32(across, down), diagonal);
    const __m256i paces = paces_at(front, line, i);
    const __m256i offered = arrival(_mm256_min_epu32(across, down), diagonal, paces, front->kind);
    if (front->kind != YARD_WAVE_SQUEEZES)
        return offered;
    return choose(_mm256_or_si256(has_move(moves, front->across), has_move(moves, front->down)),
                  offered, _mm256_add_epi32(diagonal, _mm256_slli_epi32(least_lag(paces), 1)));
}

AVX2 static INLINED void lower_sideways(const yard_wave_front *front, line_lanes *own,
                                        const neighbours *allowed, int line)
{
    const bool is_back = front->sideways == front->back.x;
    const line_lanes beside = is_back ? shifted(own, YARD_NEVER, front->back.x)
                                      : shifted(own, YARD_NEVER, -front->back.x);
    const __m256i seam = each((uint32_t)yard_wave_sideways_seam(front, line));
    EACH_VECTOR(i)
    {
        const __m256i moves = load_moves(front->moves + line * YARD_TILE + i * YARD_LANES);
        const __m256i counts = _mm256_andnot_si256(
            _mm256_cmpeq_epi32(places_of(i), seam),
            _mm256_and_si256(lacks_diagonal(front, line), has_move(moves, front->aside)));
        const __m256i offered =
            arrival(is_back ? allowed->across.vectors[i] : allowed->down.vectors[i],
                    beside.vectors[i], paces_at(front, line, i), YARD_WAVE_HEXES);
        own->vectors[i] =
            choose(counts, _mm256_min_epu32(own->vectors[i], offered), own->vectors[i]);
    }
}

/* From a bit for each changed line of each place, those of the other skew's lines. */
AVX2 static INLINED uint32_t other_lines(const line_lanes *changed, int skew)
{
    __m256i lines = _mm256_setzero_si256();
    EACH_VECTOR(i)
    {
        const __m256i by = _mm256_and_si256(
            _mm256_mullo_epi32(places_of(i), each((uint32_t)(-2 * skew))), each(YARD_TILE - 1));
        lines = _mm256_or_si256(lines, _mm256_sllv_epi32(changed->vectors[i], by));
        lines = _mm256_or_si256(
            lines, _mm256_srlv_epi32(changed->vectors[i], _mm256_sub_epi32(each(YARD_TILE), by)));
    }
    __m128i four = _mm_or_si128(_mm256_castsi256_si128(lines), _mm256_extracti128_si256(lines, 1));
    const uint64_t two = (uint64_t)(_mm_cvtsi128_si64(four) | _mm_extract_epi64(four, 1));
    return (uint32_t)(two | two >> 32);
}

/* Lowers a line, which then becomes `down`. Returns whether it changed, and notes where. */
AVX2 static INLINED bool lower_line(uint32_t *times, const yard_wave_front *front, neighbours *near,
                                    int line, line_lanes *changed)
{
    near->across = shifted(&near->down, yard_wave_beside_line(front, line), front->back.x);
    neighbours allowed;
    EACH_VECTOR(i)
    near->down.vectors[i] =
        _mm256_min_epu32(load(times + i * YARD_LANES), offer(front, near, line, i, &allowed));
    if (front->kind == YARD_WAVE_HEXES)
        lower_sideways(front, &near->down, &allowed, line);
    near->diagonal = near->across;
    __m256i any = _mm256_setzero_si256();
    EACH_VECTOR(i)
    {
        const __m256i falls =
            _mm256_cmpgt_epi32(load(times + i * YARD_LANES), near->down.vectors[i]);
        store(times + i * YARD_LANES, near->down.vectors[i]);
        any = _mm256_or_si256(any, falls);
        changed->vectors[i] =
            _mm256_or_si256(changed->vectors[i], _mm256_and_si256(falls, each(1U << line)));
    }
    return _mm256_movemask_epi8(any) != 0;
}

AVX2 static INLINED yard_wave_changes advance_as(yard_wave_tile *times,
                                                 const yard_wave_front *front, uint32_t stale)
{
    const yard_cell back = front->back;
    line_lanes changed = {0};
    uint32_t own_lines = 0;
    int line = yard_wave_first_line(front);
    for (uint32_t due = yard_wave_readers(front, stale); due;) {
        line = yard_wave_next_line(front, due, line);
        neighbours near;
        near.down = load_line(times->lines[yard_wrapped(line + 2 * back.y)]);
        near.diagonal = shifted(&near.down, yard_wave_beside_line(front, line + back.y), back.x);
        near.down = load_line(times->lines[yard_wrapped(line + back.y)]);
        for (; due >> line & 1; line = yard_wrapped(line - back.y)) {
            const uint32_t fell =
                (uint32_t)lower_line(times->lines[line], front, &near, line, &changed) << line;
            own_lines |= fell;
            due = (due & ~(1U << line)) | yard_wave_readers(front, fell);
        }
    }
    return (yard_wave_changes){own_lines, other_lines(&changed, back.x * back.y)};
}

/* Each kind and corner is compiled by itself. */
AVX2 static INLINED yard_wave_changes advance_from(yard_wave_tile *times, yard_wave_front front,
                                                   uint32_t stale, unsigned corner)
{
    yard_wave_face(&front, corner);
#define AS(constant) (front.kind = (constant), advance_as(times, &front, stale))
    return front.kind == YARD_WAVE_PLAIN      ? AS(YARD_WAVE_PLAIN)
           : front.kind == YARD_WAVE_SQUARES  ? AS(YARD_WAVE_SQUARES)
           : front.kind == YARD_WAVE_SQUEEZES ? AS(YARD_WAVE_SQUEEZES)
                                              : AS(YARD_WAVE_HEXES);
#undef AS
}

AVX2 static yard_wave_changes advance(yard_wave_tile *times, const yard_wave_front *front,
                                      uint32_t stale)
{
    switch (front->diagonal) {
    case YARD_SOUTH_EAST:
        return advance_from(times, *front, stale, YARD_SOUTH_EAST);
    case YARD_SOUTH_WEST:
        return advance_from(times, *front, stale, YARD_SOUTH_WEST);
    case YARD_NORTH_WEST:
        return advance_from(times, *front, stale, YARD_NORTH_WEST);
    default:
        return advance_from(times, *front, stale, YARD_NORTH_EAST);
    }
}

/* `own` is in a frame of rows. */
AVX2 static INLINED __m256i headings_at(const uint32_t *own, __m256i moves)
{
    const __m256i zero = _mm256_setzero_si256();
    const __m256i time = load(own);
    const __m256i east = if_allowed(load(own + 1), moves, YARD_EAST);
    const __m256i west = if_allowed(load(own - 1), moves, YARD_WEST);
    const __m256i south = if_allowed(load(own + YARD_HALO), moves, YARD_SOUTH);
    const __m256i north = if_allowed(load(own - YARD_HALO), moves, YARD_NORTH);
    const __m256i westward = _mm256_cmpgt_epi32(east, west);
    const __m256i northward = _mm256_cmpgt_epi32(south, north);
    const __m256i across = _mm256_sub_epi32(time, _mm256_min_epi32(east, west));
    const __m256i down = _mm256_sub_epi32(time, _mm256_min_epi32(south, north));
    const __m256i lead = _mm256_max_epi32(across, down);
    /* Negated: 1 for west, 2 for north and 4 for steep. The first table has 31 less the diagonal.
     */
    const __m256i octant = _mm256_add_epi32(
        _mm256_add_epi32(_mm256_slli_epi32(_mm256_cmpgt_epi32(down, across), 2), westward),
        _mm256_add_epi32(northward, northward));
#define BY_OCTANT(a, b, c, d, e, f, g, h)                                                          \
    _mm256_permutevar8x32_epi32(_mm256_setr_epi32(a, h, g, f, e, d, c, b), octant)
    const __m256i between =
        choose(northward, choose(westward, load(own - YARD_HALO - 1), load(own - YARD_HALO + 1)),
               choose(westward, load(own + YARD_HALO - 1), load(own + YARD_HALO + 1)));
    const __m256i may_swerve =
        _mm256_and_si256(_mm256_sub_epi32(between, time),
                         _mm256_sllv_epi32(moves, BY_OCTANT(30, 28, 24, 26, 30, 28, 24, 26)));
    const __m256 slope =
        _mm256_div_ps(_mm256_cvtepi32_ps(_mm256_max_epi32(_mm256_min_epi32(across, down), zero)),
                      _mm256_cvtepi32_ps(_mm256_max_epi32(lead, each(1))));
    const __m256i swerve =
        choose(may_swerve, _mm256_cvttps_epi32(YARD_HEADINGS_OF_SLOPE(slope)), zero);
    const __m256i heading =
        _mm256_add_epi32(BY_OCTANT(0, 120, 240, 120, 60, 60, 180, 180),
                         _mm256_sign_epi32(swerve, BY_OCTANT(1, -1, -1, 1, -1, 1, 1, -1)));
#undef BY_OCTANT
    const __m256i wrapped =
        _mm256_min_epu32(heading, _mm256_sub_epi32(heading, each(YARD_HEADINGS)));
    return choose(_mm256_cmpeq_epi32(time, each(YARD_NEVER)), each(YARD_FIELD_NO_WAY),
                  choose(_mm256_cmpgt_epi32(lead, zero), wrapped, each(YARD_HEADING_TAKE_LINK)));
}

AVX2 static void head(uint8_t *headings, const yard_wave_tile *times, const uint32_t *halos,
                      const uint8_t *moves)
{
    uint32_t rows[YARD_HALO * YARD_HALO];
    yard_wave_frame(rows, times, halos);
    for (int y = 0; y < YARD_TILE; y++) {
        __m256i found[VECTORS];
        EACH_VECTOR(i)
        found[i] = headings_at(rows + (y + 1) * YARD_HALO + 1 + i * YARD_LANES,
                               load_moves(moves + y * YARD_TILE + i * YARD_LANES));
        /* Packing works within each half of the register, which shuffles the groups of four. */
        store(headings + y * YARD_TILE,
              _mm256_permutevar8x32_epi32(
                  _mm256_packus_epi16(_mm256_packus_epi32(found[0], found[1]),
                                      _mm256_packus_epi32(found[2], found[3])),
                  _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7)));
    }
}

const yard_wave_kernels yard_wave_avx2 = {skew, advance, head};
#endif
