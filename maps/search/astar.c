#include "maps/search/astar.h"

#include <stdlib.h>

#include "maps/nav/closure.h"

/* A node is one word: its cost, then a bit that is set while it is open, then the direction that
 * it was reached by. One that has not been seen has every bit set. */
enum { NODE_OPEN = 8, NODE_SHIFT = 4 };
enum {
    X_BITS = 13, /* of a cell in a tie */
    Y_BITS = 20,
    TIE_SHIFT = 16, /* fits a remainder into the other bits; a longer one only ties worse */
    EXPANSION_NS = 200,
    METERED_EXPANSIONS = 16,
    PAGE_NS = 3000,
    STEP_NS = 30,
    KEPT_NODES = 4 << 20, /* scratch beyond this is given back after a search */
};

_Static_assert(YARD_MAX_SIDE <= 1 << X_BITS &&
                   YARD_MAX_FLOORS * (YARD_MAX_SIDE + 2 * YARD_FLOOR_GAP) <= 1 << Y_BITS,
               "a tie holds any cell");

typedef struct {
    yard_astar *memory;
    const yard_nav_grid *nav;
    const yard_search_request *request;
    size_t expansions;
    uint64_t bound;   /* of a cost with its estimate, which counts a bias as the budget does not */
    uint64_t settled; /* that sum, for the latest node to be closed */
    yard_astar_limits limits;
} search_state;

void yard_astar_clear(yard_astar *search)
{
    free(search->page_of_tile.items);
    free(search->pages.items);
    free(search->nodes.items);
    free(search->landings.items);
    free(search->deferred.items);
    yard_heuristic_clear(&search->heuristic);
    free(search->open.items);
    *search = (yard_astar){0};
}

static bool tile_has_link_edges(const yard_link_edges *edges, yard_cell tile)
{
    yard_rect cells = yard_tile_cells(tile);
    for (uint32_t i = yard_link_edges_first_from(edges, (yard_cell){cells.x, cells.y});
         i < edges->count && edges->items[i].from.y < cells.y + YARD_TILE; i++)
        if (yard_rect_holds(cells, edges->items[i].from))
            return true;
    return false;
}

static bool add_page(const search_state *search, yard_cell tile)
{
    yard_astar *memory = search->memory;
    yard_astar_page page = {.tile = (uint32_t)yard_nav_tile_number(search->nav, tile),
                            .has_link_edges = search->request->takes_links &&
                                              tile_has_link_edges(&search->nav->link_edges, tile)};
    if (!yard_meter(search->request->stop,
                    PAGE_NS + memory->heuristic.count * 2 * YARD_HEURISTIC_TARGET_NS) ||
        !YARD_RESERVE(memory->nodes, memory->nodes.count + YARD_TILE_CELLS) ||
        !yard_heuristic_choose(&memory->heuristic, search->nav, tile, &page.targets) ||
        !YARD_PUSH(memory->pages, page))
        return false;
    memset(memory->nodes.items + memory->nodes.count, 0xFF, YARD_TILE_CELLS * sizeof(uint64_t));
    memory->nodes.count += YARD_TILE_CELLS;
    memory->page_of_tile.items[page.tile] = (uint32_t)memory->pages.count;
    return true;
}

/* Valid until the next call. NULL if it was stopped or memory ran out. */
static inline uint64_t *node_at(const search_state *search, yard_cell cell)
{
    yard_astar *memory = search->memory;
    size_t tile = yard_nav_tile_number(search->nav, yard_tile_of(cell));
    if (!memory->page_of_tile.items[tile] && !add_page(search, yard_tile_of(cell)))
        return NULL;
    size_t page = memory->page_of_tile.items[tile] - 1;
    int32_t within = (cell.y & (YARD_TILE - 1)) * YARD_TILE + (cell.x & (YARD_TILE - 1));
    return &memory->nodes.items[page * YARD_TILE_CELLS + (size_t)within];
}

static inline yard_astar_page *page_of(const yard_astar *memory, const uint64_t *node)
{
    return &memory->pages.items[(size_t)(node - memory->nodes.items) / YARD_TILE_CELLS];
}

