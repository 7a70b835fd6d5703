/* A line's open corners are read from the tiles' bitboards, 32 at a time. Those take a ramp for a
 * fence, so beside one the corners are tested step by step. */
#include "maps/search/smoothing/sleeve.h"

#include <math.h>

#include "maps/base/gather.h"
#include "maps/nav/surface.h"

/* In tiles to either side of the walk's own. Without a limit, the time on open ground would grow
 * with the square of the length. */
enum { REACH = 8 };

enum { USUAL_ROWS = 1024 }; /* for which there is room from the start */

enum { LAST = YARD_TILE - 1, BOTH_ROWS = 1 << YARD_ABOVE | 1 << YARD_BELOW };

/* A bit for each of a tile's cells in a row whose bottom right corner is open, given that one of
 * the corner's upright sides joins equal costs. */
static inline uint32_t open_corners(const yard_nav_tile *tile, int row, bool may_have_fences)
{
    const uint32_t open = tile->level_steps[YARD_EAST][row] & tile->level_steps[YARD_EAST][row + 1];
    if (!may_have_fences || !tile->has_fences)
        return open;
    const uint8_t *moves = tile->moves + yard_cell_index(0, row);
    const uint32_t down = yard_gather_bits(moves, YARD_SOUTH);
    return open & down & (down >> 1 | (uint32_t)(moves[YARD_TILE] >> YARD_SOUTH & 1) << LAST);
}

/* Whether a corner that seems shut may be open across a ramp. */
static inline bool is_by_ramp(const yard_nav_tile *tile, int row, int bit)
{
    if (!tile->ramps)
        return false;
    const uint8_t *steps = tile->ramps->directions + yard_cell_index(bit, row);
    return steps[0] | steps[1] | steps[YARD_SPAN] | steps[YARD_SPAN + 1];
}

/* Moves an end whose cells are on one floor as far as it can go on that, but not past the tile
 * `last`. Returns whether it might go on over a ramp. */
static inline __attribute__((always_inline)) bool
widen_on_floor(const yard_nav_grid *nav, yard_crossing_end *end, bool is_east, int32_t last)
{
    const int32_t y = end->rows[YARD_ABOVE];
    const yard_nav_tile *const *tiles =
        nav->nav_tiles + yard_nav_tile_number(nav, (yard_cell){0, y >> YARD_TILE_SHIFT});
    const int row = y & LAST;
    const bool may_have_fences = nav->component_tree->has_fences || yard_nav_has_ramps(nav);
    const uint32_t to_east = UINT32_MAX << (end->x & LAST);
    int32_t tile = end->x >> YARD_TILE_SHIFT;
    /* No step leaves the world, so its last tile has a shut corner. */
    uint32_t shut =
        ~open_corners(tiles[tile], row, may_have_fences) & (is_east ? to_east : ~to_east);
    while (!shut && (is_east ? tile < last : tile > last)) {
        tile += is_east ? 1 : -1;
        shut = ~open_corners(tiles[tile], row, may_have_fences);
    }
    if (!shut) {
        end->x = tile * YARD_TILE + (is_east ? LAST : 0);
        end->is_cut_off = end->x > 0;
        end->goes_on = end->is_cut_off ? BOTH_ROWS : 0;
        return false;
    }
    const int bit = is_east ? __builtin_ctz(shut) : LAST - __builtin_clz(shut);
    const uint32_t *rows = tiles[tile]->level_steps[YARD_EAST] + row;
    end->x = tile * YARD_TILE + bit + !is_east;
    end->goes_on =
        (uint8_t)((rows[0] >> bit & 1) << YARD_ABOVE | (rows[1] >> bit & 1) << YARD_BELOW);
    return may_have_fences && is_by_ramp(tiles[tile], row, bit);
}

static inline bool is_level(const yard_nav_grid *nav, yard_cell from, unsigned direction)
{
    const uint32_t sum = yard_step_cost_sum(nav, from, direction);
    return sum > 0 && sum == 2 * yard_nav_cost(nav, from);
}

/* Moves it past one corner, if that is open. */
static bool pass_corner(const yard_nav_grid *nav, yard_crossing_end *end, bool is_east)
{
    const unsigned direction = is_east ? YARD_EAST : YARD_WEST;
    yard_cell above = {end->x, end->rows[YARD_ABOVE]};
    yard_cell below = {end->x, end->rows[YARD_BELOW]};
    end->goes_on = (uint8_t)(is_level(nav, above, direction) << YARD_ABOVE |
                             is_level(nav, below, direction) << YARD_BELOW);
    if (end->goes_on != BOTH_ROWS)
        return false;
    above = yard_nav_neighbour(nav, above, direction);
    below = yard_nav_neighbour(nav, below, direction);
    if (!is_level(nav, above, YARD_SOUTH) ||
        !yard_cell_equal(yard_nav_neighbour(nav, above, YARD_SOUTH), below))
        return false;
    *end = (yard_crossing_end){above.x, {above.y, below.y}, BOTH_ROWS, false};
    return true;
}

static inline bool is_on_one_floor(const yard_crossing_end *end)
{
    return end->rows[YARD_BELOW] == end->rows[YARD_ABOVE] + 1;
}

