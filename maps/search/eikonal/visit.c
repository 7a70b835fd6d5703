/* A visit to a tile: it reads its halos, is swept, and passes on its edges. */
#include "maps/search/eikonal/internal.h"

enum { LAST = YARD_TILE - 1 };

static bool is_row(yard_side side)
{
    return side == YARD_TOP || side == YARD_BOTTOM;
}

static bool is_first(yard_side side)
{
    return side == YARD_TOP || side == YARD_LEFT;
}

static unsigned outwards(yard_side side)
{
    return (YARD_NORTH + 2 * side) % YARD_DIRECTIONS;
}

/* The direction across a side, and a place back or on along it if `along` is -1 or 1. */
static unsigned across(yard_side side, int along)
{
    const int turn = side == YARD_TOP || side == YARD_RIGHT ? along : -along;
    return (outwards(side) + (unsigned)(YARD_DIRECTIONS + turn)) % YARD_DIRECTIONS;
}

static yard_side facing(yard_side side)
{
    return (side + 2) % YARD_SIDES;
}

/* A bit for each of YARD_TILE bytes that are 0 or 1. */
static uint64_t bits_of(const uint8_t *flags)
{
    uint64_t bits = 0;
    for (int i = 0; i < YARD_TILE; i += 8) {
        uint64_t eight;
        memcpy(&eight, flags + i, sizeof eight);
        bits |= (le64toh(eight) * UINT64_C(0x0102040810204080) >> 56) << i;
    }
    return bits;
}

/* Returns a bit for each time that it changed. */
static uint64_t copy_edge(uint32_t *restrict to, const uint32_t *restrict from)
{
    uint8_t differs[YARD_TILE];
    for (int i = 0; i < YARD_TILE; i++) {
        differs[i] = to[i] != from[i];
        to[i] = from[i];
    }
    return bits_of(differs);
}

static uint32_t reversed(uint32_t bits)
{
    bits = (bits >> 1 & 0x55555555) | (bits & 0x55555555) << 1;
    bits = (bits >> 2 & 0x33333333) | (bits & 0x33333333) << 2;
    return __builtin_bswap32((bits >> 4 & 0x0F0F0F0F) | (bits & 0x0F0F0F0F) << 4);
}

/* The skewed lines of those cells of a side's halo that have a bit. */
static inline uint32_t lines_of(yard_side side, uint64_t cells, int skew)
{
    const uint32_t places = yard_lines_moved((uint32_t)(cells | cells >> YARD_TILE), -1);
    const int beyond = is_first(side) ? -1 : YARD_TILE;
    if (!is_row(side))
        return yard_lines_moved(places, skew * beyond);
    return yard_lines_moved(skew > 0 ? places : yard_lines_moved(reversed(places), 1), beyond);
}

static void mark_edge(yard_eikonal_tile *tile, yard_side side)
{
    const int line = is_first(side) ? 0 : LAST;
    if (is_row(side))
        tile->unspread[line] = UINT32_MAX;
    for (int y = 0; !is_row(side) && y < YARD_TILE; y++)
        tile->unspread[y] |= 1U << line;
}

void yard_wave_read_halos(const yard_wave *wave, yard_eikonal_tile *tile)
{
    const yard_eikonal_tile *around[YARD_DIRECTIONS];
#pragma GCC unroll 8
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++)
        around[direction] = yard_wave_find(wave, yard_cell_moved(tile->place, direction, 1));
#pragma GCC unroll 4
    for (yard_side side = 0; side < YARD_SIDES; side++) {
        uint32_t *halo = tile->halos[side];
        const yard_eikonal_tile *beyond = around[outwards(side)];
        uint64_t changed = beyond ? copy_edge(halo + 1, beyond->edges[facing(side)]) << 1 : 0;
        for (int end = 0; end < 2; end++) {
            const yard_eikonal_tile *corner = around[across(side, 2 * end - 1)];
            const uint32_t time = corner ? corner->edges[facing(side)][end ? 0 : LAST] : YARD_NEVER;
            changed |= (uint64_t)(time != halo[end * (YARD_HALO - 1)]) << end * (YARD_HALO - 1);
            halo[end * (YARD_HALO - 1)] = time;
        }
        for (int end = 0; end < 2; end++) {
            const unsigned corner = across(side, 2 * end - 1) / 2;
            tile->stale[corner] |= lines_of(side, changed, yard_wave_skew(corner));
        }
        if (tile->has_ramps && changed)
            mark_edge(tile, side);
    }
}

