#include "maps/search/jps/graph.h"

#include <stdlib.h>

#include "maps/base/distance.h"

#define UNROLLED static inline __attribute__((always_inline))

/* What is kept comes to about 7 MB at most. */
enum { MAX_KEPT_POINTS = 1 << 15, MAX_KEPT_JUMPS = 1 << 17 };

typedef struct {
    yard_jump_graph *graph;
    const yard_jump_tile *const *tiles;
    int32_t tiles_across;
    yard_cell goal;
    yard_jump_box box;
    size_t end; /* of the jumps */
    bool out_of_memory;
} scanner;

void yard_jump_graph_clear(yard_jump_graph *graph)
{
    yard_numbering_clear(&graph->numbers);
    free(graph->points.items);
    free(graph->scans.items);
    free(graph->jumps.items);
    *graph = (yard_jump_graph){0};
}

static scanner scanner_of(yard_jump_graph *graph)
{
    return (scanner){graph, graph->table->tiles, graph->table->grid->world.width, graph->goal,
                     .end = graph->jumps.count};
}

UNROLLED const yard_jump_tile *tile_at(const scanner *work, yard_cell cell)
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

UNROLLED void add_jump(scanner *work, yard_cell cell, int64_t cost, unsigned arrival)
{
    if (YARD_RESERVE(work->graph->jumps, work->end + 1))
        work->graph->jumps.items[work->end++] = (yard_jump){cost, cell, 0, arrival};
    else
        work->out_of_memory = true;
}

UNROLLED void run_straight(scanner *work, const yard_jump_tile *tile, yard_cell at, int64_t cost,
                           unsigned direction)
{
    yard_cell step = yard_step(direction);
    int line = (step.x ? at.y : at.x) & (YARD_TILE - 1);
    int place = step.x ? place_of(at.x, step.x) : place_of(at.y, step.y);
    int32_t steps = yard_jump_from(tile, direction / 2, line, place) &
                    ((int32_t)(tile->shape->lines[direction / 2][line].walls >> place & 1) - 1);
    if (step.x ? at.y == work->goal.y : at.x == work->goal.x) {
        const yard_jump_box *sight = &work->graph->sights[step.y != 0];
        int32_t to_goal = (work->goal.x - at.x) * step.x + (work->goal.y - at.y) * step.y;
        if (to_goal > 0 && at.x >= sight->low.x && at.x <= sight->high.x && at.y >= sight->low.y &&
            at.y <= sight->high.y)
            steps = to_goal;
    }
    if (steps)
        add_jump(work, yard_cell_moved(at, direction, steps),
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
UNROLLED void run_diagonal(scanner *work, yard_cell at, unsigned direction)
{
    int64_t cost = 0;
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
            add_jump(work, at, cost, direction);
            break;
        }
        run_straight(work, tile, at, cost, yard_turned(direction, -1));
        run_straight(work, tile, at, cost, yard_turned(direction, 1));
    }
    work->box =
        (yard_jump_box){{yard_min(work->box.low.x, at.x), yard_min(work->box.low.y, at.y)},
                        {yard_max(work->box.high.x, at.x), yard_max(work->box.high.y, at.y)}};
}

