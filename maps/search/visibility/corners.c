#include "maps/search/visibility/corners.h"

#include <stdlib.h>

#include "maps/base/scheduler.h"

static size_t list_bytes(size_t count)
{
    return sizeof(yard_corner_list) + count * sizeof(yard_corner);
}

static size_t tile_bytes(const yard_corner_tile *tile)
{
    return sizeof *tile + tile->slot_count * sizeof(yard_corner_list *) +
           (tile->fenced ? sizeof tile->rows + tile->offset_count * sizeof *tile->offsets : 0);
}

void yard_corner_list_release(const yard_corner_graph *graph, yard_corner_list *list)
{
    if (!list || atomic_fetch_sub(&list->references, 1) != 1)
        return;
    *graph->account -= list_bytes(list->count);
    free(list);
}

static void release_tile(const yard_corner_graph *graph, yard_corner_tile *tile)
{
    if (!tile || atomic_fetch_sub(&tile->references, 1) != 1)
        return;
    for (uint32_t slot = 0; slot < tile->slot_count; slot++)
        yard_corner_list_release(graph, tile->lists[slot]);
    *graph->account -= tile_bytes(tile);
    free(tile);
}

static uint64_t *sum_before(const yard_corner_graph *graph, int32_t x, int32_t y)
{
    return &graph->sums[y * (graph->grid->world.width + 1) + x];
}

static uint64_t content_of(const yard_corner_graph *graph, yard_block tiles)
{
    int32_t right = tiles.x + tiles.width;
    int32_t bottom = tiles.y + tiles.height;
    return *sum_before(graph, right, bottom) - *sum_before(graph, tiles.x, bottom) -
           *sum_before(graph, right, tiles.y) + *sum_before(graph, tiles.x, tiles.y);
}

yard_corner_list *yard_corner_list_create(const yard_corner_graph *graph, size_t count,
                                          yard_block columns)
{
    yard_corner_list *list = malloc(list_bytes(count));
    if (list) {
        *list =
            (yard_corner_list){1, (uint32_t)count, columns, .content = content_of(graph, columns)};
        *graph->account += list_bytes(count);
    }
    return list;
}

static void add_up_columns(yard_corner_graph *graph)
{
    const yard_nav_grid *nav = graph->grid;
    for (int32_t y = 0; y < nav->columns.height; y++) {
        for (int32_t x = 0; x < nav->columns.width; x++) {
            uint64_t own = 0;
            for (int32_t floor = 0; floor < nav->floors.count; floor++) {
                size_t i =
                    yard_nav_tile_number(nav, yard_nav_tile_raised(nav, (yard_cell){x, y}, floor));
                own += yard_hash_extend(yard_interned_name(nav->nav_tiles[i]), &i, sizeof i).low;
            }
            *sum_before(graph, x + 1, y + 1) = own + *sum_before(graph, x, y + 1) +
                                               *sum_before(graph, x + 1, y) -
                                               *sum_before(graph, x, y);
        }
    }
}

yard_corner_graph *yard_corner_graph_create(const yard_nav_grid *nav, const yard_corner_graph *base,
                                            atomic_size_t *account)
{
    size_t count = yard_nav_tile_count(nav);
    size_t sum_count = (size_t)(nav->world.width + 1) * (size_t)(nav->columns.height + 1);
    size_t bytes = sizeof(yard_corner_graph) + 2 * count * sizeof(yard_corner_tile *) +
                   sum_count * sizeof(uint64_t);
    yard_corner_graph *graph = calloc(1, bytes);
    if (!graph)
        return NULL;
    *graph = (yard_corner_graph){.grid = nav, .own_bytes = bytes, .sums = (uint64_t *)(graph + 1)};
    graph->account = account;
    graph->inherited = (yard_corner_tile **)(graph->sums + sum_count);
    graph->tiles = (_Atomic(yard_corner_tile *) *)(graph->inherited + count);
    *account += bytes;
    add_up_columns(graph);
    for (size_t i = 0; i < count; i++) {
        yard_corner_tile *latest = base ? base->tiles[i] : NULL;
        graph->inherited[i] = base && !latest ? base->inherited[i] : latest;
        if (graph->inherited[i])
            graph->inherited[i]->references++;
    }
    return graph;
}

void yard_corner_graph_destroy(yard_corner_graph *graph)
{
    if (!graph)
        return;
    for (size_t i = 0; i < yard_nav_tile_count(graph->grid); i++) {
        release_tile(graph, graph->tiles[i]);
        release_tile(graph, graph->inherited[i]);
        yard_scheduler_yield();
    }
    *graph->account -= graph->own_bytes;
    free(graph);
}

/* From the free cells on one diagonal: where one is blocked, or both are at one of `pinches`. */
static uint32_t corners_of(uint32_t one, uint32_t other, uint32_t pinches)
{
    return (one ^ other) | (~(one | other) & pinches);
}

/* Of a row's pinches, with a bit for each corner from `first`, those that the unit can pass. */
static uint32_t open_pinches(const yard_nav_grid *nav, yard_cell first, uint32_t pinches)
{
    for (uint32_t rest = pinches; rest; rest &= rest - 1)
        if (!yard_passes_pinch(nav, (yard_cell){first.x + __builtin_ctz(rest), first.y}))
            pinches &= ~(rest & -rest);
    return pinches;
}

/* Of a row's corners, with a bit for each from `first`, those that are no fence vertices. */
static uint32_t unfenced(const yard_nav_grid *nav, yard_cell first, uint32_t corners)
{
    for (uint32_t rest = corners; rest; rest &= rest - 1)
        if (yard_is_fence_vertex(nav, (yard_cell){first.x + __builtin_ctz(rest), first.y}))
            corners &= ~(rest & -rest);
    return corners;
}

