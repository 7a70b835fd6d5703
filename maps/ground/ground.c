#include "maps/ground/ground.h"

#include <string.h>

#include "maps/base/sets.h"

static void set_costs(yard_ground *ground, const yard_footing *footing)
{
    ground->cheapest = UINT16_MAX;
    ground->dearest = 0;
    for (int spot = 0; spot < YARD_SPOTS; spot++) {
        uint16_t cost = ground->cost[spot] = footing->cost[spot];
        if (cost != 0 && cost < ground->cheapest)
            ground->cheapest = cost;
        if (cost > ground->dearest)
            ground->dearest = cost;
    }
}

enum { STRETCH = 16, STRETCH_SPACING = 8, RATE_BITS = 3 };

/* The least cost of a way over STRETCH lines that never goes back a line. Lines are `ahead` spots
 * apart, and their cells `aside`. A blocked cell counts as the dearest. */
static int32_t least_stretch(const yard_ground *ground, int first, int ahead, int aside)
{
    int32_t before[YARD_SPAN + 2] = {0};
    for (int line = first; line < first + STRETCH; line++) {
        int32_t costs[YARD_SPAN];
        int32_t sums[YARD_SPAN];
        before[0] = before[YARD_SPAN + 1] = INT32_MAX;
        for (int i = 0; i < YARD_SPAN; i++) {
            int32_t cost = ground->cost[line * ahead + i * aside];
            costs[i] = cost ? cost : ground->dearest;
            sums[i] = costs[i] + yard_min(before[i + 1], yard_min(before[i], before[i + 2]));
        }
        for (int i = 1; i < YARD_SPAN; i++)
            sums[i] = yard_min(sums[i], sums[i - 1] + costs[i]);
        for (int i = YARD_TILE; i-- > 0;)
            sums[i] = yard_min(sums[i], sums[i + 1] + costs[i]);
        memcpy(before + 1, sums, sizeof sums);
    }
    int32_t least = INT32_MAX;
    for (int i = 1; i <= YARD_SPAN; i++)
        least = yard_min(least, before[i]);
    return least;
}

static uint16_t find_going_rate(const yard_ground *ground)
{
    int32_t rate = ground->dearest;
    for (int first = 0; rate > ground->cheapest && first + STRETCH <= YARD_SPAN;
         first += STRETCH_SPACING)
        rate = yard_min(rate, yard_min(least_stretch(ground, first, 1, YARD_SPAN),
                                       least_stretch(ground, first, YARD_SPAN, 1)) /
                                  STRETCH);
    /* Portals several tiles away depend on it, so few edits should change it. */
    int dropped = yard_max(0, 32 - __builtin_clz((unsigned)rate | 1) - RATE_BITS);
    return (uint16_t)yard_max(rate >> dropped << dropped, ground->cheapest);
}

static void set_rows(yard_ground *ground, const yard_footing *footing)
{
    uint8_t flags = 0;
    for (int spot = 0; spot < YARD_SPOTS; spot++)
        flags |= footing->flags[spot];
    ground->has_fences = flags & YARD_FENCED;
    for (int y = 0; y < YARD_TILE; y++) {
        ground->free_rows[y] = ground->stops[y] = 0;
        for (int x = 0; x < YARD_TILE; x++)
            ground->free_rows[y] |= (uint32_t)(footing->cost[yard_spot(x, y)] != 0) << x;
        for (int x = 0; (flags & YARD_STOPS) && x < YARD_TILE; x++)
            ground->stops[y] |= (uint32_t)((footing->flags[yard_spot(x, y)] & YARD_STOPS) != 0)
                                << x;
    }
}

/* No diagonal passes a corner that a fence touches, or that a large unit would sweep one at. */
static bool can_pass_corner(const yard_footing *footing, int top_left, int one_side, int other_side)
{
    const uint8_t *flags = footing->flags;
    if ((flags[top_left] & YARD_FENCED) || (flags[top_left + 1] & 1 << YARD_SOUTH) ||
        (flags[top_left + YARD_SPAN] & 1 << YARD_EAST) ||
        ((flags[one_side] | flags[other_side]) & YARD_STRADDLES))
        return false;
    static const int sides_needed[] = {[YARD_DIAGONAL_CLEAR] = 2,
                                       [YARD_DIAGONAL_CORNER] = 1,
                                       [YARD_DIAGONAL_ALWAYS] = 0,
                                       [YARD_DIAGONAL_NEVER] = 3};
    return (footing->cost[one_side] != 0) + (footing->cost[other_side] != 0) >=
           sides_needed[footing->diagonal];
}

