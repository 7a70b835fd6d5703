/* The engine's inner loops, in a portable set and one for AVX2. Every set gives the same results to
 * the last bit. */
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "maps/nav/tile.h"

enum {
    YARD_LANES = 8,
    YARD_NARROW_LANES = 2 * YARD_LANES,
    /* No way, or one too expensive to count. Two distances can be added without wrapping. */
    YARD_FAR = INT32_MAX,
    /* A label is a cell's distance, with the direction of its next step in the low bits. */
    YARD_LABEL_SHIFT = 3,
    YARD_LABEL_WAY = (1 << YARD_LABEL_SHIFT) - 1,
    YARD_LABEL_FAR = (1 << 30) - 1,
    YARD_NARROW_FAR = UINT16_MAX, /* either of those, in 16 bits */
    YARD_SWEEP_MARGIN = YARD_SPAN + 1,
};

/* A tile being searched from many sources at once. Each has a lane of labels or, in a narrow
 * sweep, of plain distances in 16 bits. */
typedef struct {
    /* Offset by YARD_SWEEP_MARGIN, so that every cell has eight neighbours to read. */
    union {
        uint32_t labels[YARD_NAV_TILE_CELLS + 2 * YARD_SWEEP_MARGIN][YARD_LANES];
        uint16_t narrow[YARD_NAV_TILE_CELLS + 2 * YARD_SWEEP_MARGIN][YARD_NARROW_LANES];
    };
    /* As labels or, if it is narrow, as the same distance in both halves. Far if not allowed. */
    uint32_t steps[YARD_DIRECTIONS][YARD_NAV_TILE_CELLS];
    bool is_narrow;
} yard_tile_sweep;

/* Whether a sweep must visit a row: it has changed, or the one before it in the sweep has. */
static inline bool yard_sweep_visits(int row, bool backwards, uint64_t changed)
{
    return (changed | (backwards ? changed >> 1 : changed << 1)) >> row & 1;
}

/* A tile laid out in whole lanes, with a margin so that every cell has neighbours to read. It
 * holds labels, or steps as labels. Whatever lies outside the tile is far. */
enum { YARD_PADDED_SIDE = 40 };

typedef struct {
    uint32_t cells[YARD_PADDED_SIDE * YARD_PADDED_SIDE + YARD_LANES];
} yard_padded_tile;

static inline uint32_t *yard_padded_line(const yard_padded_tile *tile, int line)
{
    return (uint32_t *)tile->cells + YARD_LANES + line * YARD_PADDED_SIDE;
}

/* Where a padded tile changed: a bit for each line, and for each place along the lines. */
typedef struct {
    uint64_t lines, places;
} yard_lines;

/* The distance of a step over cells of cost 1. Other steps are in proportion, rounded up. */
typedef struct {
    uint32_t straight, diagonal;
} yard_units;

/* The steps between each line of a tile and the next, which are far if they are not allowed. The
 * diagonals are by the square of four cells that they cross. Lines are rows, and the directions in
 * the labels are south, south-east and south-west; if it is turned they are columns, and the first
 * direction is east. */
typedef struct {
    _Alignas(32) yard_padded_tile straight, falling, rising;
    bool is_turned;
    bool is_open; /* all lines are alike, and only the first is set */
} yard_line_steps;

/* The label of the opposite direction differs by this bit. */
enum { YARD_LABEL_REVERSED = 2 };

/* Some labels of a compressed field (hierarchy/compressed_field.h). */
typedef struct {
    uint16_t base; /* a distance, to add to the pattern's; in a wide field, its low 16 bits */
    uint16_t pattern;
} yard_subtile;

typedef struct {
    const char *name;

    /* row = min(row, through + base). `length` is a multiple of YARD_LANES. */
    void (*relax)(uint32_t *row, const uint32_t *through, uint32_t base, size_t length);

    /* The same through labels or distances of 16 bits. */
    void (*relax_narrow)(uint32_t *row, const uint16_t *through, uint32_t base, size_t length);

    /* The same into a row of 16 bits, whose sums stop at YARD_NARROW_FAR. It may read and write
     * YARD_LANES past the ends. */
    void (*relax_in_narrow)(uint16_t *row, const uint16_t *through, uint16_t base, size_t length);

    /* As relax_narrow, for `count` pieces of `row`, each of YARD_NARROW_LANES labels. The pieces'
     * subtiles are `stride` apart. */
    void (*relax_subtiles)(uint32_t *row, const uint16_t *patterns, const yard_subtile *subtiles,
                           size_t stride, uint32_t base, size_t count);

    /* The least a[i] + b[i], or YARD_FAR if that is less. Both arrays must be readable up to a
     * multiple of YARD_LANES. */
    uint32_t (*min_sum)(const uint32_t *a, const uint32_t *b, size_t count);
    uint32_t (*min_sum_narrow)(const uint32_t *a, const uint16_t *b, size_t count);

    /* The first i at which a[i] + b[i] is `sum`. There must be one, and both arrays must be
     * readable up to the next multiple of YARD_LANES. */
    uint32_t (*find_sum)(const uint32_t *a, const uint32_t *b, uint32_t sum);

    /* Lowers each label to its best neighbour's plus the step, over the cells in reading order or
     * the reverse. `stale` has a bit for each row that has changed since the last such sweep.
     * Returns the rows that this one changed. */
    uint64_t (*sweep)(yard_tile_sweep *tile, bool backwards, uint64_t stale);

    /* Turns YARD_TILE labels into the bytes of a direction field. */
    void (*point)(uint8_t *directions, const uint32_t *labels);

    /* Turns YARD_TILE table distances of 16 bits, each plus `base`, into those of a cost field. */
    void (*price)(uint8_t *costs, const uint16_t *distances, uint32_t base);

    /* Sets `led` for each portal whose distance is that of another plus the way between them.
     * `table` has `count` rows of whole lanes, and `distances` and `led` are as long as a row. */
    void (*find_led)(uint32_t *led, const uint32_t *distances, const uint32_t *table, size_t count);

    /* Sets the steps between a tile's rows, and in `east` those along its rows. It writes nothing
     * outside the tile. A straight step's units are even. */
    void (*weigh)(yard_line_steps *steps, yard_padded_tile *east, const yard_nav_tile *tile,
                  yard_units units);

    /* Each line that is stale, or has just changed, lowers the labels of the next, or with
     * `backwards` of the one before. */
    yard_lines (*advance)(yard_padded_tile *labels, const yard_line_steps *steps, bool backwards,
                          uint64_t stale);

    /* Transposes the blocks of 8 lines by 4 places of `from` in which `changed` has a line and a
     * place. */
    void (*turn)(yard_padded_tile *to, const yard_padded_tile *from, yard_lines changed);

    const struct yard_wave_kernels *wave; /* see wavefront.h */
} yard_kernels;

const yard_kernels *yard_kernels_portable(void);

/* NULL if this CPU cannot run them. */
const yard_kernels *yard_kernels_avx2(void);

/* Of two distances or labels. */
static inline uint32_t yard_lesser(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline size_t yard_whole_lanes(size_t count)
{
    return (count + YARD_LANES - 1) / YARD_LANES * YARD_LANES;
}

/* Starts loading memory that is about to be read. */
static inline void yard_prefetch(const void *from, size_t bytes)
{
    enum { CACHE_LINE = 64 };
    for (size_t i = 0; i < bytes; i += CACHE_LINE)
        __builtin_prefetch((const char *)from + i);
}
