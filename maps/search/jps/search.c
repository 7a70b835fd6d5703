/* The way from a node to the next is a diagonal run and then a straight one; the cell where it
 * turns is no node. */
#include "maps/search/jps/search.h"

#include <stdlib.h>

#define UNROLLED static inline __attribute__((always_inline))

enum {
    FROM_START = YARD_DIRECTIONS,
    BY_RAMP = 16, /* added to an arrival */
    EXPANSION_NS = 500,
    METERED_EXPANSIONS = 64,
    NODE_BITS = 24,
    NODE_MASK = (1 << NODE_BITS) - 1
};

typedef struct {
    yard_jump_search *memory;
    const yard_nav_grid *nav;
    const yard_jump_tile *const *tiles;
    int32_t tiles_across;
    int x_bits; /* of a node's place */
    yard_cell goal;
    int32_t goal_row;                  /* on the floor of the cells that are offered */
    int32_t goal_sees[YARD_STRAIGHTS]; /* the steps that can be taken from it */
    int64_t bound;                     /* no more expensive path is wanted */
    uint32_t parent;
    bool has_ramps, out_of_memory, is_too_large;
} jumper;

void yard_jump_search_clear(yard_jump_search *search)
{
    yard_numbering_clear(&search->numbers);
    free(search->nodes.items);
    free(search->open.items);
    *search = (yard_jump_search){0};
}

UNROLLED const yard_jump_tile *tile_at(const jumper *work, yard_cell cell)
{
    return work
        ->tiles[(cell.y >> YARD_TILE_SHIFT) * work->tiles_across + (cell.x >> YARD_TILE_SHIFT)];
}

UNROLLED unsigned moves_in(const yard_jump_tile *tile, yard_cell cell)
{
    return tile->shape->moves[cell.y & (YARD_TILE - 1)][cell.x & (YARD_TILE - 1)];
}

/* Of a coordinate in its tile, counted the way that a step goes. */
UNROLLED int place_of(int32_t coordinate, int32_t step)
{
    return (step < 0 ? ~coordinate : coordinate) & (YARD_TILE - 1);
}

static yard_cell cell_of(const jumper *work, const yard_jump_node *node)
{
    return (yard_cell){(int32_t)(node->place & ((1U << work->x_bits) - 1)),
                       (int32_t)(node->place >> work->x_bits)};
}

static void aim_from(jumper *work, yard_cell cell)
{
    const yard_floors floors = work->nav->floors;
    work->goal_row = yard_cell_on_floor(floors, work->goal, yard_floor_of(floors, cell)).y;
}

static void offer(jumper *work, yard_cell cell, int64_t cost, unsigned arrival)
{
    yard_jump_search *memory = work->memory;
    int32_t across = abs(cell.x - work->goal.x);
    int32_t down = abs(cell.y - work->goal_row);
    int64_t rest =
        (int64_t)yard_max(across, down) * YARD_STRAIGHT_FIXED_COST +
        (int64_t)yard_min(across, down) * (YARD_DIAGONAL_FIXED_COST - YARD_STRAIGHT_FIXED_COST);
    if (cost + rest > work->bound || work->out_of_memory)
        return;
    uint32_t number;
    const uint32_t place = (uint32_t)(cell.y << work->x_bits | cell.x);
    if (!yard_number_of(&memory->numbers, place, &number) ||
        !YARD_RESERVE(memory->nodes, (size_t)number + 1)) {
        work->out_of_memory = true;
        return;
    }
    if (number < memory->nodes.count && memory->nodes.items[number].cost <= cost)
        return;
    memory->nodes.count = memory->numbers.count;
    memory->nodes.items[number] =
        (yard_jump_node){cost, place, work->parent & NODE_MASK, arrival & 0x1F, false};
    __builtin_prefetch(
        &tile_at(work, cell)->shape->moves[cell.y & (YARD_TILE - 1)][cell.x & (YARD_TILE - 1)]);
    work->bound = rest || cell.y != work->goal.y ? work->bound : cost;
    work->is_too_large |= ((cost + rest) >> (64 - NODE_BITS) | number >> NODE_BITS) != 0;
    work->out_of_memory |= !yard_word_heap_push(
        &memory->open, (uint64_t)(cost + rest) << NODE_BITS | (~number & NODE_MASK));
}

