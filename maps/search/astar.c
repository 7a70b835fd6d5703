#include "maps/search/astar.h"

#include <stdlib.h>
#include <string.h>

#include "maps/search/price.h"

/* A node is its price, then a bit that is set while it is open, then the direction it was reached
 * by. One that has not been seen has every bit set. */
enum { NODE_OPEN = 8, NODE_SHIFT = 4 };
enum {
    CELL_BITS = 16, /* for each coordinate in a tie */
    TIE_SHIFT = 16, /* fits the longest remainder into the other 32 bits */
    EXPANSIONS_PER_STOP_CHECK = 8192,
    KEPT_NODES = 4 << 20, /* scratch beyond this is given back after a search */
};

typedef struct {
    yard_astar *memory;
    const yard_view *view;
    yard_cell goal;
} quest;

void yard_astar_clear(yard_astar *search)
{
    free(search->page_of_tile.items);
    free(search->paged_tiles.items);
    free(search->nodes.items);
    free(search->open.items);
    *search = (yard_astar){0};
}

static bool add_page(yard_astar *memory, size_t tile)
{
    if (!YARD_RESERVE(memory->nodes, memory->nodes.count + YARD_TILE_CELLS) ||
        !YARD_PUSH(memory->paged_tiles, (uint32_t)tile))
        return false;
    memset(memory->nodes.items + memory->nodes.count, 0xFF, YARD_TILE_CELLS * sizeof(uint64_t));
    memory->nodes.count += YARD_TILE_CELLS;
    memory->page_of_tile.items[tile] = (uint32_t)memory->paged_tiles.count;
    return true;
}

/* Valid until the next call. NULL if memory ran out. */
static inline uint64_t *node_at(const quest *search, yard_cell cell)
{
    yard_astar *memory = search->memory;
    size_t tile = yard_view_tile_number(search->view, yard_tile_of(cell));
    if (!memory->page_of_tile.items[tile] && !add_page(memory, tile))
        return NULL;
    size_t page = memory->page_of_tile.items[tile] - 1;
    int32_t within = (cell.y & (YARD_TILE - 1)) * YARD_TILE + (cell.x & (YARD_TILE - 1));
    return &memory->nodes.items[page * YARD_TILE_CELLS + (size_t)within];
}

static yard_cell pop_best(yard_astar *memory)
{
    uint64_t tie = yard_heap_pop(&memory->open).tie;
    return (yard_cell){(uint16_t)tie, (uint16_t)(tie >> CELL_BITS)};
}

/* A node that improves is pushed again; its older entry is skipped when it comes up. */
static inline bool offer(const quest *search, uint64_t *node, yard_cell cell, uint64_t price,
                         unsigned direction)
{
    yard_astar *memory = search->memory;
    if (!node)
        return false;
    if (price >= *node >> NODE_SHIFT)
        return true;
    *node = price << NODE_SHIFT | NODE_OPEN | direction;
    uint64_t rest = (uint64_t)yard_price_floor(search->view, cell, search->goal);
    uint64_t tie = rest >> TIE_SHIFT << 32 | (uint64_t)cell.y << CELL_BITS | (uint64_t)cell.x;
    return yard_heap_push(&memory->open, (yard_heap_item){price + rest, tie});
}

/* `node` is the cell's if its neighbours are all in its own page, or else NULL. */
static inline __attribute__((always_inline)) bool
expand_in(const quest *search, yard_holder holder, yard_cell cell, uint64_t price, uint64_t *node)
{
    const yard_ground *ground = yard_view_ground(search->view, holder.tile);
    const uint16_t *cost = &ground->cost[holder.spot];
    unsigned moves = ground->moves[holder.spot];
#pragma GCC unroll 8
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        if (!(moves >> direction & 1))
            continue;
        yard_cell step = yard_step(direction);
        yard_cell next = yard_cell_moved(cell, direction, 1);
        int64_t toll = cost[0] + cost[yard_spot_offset(direction)];
        if (!offer(search, node ? node + step.y * YARD_TILE + step.x : node_at(search, next), next,
                   price + (uint64_t)(toll * yard_price_weight(direction)), direction))
            return false;
    }
    return true;
}

static bool is_inner(int32_t coordinate)
{
    return ((coordinate + 1) & (YARD_TILE - 1)) > 1;
}

static bool expand(const quest *search, yard_cell cell, uint64_t *node)
{
    uint64_t price = *node >> NODE_SHIFT;
    if (is_inner(cell.x) && is_inner(cell.y))
        return expand_in(search, (yard_holder){yard_tile_of(cell), yard_spot_of(cell)}, cell, price,
                         node);
    yard_holder holders[4];
    int holder_count = yard_holders_of(cell, holders);
    for (int i = 0; i < holder_count; i++)
        if (!expand_in(search, holders[i], cell, price, NULL))
            return false;
    return true;
}

static yard_status explore(const quest *search, yard_cell from, size_t max_expansions,
                           yard_stop stop)
{
    if (!offer(search, node_at(search, from), from, 0, 0))
        return YARD_ERR_NOMEM;
    for (size_t expansions = 0; search->memory->open.count > 0;) {
        yard_cell cell = pop_best(search->memory);
        if (yard_cell_equal(cell, search->goal))
            return YARD_OK;
        uint64_t *node = node_at(search, cell);
        if (!(*node & NODE_OPEN))
            continue;
        *node ^= NODE_OPEN;
        if (++expansions > max_expansions)
            return YARD_ERR_TOO_LARGE;
        if (expansions % EXPANSIONS_PER_STOP_CHECK == 0 && yard_stop_asked(stop))
            return YARD_STOPPED;
        if (!expand(search, cell, node))
            return YARD_ERR_NOMEM;
    }
    return YARD_UNREACHABLE;
}

static yard_status trace_back(const quest *search, yard_cell from, yard_trail *backwards)
{
    yard_trail_clear(backwards);
    for (yard_cell at = search->goal; !yard_cell_equal(at, from);) {
        unsigned back = yard_opposite((unsigned)(*node_at(search, at) % YARD_DIRECTIONS));
        yard_trail_add(backwards, back, 1);
        at = yard_cell_moved(at, back, 1);
    }
    return backwards->out_of_memory ? YARD_ERR_NOMEM : YARD_OK;
}

static bool fit_world(yard_astar *memory, size_t tile_count)
{
    if (tile_count <= memory->page_of_tile.count)
        return true;
    if (!YARD_RESERVE(memory->page_of_tile, tile_count))
        return false;
    memset(memory->page_of_tile.items, 0, tile_count * sizeof(uint32_t));
    memory->page_of_tile.count = tile_count;
    return true;
}

static void forget_search(yard_astar *memory)
{
    for (size_t i = 0; i < memory->paged_tiles.count; i++)
        memory->page_of_tile.items[memory->paged_tiles.items[i]] = 0;
    if (memory->nodes.count > KEPT_NODES)
        yard_astar_clear(memory);
    memory->paged_tiles.count = memory->nodes.count = memory->open.count = 0;
}

yard_status yard_astar_find(yard_astar *search, const yard_view *view, yard_cell from, yard_cell to,
                            size_t max_expansions, yard_stop stop, yard_trail *backwards)
{
    if (!fit_world(search, yard_view_tile_count(view)))
        return YARD_ERR_NOMEM;
    const quest current = {search, view, to};
    yard_status status = explore(&current, from, max_expansions, stop);
    if (status == YARD_OK)
        status = trace_back(&current, from, backwards);
    forget_search(search);
    return status;
}
