/* What the kernels leave to be done a cell at a time: the times of cells with ramp steps, and the
 * headings of those, of hexes, of goals and of cells that can only squeeze out. */
#include "maps/base/meter.h"
#include "maps/search/eikonal/internal.h"
#include "maps/search/upwind.h"

enum { RAMP_CELL_NS = 600, UNDECIDED = YARD_HEADING_TAKE_LINK };

static unsigned ramp_moves_of(const yard_eikonal_tile *tile, int index)
{
    return tile->has_ramps ? tile->ramp_moves[index] : 0;
}

static yard_cell neighbour_of(const yard_wave *wave, const yard_eikonal_tile *tile, yard_cell cell,
                              unsigned direction)
{
    return ramp_moves_of(tile, yard_wave_index(cell)) >> direction & 1
               ? yard_nav_neighbour(wave->nav, cell, direction)
               : yard_cell_moved(cell, direction, 1);
}

/* The time beyond each of a cell's moves, and never where it has none. Returns the moves. */
static inline unsigned read_around(const yard_wave *wave, const yard_eikonal_tile *tile, int index,
                                   uint32_t around[YARD_DIRECTIONS])
{
    const unsigned moves = tile->moves[index];
#pragma GCC unroll 8
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        const int x = index % YARD_TILE + yard_step(direction).x;
        const int y = index / YARD_TILE + yard_step(direction).y;
        const uint32_t time =
            y < 0 || y == YARD_TILE   ? tile->halos[y < 0 ? YARD_TOP : YARD_BOTTOM][x + 1]
            : x < 0 || x == YARD_TILE ? tile->halos[x < 0 ? YARD_LEFT : YARD_RIGHT][y + 1]
                                      : tile->times.lines[y][x];
        around[direction] = moves >> direction & 1 ? time : YARD_NEVER;
    }
    for (unsigned rest = ramp_moves_of(tile, index); rest; rest &= rest - 1) {
        const unsigned direction = (unsigned)__builtin_ctz(rest);
        const yard_cell next =
            yard_nav_neighbour(wave->nav, yard_wave_cell(tile, index), direction);
        yard_eikonal_tile *beyond = yard_wave_find(wave, yard_tile_of(next));
        around[direction] = beyond ? *yard_wave_time(beyond, next) : YARD_NEVER;
    }
    return moves | ramp_moves_of(tile, index);
}

static uint32_t arrival_at(const yard_wave *wave, const yard_eikonal_tile *tile, yard_cell cell)
{
    uint32_t around[YARD_DIRECTIONS];
    const unsigned moves = read_around(wave, tile, yard_wave_index(cell), around);
    const uint32_t pace = tile->nav_tile->cost[yard_cell_index_of(cell)] * wave->scale;
    uint32_t best = YARD_NEVER;
    if (wave->is_hex) {
        const yard_grid layout = wave->nav->layout;
        const int shifted = yard_hex_is_shifted(layout, cell);
        uint32_t last = around[yard_hex_directions(layout, YARD_NORTH_EAST)[shifted]];
        for (unsigned side = 0; side < YARD_HEX_SIDES; side++) {
            const uint32_t time =
                around[yard_hex_directions(layout, yard_hex_bearing(side))[shifted]];
            if (yard_lesser(time, last) < best)
                best = yard_lesser(best, yard_hex_arrival(time, last, pace));
            last = time;
        }
        return best;
    }
    for (unsigned way = 0; way < YARD_DIRECTIONS; way += 2) {
        const uint32_t diagonal =
            yard_lesser(around[way + 1], around[(way + YARD_DIRECTIONS - 1) % YARD_DIRECTIONS]);
        if (around[way] < best)
            best = yard_lesser(best, yard_square_arrival(around[way], diagonal, pace));
        if (yard_squeezes((uint8_t)moves) >> (way + 1) & 1)
            best = yard_lesser(best, yard_squeeze_arrival(around[way + 1], pace));
    }
    return best;
}

static bool list_ramp_cell(yard_wave *wave, yard_cell cell, uint32_t time)
{
    return yard_heap_push(&wave->scratch->ramp_cells, (yard_heap_item){time, yard_wave_pack(cell)});
}

/* Updates those neighbours of a cell that have ramp steps. The ones in its column that fall are
 * listed, so that a wave along a ramp does not wait for a visit at every step. */
static bool spread_from(yard_wave *wave, yard_cell cell, uint32_t time)
{
    const yard_nav_grid *nav = wave->nav;
    yard_eikonal_tile *own = yard_wave_find(wave, yard_tile_of(cell));
    if (*yard_wave_time(own, cell) != time)
        return true;
    own->unspread[yard_wrapped(cell.y)] &= ~(1U << yard_wrapped(cell.x));
    const int index = yard_wave_index(cell);
    const uint32_t lag = yard_wave_lags(wave, nav->component_tree->cheapest).straight;
    for (unsigned rest = own->moves[index] | own->ramp_moves[index]; rest; rest &= rest - 1) {
        const yard_cell next = neighbour_of(wave, own, cell, (unsigned)__builtin_ctz(rest));
        yard_eikonal_tile *tile = yard_wave_reach(wave, yard_tile_of(next));
        if (!tile)
            return false;
        if (!ramp_moves_of(tile, yard_wave_index(next)) ||
            time + lag >= *yard_wave_time(tile, next))
            continue;
        const uint32_t arrival = arrival_at(wave, tile, next);
        if (arrival >= *yard_wave_time(tile, next))
            continue;
        if (!yard_wave_lower(wave, tile, next, arrival) ||
            (yard_cell_equal(yard_nav_column_of(nav, tile->place),
                             yard_nav_column_of(nav, own->place)) &&
             !list_ramp_cell(wave, next, arrival)))
            return false;
    }
    return true;
}

