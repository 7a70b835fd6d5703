/* The eikonal equation inside one tile, in integers. A wave reaches a cell from between two of its
 * neighbours, whose times are interpolated: a semi-Lagrangian scheme. On squares those are a
 * straight neighbour and a diagonal one beside it.
 *
 * A pass sweeps the tile from one corner, and takes the three neighbours on that corner's side. The
 * cells of a diagonal then do not depend on each other, so they advance at once. For that the tile
 * is skewed: with a skew of 1 or -1, the cell [x, y] is at place x of line (y + skew × x) mod 32.
 *
 * An arrival is rounded down exactly, so it never rises when a neighbour's time falls. The times
 * that nothing lowers are therefore the same in whatever order cells are updated. */
#pragma once
#include <math.h>
#include <string.h>

#include "maps/base/field_cells.h"
#include "maps/kernels/kernels.h"

enum {
    YARD_MAX_WAVE_STEP = 1 << 29, /* no arrival is this much later than its neighbour */
    YARD_NEVER = 3 << 29,
    /* A pace is the time to cross a cell. Floats alone round exactly up to the first of these, and
     * with a correction up to the second. Beyond that a time may be off by a part in a million. */
    YARD_MAX_PLAIN_PACE = 1 << 12,
    YARD_MAX_EXACT_PACE = 1 << 20,
    YARD_HALO = YARD_TILE + 2, /* the cells beyond a side, from corner to corner */
};

/* The times or costs of a tile's own cells, in rows or skewed. */
typedef struct {
    uint32_t lines[YARD_TILE][YARD_TILE];
} yard_wave_tile;

typedef enum {
    YARD_WAVE_PLAIN, /* squares of one plain pace, with no squeezes */
    YARD_WAVE_SQUARES,
    YARD_WAVE_SQUEEZES,
    YARD_WAVE_HEXES,
} yard_wave_kind;

/* A pass from one corner. */
typedef struct {
    yard_wave_kind kind;
    uint32_t scale; /* the pace of cost 1 or, if the tile is plain, of its cells */
    yard_cell back; /* the diagonal step towards the corner; the skew is back.x × back.y */
    uint8_t across, down, diagonal; /* the directions of that step's parts, and of the whole */
    const uint8_t *moves;           /* skewed */
    const yard_wave_tile *costs;    /* likewise; not read if the tile is plain */
    /* By the parities of its line and place: all ones for a hex that does not touch the diagonal
     * neighbour, so that the other two touch each other. */
    uint32_t lacks_diagonal[2][2];
    /* Such a hex touches one in its own line instead, a step of `sideways` along it. The pass takes
     * that too, or a wave from that side would need a pass from another corner at every step. */
    int sideways;
    uint8_t aside;                          /* the direction of that step */
    const uint32_t *row_halo, *column_halo; /* those at the corner */
} yard_wave_front;

/* A bit for each line with a changed cell: in the skew of a pass, and in the other. */
typedef struct {
    uint32_t own, other;
} yard_wave_changes;

typedef struct yard_wave_kernels {
    /* Adds -2, -1, 1 or 2 to the skew. */
    void (*skew)(yard_wave_tile *to, const yard_wave_tile *from, int by);

    /* Lowers the two lines after each that is stale or has changed, until none is left. */
    yard_wave_changes (*advance)(yard_wave_tile *times, const yard_wave_front *front,
                                 uint32_t stale);

    /* The headings of a tile of squares, from a halo for each side. A cell that has a time but no
     * earlier straight neighbour gets YARD_HEADING_TAKE_LINK. */
    void (*head)(uint8_t *headings, const yard_wave_tile *times, const uint32_t *halos,
                 const uint8_t *moves);
} yard_wave_kernels;

extern const yard_wave_kernels yard_wave_portable, yard_wave_avx2;

/* Sets the steps of a front whose corner lies in a diagonal direction. */
static inline void yard_wave_face(yard_wave_front *front, unsigned corner)
{
    const bool is_east = corner == YARD_SOUTH_EAST || corner == YARD_NORTH_EAST;
    const bool is_south = corner < YARD_WEST;
    front->back = (yard_cell){is_east ? 1 : -1, is_south ? 1 : -1};
    front->across = is_east ? YARD_EAST : YARD_WEST;
    front->down = is_south ? YARD_SOUTH : YARD_NORTH;
    front->diagonal = (uint8_t)corner;
}

/* Lines and rows wrap around. */
static inline int yard_wrapped(int line)
{
    return line & (YARD_TILE - 1);
}

static inline uint32_t yard_lines_moved(uint32_t lines, int by)
{
    return lines << yard_wrapped(by) | lines >> yard_wrapped(-by);
}

/* The lines that read any of these. */
static inline uint32_t yard_wave_readers(const yard_wave_front *front, uint32_t lines)
{
    return yard_lines_moved(lines, -front->back.y) | yard_lines_moved(lines, -2 * front->back.y);
}

