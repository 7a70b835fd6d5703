/* A line's open corners are read from the tiles' bitboards, 32 at a time. */
#include "maps/search/smoothing/sleeve.h"

#include <math.h>

#include "maps/base/gather.h"

/* In tiles to either side of the walk's own. Without a limit, the time on open ground would grow
 * with the square of the length. */
enum { REACH = 8 };

enum { LAST = YARD_TILE - 1 };

/* A bit for each of a tile's cells in a row whose bottom right corner is open, given that one of
 * the corner's upright sides joins equal costs. */
static inline uint32_t open_corners(const yard_nav_tile *tile, int row)
{
    const uint32_t open = tile->level_steps[YARD_EAST][row] & tile->level_steps[YARD_EAST][row + 1];
    if (!tile->has_fences)
        return open;
    const uint8_t *moves = tile->moves + yard_cell_index(0, row);
    const uint32_t down = yard_gather_bits(moves, YARD_SOUTH);
    return open & down & (down >> 1 | (uint32_t)(moves[YARD_TILE] >> YARD_SOUTH & 1) << LAST);
}

static inline uint8_t ways_on(const yard_nav_tile *tile, int row, int bit)
{
    return (uint8_t)((tile->level_steps[YARD_EAST][row] >> bit & 1) << YARD_ABOVE |
                     (tile->level_steps[YARD_EAST][row + 1] >> bit & 1) << YARD_BELOW);
}

enum { BOTH_ROWS = 1 << YARD_ABOVE | 1 << YARD_BELOW };

static inline yard_crossing_end end_to_east(const yard_nav_grid *nav, yard_cell above)
{
    const yard_nav_tile *const *tiles =
        nav->nav_tiles + yard_nav_tile_number(nav, (yard_cell){0, above.y >> YARD_TILE_SHIFT});
    const int row = above.y & LAST;
    int32_t tile = above.x >> YARD_TILE_SHIFT;
    const int32_t last = tile + REACH;
    /* No step leaves the world, so its last tile has a shut corner. */
    uint32_t shut = ~open_corners(tiles[tile], row) & UINT32_MAX << (above.x & LAST);
    while (!shut && tile < last)
        shut = ~open_corners(tiles[++tile], row);
    const int bit = shut ? __builtin_ctz(shut) : LAST;
    return (yard_crossing_end){
        tile * YARD_TILE + bit, {above.y, above.y + 1}, ways_on(tiles[tile], row, bit), !shut};
}

static inline yard_crossing_end end_to_west(const yard_nav_grid *nav, yard_cell above)
{
    const yard_nav_tile *const *tiles =
        nav->nav_tiles + yard_nav_tile_number(nav, (yard_cell){0, above.y >> YARD_TILE_SHIFT});
    const int row = above.y & LAST;
    int32_t tile = above.x >> YARD_TILE_SHIFT;
    const int32_t last = yard_max(0, tile - REACH);
    uint32_t shut = ~open_corners(tiles[tile], row) & ~(UINT32_MAX << (above.x & LAST));
    while (!shut && tile > last)
        shut = ~open_corners(tiles[--tile], row);
    if (!shut)
        return (yard_crossing_end){
            tile * YARD_TILE, {above.y, above.y + 1}, tile > 0 ? BOTH_ROWS : 0, tile > 0};
    const int bit = LAST - __builtin_clz(shut);
    return (yard_crossing_end){
        tile * YARD_TILE + bit + 1, {above.y, above.y + 1}, ways_on(tiles[tile], row, bit), false};
}

void yard_sleeve_begin(yard_sleeve *sleeve, const yard_nav_grid *nav, yard_cell first)
{
    sleeve->nav = nav;
    sleeve->first = sleeve->last = first;
    sleeve->length = 0;
    sleeve->crossings.count = 0;
}

static inline bool is_level(const yard_nav_grid *nav, yard_cell from, unsigned direction)
{
    return yard_step_cost_sum(nav, from, direction) == 2 * yard_nav_cost(nav, from);
}

static int32_t extend_along_row(yard_sleeve *sleeve, yard_run run)
{
    const yard_nav_grid *nav = sleeve->nav;
    int32_t steps = yard_nav_is_even(nav) ? run.length : 0;
    sleeve->last = yard_cell_moved(sleeve->last, run.direction, steps);
    for (; steps < run.length && is_level(nav, sleeve->last, run.direction); steps++)
        sleeve->last = yard_cell_moved(sleeve->last, run.direction, 1);
    return steps;
}

static inline bool takes_back(const yard_crossing *last, const yard_crossing *next)
{
    return last->heading != next->heading && last->ends[0].x <= next->ends[1].x &&
           next->ends[0].x <= last->ends[1].x;
}

static int32_t extend_across_rows(yard_sleeve *sleeve, yard_run run)
{
    const yard_nav_grid *nav = sleeve->nav;
    const yard_cell step = yard_step(run.direction);
    const unsigned upright = step.y > 0 ? YARD_SOUTH : YARD_NORTH;
    /* Beside a diagonal step, an open corner shows that the step is allowed. */
    const bool may_change_cost = !yard_nav_is_even(nav);
    yard_crossing *crossings = sleeve->crossings.items;
    size_t count = sleeve->crossings.count;
    yard_cell at = sleeve->last;
    int32_t steps = 0;
    for (; steps < run.length && (!may_change_cost || is_level(nav, at, upright)); steps++) {
        const yard_cell above = {at.x, at.y - (step.y < 0)};
        yard_crossing *next = &crossings[count];
        *next =
            (yard_crossing){above.y, step.y, {end_to_west(nav, above), end_to_east(nav, above)}};
        if (step.x != 0 && next->ends[step.x > 0].x == at.x)
            break;
        count = count > 0 && takes_back(next - 1, next) ? count - 1 : count + 1;
        at = (yard_cell){at.x + step.x, at.y + step.y};
    }
    sleeve->crossings.count = count;
    sleeve->last = at;
    return steps;
}

int32_t yard_sleeve_extend(yard_sleeve *sleeve, yard_run run)
{
    const bool is_along_row = yard_step(run.direction).y == 0;
    if (!is_along_row &&
        !YARD_RESERVE(sleeve->crossings, sleeve->crossings.count + (size_t)run.length))
        return -1;
    int32_t steps = is_along_row ? extend_along_row(sleeve, run) : extend_across_rows(sleeve, run);
    sleeve->length += steps * (yard_is_diagonal(run.direction) ? M_SQRT2 : 1);
    return steps;
}
