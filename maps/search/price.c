#include "maps/search/price.h"

static int64_t toll_by_steps(const yard_ground *ground, int spot, unsigned axis, int32_t steps)
{
    int offset = yard_spot_offset(axis);
    int64_t toll = 0;
    for (; steps > 0; steps--, spot += offset) {
        if (!yard_ground_allows(ground, spot, axis))
            return YARD_NO_WAY;
        toll += ground->cost[spot] + ground->cost[spot + offset];
    }
    return toll;
}

/* On level ground one mask tests all of a run's steps in a tile. */
static inline int64_t toll_in_tile(const yard_ground *ground, int x, int y, unsigned axis,
                                   int32_t steps)
{
    uint32_t wanted = UINT32_MAX >> (YARD_TILE - steps) << yard_level_bit(axis, x, y);
    bool level = (ground->level_steps[axis][yard_level_line(axis, x, y)] & wanted) == wanted;
    if (ground->cheapest >= ground->dearest)
        return level ? 2 * (int64_t)ground->cheapest * steps : YARD_NO_WAY;
    return level ? 2 * (int64_t)ground->cost[yard_spot(x, y)] * steps
                 : toll_by_steps(ground, yard_spot(x, y), axis, steps);
}

static inline int64_t toll_along(const yard_view *view, yard_cell at, unsigned axis, int32_t length)
{
    yard_cell step = yard_step(axis);
    int64_t toll = 0;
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
        int64_t part = toll_in_tile(yard_view_ground(view, tile), x, y, axis, steps);
        if (part == YARD_NO_WAY)
            return YARD_NO_WAY;
        toll += part;
        length -= steps;
        at = yard_cell_moved(at, axis, steps);
    }
    return toll;
}

/* A straight run's changes in [x, y] alternate with the parity. */
static int64_t toll_over_hexes(const yard_view *view, yard_cell at, yard_run run)
{
    const uint8_t *directions = yard_hex_directions(view->grid, run.direction);
    int shifted = yard_hex_is_shifted(view->grid, at);
    unsigned next = directions[shifted];
    unsigned either = directions[0] ^ directions[1];
    int64_t toll = 0;
    for (int32_t left = run.length; left > 0;) {
        yard_cell step = yard_step(next);
        yard_cell tile = yard_tile_of((yard_cell){at.x - (step.x < 0), at.y - (step.y < 0)});
        if ((tile.x | tile.y) < 0)
            return YARD_NO_WAY;
        const yard_ground *ground = yard_view_ground(view, tile);
        int spot = yard_spot(at.x - tile.x * YARD_TILE, at.y - tile.y * YARD_TILE);
        /* A tile allows no step out of itself, so only its first refusal is a wall. */
        if (!yard_ground_allows(ground, spot, next))
            return YARD_NO_WAY;
        do {
            toll += ground->cost[spot] + ground->cost[spot + yard_spot_offset(next)];
            spot += yard_spot_offset(next);
            next ^= either;
            if (--left == 0)
                return toll;
        } while (yard_ground_allows(ground, spot, next));
        at = (yard_cell){tile.x * YARD_TILE + spot % YARD_SPAN,
                         tile.y * YARD_TILE + spot / YARD_SPAN};
    }
    return toll;
}

int64_t yard_run_toll(const yard_view *view, yard_cell from, yard_run run)
{
    if (yard_view_is_hex(view))
        return toll_over_hexes(view, from, run);
    if (run.direction >= YARD_AXES)
        from = yard_cell_moved(from, run.direction, run.length);
    /* A constant axis lets the compiler drop the tests on it. */
    switch (run.direction % YARD_AXES) {
    case YARD_EAST:
        return toll_along(view, from, YARD_EAST, run.length);
    case YARD_SOUTH_EAST:
        return toll_along(view, from, YARD_SOUTH_EAST, run.length);
    case YARD_SOUTH:
        return toll_along(view, from, YARD_SOUTH, run.length);
    default:
        return toll_along(view, from, YARD_SOUTH_WEST, run.length);
    }
}

yard_trail_total yard_trail_add_up(const yard_view *view, yard_cell from, const yard_trail *trail)
{
    yard_trail_total total = {.end = from};
    for (size_t i = 0; i < trail->runs.count; i++, from = total.end) {
        yard_run run = trail->runs.items[i];
        total.end = yard_run_end(view, from, run);
        if (run.direction == YARD_HOP) {
            total.price += yard_hop_price(&view->hops.items[run.length]);
            total.steps++;
            continue;
        }
        int64_t toll = yard_legal_run_toll(view, from, run);
        if (yard_view_charges_entry(view))
            toll += (int64_t)yard_view_cost(view, total.end) - yard_view_cost(view, from);
        total.price += toll * yard_price_weight(yard_view_is_hex(view), run.direction);
        total.steps += run.length;
    }
    return total;
}