static void widen_over_ramps(const yard_nav_grid *nav, yard_crossing_end *end, bool is_east,
                             int32_t last)
{
    for (yard_crossing_end before = *end; pass_corner(nav, end, is_east); before = *end) {
        const int32_t tile = end->x >> YARD_TILE_SHIFT;
        if (is_east ? tile > last : tile < last) {
            *end = (yard_crossing_end){before.x, {before.rows[0], before.rows[1]}, BOTH_ROWS, true};
            return;
        }
        if (is_on_one_floor(end) && !widen_on_floor(nav, end, is_east, last))
            return;
    }
}

static inline __attribute__((always_inline)) void widen(const yard_nav_grid *nav,
                                                        yard_crossing_end *end, bool is_east)
{
    const int32_t own = end->x >> YARD_TILE_SHIFT;
    const int32_t last = is_east ? own + REACH : yard_max(0, own - REACH);
    if (!is_on_one_floor(end) || widen_on_floor(nav, end, is_east, last))
        widen_over_ramps(nav, end, is_east, last);
}

void yard_sleeve_begin(yard_sleeve *sleeve, const yard_nav_grid *nav, yard_cell first)
{
    sleeve->nav = nav;
    sleeve->first = sleeve->last = first;
    sleeve->row = first.y;
    sleeve->length = 0;
    sleeve->crossings.count = 0;
}

static int32_t extend_along_row(yard_sleeve *sleeve, yard_run run)
{
    const yard_nav_grid *nav = sleeve->nav;
    int32_t steps = yard_nav_is_even(nav) ? run.length : 0;
    sleeve->last = yard_nav_stepped(nav, sleeve->last, run.direction, steps);
    for (; steps < run.length && is_level(nav, sleeve->last, run.direction); steps++)
        sleeve->last = yard_nav_neighbour(nav, sleeve->last, run.direction);
    return steps;
}

static inline bool takes_back(const yard_crossing *last, const yard_crossing *next)
{
    return last->heading != next->heading && last->ends[0].x <= next->ends[1].x &&
           next->ends[0].x <= last->ends[1].x;
}

/* A sleeve reads a few words of many tiles, which are seldom in the processor's cache. */
static void prefetch_next_tiles(const yard_nav_grid *nav, const yard_crossing *last)
{
    yard_cell tile = {yard_max(0, (last->ends[0].x >> YARD_TILE_SHIFT) - 1),
                      (last->ends[0].rows[YARD_ABOVE] >> YARD_TILE_SHIFT) + last->heading};
    for (; tile.x <= (last->ends[1].x >> YARD_TILE_SHIFT) + 1 && yard_rect_holds(nav->world, tile);
         tile.x++) {
        const yard_nav_tile *next = yard_nav_tile_at(nav, tile);
        __builtin_prefetch(&next->has_fences);
        for (int row = 0; row <= YARD_TILE; row += YARD_TILE / 2)
            __builtin_prefetch(&next->level_steps[YARD_EAST][row]);
    }
}

static int32_t extend_across_rows(yard_sleeve *sleeve, yard_run run)
{
    const yard_nav_grid *nav = sleeve->nav;
    const yard_cell step = yard_step(run.direction);
    const unsigned upright = step.y > 0 ? YARD_SOUTH : YARD_NORTH;
    const bool is_even = yard_nav_is_even(nav);
    const bool has_ramps = yard_nav_has_ramps(nav);
    yard_crossing *crossings = sleeve->crossings.items;
    size_t count = sleeve->crossings.count;
    yard_cell at = sleeve->last;
    int32_t steps = 0;
    for (; steps < run.length; steps++) {
        const bool may_climb = has_ramps && yard_step_is_near_ramp(nav, at, run.direction);
        /* Otherwise, beside a diagonal step, an open corner shows that this one is allowed. */
        if ((!is_even || may_climb) && !is_level(nav, at, upright))
            break;
        const int32_t beyond = may_climb ? yard_nav_neighbour(nav, at, upright).y : at.y + step.y;
        yard_crossing *next = &crossings[count];
        next->row = sleeve->row + steps * step.y - (step.y < 0);
        next->heading = step.y;
        for (int end = 0; end < 2; end++) {
            next->ends[end].x = at.x;
            next->ends[end].rows[YARD_ABOVE] = step.y > 0 ? at.y : beyond;
            next->ends[end].rows[YARD_BELOW] = step.y > 0 ? beyond : at.y;
            next->ends[end].is_cut_off = false;
        }
        widen(nav, &next->ends[0], false);
        widen(nav, &next->ends[1], true);
        if (step.x != 0 && next->ends[step.x > 0].x == at.x)
            break;
        if (at.y % YARD_TILE == YARD_TILE / 2)
            prefetch_next_tiles(nav, next);
        count = count > 0 && takes_back(next - 1, next) ? count - 1 : count + 1;
        at = may_climb ? yard_nav_neighbour(nav, at, run.direction)
                       : (yard_cell){at.x + step.x, beyond};
    }
    sleeve->crossings.count = count;
    sleeve->last = at;
    sleeve->row += steps * step.y;
    return steps;
}

int32_t yard_sleeve_extend(yard_sleeve *sleeve, yard_run run)
{
    const bool is_along_row = yard_step(run.direction).y == 0;
    const size_t needed = sleeve->crossings.count + (size_t)run.length;
    if (!is_along_row &&
        !YARD_RESERVE(sleeve->crossings, needed > USUAL_ROWS ? needed : USUAL_ROWS))
        return -1;
    int32_t steps = is_along_row ? extend_along_row(sleeve, run) : extend_across_rows(sleeve, run);
    sleeve->length += steps * (yard_is_diagonal(run.direction) ? M_SQRT2 : 1);
    return steps;
}