static yard_wave_kind kind_of(const yard_wave *wave, const yard_eikonal_tile *tile)
{
    if (wave->is_hex || tile->has_squeezes)
        return wave->is_hex ? YARD_WAVE_HEXES : YARD_WAVE_SQUEEZES;
    const yard_nav_tile *costs = tile->nav_tile;
    return costs->cheapest == costs->highest_cost &&
                   costs->cheapest * wave->scale <= YARD_MAX_PLAIN_PACE
               ? YARD_WAVE_PLAIN
               : YARD_WAVE_SQUARES;
}

static yard_wave_front front_from(const yard_wave *wave, const yard_eikonal_tile *tile,
                                  unsigned corner)
{
    yard_wave_front front = {.kind = kind_of(wave, tile), .scale = wave->scale};
    if (front.kind == YARD_WAVE_PLAIN)
        front.scale *= tile->nav_tile->cheapest;
    yard_wave_face(&front, 2 * corner + 1);
    front.row_halo = tile->halos[front.back.y < 0 ? YARD_TOP : YARD_BOTTOM];
    front.column_halo = tile->halos[front.back.x < 0 ? YARD_LEFT : YARD_RIGHT];
    front.moves = tile->skewed_moves[corner % 2];
    if (!wave->is_hex)
        return front;
    const yard_grid layout = wave->nav->layout;
    front.sideways = yard_grid_shifts_columns(layout) ? front.back.x : -front.back.x;
    /* It is a quarter turn from the corner. */
    front.aside =
        (uint8_t)((2 * corner + 1 + (yard_grid_shifts_columns(layout) == corner % 2 ? 2 : 6)) %
                  YARD_DIRECTIONS);
    const bool needs_shift = (yard_grid_shifts_columns(layout) ? front.back.y : front.back.x) > 0;
    for (int i = 0; i < 4; i++) {
        const yard_cell cell = {i % 2, i / 2 + i % 2};
        front.lacks_diagonal[i / 2][i % 2] =
            yard_hex_is_shifted(layout, cell) == needs_shift ? 0 : UINT32_MAX;
    }
    return front;
}

/* The tile in hand, in both skews: by a corner's parity. */
typedef struct {
    _Alignas(64) yard_wave_tile times[2], costs[2];
} layouts;

static void skew_costs(const yard_wave_kernels *kernels, const yard_nav_tile *tile, layouts *work)
{
    for (int y = 0; y < YARD_TILE; y++)
        for (int x = 0; x < YARD_TILE; x++)
            work->times[0].lines[y][x] = tile->cost[yard_cell_index(x, y)];
    for (unsigned corner = 0; corner < 2; corner++)
        kernels->skew(&work->costs[corner], &work->times[0], yard_wave_skew(corner));
}

size_t yard_wave_settle(const yard_wave *wave, yard_eikonal_tile *tile)
{
    const yard_wave_kernels *kernels = wave->request.kernels->wave;
    /* Opposite corners have the same skew, so they follow each other. */
    const unsigned order[YARD_CORNERS] = {tile->upwind[0], tile->upwind[1], tile->upwind[1] ^ 2,
                                          tile->upwind[0] ^ 2};
    uint32_t *stale = tile->stale;
    layouts work;
    yard_wave_tile *times = &tile->times;
    int skew = 0;
    size_t passes = 0;
    for (size_t i = 0; stale[0] | stale[1] | stale[2] | stale[3]; i++) {
        const unsigned corner = order[i % YARD_CORNERS];
        if (!stale[corner])
            continue;
        if (passes++ == 0 && kind_of(wave, tile) != YARD_WAVE_PLAIN)
            skew_costs(kernels, tile->nav_tile, &work);
        if (skew != yard_wave_skew(corner)) {
            kernels->skew(&work.times[corner % 2], times, yard_wave_skew(corner) - skew);
            times = &work.times[corner % 2];
            skew = yard_wave_skew(corner);
        }
        yard_wave_front front = front_from(wave, tile, corner);
        front.costs = &work.costs[corner % 2];
        const yard_wave_changes changes = kernels->advance(times, &front, stale[corner]);
        stale[corner] = 0;
        stale[corner ^ 2] |= changes.own;
        stale[corner ^ 1] |= changes.other;
        stale[corner ^ 3] |= changes.other;
    }
    if (skew != 0)
        kernels->skew(&tile->times, times, -skew);
    return passes;
}