static unsigned directions_from(const scanner *work, yard_cell at, unsigned moves, unsigned arrival)
{
    if (arrival >= YARD_NO_ARRIVAL)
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

/* A kept jump never leads to the goal, so the goal's cell may have another point as well. */
static inline bool give_point(yard_jump_graph *graph, yard_jump *jump)
{
    jump->point = YARD_GOAL_POINT;
    if (yard_cell_equal(jump->cell, graph->goal))
        return true;
    const uint32_t width = (uint32_t)graph->table->grid->world.width * YARD_TILE;
    uint32_t number;
    if (!yard_number_of(&graph->numbers, (uint32_t)jump->cell.y * width + (uint32_t)jump->cell.x,
                        &number) ||
        (YARD_END_POINTS + number == graph->points.count &&
         !YARD_PUSH(graph->points, (yard_jump_point){0}))) {
        graph->name = (yard_hash){0, 0};
        return false;
    }
    jump->point = YARD_END_POINTS + number;
    return true;
}

bool yard_jump_graph_number(yard_jump_graph *graph, yard_jump *jump)
{
    return give_point(graph, jump);
}

bool yard_jump_graph_scan(yard_jump_graph *graph, yard_cell cell, uint32_t point, unsigned arrival,
                          yard_jump_scan *scan)
{
    scanner work = scanner_of(graph);
    work.box = (yard_jump_box){cell, cell};
    const yard_jump_tile *tile = tile_at(&work, cell);
    const unsigned directions = directions_from(&work, cell, moves_in(tile, cell), arrival);
#pragma GCC unroll 8
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        if (!(directions >> direction & 1))
            continue;
        if (yard_is_diagonal(direction))
            run_diagonal(&work, cell, direction);
        else
            run_straight(&work, tile, cell, 0, direction);
    }
    *scan = (yard_jump_scan){work.box, (uint32_t)graph->jumps.count, (uint32_t)work.end};
    for (size_t i = scan->first; i < scan->end && !work.out_of_memory; i++) {
        const yard_cell to = graph->jumps.items[i].cell;
        __builtin_prefetch(
            &tile_at(&work, to)->shape->moves[to.y & (YARD_TILE - 1)][to.x & (YARD_TILE - 1)]);
        work.out_of_memory = !give_point(graph, &graph->jumps.items[i]);
    }
    if (work.out_of_memory || !graph->keeps || arrival >= YARD_NO_ARRIVAL ||
        graph->scans.count == UINT16_MAX || work.end > MAX_KEPT_JUMPS ||
        yard_jump_graph_nears_goal(graph, work.box))
        return !work.out_of_memory;
    if (!YARD_PUSH(graph->scans, *scan))
        return false;
    graph->jumps.count = work.end;
    graph->points.items[point].scans[arrival] = (uint16_t)graph->scans.count;
    return true;
}

UNROLLED yard_cell run_to_wall(const scanner *work, yard_cell at, unsigned direction)
{
    yard_cell step = yard_step(direction);
    const int line = (step.x ? at.y : at.x) & (YARD_TILE - 1);
    for (int place = step.x ? place_of(at.x, step.x) : place_of(at.y, step.y);; place = 0) {
        const uint32_t walls = tile_at(work, at)->shape->lines[direction / 2][line].walls >> place;
        if (walls)
            return yard_cell_moved(at, direction, __builtin_ctz(walls));
        at = yard_cell_moved(at, direction, YARD_TILE - place);
    }
}

bool yard_jump_graph_begin(yard_jump_graph *graph, const yard_jump_table *table, yard_cell goal)
{
    graph->table = table;
    graph->goal = goal;
    const scanner work = scanner_of(graph);
    graph->sights[0] =
        (yard_jump_box){run_to_wall(&work, goal, YARD_WEST), run_to_wall(&work, goal, YARD_EAST)};
    graph->sights[1] =
        (yard_jump_box){run_to_wall(&work, goal, YARD_NORTH), run_to_wall(&work, goal, YARD_SOUTH)};
    const yard_hash name = yard_interned_name(table->tree);
    const bool is_same = yard_hash_equal(name, graph->name);
    graph->is_too_large = is_same && (graph->is_too_large || graph->points.count > MAX_KEPT_POINTS);
    graph->keeps = is_same && !graph->is_too_large;
    if (graph->keeps)
        return true;
    graph->points.count = graph->scans.count = graph->jumps.count = 0;
    const bool ok =
        yard_numbering_begin(&graph->numbers) && YARD_EXTEND(graph->points, YARD_END_POINTS);
    graph->name = ok ? name : (yard_hash){0, 0};
    return ok;
}
