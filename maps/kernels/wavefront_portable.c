/* The loops over a line's places have no branches, so that the compiler can vectorise them. */
#include "maps/kernels/wavefront.h"

static void skew(yard_wave_tile *to, const yard_wave_tile *from, int by)
{
    for (int line = 0; line < YARD_TILE; line++)
#pragma GCC unroll 32
        for (int x = 0; x < YARD_TILE; x++)
            to->lines[line][x] = from->lines[yard_wrapped(line - by * x)][x];
}

/* `flag` is 0 or 1. */
static inline uint32_t choose(uint32_t flag, uint32_t chosen, uint32_t otherwise)
{
    return otherwise ^ ((chosen ^ otherwise) & -flag);
}

static inline uint32_t if_allowed(uint32_t time, uint32_t moves, unsigned direction)
{
    return choose(moves >> direction & 1, time, YARD_NEVER);
}

/* For each place of a line, the time a step of `back` along it. */
static inline void shift(uint32_t *restrict to, const uint32_t *from, uint32_t beyond, int back)
{
    memcpy(to + (back < 0), from + (back > 0), (YARD_TILE - 1) * sizeof *to);
    to[yard_wave_first(back)] = beyond;
}

/* A line's cells, and the neighbours that they may step to. */
typedef struct {
    uint32_t moves[YARD_TILE], paces[YARD_TILE];
    uint32_t across[YARD_TILE], down[YARD_TILE], diagonal[YARD_TILE];
} neighbours;

/* False if the straight ones are too late to lower any cell. */
static bool read_line(neighbours *restrict near, const yard_wave_tile *times,
                      const yard_wave_front *front, int line)
{
    const yard_cell back = front->back;
    const uint32_t *before = times->lines[yard_wrapped(line + back.y)];
    const int seam = yard_wave_seam(front, line);
    shift(near->across, before, yard_wave_beside_line(front, line), back.x);
    shift(near->diagonal, times->lines[yard_wrapped(line + 2 * back.y)],
          yard_wave_beside_line(front, line + back.y), back.x);
    memcpy(near->down, before, sizeof near->down);
    near->down[seam] = front->row_halo[1 + seam];
    near->diagonal[seam] = front->row_halo[1 + seam + back.x];
    for (int x = 0; x < YARD_TILE; x++)
        near->moves[x] = front->moves[line * YARD_TILE + x];
    for (int x = 0; x < YARD_TILE; x++)
        near->paces[x] =
            front->scale * (front->kind == YARD_WAVE_PLAIN ? 1 : front->costs->lines[line][x]);
    uint32_t signs = 0;
    for (int x = 0; x < YARD_TILE; x++) {
        near->across[x] = if_allowed(near->across[x], near->moves[x], front->across);
        near->down[x] = if_allowed(near->down[x], near->moves[x], front->down);
        near->diagonal[x] = if_allowed(near->diagonal[x], near->moves[x], front->diagonal);
        signs |= yard_sooner(near->across[x], near->down[x]) + yard_least_lag(near->paces[x]) -
                 times->lines[line][x];
    }
    return front->kind >= YARD_WAVE_SQUEEZES || signs >> 31;
}

static void lower_squares(uint32_t *restrict own, const neighbours *near,
                          const yard_wave_front *front)
{
    for (int x = 0; x < YARD_TILE; x++)
        own[x] =
            yard_sooner(own[x], yard_square_arrival(yard_sooner(near->across[x], near->down[x]),
                                                    near->diagonal[x], near->paces[x]));
    for (int x = 0; front->kind == YARD_WAVE_SQUEEZES && x < YARD_TILE; x++)
        own[x] =
            choose((near->moves[x] >> front->across | near->moves[x] >> front->down) & 1, own[x],
                   yard_sooner(own[x], yard_squeeze_arrival(near->diagonal[x], near->paces[x])));
}

static void lower_hexes(uint32_t *restrict own, const neighbours *near,
                        const yard_wave_front *front, int line)
{
    uint32_t lacks[YARD_TILE];
    for (int x = 0; x < YARD_TILE; x += 2)
        memcpy(lacks + x, front->lacks_diagonal[line % 2], 2 * sizeof *lacks);
    for (int x = 0; x < YARD_TILE; x++) {
        const uint32_t first = yard_sooner(near->across[x], near->down[x]);
        const uint32_t other =
            choose(lacks[x] & 1, near->across[x] + near->down[x] - first, near->diagonal[x]);
        own[x] = yard_sooner(own[x], yard_hex_arrival(first, other, near->paces[x]));
    }
    uint32_t beside[YARD_TILE];
    shift(beside, own, YARD_NEVER, front->sideways);
    const uint32_t *straight = front->sideways == front->back.x ? near->across : near->down;
    const int seam = yard_wave_sideways_seam(front, line);
    for (int x = 0; x < YARD_TILE; x++)
        own[x] = choose(
            lacks[x] & near->moves[x] >> front->aside & (x != seam),
            yard_sooner(own[x], yard_hex_arrival(straight[x], beside[x], near->paces[x])), own[x]);
}