UNROLLED void run_straight(jumper *work, const yard_jump_tile *tile, yard_cell at, int64_t cost,
                           unsigned direction)
{
    yard_cell step = yard_step(direction);
    int line = (step.x ? at.y : at.x) & (YARD_TILE - 1);
    int place = step.x ? place_of(at.x, step.x) : place_of(at.y, step.y);
    int32_t steps = yard_jump_from(tile, direction / 2, line, place) &
                    ((int32_t)(tile->shape->lines[direction / 2][line].walls >> place & 1) - 1);
    if (step.x ? at.y == work->goal.y : at.x == work->goal.x) {
        int32_t to_goal = (work->goal.x - at.x) * step.x + (work->goal.y - at.y) * step.y;
        if (to_goal > 0 && to_goal <= work->goal_sees[yard_opposite(direction) / 2])
            steps = to_goal;
    }
    if (steps)
        offer(work, yard_cell_moved(at, direction, steps),
              cost + (int64_t)steps * YARD_STRAIGHT_FIXED_COST, direction);
}

UNROLLED unsigned forced_after_diagonal(unsigned moves, unsigned direction)
{
    unsigned forced = 0;
    for (int side = -1; side <= 1; side += 2)
        forced |= (yard_forces_across(moves >> yard_turned(direction, 2 * side),
                                      moves >> yard_turned(direction, 3 * side)) &
                   1)
                  << yard_turned(direction, 2 * side);
    return forced;
}

/* The first step must be allowed. */
UNROLLED void run_diagonal(jumper *work, yard_cell at, int64_t cost, unsigned direction)
{
    yard_cell step = yard_step(direction);
    /* Where it crosses the goal's row or column. */
    int32_t to_goal_line = yard_min((work->goal.x - at.x) * step.x, (work->goal.y - at.y) * step.y);
    for (bool goes_on = true; goes_on;) {
        yard_cell next = yard_cell_moved(at, direction, 1);
        const yard_jump_tile *tile = tile_at(work, next);
        int x = place_of(next.x, step.x);
        int y = place_of(next.y, step.y);
        uint32_t stops = tile->diagonals[direction / 2][(x - y) & (YARD_TILE - 1)] >> y |
                         1U << (YARD_TILE - 1 - yard_max(x, y));
        int32_t steps = 1 + __builtin_ctz(stops);
        steps = to_goal_line > 0 ? yard_min(steps, to_goal_line) : steps;
        to_goal_line -= steps;
        at = yard_cell_moved(at, direction, steps);
        cost += (int64_t)steps * YARD_DIAGONAL_FIXED_COST;
        const yard_jump_shape *shape = tile->shape;
        int row = at.y & (YARD_TILE - 1);
        uint32_t column = 1U << (at.x & (YARD_TILE - 1));
        goes_on = !(shape->diagonal_walls[direction / 2][row] & column);
        if ((shape->has_diagonal_points && shape->diagonal_points[direction / 2][row] & column) ||
            yard_cell_equal(at, work->goal)) {
            offer(work, at, cost, direction);
            return;
        }
        run_straight(work, tile, at, cost, yard_turned(direction, -1));
        run_straight(work, tile, at, cost, yard_turned(direction, 1));
    }
}

static unsigned directions_from(const jumper *work, yard_cell at, unsigned moves, unsigned arrival)
{
    if (arrival >= FROM_START)
        return moves;
    unsigned wanted = 1U << arrival;
    if (yard_is_diagonal(arrival))
        return moves & (wanted | 1U << yard_turned(arrival, -1) | 1U << yard_turned(arrival, 1) |
                        forced_after_diagonal(moves, arrival));
    yard_cell before = yard_cell_moved(at, arrival, -1);
    unsigned moves_before = moves_in(tile_at(work, before), before);
    for (int side = -1; side <= 1; side += 2) {
        unsigned diagonal = yard_turned(arrival, side);
        unsigned aside = yard_turned(arrival, 2 * side);
        wanted |= (yard_forces_aside(moves >> aside, moves_before >> diagonal) & 1) << aside;
        wanted |=
            (yard_forces_diagonal(moves >> diagonal, moves >> aside, moves_before >> diagonal) & 1)
            << diagonal;
    }
    return moves & wanted;
}

