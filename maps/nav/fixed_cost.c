#include "maps/nav/fixed_cost.h"

static int64_t sum_by_steps(const yard_nav_tile *tile, int index, unsigned axis, int32_t steps)
{
    int offset = yard_cell_index_offset(axis);
    int64_t sum = 0;
    for (; steps > 0; steps--, index += offset) {
        if (!yard_nav_tile_allows(tile, index, axis))
            return YARD_NO_WAY;
        sum += tile->cost[index] + tile->cost[index + offset];
    }
    return sum;
}

/* On level ground one mask tests all of a run's steps in a tile. */
static inline int64_t sum_in_tile(const yard_nav_tile *tile, int x, int y, unsigned axis,
                                  int32_t steps)
{
    uint32_t wanted = UINT32_MAX >> (YARD_TILE - steps) << yard_level_bit(axis, x, y);
    bool level = (tile->level_steps[axis][yard_level_line(axis, x, y)] & wanted) == wanted;
    if (tile->cheapest >= tile->highest_cost)
        return level ? 2 * (int64_t)tile->cheapest * steps : YARD_NO_WAY;
    return level ? 2 * (int64_t)tile->cost[yard_cell_index(x, y)] * steps
                 : sum_by_steps(tile, yard_cell_index(x, y), axis, steps);
}

static inline int64_t sum_along(const yard_nav_grid *nav, yard_cell at, unsigned axis,
                                int32_t length)
{
    yard_cell step = yard_step(axis);
    int64_t sum = 0;
    while (length > 0) {
        /* A step to the left from a border lies in the tile to the left. */
        yard_cell tile = yard_tile_of((yard_cell){at.x - (step.x < 0), at.y});
        int x = at.x - tile.x * YARD_TILE;
        int y = at.y - tile.y * YARD_TILE;
        int32_t steps = length;
        if (step.x)
            steps = yard_min(steps, step.x > 0 ? YARD_TILE - x : x);
        if (step.y)
            steps = yard_min(steps, YARD_TILE - y);
        int64_t in_tile = sum_in_tile(yard_nav_tile_at(nav, tile), x, y, axis, steps);
        if (in_tile == YARD_NO_WAY)
            return YARD_NO_WAY;
        sum += in_tile;
        length -= steps;
        at = yard_cell_moved(at, axis, steps);
    }
    return sum;
}

/* A straight run's changes in [x, y] alternate with the parity. */
static int64_t sum_over_hexes(const yard_nav_grid *nav, yard_cell at, yard_run run)
{
    const uint8_t *directions = yard_hex_directions(nav->layout, run.direction);
    int shifted = yard_hex_is_shifted(nav->layout, at);
    unsigned next = directions[shifted];
    unsigned either = directions[0] ^ directions[1];
    int64_t sum = 0;
    for (int32_t left = run.length; left > 0;) {
        yard_cell step = yard_step(next);
        yard_cell tile = yard_tile_of((yard_cell){at.x - (step.x < 0), at.y - (step.y < 0)});
        if ((tile.x | tile.y) < 0)
            return YARD_NO_WAY;
        const yard_nav_tile *nav_tile = yard_nav_tile_at(nav, tile);
        int index = yard_cell_index(at.x - tile.x * YARD_TILE, at.y - tile.y * YARD_TILE);
        /* A tile allows no step out of itself, so only its first refusal is a wall. */
        if (!yard_nav_tile_allows(nav_tile, index, next))
            return YARD_NO_WAY;
        do {
            sum += nav_tile->cost[index] + nav_tile->cost[index + yard_cell_index_offset(next)];
            index += yard_cell_index_offset(next);
            next ^= either;
            if (--left == 0)
                return sum;
        } while (yard_nav_tile_allows(nav_tile, index, next));
        at = yard_cell_at_index(tile, index);
    }
    return sum;
}

static inline int64_t sum_over_squares(const yard_nav_grid *nav, yard_cell from, yard_run run)
{
    if (run.direction >= YARD_AXES)
        from = yard_cell_moved(from, run.direction, run.length);
    /* A constant axis lets the compiler drop the tests on it. */
    switch (run.direction % YARD_AXES) {
    case YARD_EAST:
        return sum_along(nav, from, YARD_EAST, run.length);
    case YARD_SOUTH_EAST:
        return sum_along(nav, from, YARD_SOUTH_EAST, run.length);
    case YARD_SOUTH:
        return sum_along(nav, from, YARD_SOUTH, run.length);
    default:
        return sum_along(nav, from, YARD_SOUTH_WEST, run.length);
    }
}

/* Level stretches of squares are still summed a tile at a time. */
static int64_t sum_over_ramps(const yard_nav_grid *nav, yard_cell at, yard_run run)
{
    const bool is_hex = yard_nav_is_hex(nav);
    int64_t sum = 0;
    for (int32_t left = run.length; left > 0;) {
        const unsigned direction =
            is_hex ? yard_hex_directions(nav->layout,
                                         run.direction)[yard_hex_is_shifted(nav->layout, at)]
                   : run.direction;
        const int32_t level = is_hex ? 0 : yard_nav_level_steps(nav, at, direction, left);
        const int64_t part = level ? sum_over_squares(nav, at, (yard_run){direction, level})
                                   : yard_step_cost_sum(nav, at, direction);
        if (part <= 0)
            return YARD_NO_WAY;
        sum += part;
        at = level ? yard_cell_moved(at, direction, level) : yard_nav_neighbour(nav, at, direction);
        left -= yard_max(level, 1);
    }
    return sum;
}

int64_t yard_level_run_cost_sum(const yard_nav_grid *nav, yard_cell from, yard_run run)
{
    return yard_nav_is_hex(nav) ? sum_over_hexes(nav, from, run) : sum_over_squares(nav, from, run);
}

int64_t yard_run_cost_sum(const yard_nav_grid *nav, yard_cell from, yard_run run)
{
    return yard_nav_has_ramps(nav) ? sum_over_ramps(nav, from, run)
                                   : yard_level_run_cost_sum(nav, from, run);
}

yard_run_path_total yard_run_path_add_up(const yard_nav_grid *nav, yard_cell from,
                                         const yard_run_path *path)
{
    yard_run_path_total total = {.end = from};
    for (size_t i = 0; i < path->runs.count; i++, from = total.end) {
        yard_run run = path->runs.items[i];
        total.end = yard_run_end(nav, from, run);
        if (run.direction == YARD_LINK_EDGE) {
            total.cost.fixed += yard_link_edge_fixed_cost(&nav->link_edges.items[run.length]);
            total.steps++;
            continue;
        }
        int64_t sum = yard_legal_run_cost_sum(nav, from, run);
        if (yard_nav_charges_entry(nav))
            sum += (int64_t)yard_nav_cost(nav, total.end) - yard_nav_cost(nav, from);
        total.cost.fixed += sum * yard_fixed_cost_weight(yard_nav_is_hex(nav), run.direction);
        total.steps += run.length;
    }
    return total;
}