static void find_corners(yard_corner_tile *found, const yard_nav_grid *nav, yard_cell tile)
{
    uint32_t north_west = 0;
    uint32_t north_east = 0;
    for (int y = -1; y < YARD_TILE; y++) {
        int32_t row = tile.y * YARD_TILE + y;
        uint32_t south_east = yard_free_row(nav, tile.x, row);
        uint32_t south_west =
            south_east << 1 | yard_free_row(nav, tile.x - 1, row) >> (YARD_TILE - 1);
        if (y >= 0) {
            uint32_t pinches = open_pinches(nav, (yard_cell){tile.x * YARD_TILE, row},
                                            (north_west ^ north_east) & (north_west ^ south_west) &
                                                (north_east ^ south_east));
            found->falling[y] =
                corners_of(north_west, south_east, pinches) & north_east & south_west;
            found->rows[y] = found->falling[y] | (corners_of(north_east, south_west, pinches) &
                                                  north_west & south_east);
            if (found->fenced)
                found->rows[y] =
                    unfenced(nav, (yard_cell){tile.x * YARD_TILE, row}, found->rows[y]);
            found->first_of_row[y] = (uint16_t)(found->slot_count / 2);
            found->slot_count += 2 * (uint32_t)__builtin_popcount(found->rows[y]);
        }
        north_west = south_west;
        north_east = south_east;
    }
}

static uint16_t offset_key(int x, int y, unsigned corner)
{
    return (uint16_t)((unsigned)(y * YARD_TILE + x) * 4 + corner / 2);
}

static void find_offset_corners(yard_corner_tile *found, const yard_nav_grid *nav, yard_cell tile,
                                uint16_t *keys)
{
    for (int y = 0; y < YARD_TILE; y++) {
        for (uint32_t rest = found->fenced[y] & yard_nav_tile_at(nav, tile)->free_rows[y]; rest;
             rest &= rest - 1) {
            const int x = __builtin_ctz(rest);
            for (unsigned corner = YARD_SOUTH_EAST; corner < YARD_DIRECTIONS; corner += 2)
                if (yard_has_offset_corner(nav, yard_cell_at_index(tile, yard_cell_index(x, y)),
                                           corner))
                    keys[found->offset_count++] = offset_key(x, y, corner);
        }
    }
    found->slot_count += 2 * found->offset_count;
}

static bool have_same_corners(const yard_corner_tile *a, const yard_corner_tile *b)
{
    return memcmp(a->rows, b->rows, sizeof a->rows) == 0 && a->offset_count == b->offset_count &&
           (a->offset_count == 0 ||
            memcmp(a->offsets, b->offsets, a->offset_count * sizeof *a->offsets) == 0);
}

static void take_over_lists(const yard_corner_graph *graph, yard_corner_tile *tile,
                            const yard_corner_tile *earlier)
{
    if (!earlier || !have_same_corners(tile, earlier))
        return;
    for (uint32_t slot = 0; slot < tile->slot_count; slot++) {
        yard_corner_list *list = earlier->lists[slot];
        if (list && list->content == content_of(graph, list->columns)) {
            list->references++;
            atomic_init(&tile->lists[slot], list);
        }
    }
}

const yard_corner_tile *yard_corners_find(const yard_corner_graph *graph, yard_cell tile)
{
    const size_t number = yard_nav_tile_number(graph->grid, tile);
    uint32_t fenced[YARD_TILE];
    uint16_t offsets[4 * YARD_TILE_CELLS];
    yard_corner_tile found = {.references = 1,
                              .fenced = yard_find_fenced_cells(graph->grid, tile, fenced) ? fenced
                                                                                          : NULL};
    find_corners(&found, graph->grid, tile);
    if (found.fenced)
        find_offset_corners(&found, graph->grid, tile, offsets);
    yard_corner_tile *fresh = calloc(1, tile_bytes(&found));
    if (!fresh)
        return NULL;
    *fresh = found;
    if (found.fenced) {
        uint32_t *tail = (uint32_t *)(fresh->lists + found.slot_count);
        fresh->fenced = memcpy(tail, fenced, sizeof fenced);
        fresh->offsets = memcpy(tail + YARD_TILE, offsets, found.offset_count * sizeof *offsets);
    }
    *graph->account += tile_bytes(fresh);
    yard_corner_tile *known = NULL;
    take_over_lists(graph, fresh, graph->inherited[number]);
    if (atomic_compare_exchange_strong(&graph->tiles[number], &known, fresh))
        return fresh;
    release_tile(graph, fresh);
    return known;
}

static int compare_keys(const void *first, const void *second)
{
    return *(const uint16_t *)first - *(const uint16_t *)second;
}

uint16_t yard_corner_slot(const yard_corner_tile *tile, yard_corner corner, yard_point heading)
{
    int y = corner.y % YARD_TILE;
    if (corner.offset) {
        const uint16_t key = offset_key(corner.x % YARD_TILE, y, corner.offset);
        const uint16_t *found =
            bsearch(&key, tile->offsets, tile->offset_count, sizeof key, compare_keys);
        return (uint16_t)(tile->slot_count - 2 * (tile->offsets + tile->offset_count - found));
    }
    int place = tile->first_of_row[y] +
                __builtin_popcount(tile->rows[y] & ((1U << corner.x % YARD_TILE) - 1));
    return (
        uint16_t)(2 * place +
                  (heading.y < (yard_corner_is_falling(tile, corner) ? heading.x : -heading.x)));
}