static inline bool can_step(const yard_footing *footing, int x, int y, unsigned axis)
{
    yard_cell to = yard_cell_moved((yard_cell){x, y}, axis, 1);
    if (to.x < 0 || to.x > YARD_TILE || to.y > YARD_TILE || !footing->cost[yard_spot(to.x, to.y)] ||
        footing->flags[yard_spot(x, y)] >> axis & 1)
        return false;
    if (!yard_is_diagonal(axis))
        return true;
    return yard_grid_is_hex(footing->grid)
               ? yard_grid_adjoins(footing->grid, (yard_cell){x, y}, to)
               : can_pass_corner(footing, yard_spot(yard_min(x, to.x), y), yard_spot(to.x, y),
                                 yard_spot(x, to.y));
}

static void allow_step(yard_ground *ground, int x, int y, unsigned axis)
{
    int from = yard_spot(x, y);
    int to = from + yard_spot_offset(axis);
    ground->moves[from] |= (uint8_t)(1U << axis);
    ground->moves[to] |= (uint8_t)(1U << yard_opposite(axis));
    if (ground->cost[from] == ground->cost[to])
        ground->level_steps[axis][yard_level_line(axis, x, y)] |= 1U << yard_level_bit(axis, x, y);
}

static void set_moves(yard_ground *ground, const yard_footing *footing)
{
    memset(ground->moves, 0, sizeof ground->moves);
    memset(ground->level_steps, 0, sizeof ground->level_steps);
    for (int y = 0; y < YARD_SPAN; y++) {
        for (int x = 0; x < YARD_SPAN; x++) {
            if (!ground->cost[yard_spot(x, y)])
                continue;
#pragma GCC unroll 4
            for (unsigned axis = 0; axis < YARD_AXES; axis++)
                if (can_step(footing, x, y, axis))
                    allow_step(ground, x, y, axis);
        }
    }
}

/* Each run of a row is one set, joined to those that it can step to in the row above. */
static void set_patches(yard_ground *ground)
{
    uint32_t sets[YARD_SPOTS];
    uint32_t count = 0;
    for (int spot = 0; spot < YARD_SPOTS; spot++) {
        unsigned moves = ground->moves[spot];
        ground->patch[spot] = YARD_NO_PATCH;
        if (!ground->cost[spot])
            continue;
        if (count == 0 || !(moves >> YARD_WEST & 1)) {
            sets[count] = count;
            count++;
        }
        ground->patch[spot] = (uint16_t)(count - 1);
        bool is_joined_already = (moves >> YARD_WEST & 1) && ground->moves[spot - 1] == UINT8_MAX &&
                                 moves == UINT8_MAX &&
                                 yard_ground_allows(ground, spot - YARD_SPAN, YARD_EAST);
        for (unsigned direction = YARD_NORTH_WEST;
             !is_joined_already && direction <= YARD_NORTH_EAST; direction++)
            if (moves >> direction & 1)
                yard_sets_unite(sets, count - 1, ground->patch[spot + yard_spot_offset(direction)]);
    }
    ground->patch_count = 0;
    for (uint32_t run = 0; run < count; run++)
        sets[run] = sets[run] == run ? ground->patch_count++ : sets[sets[run]];
    for (int spot = 0; spot < YARD_SPOTS; spot++)
        if (ground->patch[spot] != YARD_NO_PATCH)
            ground->patch[spot] = (uint16_t)sets[ground->patch[spot]];
}

const yard_ground *yard_ground_derive(yard_parts *parts, const yard_footing *footing)
{
    size_t unpadded = offsetof(yard_footing, diagonal) + sizeof footing->diagonal;
    yard_hash key = yard_part_key(YARD_PART_GROUND, yard_hash_of(footing, unpadded));
    const yard_ground *known = yard_part_find(parts, key);
    if (known)
        return known;
    yard_ground *ground = yard_part_allocate(key, sizeof *ground);
    if (!ground)
        return NULL;
    ground->is_hex = yard_grid_is_hex(footing->grid);
    set_costs(ground, footing);
    ground->going_rate = find_going_rate(ground);
    set_rows(ground, footing);
    set_moves(ground, footing);
    set_patches(ground);
    return yard_part_publish(parts, ground);
}
