/* The records of the tiles that the wave has reached, and their queue. */
#include <stdlib.h>

#include "maps/search/eikonal/internal.h"

enum { KEPT_TILES = 4 << 10, CACHE_LINE = 64 };

void yard_eikonal_clear(yard_eikonal *eikonal)
{
    for (size_t i = 0; i < eikonal->tiles.count; i++)
        free(eikonal->tiles.items[i]->block);
    free(eikonal->tiles.items);
    free(eikonal->visited.items);
    free(eikonal->slots.items);
    free(eikonal->queue.items);
    free(eikonal->later.items);
    free(eikonal->ramp_cells.items);
    free(eikonal->links.items);
    free(eikonal->components.items);
    *eikonal = (yard_eikonal){0};
}

void yard_eikonal_trim(yard_eikonal *eikonal)
{
    if (eikonal->tiles.count > KEPT_TILES || eikonal->later.capacity > KEPT_TILES)
        yard_eikonal_clear(eikonal);
}

/* A time from before the window becomes 0. That is too late, but so are its neighbours' final
 * times, which it therefore cannot lower. */
static void shift(uint32_t *times, size_t count, uint32_t by)
{
    for (size_t i = 0; i < count; i++)
        times[i] -= times[i] == YARD_NEVER ? 0 : yard_lesser(times[i], by);
}

static void move_to_window(yard_eikonal_tile *tile, int64_t base)
{
    const uint32_t by = base - tile->base < YARD_NEVER ? (uint32_t)(base - tile->base) : YARD_NEVER;
    for (int y = 0; y < YARD_TILE; y++)
        shift(tile->times.lines[y], YARD_TILE, by);
    for (yard_side side = 0; side < YARD_SIDES; side++) {
        shift(tile->edges[side], YARD_TILE, by);
        shift(tile->halos[side], YARD_HALO, by);
    }
    tile->base = base;
    memset(tile->stale, UINT8_MAX, sizeof tile->stale);
    memset(tile->unspread, UINT8_MAX, sizeof tile->unspread);
}

yard_eikonal_tile *yard_wave_find(const yard_wave *wave, yard_cell place)
{
    const uint32_t slot = yard_rect_holds(wave->nav->world, place)
                              ? wave->scratch->slots.items[yard_nav_tile_number(wave->nav, place)]
                              : 0;
    yard_eikonal_tile *tile = slot ? wave->scratch->tiles.items[slot - 1] : NULL;
    if (tile && wave->base > 0 && tile->base != wave->base)
        move_to_window(tile, wave->base);
    return tile;
}

/* A navigation tile has only the steps that lie inside it, so those that lead up or left from the
 * first row or column are in its neighbours'. */
static void find_moves(const yard_nav_grid *nav, yard_eikonal_tile *tile)
{
    const yard_cell place = tile->place;
    for (int y = 0; y < YARD_TILE; y++)
        memcpy(tile->moves + y * YARD_TILE, tile->nav_tile->moves + yard_cell_index(0, y),
               YARD_TILE);
    if (place.y > 0) {
        const uint8_t *above = yard_nav_tile_at(nav, (yard_cell){place.x, place.y - 1})->moves;
        for (int x = 0; x < YARD_TILE; x++)
            tile->moves[x] |= above[yard_cell_index(x, YARD_TILE)];
    }
    if (place.x > 0) {
        const uint8_t *left = yard_nav_tile_at(nav, (yard_cell){place.x - 1, place.y})->moves;
        for (int y = 0; y < YARD_TILE; y++)
            tile->moves[y * YARD_TILE] |= left[yard_cell_index(YARD_TILE, y)];
    }
    if (place.x > 0 && place.y > 0)
        tile->moves[0] |= yard_nav_tile_at(nav, (yard_cell){place.x - 1, place.y - 1})
                              ->moves[YARD_NAV_TILE_CELLS - 1];
    memcpy(tile->edge_moves[YARD_TOP], tile->moves, YARD_TILE);
    memcpy(tile->edge_moves[YARD_BOTTOM], tile->moves + YARD_TILE_CELLS - YARD_TILE, YARD_TILE);
    for (int y = 0; y < YARD_TILE; y++) {
        tile->edge_moves[YARD_LEFT][y] = tile->moves[y * YARD_TILE];
        tile->edge_moves[YARD_RIGHT][y] = tile->moves[y * YARD_TILE + YARD_TILE - 1];
    }
    uint8_t squeezes = 0;
    for (int i = 0; i < YARD_TILE_CELLS; i++)
        squeezes |= yard_squeezes(tile->moves[i]);
    tile->has_squeezes = squeezes != 0;
}

static void find_ramp_moves(const yard_nav_grid *nav, yard_eikonal_tile *tile)
{
    memset(tile->ramp_moves, 0, sizeof tile->ramp_moves);
    for (int i = 0; i < 4; i++) {
        const yard_cell holder = {tile->place.x - i % 2, tile->place.y - i / 2};
        const yard_tile_ramps *ramps =
            yard_rect_holds(nav->world, holder) ? yard_nav_tile_at(nav, holder)->ramps : NULL;
        for (size_t number = 0; ramps && number < ramps->count; number++) {
            const yard_ramp_step *step = &ramps->steps[number];
            const yard_cell cell = yard_cell_at_index(holder, step->cell_index);
            if (yard_cell_equal(yard_tile_of(cell), tile->place) &&
                yard_ramp_step_cost_sum(nav, holder, step)) {
                tile->ramp_moves[yard_wave_index(cell)] |= (uint8_t)(1U << step->direction);
                tile->has_ramps = true;
            }
        }
    }
}

