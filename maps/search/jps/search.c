/* Nodes are numbered in the order that this search reaches them, which breaks its ties. A point's
 * `node` may be left from an earlier search, so it counts only if that node has the point. */
#include "maps/search/jps/search.h"

#include <stdlib.h>

enum {
    BY_RAMP = 16, /* added to an arrival */
    EXPANSION_NS = 500,
    METERED_EXPANSIONS = 64,
    NODE_BITS = 24,
    NODE_MASK = (1 << NODE_BITS) - 1
};

#define NO_WORD UINT64_MAX

typedef struct {
    yard_jump_search *memory;
    const yard_nav_grid *nav;
    yard_cell goal;
    int32_t goal_row; /* on the floor of the cells that are offered */
    int64_t bound;    /* no more expensive path is wanted */
    /* The best word that this expansion has offered, or NO_WORD. It is often the best of all, and
     * then need not go through the heap. */
    uint64_t held;
    uint32_t parent;
    bool has_ramps, out_of_memory, is_too_large;
} jumper;

void yard_jump_search_clear(yard_jump_search *search)
{
    yard_jump_graph_clear(&search->graph);
    free(search->nodes.items);
    free(search->open.items);
    *search = (yard_jump_search){0};
}

static void aim_from(jumper *work, yard_cell cell)
{
    const yard_floors floors = work->nav->floors;
    work->goal_row = yard_cell_on_floor(floors, work->goal, yard_floor_of(floors, cell)).y;
}

static inline __attribute__((always_inline)) void offer(jumper *work, const yard_jump *jump,
                                                        int64_t so_far)
{
    yard_jump_search *memory = work->memory;
    const int64_t cost = so_far + jump->cost;
    uint32_t *number = &memory->graph.points.items[jump->point].node;
    const bool is_known =
        *number < memory->nodes.count && memory->nodes.items[*number].point == jump->point;
    if (is_known && memory->nodes.items[*number].cost <= cost)
        return;
    int32_t across = abs(jump->cell.x - work->goal.x);
    int32_t down = abs(jump->cell.y - work->goal_row);
    int64_t rest =
        (int64_t)yard_max(across, down) * YARD_STRAIGHT_FIXED_COST +
        (int64_t)yard_min(across, down) * (YARD_DIAGONAL_FIXED_COST - YARD_STRAIGHT_FIXED_COST);
    if (cost + rest > work->bound)
        return;
    if (!YARD_RESERVE(memory->nodes, memory->nodes.count + 1)) {
        work->out_of_memory = true;
        return;
    }
    *number = is_known ? *number : (uint32_t)memory->nodes.count++;
    memory->nodes.items[*number] = (yard_jump_node){
        cost, jump->cell, jump->point, work->parent, (uint8_t)jump->arrival, false};
    work->bound = rest || jump->cell.y != work->goal.y ? work->bound : cost;
    work->is_too_large |= ((cost + rest) >> (64 - NODE_BITS) | *number >> NODE_BITS) != 0;
    const uint64_t word = (uint64_t)(cost + rest) << NODE_BITS | (~*number & NODE_MASK);
    const uint64_t later = word > work->held ? word : work->held;
    work->held ^= word ^ later;
    if (later != NO_WORD)
        work->out_of_memory |= !yard_word_heap_push(&memory->open, later);
}

static void offer_over_ramp(jumper *work, yard_cell from, int64_t cost, unsigned direction)
{
    yard_jump jump = {yard_fixed_cost_weight(false, direction),
                      yard_nav_neighbour(work->nav, from, direction),
                      .arrival = BY_RAMP + direction};
    aim_from(work, jump.cell);
    if (!work->out_of_memory && yard_jump_graph_number(&work->memory->graph, &jump))
        offer(work, &jump, cost);
    else
        work->out_of_memory = true;
}

static void take_ramp_steps(jumper *work, yard_cell at, int64_t cost)
{
    const yard_jump_shape *shape =
        work->memory->graph.table->tiles[yard_nav_tile_number(work->nav, yard_tile_of(at))]->shape;
    const yard_cell inner = {at.x & (YARD_TILE - 1), at.y & (YARD_TILE - 1)};
    if (!(shape->ramp_ends[inner.y] >> inner.x & 1))
        return;
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++)
        if (!(shape->moves[inner.y][inner.x] >> direction & 1) &&
            yard_step_cost_sum(work->nav, at, direction))
            offer_over_ramp(work, at, cost, direction);
}