static yard_wave_changes advance(yard_wave_tile *times, const yard_wave_front *given,
                                 uint32_t stale)
{
    const yard_wave_front front = *given;
    yard_wave_changes changes = {0, 0};
    uint32_t changed[YARD_TILE] = {0}; /* for each place, a bit for each line */
    int line = yard_wave_first_line(&front);
    for (uint32_t due = yard_wave_readers(&front, stale); due; due &= ~(1U << line)) {
        line = yard_wave_next_line(&front, due, line);
        neighbours near;
        if (!read_line(&near, times, &front, line))
            continue;
        uint32_t own[YARD_TILE];
        memcpy(own, times->lines[line], sizeof own);
        if (front.kind == YARD_WAVE_HEXES)
            lower_hexes(own, &near, &front, line);
        else
            lower_squares(own, &near, &front);
        uint32_t fell = 0;
        for (int x = 0; x < YARD_TILE; x++) {
            const uint32_t bit = (own[x] - times->lines[line][x]) >> 31 << line;
            times->lines[line][x] = own[x];
            changed[x] |= bit;
            fell |= bit;
        }
        changes.own |= fell;
        due |= yard_wave_readers(&front, fell);
    }
    for (int x = 0; x < YARD_TILE; x++)
        changes.other |= yard_lines_moved(changed[x], -2 * front.back.x * front.back.y * x);
    return changes;
}

/* As yard_upwind_heading. `own` is in a frame of rows. */
static inline uint32_t heading_at(const uint32_t *own, uint32_t moves)
{
    enum { QUARTER = YARD_HEADINGS / 4 };
    const uint32_t east = if_allowed(own[1], moves, YARD_EAST);
    const uint32_t west = if_allowed(own[-1], moves, YARD_WEST);
    const uint32_t south = if_allowed(own[YARD_HALO], moves, YARD_SOUTH);
    const uint32_t north = if_allowed(own[-YARD_HALO], moves, YARD_NORTH);
    const uint32_t westward = (west - east) >> 31;
    const uint32_t northward = (north - south) >> 31;
    const int32_t across = yard_max((int32_t)(*own - yard_sooner(east, west)), 0);
    const int32_t down = yard_max((int32_t)(*own - yard_sooner(south, north)), 0);
    const uint32_t is_steep = down > across;
    const uint32_t between =
        choose(northward,
               choose(westward, if_allowed(own[-YARD_HALO - 1], moves, YARD_NORTH_WEST),
                      if_allowed(own[-YARD_HALO + 1], moves, YARD_NORTH_EAST)),
               choose(westward, if_allowed(own[YARD_HALO - 1], moves, YARD_SOUTH_WEST),
                      if_allowed(own[YARD_HALO + 1], moves, YARD_SOUTH_EAST)));
    const int32_t lead = yard_max(across, down);
    const float slope = (float)yard_min(across, down) / (float)(lead + (lead == 0));
    const uint32_t swerve =
        choose((between - *own) >> 31, (uint32_t)(int32_t)YARD_HEADINGS_OF_SLOPE(slope), 0);
    const uint32_t heading = QUARTER * (is_steep + 2 * choose(is_steep, northward, westward)) +
                             choose(westward ^ northward ^ is_steep, -swerve, swerve);
    return choose(*own == YARD_NEVER, YARD_FIELD_NO_WAY,
                  choose(lead == 0, YARD_HEADING_TAKE_LINK,
                         choose(heading >> 31, heading + YARD_HEADINGS, heading)));
}

static void head(uint8_t *restrict headings, const yard_wave_tile *times, const uint32_t *halos,
                 const uint8_t *moves)
{
    uint32_t rows[YARD_HALO * YARD_HALO];
    yard_wave_frame(rows, times, halos);
    for (int y = 0; y < YARD_TILE; y++)
        for (int x = 0; x < YARD_TILE; x++)
            headings[y * YARD_TILE + x] =
                (uint8_t)heading_at(rows + (y + 1) * YARD_HALO + x + 1, moves[y * YARD_TILE + x]);
}

const yard_wave_kernels yard_wave_portable = {skew, advance, head};