/* A node that improves is pushed again; its older entry is skipped when it comes up. */
static bool improve(const search_state *search, uint64_t *node, yard_cell cell, uint64_t cost,
                    unsigned direction)
{
    yard_astar *memory = search->memory;
    *node = cost << NODE_SHIFT | NODE_OPEN | direction;
    uint64_t rest = (uint64_t)yard_heuristic_estimate(&memory->heuristic, search->nav,
                                                      page_of(memory, node)->targets, cell);
    uint64_t tie = (rest >> TIE_SHIFT << Y_BITS | (uint64_t)cell.y) << X_BITS | (uint64_t)cell.x;
    return cost + rest > search->bound || cost > (uint64_t)search->request->budget.fixed ||
           yard_heap_push(&memory->open, (yard_heap_item){cost + rest, tie});
}

static bool take_ramp_steps(const search_state *search, yard_cell_in_tile place, yard_cell cell,
                            uint64_t cost)
{
    const yard_nav_grid *nav = search->nav;
    const yard_nav_tile *tile = yard_nav_tile_at(nav, place.tile);
    const yard_ramp_step *step = &tile->ramps->steps[tile->ramps->first[place.cell_index]];
    for (int left = __builtin_popcount(tile->ramps->directions[place.cell_index]); left > 0;
         left--, step++) {
        int64_t sum = yard_ramp_step_cost_sum(nav, place.tile, step);
        if (!sum)
            continue;
        if (yard_nav_charges_entry(nav))
            sum = 2 * (sum - tile->cost[place.cell_index]);
        const uint64_t offered =
            cost + (uint64_t)(sum * yard_fixed_cost_weight(tile->is_hex, step->direction));
        const yard_cell next =
            yard_cell_raised(nav->floors, yard_cell_moved(cell, step->direction, 1), step->climb);
        uint64_t *beyond = node_at(search, next);
        if (!beyond || (offered < *beyond >> NODE_SHIFT &&
                        !improve(search, beyond, next, offered, step->direction)))
            return false;
    }
    return true;
}

/* `node` is the cell's if its neighbours are all in its own page, or else NULL. */
static inline __attribute__((always_inline)) bool expand_in(const search_state *search,
                                                            yard_cell_in_tile place, yard_cell cell,
                                                            uint64_t cost, uint64_t *node)
{
    const yard_nav_tile *tile = yard_nav_tile_at(search->nav, place.tile);
    const uint16_t *costs = &tile->cost[place.cell_index];
    unsigned moves = tile->moves[place.cell_index];
    bool charges_entry = yard_nav_charges_entry(search->nav);
#pragma GCC unroll 8
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        if (!(moves >> direction & 1))
            continue;
        yard_cell step = yard_step(direction);
        yard_cell next = yard_cell_moved(cell, direction, 1);
        int64_t entered = costs[yard_cell_index_offset(direction)];
        int64_t edge_cost = entered + (charges_entry ? entered : costs[0]);
        uint64_t offered =
            cost + (uint64_t)(edge_cost * yard_fixed_cost_weight(tile->is_hex, direction));
        uint64_t *beyond = node ? node + step.y * YARD_TILE + step.x : node_at(search, next);
        if (!beyond ||
            (offered < *beyond >> NODE_SHIFT && !improve(search, beyond, next, offered, direction)))
            return false;
    }
    return !tile->ramps || !tile->ramps->directions[place.cell_index] ||
           take_ramp_steps(search, place, cell, cost);
}

static bool take_link_edges(const search_state *search, yard_cell cell, uint64_t cost)
{
    const yard_link_edges *edges = &search->nav->link_edges;
    yard_link_edge_span leaving = yard_link_edges_from(edges, cell);
    for (uint32_t i = leaving.first; i < leaving.end; i++) {
        uint64_t offered = cost + (uint64_t)yard_link_edge_fixed_cost(&edges->items[i]);
        uint64_t *exit = node_at(search, edges->items[i].to);
        if (!exit)
            return false;
        if (offered >= *exit >> NODE_SHIFT)
            continue;
        page_of(search->memory, exit)->has_landings = true;
        if (!YARD_PUSH(search->memory->landings, (yard_landing){i, offered}) ||
            !improve(search, exit, edges->items[i].to, offered, 0))
            return false;
    }
    return true;
}

static bool is_inner(int32_t coordinate)
{
    return ((coordinate + 1) & (YARD_TILE - 1)) > 1;
}