static void expand(jumper *work, yard_cell cell, uint32_t point, unsigned arrival, int64_t cost)
{
    yard_jump_graph *graph = &work->memory->graph;
    yard_jump_scan fresh;
    const yard_jump_scan *scan = yard_jump_graph_recall(graph, point, arrival);
    if (!scan && !yard_jump_graph_scan(graph, cell, point, arrival, &fresh)) {
        work->out_of_memory = true;
        return;
    }
    scan = scan ? scan : &fresh;
    if (work->has_ramps)
        aim_from(work, cell);
    for (uint32_t i = scan->first, end = scan->end; i < end; i++)
        offer(work, &graph->jumps.items[i], cost);
    if (work->has_ramps)
        take_ramp_steps(work, cell, cost);
}

static inline uint64_t take_best(jumper *work)
{
    yard_word_heap *open = &work->memory->open;
    const uint64_t word = work->held;
    work->held = NO_WORD;
    if (word == NO_WORD)
        return yard_word_heap_pop(open);
    if (open->count == 0 || word < open->items[0])
        return word;
    const uint64_t best = yard_word_heap_pop(open);
    yard_word_heap_raise(open->items, open->count++, word);
    return best;
}

static void trace_back(const jumper *work, uint32_t number, yard_run_path *backwards)
{
    const yard_jump_node *nodes = work->memory->nodes.items;
    for (; number != 0; number = nodes[number].parent) {
        if (nodes[number].arrival >= BY_RAMP) {
            yard_run_path_add(backwards, yard_opposite(nodes[number].arrival % BY_RAMP), 1);
            continue;
        }
        const yard_cell from = nodes[nodes[number].parent].cell;
        const yard_cell to = nodes[number].cell;
        const yard_cell back = {from.x - to.x, from.y - to.y};
        int32_t diagonal = yard_min(abs(back.x), abs(back.y));
        if (abs(back.x) != abs(back.y))
            yard_run_path_add(backwards, yard_opposite(nodes[number].arrival),
                              abs(abs(back.x) - abs(back.y)));
        if (diagonal)
            yard_run_path_add(backwards, yard_direction_of(back), diagonal);
    }
}

yard_status yard_jump_find(yard_jump_search *search, const yard_jump_table *jumps,
                           const yard_search_request *request, yard_run_path *backwards)
{
    const yard_nav_grid *nav = jumps->grid;
    jumper work = {.memory = search,
                   .nav = nav,
                   .held = NO_WORD,
                   .has_ramps = yard_nav_has_ramps(nav),
                   .goal = {request->goals->box.x, request->goals->box.y},
                   .bound = request->budget.fixed / (2 * nav->component_tree->cheapest)};
    search->nodes.count = search->open.count = 0;
    if (!yard_jump_graph_begin(&search->graph, jumps, work.goal))
        return YARD_ERR_NOMEM;
    aim_from(&work, request->from);
    offer(&work, &(yard_jump){0, request->from, YARD_START_POINT, YARD_NO_ARRIVAL}, 0);
    for (size_t expansions = 1;
         (work.held != NO_WORD || search->open.count > 0) && !work.out_of_memory; expansions++) {
        if (expansions > request->max_expansions || work.is_too_large)
            return YARD_GAVE_UP;
        work.parent = ~(uint32_t)take_best(&work) & NODE_MASK;
        yard_jump_node *node = &search->nodes.items[work.parent];
        if (yard_cell_equal(node->cell, work.goal)) {
            yard_run_path_clear(backwards);
            trace_back(&work, work.parent, backwards);
            return backwards->out_of_memory ? YARD_ERR_NOMEM : YARD_OK;
        }
        if (expansions % METERED_EXPANSIONS == 0 &&
            !yard_meter(request->stop, METERED_EXPANSIONS * EXPANSION_NS))
            return YARD_STOPPED;
        if (!node->is_closed) {
            node->is_closed = true;
            expand(&work, node->cell, node->point, node->arrival, node->cost);
        }
    }
    return work.out_of_memory ? YARD_ERR_NOMEM : YARD_OVER_BUDGET;
}