static void take_ramp_steps(jumper *work, yard_cell at, int64_t cost)
{
    const unsigned level = moves_in(tile_at(work, at), at);
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        if (level >> direction & 1 || !yard_step_cost_sum(work->nav, at, direction))
            continue;
        const yard_cell next = yard_nav_neighbour(work->nav, at, direction);
        aim_from(work, next);
        offer(work, next, cost + yard_fixed_cost_weight(false, direction), BY_RAMP + direction);
    }
}

static void expand(jumper *work, yard_jump_node node)
{
    const yard_cell at = cell_of(work, &node);
    const yard_jump_tile *tile = tile_at(work, at);
    unsigned directions = directions_from(work, at, moves_in(tile, at), node.arrival);
    if (work->has_ramps)
        aim_from(work, at);
#pragma GCC unroll 8
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        if (!(directions >> direction & 1))
            continue;
        if (yard_is_diagonal(direction))
            run_diagonal(work, at, node.cost, direction);
        else
            run_straight(work, tile, at, node.cost, direction);
    }
    if (work->has_ramps &&
        tile->shape->ramp_ends[at.y & (YARD_TILE - 1)] >> (at.x & (YARD_TILE - 1)) & 1)
        take_ramp_steps(work, at, node.cost);
}

static int32_t steps_to_wall(const jumper *work, yard_cell at, unsigned direction)
{
    yard_cell step = yard_step(direction);
    int32_t total = 0;
    while (moves_in(tile_at(work, at), at) >> direction & 1) {
        at = yard_cell_moved(at, direction, 1);
        int place = step.x ? place_of(at.x, step.x) : place_of(at.y, step.y);
        uint32_t stops = tile_at(work, at)
                             ->shape->lines[direction / 2][(step.x ? at.y : at.x) & (YARD_TILE - 1)]
                             .walls;
        int32_t steps = __builtin_ctz((stops | 1U << (YARD_TILE - 1)) >> place);
        at = yard_cell_moved(at, direction, steps);
        total += 1 + steps;
    }
    return total;
}

static void trace_back(const jumper *work, uint32_t number, yard_run_path *backwards)
{
    const yard_jump_node *nodes = work->memory->nodes.items;
    for (; number != 0; number = nodes[number].parent) {
        if (nodes[number].arrival >= BY_RAMP) {
            yard_run_path_add(backwards, yard_opposite(nodes[number].arrival % BY_RAMP), 1);
            continue;
        }
        const yard_cell from = cell_of(work, &nodes[nodes[number].parent]);
        const yard_cell to = cell_of(work, &nodes[number]);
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
                   .tiles = jumps->tiles,
                   .tiles_across = nav->world.width,
                   .x_bits = 32 - __builtin_clz((uint32_t)nav->world.width * YARD_TILE - 1),
                   .has_ramps = yard_nav_has_ramps(nav),
                   .goal = {request->goals->box.x, request->goals->box.y},
                   .bound = request->budget.fixed / (2 * nav->component_tree->cheapest),
                   .out_of_memory = !yard_numbering_begin(&search->numbers)};
    search->nodes.count = search->open.count = 0;
    for (unsigned straight = 0; straight < YARD_STRAIGHTS; straight++)
        work.goal_sees[straight] = steps_to_wall(&work, work.goal, 2 * straight);
    aim_from(&work, request->from);
    offer(&work, request->from, 0, FROM_START);
    for (size_t expansions = 1; search->open.count > 0 && !work.out_of_memory; expansions++) {
        if (expansions > request->max_expansions || work.is_too_large)
            return YARD_GAVE_UP;
        work.parent = ~(uint32_t)yard_word_heap_pop(&search->open) & NODE_MASK;
        yard_jump_node *node = &search->nodes.items[work.parent];
        if (yard_cell_equal(cell_of(&work, node), work.goal)) {
            yard_run_path_clear(backwards);
            trace_back(&work, work.parent, backwards);
            return backwards->out_of_memory ? YARD_ERR_NOMEM : YARD_OK;
        }
        if (expansions % METERED_EXPANSIONS == 0 &&
            !yard_meter(request->stop, METERED_EXPANSIONS * EXPANSION_NS))
            return YARD_STOPPED;
        if (!node->is_closed) {
            node->is_closed = true;
            expand(&work, *node);
        }
    }
    return work.out_of_memory ? YARD_ERR_NOMEM : YARD_OVER_BUDGET;
}