static bool expand(const search_state *search, yard_cell cell, uint64_t *node, uint64_t cost)
{
    bool has_link_edges = page_of(search->memory, node)->has_link_edges;
    if (is_inner(cell.x) && is_inner(cell.y)) {
        if (!expand_in(search, (yard_cell_in_tile){yard_tile_of(cell), yard_cell_index_of(cell)},
                       cell, cost, node))
            return false;
    } else {
        yard_cell_in_tile places[4];
        int count = yard_tiles_with(cell, places);
        for (int i = 0; i < count; i++)
            if (!expand_in(search, places[i], cell, cost, NULL))
                return false;
    }
    return !has_link_edges || take_link_edges(search, cell, cost);
}

/* Closes the best open node. YARD_OVER_BUDGET if there is none. */
static inline yard_status settle_next(search_state *search, yard_cell *cell, uint64_t **node)
{
    do {
        if (search->memory->open.count == 0)
            return YARD_OVER_BUDGET;
        yard_heap_item best = yard_heap_pop(&search->memory->open);
        search->settled = best.key;
        *cell = (yard_cell){(int32_t)(best.tie % (1 << X_BITS)),
                            (int32_t)((best.tie >> X_BITS) % (1 << Y_BITS))};
        *node = node_at(search, *cell);
        /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a queued cell has its page */
    } while (!(**node & NODE_OPEN));
    **node ^= NODE_OPEN;
    if (++search->expansions > search->request->max_expansions)
        return YARD_GAVE_UP;
    if (search->expansions % METERED_EXPANSIONS != 0)
        return YARD_OK;
    size_t estimate_ns =
        (size_t)page_of(search->memory, *node)->targets.count * YARD_HEURISTIC_TARGET_NS;
    return yard_meter(search->request->stop, METERED_EXPANSIONS * (EXPANSION_NS + 2 * estimate_ns))
               ? YARD_OK
               : YARD_STOPPED;
}

/* Moves from a settled cell, which is not the start, to the one that it was reached from. */
static yard_run step_back(const search_state *search, yard_cell *at)
{
    const yard_astar *memory = search->memory;
    const uint64_t *node = node_at(search, *at);
    for (size_t i = page_of(memory, node)->has_landings ? memory->landings.count : 0; i-- > 0;) {
        yard_landing landing = memory->landings.items[i];
        const yard_link_edge *edge = &search->nav->link_edges.items[landing.link_edge];
        if (landing.cost == *node >> NODE_SHIFT && yard_cell_equal(edge->to, *at)) {
            *at = edge->from;
            return (yard_run){YARD_LINK_EDGE, (int32_t)landing.link_edge};
        }
    }
    unsigned back = yard_opposite((unsigned)(*node % YARD_DIRECTIONS));
    *at = yard_nav_neighbour(search->nav, *at, back);
    return (yard_run){back, 1};
}

static yard_status begin(const search_state *search)
{
    yard_astar *memory = search->memory;
    const yard_search_request *request = search->request;
    yard_heuristic_links links = {.start = request->from};
    if (request->takes_links)
        links.max_targets =
            request->max_expansions == SIZE_MAX ? YARD_MANY_LINK_TARGETS : YARD_FEW_LINK_TARGETS;
    if (!YARD_EXTEND(memory->page_of_tile, yard_nav_tile_count(search->nav)) ||
        !yard_heuristic_begin(&memory->heuristic, search->nav, request->goals, links,
                              request->stop))
        return yard_failure(request->stop);
    uint64_t *start = node_at(search, request->from);
    return start && improve(search, start, request->from, 0, 0) ? YARD_OK
                                                                : yard_failure(request->stop);
}

static void forget_search(yard_astar *memory)
{
    for (size_t i = 0; i < memory->pages.count; i++)
        memory->page_of_tile.items[memory->pages.items[i].tile] = 0;
    if (memory->nodes.count > KEPT_NODES)
        yard_astar_clear(memory);
    memory->pages.count = memory->nodes.count = memory->open.count = memory->landings.count = 0;
    memory->deferred.count = 0;
}

static bool go_on_from(const search_state *search, yard_cell cell, uint64_t *node)
{
    yard_astar_limits limits = search->limits;
    if (!yard_cell_equal(cell, search->request->from)) {
        if (limits.heeds_zones && yard_is_in_zone(search->nav, cell))
            return true;
        if (limits.avoided && yard_cell_set_holds(limits.avoided, cell))
            return YARD_PUSH(search->memory->deferred, cell);
    }
    return expand(search, cell, node, *node >> NODE_SHIFT);
}