/* Updates a cell with ramp steps, and lists it if it has fallen. */
static bool update_ramp_cell(yard_wave *wave, yard_eikonal_tile *tile, yard_cell cell,
                             bool has_fallen)
{
    const uint32_t arrival = arrival_at(wave, tile, cell);
    const uint32_t time = *yard_wave_time(tile, cell);
    if (arrival < time)
        return yard_wave_lower(wave, tile, cell, arrival) && list_ramp_cell(wave, cell, arrival);
    return !has_fallen || time == YARD_NEVER || list_ramp_cell(wave, cell, time);
}

bool yard_wave_pass_ramps(yard_wave *wave, yard_eikonal_tile *tile, const yard_wave_tile *before)
{
    uint32_t fallen[YARD_HALO] = {0}; /* from the row before the first */
    for (int y = 0; y < YARD_TILE; y++) {
        fallen[y + 1] = tile->unspread[y];
        tile->unspread[y] = 0;
        for (int x = 0; x < YARD_TILE; x++)
            fallen[y + 1] |= (uint32_t)(tile->times.lines[y][x] != before->lines[y][x]) << x;
    }
    yard_heap *listed = &wave->scratch->ramp_cells;
    listed->count = 0;
    for (int y = 0; y < YARD_TILE; y++) {
        const uint32_t rows = fallen[y] | fallen[y + 1] | fallen[y + 2];
        for (uint32_t near = rows | rows << 1 | rows >> 1; near; near &= near - 1) {
            const int x = __builtin_ctz(near);
            if (tile->ramp_moves[y * YARD_TILE + x] &&
                !update_ramp_cell(wave, tile, yard_wave_cell(tile, y * YARD_TILE + x),
                                  fallen[y + 1] >> x & 1))
                return false;
        }
    }
    while (listed->count > 0) {
        const yard_heap_item next = yard_heap_pop(listed);
        if (!spread_from(wave, yard_wave_unpack(next.tie), (uint32_t)next.key) ||
            !yard_meter(wave->request.stop, RAMP_CELL_NS))
            return false;
    }
    return true;
}

static uint8_t heading_at(const yard_wave *wave, const yard_eikonal_tile *tile, int index)
{
    const uint32_t time = tile->times.lines[index / YARD_TILE][index % YARD_TILE];
    if (time == YARD_NEVER || time < wave->fresh)
        return YARD_FIELD_NO_WAY;
    uint32_t around[YARD_DIRECTIONS];
    read_around(wave, tile, index, around);
    double times[YARD_DIRECTIONS];
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++)
        times[direction] = (int32_t)around[direction];
    return yard_upwind_heading(wave->nav->layout, yard_wave_cell(tile, index), time, times);
}

/* Those that no other goal reached sooner. */
static void mark_goals(const yard_wave *wave, yard_eikonal_tile *tile, uint8_t *headings)
{
    const yard_cell_group *group = yard_cell_set_group(wave->request.goals, tile->place);
    for (int y = 0; group && y < YARD_TILE; y++) {
        for (uint32_t rest = group->rows[y]; rest; rest &= rest - 1) {
            const int index = y * YARD_TILE + __builtin_ctz(rest);
            const yard_cell goal = yard_wave_cell(tile, index);
            const uint32_t time = *yard_wave_time(tile, goal);
            if (time < YARD_NEVER && wave->base + time == yard_wave_goal_time(wave, goal))
                headings[index] = YARD_HEADING_AT_GOAL;
        }
    }
}

void yard_wave_put_headings(const yard_wave *wave, yard_eikonal_tile *tile)
{
    uint8_t headings[YARD_TILE_CELLS];
    yard_wave_read_halos(wave, tile);
    if (wave->is_hex)
        memset(headings, UNDECIDED, sizeof headings);
    else
        wave->request.kernels->wave->head(headings, &tile->times, (const uint32_t *)tile->halos,
                                          tile->moves);
    for (int i = 0; tile->has_ramps && i < YARD_TILE_CELLS; i++)
        headings[i] = tile->ramp_moves[i] ? UNDECIDED : headings[i];
    mark_goals(wave, tile, headings);
    for (uint8_t *at = headings;
         (at = memchr(at, UNDECIDED, (size_t)(headings + YARD_TILE_CELLS - at))); at++)
        *at = heading_at(wave, tile, (int)(at - headings));
    wave->request.put(wave->request.context, tile->place, headings);
}
