#include "maps/search/visibility/corners.h"

#include <stdlib.h>

#include "maps/base/scheduler.h"

static size_t list_bytes(size_t count)
{
    return sizeof(yard_corner_list) + count * sizeof(yard_corner_edge);
}

static size_t tile_bytes(size_t slots)
{
    return sizeof(yard_corner_tile) + slots * sizeof(yard_corner_list *);
}

static void release_list(const yard_corner_graph *graph, yard_corner_list *list)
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
        release_list(graph, tile->lists[slot]);
    *graph->account -= tile_bytes(tile->slot_count);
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

yard_corner_graph *yard_corner_graph_create(const yard_nav_grid *nav, const yard_corner_graph *base,
                                            atomic_size_t *account)
{
    size_t count = yard_nav_tile_count(nav);
    size_t sum_count = (size_t)(nav->world.width + 1) * (size_t)(nav->world.height + 1);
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
    for (size_t i = 0; i < count; i++) {
        int32_t x = (int32_t)i % nav->world.width;
        int32_t y = (int32_t)i / nav->world.width;
        uint64_t own = yard_hash_extend(yard_interned_name(nav->nav_tiles[i]), &i, sizeof i).low;
        *sum_before(graph, x + 1, y + 1) = own + *sum_before(graph, x, y + 1) +
                                           *sum_before(graph, x + 1, y) - *sum_before(graph, x, y);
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
            found->first_of_row[y] = (uint16_t)(found->slot_count / 2);
            found->slot_count += 2 * (uint32_t)__builtin_popcount(found->rows[y]);
        }
        north_west = south_west;
        north_east = south_east;
    }
}

static void take_over_lists(const yard_corner_graph *graph, yard_corner_tile *tile,
                            const yard_corner_tile *earlier)
{
    if (!earlier || memcmp(tile->rows, earlier->rows, sizeof tile->rows) != 0)
        return;
    for (uint32_t slot = 0; slot < tile->slot_count; slot++) {
        yard_corner_list *list = earlier->lists[slot];
        if (list && list->content == content_of(graph, list->tiles)) {
            list->references++;
            atomic_init(&tile->lists[slot], list);
        }
    }
}

const yard_corner_tile *yard_corners_in(const yard_corner_graph *graph, yard_cell tile)
{
    size_t number = yard_nav_tile_number(graph->grid, tile);
    yard_corner_tile *known = graph->tiles[number];
    if (known)
        return known;
    yard_corner_tile found = {.references = 1};
    find_corners(&found, graph->grid, tile);
    yard_corner_tile *fresh = calloc(1, tile_bytes(found.slot_count));
    if (!fresh)
        return NULL;
    *fresh = found;
    *graph->account += tile_bytes(found.slot_count);
    take_over_lists(graph, fresh, graph->inherited[number]);
    if (atomic_compare_exchange_strong(&graph->tiles[number], &known, fresh))
        return fresh;
    release_tile(graph, fresh);
    return known;
}

static bool is_falling(const yard_corner_tile *tile, yard_cell corner)
{
    return tile->falling[corner.y % YARD_TILE] >> corner.x % YARD_TILE & 1;
}

uint16_t yard_corner_slot(const yard_corner_tile *tile, yard_cell corner, yard_point heading)
{
    int y = corner.y % YARD_TILE;
    int place = tile->first_of_row[y] +
                __builtin_popcount(tile->rows[y] & ((1U << corner.x % YARD_TILE) - 1));
    return (uint16_t)(2 * place +
                      (heading.y < (is_falling(tile, corner) ? heading.x : -heading.x)));
}

static unsigned quadrant_of(const yard_corner_tile *tile, yard_corner_edge corner)
{
    unsigned down =
        is_falling(tile, (yard_cell){corner.x, corner.y}) ? YARD_SOUTH_WEST : YARD_SOUTH_EAST;
    return corner.slot % 2 ? yard_opposite(down) : down;
}

static int winding_of(const yard_nav_grid *nav, const yard_corner_tile *tile,
                      yard_corner_edge corner)
{
    yard_cell right = yard_step((quadrant_of(tile, corner) + 2) % YARD_DIRECTIONS);
    return yard_is_free(nav, corner.x - (right.x > 0), corner.y - (right.y > 0)) -
           yard_is_free(nav, corner.x - (right.x < 0), corner.y - (right.y < 0));
}

typedef struct {
    yard_cell corner;
    int winding;
} pivot;

static int sharpest_first(const void *first, const void *second, void *context)
{
    const pivot *round = context;
    const yard_cell *a = first;
    const yard_cell *b = second;
    return round->winding * ((a->x - round->corner.x) * (b->y - round->corner.y) -
                             (a->y - round->corner.y) * (b->x - round->corner.x));
}

static yard_corner_list *find_list(const yard_corner_graph *graph, yard_scan *scan,
                                   const yard_corner_tile *tile, yard_corner_edge corner)
{
    const yard_nav_grid *nav = graph->grid;
    yard_point from = {corner.x, corner.y};
    unsigned quadrant = quadrant_of(tile, corner);
    yard_scan_begin(scan);
    yard_scan_quadrant(scan, nav, from, quadrant);
    yard_scan_ray(scan, nav, from, quadrant - 1);
    yard_scan_ray(scan, nav, from, (quadrant + 1) % YARD_DIRECTIONS);
    size_t count = scan->corners.count;
    yard_corner_list *list = scan->out_of_memory ? NULL : malloc(list_bytes(count));
    if (!list)
        return NULL;
    pivot round = {{corner.x, corner.y}, winding_of(nav, tile, corner)};
    if (count > 1 && round.winding != 0)
        qsort_r(scan->corners.items, count, sizeof(yard_cell), sharpest_first, &round);
    /* A slot's number depends on all of its tile's corners, and so on the tiles left and above. */
    yard_block tiles = yard_block_touching(scan->seen);
    tiles = yard_rect_overlap(
        nav->world, (yard_block){tiles.x - 1, tiles.y - 1, tiles.width + 1, tiles.height + 1});
    *list = (yard_corner_list){1, (uint32_t)count, tiles, content_of(graph, tiles), round.winding};
    for (size_t i = 0; i < count; i++) {
        yard_cell to = scan->corners.items[i];
        const yard_corner_tile *there = yard_corners_in(graph, yard_tile_of(to));
        if (!there) {
            free(list);
            return NULL;
        }
        list->edges[i] = (yard_corner_edge){
            (int16_t)to.x, (int16_t)to.y,
            yard_corner_slot(there, to, (yard_point){to.x - from.x, to.y - from.y})};
    }
    *graph->account += list_bytes(count);
    return list;
}

const yard_corner_list *yard_corner_edges(const yard_corner_graph *graph, yard_scan *scan,
                                          const yard_corner_tile *tile, yard_corner_edge corner)
{
    _Atomic(yard_corner_list *) *slot = &((yard_corner_tile *)tile)->lists[corner.slot];
    yard_corner_list *known = *slot;
    if (known)
        return known;
    yard_corner_list *list = find_list(graph, scan, tile, corner);
    if (!list || atomic_compare_exchange_strong(slot, &known, list))
        return list;
    release_list(graph, list);
    return known;
}