/* Each place takes the moves of the line that is `by` before it, if its number has that bit. */
static inline void delay_moves(uint8_t *restrict to, const uint8_t *from, int by)
{
    uint8_t mask[YARD_TILE];
    for (int x = 0; x < YARD_TILE; x++)
        mask[x] = x & abs(by) ? UINT8_MAX : 0;
    for (int line = 0; line < YARD_TILE; line++, to += YARD_TILE) {
        const uint8_t *own = from + line * YARD_TILE;
        const uint8_t *earlier = from + yard_wrapped(line - by) * YARD_TILE;
        for (int x = 0; x < YARD_TILE; x++)
            to[x] = (uint8_t)((earlier[x] & mask[x]) | (own[x] & ~mask[x]));
    }
}

static void skew_moves(yard_eikonal_tile *tile)
{
    uint8_t level[YARD_TILE_CELLS];
    for (int i = 0; tile->has_ramps && i < YARD_TILE_CELLS; i++)
        level[i] = tile->moves[i] ^ (tile->ramp_moves[i] ? yard_squeezes(tile->moves[i]) : 0);
#pragma GCC unroll 2
    for (unsigned corner = 0; corner < 2; corner++) {
        const int skew = yard_wave_skew(corner);
        uint8_t stages[2][YARD_TILE_CELLS];
        delay_moves(stages[0], tile->has_ramps ? level : tile->moves, skew);
        delay_moves(stages[1], stages[0], 2 * skew);
        delay_moves(stages[0], stages[1], 4 * skew);
        delay_moves(stages[1], stages[0], 8 * skew);
        delay_moves(tile->skewed_moves[corner], stages[1], 16 * skew);
    }
}

static bool add_record(yard_eikonal *scratch)
{
    char *block = YARD_RESERVE(scratch->tiles, scratch->tiles.count + 1)
                      ? malloc(sizeof(yard_eikonal_tile) + CACHE_LINE)
                      : NULL;
    if (!block)
        return false;
    yard_eikonal_tile *tile = (void *)(block + -(uintptr_t)block % CACHE_LINE);
    tile->block = block;
    scratch->tiles.items[scratch->tiles.count++] = tile;
    return true;
}

static void never(uint32_t *times, size_t count)
{
    for (size_t i = 0; i < count; i++)
        times[i] = YARD_NEVER;
}

yard_eikonal_tile *yard_wave_reach(yard_wave *wave, yard_cell place)
{
    yard_eikonal *scratch = wave->scratch;
    yard_eikonal_tile *tile = yard_wave_find(wave, place);
    if (tile || (scratch->used == scratch->tiles.count && !add_record(scratch)))
        return tile;
    tile = scratch->tiles.items[scratch->used++];
    memset(&tile->place, 0,
           offsetof(yard_eikonal_tile, block) - offsetof(yard_eikonal_tile, place));
    tile->place = place;
    tile->number = (uint32_t)yard_nav_tile_number(wave->nav, place);
    tile->nav_tile = yard_nav_tile_at(wave->nav, place);
    tile->base = wave->base;
    tile->upwind[1] = 1;
    scratch->slots.items[tile->number] = (uint32_t)scratch->used;
    for (int y = 0; y < YARD_TILE; y++)
        never(tile->times.lines[y], YARD_TILE);
    for (yard_side side = 0; side < YARD_SIDES; side++) {
        never(tile->edges[side], YARD_TILE);
        never(tile->halos[side], YARD_HALO);
    }
    find_moves(wave->nav, tile);
    if (yard_nav_has_ramps(wave->nav))
        find_ramp_moves(wave->nav, tile);
    skew_moves(tile);
    return tile;
}

bool yard_wave_enqueue(yard_wave *wave, yard_eikonal_tile *tile, uint64_t due, uint64_t min)
{
    tile->min = tile->due && tile->min < min ? tile->min : min;
    if (tile->due && tile->due <= due + 1)
        return true;
    tile->due = due + 1;
    return yard_heap_push(&wave->scratch->queue, (yard_heap_item){tile->due, tile->number});
}

bool yard_wave_lower(yard_wave *wave, yard_eikonal_tile *tile, yard_cell cell, uint32_t time)
{
    *yard_wave_time(tile, cell) = time;
    tile->unspread[yard_wrapped(cell.y)] |= 1U << yard_wrapped(cell.x);
    for (unsigned corner = 0; corner < YARD_CORNERS; corner++)
        tile->stale[corner] |= 1U << yard_wrapped(cell.y + yard_wave_skew(corner) * cell.x);
    const uint64_t min =
        yard_wave_estimate(wave, yard_cell_on_floor(wave->nav->floors, cell, 0), time);
    return yard_wave_enqueue(wave, tile, min, min);
}