/* Their costs are all raised alike, to above any so far, so that no closed node is improved. */
static bool expand_deferred(const search_state *search)
{
    yard_cell_list *deferred = &search->memory->deferred;
    uint64_t min = UINT64_MAX;
    for (size_t i = 0; i < deferred->count; i++) {
        uint64_t cost = *node_at(search, deferred->items[i]) >> NODE_SHIFT;
        min = cost < min ? cost : min;
    }
    while (deferred->count > 0) {
        yard_cell cell = deferred->items[--deferred->count];
        uint64_t *node = node_at(search, cell);
        if (!expand(search, cell, node, (*node >> NODE_SHIFT) - min + search->settled + 1))
            return false;
    }
    return true;
}

static uint64_t bound_of(const yard_search_request *request)
{
    return (uint64_t)request->budget.fixed + (uint64_t)request->goals->max_bias.fixed;
}

/* Goes on past a goal until nothing can beat its cost and bias together. */
static yard_status find_end(search_state *search, yard_cell *end)
{
    const yard_cell_set *goals = search->request->goals;
    uint64_t min = UINT64_MAX;
    yard_cell at;
    uint64_t *node;
    yard_status status;
    while ((status = settle_next(search, &at, &node)) == YARD_OK) {
        uint64_t total = yard_cell_set_holds(goals, at)
                             ? (*node >> NODE_SHIFT) + (uint64_t)yard_cell_set_bias(goals, at).fixed
                             : UINT64_MAX;
        if (total < min) {
            search->bound = min = total;
            *end = at;
        }
        if (search->settled >= min)
            return YARD_OK;
        if (!go_on_from(search, at, node))
            return yard_failure(search->request->stop);
    }
    return status == YARD_OVER_BUDGET && min < UINT64_MAX ? YARD_OK : status;
}

yard_status yard_astar_find(yard_astar *search, const yard_nav_grid *nav,
                            const yard_search_request *request, yard_run_path *backwards)
{
    search_state state = {search, nav, request, .bound = bound_of(request)};
    yard_cell at = request->from;
    yard_status status = begin(&state);
    if (status == YARD_OK)
        status = find_end(&state, &at);
    yard_run_path_clear(backwards);
    while (status == YARD_OK && !yard_cell_equal(at, request->from)) {
        yard_run run = step_back(&state, &at);
        yard_run_path_add(backwards, run.direction, run.length);
        status = yard_meter(request->stop, STEP_NS) ? YARD_OK : YARD_STOPPED;
    }
    forget_search(search);
    return backwards->out_of_memory ? YARD_ERR_NOMEM : status;
}

yard_status yard_astar_trace(yard_astar *search, const yard_nav_grid *nav,
                             const yard_search_request *request, yard_astar_limits limits,
                             yard_cell_list *backwards)
{
    search_state state = {search, nav, request, .bound = bound_of(request), .limits = limits};
    yard_cell at = request->from;
    yard_status status = begin(&state);
    if (status == YARD_OK)
        status = find_end(&state, &at);
    while (status == YARD_OVER_BUDGET && search->deferred.count > 0)
        status = expand_deferred(&state) ? find_end(&state, &at) : yard_failure(request->stop);
    for (backwards->count = 0; status == YARD_OK; step_back(&state, &at)) {
        if (!YARD_PUSH(*backwards, at) || !yard_meter(request->stop, STEP_NS))
            status = yard_failure(request->stop);
        if (yard_cell_equal(at, request->from))
            break;
    }
    forget_search(search);
    return status;
}

yard_status yard_astar_spread(yard_astar *search, const yard_nav_grid *nav,
                              const yard_search_request *request, yard_visit_list *visits)
{
    search_state state = {search, nav, request, .bound = (uint64_t)request->budget.fixed};
    yard_cell at;
    uint64_t *node;
    visits->count = 0;
    yard_status status = begin(&state);
    while (status == YARD_OK && (status = settle_next(&state, &at, &node)) == YARD_OK) {
        bool is_start = yard_cell_equal(at, request->from);
        yard_visit visit = {at, at, {(int64_t)(*node >> NODE_SHIFT)}, {0}};
        if (!is_start)
            step_back(&state, &visit.previous);
        visit.previous_cost.fixed = (int64_t)(*node_at(&state, visit.previous) >> NODE_SHIFT);
        if (!YARD_PUSH(*visits, visit) || ((is_start || !yard_is_in_zone(nav, at)) &&
                                           !expand(&state, at, node, *node >> NODE_SHIFT)))
            status = yard_failure(request->stop);
    }
    forget_search(search);
    return status == YARD_OVER_BUDGET ? YARD_OK : status;
}