/* The first place along an axis, as seen from the corner. */
static inline int yard_wave_first(int back)
{
    return back < 0 ? 0 : YARD_TILE - 1;
}

static inline int yard_wave_first_line(const yard_wave_front *front)
{
    return yard_wrapped(yard_wave_first(front->back.y) +
                        front->back.x * front->back.y * yard_wave_first(front->back.x));
}

/* The first of some lines that a pass comes to, from this one on. */
static inline int yard_wave_next_line(const yard_wave_front *front, uint32_t lines, int from)
{
    return yard_wrapped(front->back.y < 0
                            ? from + __builtin_ctz(yard_lines_moved(lines, -from))
                            : from - __builtin_clz(yard_lines_moved(lines, YARD_TILE - 1 - from)));
}

/* Times are under 2^31, and more CPUs can compare vectors of signed numbers. */
static inline uint32_t yard_sooner(uint32_t a, uint32_t b)
{
    return (uint32_t)yard_min((int32_t)a, (int32_t)b);
}

/* The place of a line's cell in the first row. */
static inline int yard_wave_seam(const yard_wave_front *front, int line)
{
    return yard_wrapped(front->back.x * front->back.y * (line - yard_wave_first(front->back.y)));
}

/* That of a hex whose sideways neighbour is across the seam. */
static inline int yard_wave_sideways_seam(const yard_wave_front *front, int line)
{
    return yard_wave_seam(front, line) - (front->sideways == front->back.x ? front->sideways : 0);
}

/* The halo's time beside a line's cell in the first column. */
static inline uint32_t yard_wave_beside_line(const yard_wave_front *front, int line)
{
    const yard_cell back = front->back;
    return front->column_halo[1 + yard_wrapped(line - back.x * back.y * yard_wave_first(back.x))];
}

/* Just under 1/√2. */
#define YARD_LEAST_SHARE 0.707106F

/* The least by which an arrival at a square is later than its straight neighbour. */
static inline uint32_t yard_least_lag(uint32_t pace)
{
    return (uint32_t)(int32_t)((float)(int32_t)pace * YARD_LEAST_SHARE);
}

/* √(factor × (pace² − gap²)), rounded down. The remainder is small, so its terms may wrap. */
static inline uint32_t yard_wave_root(uint32_t pace, uint32_t gap, uint32_t factor)
{
    const uint32_t less = (pace - gap) * factor;
    const uint32_t root =
        (uint32_t)(int32_t)(sqrtf((float)(int32_t)less * (float)(int32_t)(pace + gap)) + 0.5F);
    return root - ((less * (pace + gap) - root * root) >> 31);
}

/* It is always later than the straight neighbour, which a heading can then lead to. */
static inline uint32_t yard_square_arrival(uint32_t straight, uint32_t diagonal, uint32_t pace)
{
    const uint32_t gap = straight - yard_sooner(straight, diagonal);
    return straight + yard_wave_root(pace, yard_sooner(gap, yard_least_lag(pace)), 1);
}

static inline uint32_t yard_squeeze_arrival(uint32_t diagonal, uint32_t pace)
{
    return diagonal + 2 * yard_least_lag(pace);
}

/* From two neighbours that touch each other. */
static inline uint32_t yard_hex_arrival(uint32_t one, uint32_t other, uint32_t pace)
{
    const uint32_t first = yard_sooner(one, other);
    const uint32_t gap = yard_sooner(one + other - 2 * first, pace / 2);
    return first + (gap + yard_wave_root(pace, gap, 3)) / 2;
}

/* Those of a square's moves that squeeze. */
static inline uint8_t yard_squeezes(uint8_t moves)
{
    return moves & 0xAA & (uint8_t) ~(moves << 1 | moves >> 1 | moves << 7);
}

/* The angle of a slope from 0 to 1, in headings. A polynomial, since libm's differ by machine. */
#define YARD_HEADINGS_OF_SLOPE(slope)                                                              \
    ((slope) * (39.34667F - (slope) * (6.81333F + (slope)*2.53333F)) + 0.5F)

/* A tile's times in rows, with its halos around them. */
static inline void yard_wave_frame(uint32_t rows[YARD_HALO * YARD_HALO],
                                   const yard_wave_tile *times, const uint32_t *halos)
{
    memcpy(rows, halos + YARD_TOP * YARD_HALO, YARD_HALO * sizeof *rows);
    for (int y = 0; y < YARD_TILE; y++) {
        rows += YARD_HALO;
        rows[0] = halos[YARD_LEFT * YARD_HALO + y + 1];
        for (int x = 0; x < YARD_TILE; x += YARD_LANES)
            memcpy(rows + 1 + x, &times->lines[y][x], YARD_LANES * sizeof *rows);
        rows[YARD_TILE + 1] = halos[YARD_RIGHT * YARD_HALO + y + 1];
    }
    memcpy(rows + YARD_HALO, halos + YARD_BOTTOM * YARD_HALO, YARD_HALO * sizeof *rows);
}