/* Queues a neighbour for the cells of an edge that have a bit. */
static inline bool wake(yard_wave *wave, const yard_eikonal_tile *tile, yard_side side,
                        unsigned direction, uint64_t cells)
{
    /* In steps. A tile that only its corner wakes, or that has been swept before, is likely to hear
     * from other neighbours soon. */
    enum { CORNER_DELAY = 24, RETURN_DELAY = 8 };
    const yard_cell place = yard_cell_moved(tile->place, direction, 1);
    if (!cells || yard_nav_tile_at(wave->nav, place)->local_component_count == 0)
        return true;
    yard_eikonal_tile *neighbour = yard_wave_reach(wave, place);
    if (!neighbour)
        return false;
    const uint32_t *edge = tile->edges[side];
    const int along = edge[__builtin_ctzll(cells)] < edge[63 - __builtin_clzll(cells)] ? -1 : 1;
    const yard_cell column = yard_nav_column_of(wave->nav, tile->place);
    const int line = is_first(side) ? 0 : LAST;
    uint64_t min = UINT64_MAX;
    for (; cells; cells &= cells - 1) {
        const int i = __builtin_ctzll(cells);
        const yard_cell cell = {column.x * YARD_TILE + (is_row(side) ? i : line),
                                column.y * YARD_TILE + (is_row(side) ? line : i)};
        const uint64_t estimate = yard_wave_estimate(wave, cell, edge[i]);
        min = estimate < min ? estimate : min;
    }
    const bool is_corner = direction != outwards(side);
    const uint64_t steps = is_corner ? CORNER_DELAY : neighbour->is_visited ? RETURN_DELAY : 0;
    const uint64_t due = min + steps * neighbour->nav_tile->cheapest * wave->scale;
    if (!is_corner && (!neighbour->due || due < neighbour->due)) {
        neighbour->upwind[0] = across(facing(side), along) / 2;
        neighbour->upwind[1] = across(facing(side), -along) / 2;
    }
    return yard_wave_enqueue(wave, neighbour, due, min);
}

/* A bit for each cell of an edge that is early enough to lower its neighbour in a direction. */
static inline uint64_t leads(const yard_wave *wave, const yard_eikonal_tile *tile, yard_side side,
                             int along, uint32_t cost)
{
    const yard_units lags = yard_wave_lags(wave, cost);
    const uint32_t lag = along ? lags.diagonal : lags.straight;
    const uint8_t move = (uint8_t)(1U << across(side, along));
    uint8_t flags[YARD_TILE];
    for (int i = 0; i < YARD_TILE; i++)
        flags[i] =
            ((int32_t)(tile->edges[side][i] + lag) < (int32_t)tile->halos[side][i + 1 + along]) &
            ((tile->edge_moves[side][i] & move) != 0);
    return bits_of(flags);
}

static inline bool pass_edge(yard_wave *wave, yard_eikonal_tile *tile, yard_side side)
{
    const int line = is_first(side) ? 0 : LAST;
    uint32_t column[YARD_TILE];
    for (int y = 0; !is_row(side) && y < YARD_TILE; y++)
        column[y] = tile->times.lines[y][line];
    const uint64_t changed =
        copy_edge(tile->edges[side], is_row(side) ? tile->times.lines[line] : column);
    const yard_cell place = yard_cell_moved(tile->place, outwards(side), 1);
    if (!changed || !yard_rect_holds(wave->nav->world, place))
        return true;
    const uint32_t cheapest = yard_nav_tile_at(wave->nav, place)->cheapest;
    const uint64_t corners[2] = {1, UINT64_C(1) << LAST};
    if (!wake(wave, tile, side, outwards(side),
              changed & (leads(wave, tile, side, 0, cheapest) |
                         (leads(wave, tile, side, -1, cheapest) & ~corners[0]) |
                         (leads(wave, tile, side, 1, cheapest) & ~corners[1]))))
        return false;
    for (int end = 0; is_row(side) && end < 2; end++) {
        const unsigned direction = across(side, 2 * end - 1);
        if (!(changed & corners[end]) || !(tile->edge_moves[side][end * LAST] >> direction & 1))
            continue;
        const yard_cell beyond = yard_cell_moved(tile->place, direction, 1);
        const uint32_t lag =
            yard_wave_lags(wave, yard_nav_tile_at(wave->nav, beyond)->cheapest).diagonal;
        if (tile->edges[side][end * LAST] + lag < tile->halos[side][end * (YARD_HALO - 1)] &&
            !wake(wave, tile, side, direction, corners[end]))
            return false;
    }
    return true;
}

bool yard_wave_pass_edges(yard_wave *wave, yard_eikonal_tile *tile)
{
#pragma GCC unroll 4
    for (yard_side side = 0; side < YARD_SIDES; side++)
        if (!pass_edge(wave, tile, side))
            return false;
    return true;
}
