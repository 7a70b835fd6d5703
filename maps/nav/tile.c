/* Every edit and every restored instance derives tiles, so the loops over cells have no branches
 * and are vectorised. */
#include "maps/nav/tile.h"

#include <endian.h>
#include <string.h>

#include "maps/base/gather.h"
#include "maps/base/sets.h"

static void set_costs(yard_nav_tile *tile, const yard_cost_raster *raster)
{
    memcpy(tile->cost, raster->cost, sizeof tile->cost);
    uint16_t below_cheapest = UINT16_MAX - 1; /* a blocked cell wraps round to more */
    uint16_t highest = 0;
    for (int index = 0; index < YARD_NAV_TILE_CELLS; index++) {
        uint16_t cost = raster->cost[index];
        uint16_t below = (uint16_t)(cost - 1);
        below_cheapest = below < below_cheapest ? below : below_cheapest;
        highest = cost > highest ? cost : highest;
    }
    tile->cheapest = (uint16_t)(below_cheapest + 1);
    tile->highest_cost = highest;
}

enum { STRETCH = 16, STRETCH_SPACING = 8, RATE_BITS = 3 };

/* The least cost of a way over STRETCH lines that never goes back a line. Lines are `ahead` cell
 * indexes apart, and their cells `aside`. A blocked cell counts as the most expensive. */
static int32_t min_stretch(const yard_nav_tile *tile, int first, int ahead, int aside)
{
    int32_t before[YARD_SPAN + 2] = {0};
    for (int line = first; line < first + STRETCH; line++) {
        int32_t costs[YARD_SPAN];
        int32_t sums[YARD_SPAN];
        before[0] = before[YARD_SPAN + 1] = INT32_MAX;
        for (int i = 0; i < YARD_SPAN; i++) {
            int32_t cost = tile->cost[line * ahead + i * aside];
            costs[i] = cost ? cost : tile->highest_cost;
            sums[i] = costs[i] + yard_min(before[i + 1], yard_min(before[i], before[i + 2]));
        }
        for (int i = 1; i < YARD_SPAN; i++)
            sums[i] = yard_min(sums[i], sums[i - 1] + costs[i]);
        for (int i = YARD_TILE; i-- > 0;)
            sums[i] = yard_min(sums[i], sums[i + 1] + costs[i]);
        memcpy(before + 1, sums, sizeof sums);
    }
    int32_t min = INT32_MAX;
    for (int i = 1; i <= YARD_SPAN; i++)
        min = yard_min(min, before[i]);
    return min;
}

static uint16_t find_crossing_cost(const yard_nav_tile *tile)
{
    int32_t rate = tile->highest_cost;
    for (int first = 0; rate > tile->cheapest && first + STRETCH <= YARD_SPAN;
         first += STRETCH_SPACING)
        rate = yard_min(rate, yard_min(min_stretch(tile, first, 1, YARD_SPAN),
                                       min_stretch(tile, first, YARD_SPAN, 1)) /
                                  STRETCH);
    /* Portals several tiles away depend on it, so few edits should change it. */
    int dropped = yard_max(0, 32 - __builtin_clz((unsigned)rate | 1) - RATE_BITS);
    return (uint16_t)yard_max(rate >> dropped << dropped, tile->cheapest);
}

static void set_rows(yard_nav_tile *tile, const yard_cost_raster *raster)
{
    uint8_t flags = 0;
    uint8_t is_free[YARD_NAV_TILE_CELLS];
    for (int index = 0; index < YARD_NAV_TILE_CELLS; index++) {
        is_free[index] = raster->cost[index] != 0;
        flags |= raster->flags[index] & (is_free[index] ? UINT8_MAX : (uint8_t)~YARD_CLOSED);
    }
    tile->has_fences = flags & (YARD_FENCED | YARD_BREACHED);
    for (int y = 0; y < YARD_TILE; y++) {
        int first = yard_cell_index(0, y);
        tile->free_rows[y] = yard_gather_bits(is_free + first, 0);
        tile->stops[y] = flags & YARD_STOPS
                             ? yard_gather_bits(raster->flags + first, __builtin_ctz(YARD_STOPS))
                             : 0;
        tile->breached[y] = flags & YARD_BREACHED ? yard_gather_bits(raster->flags + first,
                                                                     __builtin_ctz(YARD_BREACHED)) &
                                                        tile->free_rows[y]
                                                  : 0;
    }
}

/* An array of cells with this margin at both ends can be read at any cell's neighbours. */
enum { MARGIN = YARD_SPAN + 1, PADDED_CELLS = YARD_NAV_TILE_CELLS + 2 * MARGIN };

enum {
    EAST = 1 << YARD_EAST,
    SOUTH_EAST = 1 << YARD_SOUTH_EAST,
    SOUTH = 1 << YARD_SOUTH,
    SOUTH_WEST = 1 << YARD_SOUTH_WEST,
    WEST = 1 << YARD_WEST,
    NORTH_WEST = 1 << YARD_NORTH_WEST,
    NORTH = 1 << YARD_NORTH,
    NORTH_EAST = 1 << YARD_NORTH_EAST,
};

/* These two give a byte to use as a mask. */

static inline uint8_t all_if(bool condition)
{
    return condition ? UINT8_MAX : 0;
}

static inline uint8_t all_if_any(uint8_t bits, uint8_t wanted)
{
    return all_if((uint8_t)(bits & wanted) != 0);
}

/* No diagonal passes a corner that a fence touches, or that a large unit would sweep one at. The
 * arrays begin at the cell to the corner's north-west. */
static inline uint8_t all_if_passable(const uint8_t *is_clear, const uint8_t *flags, int one_side,
                                      int other_side, uint8_t sides_needed)
{
    uint8_t bars = (flags[0] & YARD_FENCED) | (flags[1] & SOUTH) | (flags[YARD_SPAN] & EAST) |
                   ((flags[one_side] | flags[other_side]) & YARD_STRADDLES);
    uint8_t sides = (uint8_t)((is_clear[one_side] & 1) + (is_clear[other_side] & 1));
    return (all_if(bars == 0) & all_if(sides >= sides_needed)) |
           all_if_any(flags[0], YARD_OPEN_PINCH);
}

static void take_decided_steps(const yard_cost_raster *raster, uint8_t *steps)
{
    const yard_raster_ramps *ramps = &raster->ramps;
    for (int i = 0; i < YARD_NAV_TILE_CELLS; i++) {
        steps[i] &= (uint8_t)~ramps->decided[i];
        for (unsigned axis = 0; ramps->allowed[i] && raster->cost[i] && axis < YARD_AXES; axis++)
            if (ramps->allowed[i] >> axis & 1 && ramps->climbs[i][axis] == 0 &&
                raster->cost[i + yard_cell_index_offset(axis)])
                steps[i] |= (uint8_t)(1U << axis);
    }
}

void yard_nav_tile_find_steps(const yard_cost_raster *raster, uint8_t *restrict steps)
{
    /* Separate arrays, or the compiler fears that they overlap and does not vectorise. */
    uint8_t padded_free[PADDED_CELLS] = {0};
    uint8_t padded_flags[PADDED_CELLS] = {0};
    uint8_t padded_clear[PADDED_CELLS] = {0};
    uint8_t *is_free = padded_free + MARGIN;
    uint8_t *flags = padded_flags + MARGIN;
    uint8_t *is_clear = padded_clear + MARGIN;
    memcpy(flags, raster->flags, sizeof raster->flags);
    for (int i = 0; i < YARD_NAV_TILE_CELLS; i++) {
        is_free[i] = all_if(raster->cost[i] != 0);
        is_clear[i] = is_free[i] ^ all_if_any(flags[i], YARD_CLOSED);
    }
    uint8_t needed = yard_clear_sides_needed(raster->diagonal);
    uint8_t is_hex = all_if(yard_grid_is_hex(raster->grid));
    for (int i = 0; i < YARD_NAV_TILE_CELLS; i++) {
        uint8_t right = is_hex | all_if_passable(is_clear + i, flags + i, 1, YARD_SPAN, needed);
        uint8_t left =
            is_hex | all_if_passable(is_clear + i - 1, flags + i - 1, 0, YARD_SPAN + 1, needed);
        uint8_t open = (is_free[i + 1] & EAST) | (is_free[i + YARD_SPAN + 1] & right & SOUTH_EAST) |
                       (is_free[i + YARD_SPAN] & SOUTH) |
                       (is_free[i + YARD_SPAN - 1] & left & SOUTH_WEST);
        steps[i] = open & is_free[i] & (uint8_t)~flags[i];
    }
    for (int y = 0; y < YARD_SPAN; y++) {
        steps[yard_cell_index(0, y)] &= (uint8_t)~SOUTH_WEST;
        steps[yard_cell_index(YARD_TILE, y)] &= (uint8_t) ~(EAST | SOUTH_EAST);
    }
    for (yard_cell at = {0, 0}; is_hex && at.y < YARD_TILE; at.y++)
        for (at.x = 0; at.x < YARD_SPAN; at.x++)
            for (unsigned axis = YARD_SOUTH_EAST; axis <= YARD_SOUTH_WEST; axis += 2)
                if (!yard_grid_adjoins(raster->grid, at, yard_cell_moved(at, axis, 1)))
                    steps[yard_cell_index(at.x, at.y)] &= (uint8_t) ~(1U << axis);
    if (raster->is_near_ramp)
        take_decided_steps(raster, steps);
}

static void set_level_steps(yard_nav_tile *tile, const uint8_t *steps)
{
    uint16_t cost[YARD_NAV_TILE_CELLS + MARGIN] = {0};
    memcpy(cost, tile->cost, sizeof tile->cost);
    uint8_t level[YARD_NAV_TILE_CELLS];
    for (int i = 0; i < YARD_NAV_TILE_CELLS; i++)
        level[i] = steps[i] & ((all_if(cost[i] == cost[i + 1]) & EAST) |
                               (all_if(cost[i] == cost[i + YARD_SPAN + 1]) & SOUTH_EAST) |
                               (all_if(cost[i] == cost[i + YARD_SPAN]) & SOUTH) |
                               (all_if(cost[i] == cost[i + YARD_SPAN - 1]) & SOUTH_WEST));
    memset(tile->level_steps, 0, sizeof tile->level_steps);
    for (int y = 0; y < YARD_SPAN; y++)
        tile->level_steps[YARD_EAST][y] =
            yard_gather_bits(level + yard_cell_index(0, y), YARD_EAST);
    /* On the other axes, the cells of a row are on consecutive lines, and share a bit. */
    for (int y = 0; y < YARD_TILE; y++) {
#pragma GCC unroll 3
        for (unsigned axis = YARD_SOUTH_EAST; axis < YARD_AXES; axis++) {
            uint32_t *lines = tile->level_steps[axis] + yard_level_line(axis, 0, y);
            for (int x = 0; x < YARD_SPAN; x++)
                lines[x] |= (uint32_t)(level[yard_cell_index(x, y)] >> axis & 1) << y;
        }
    }
}

static void set_moves(yard_nav_tile *tile, const yard_cost_raster *raster)
{
    uint8_t padded[PADDED_CELLS] = {0};
    uint8_t *steps = padded + MARGIN;
    yard_nav_tile_find_steps(raster, steps);
    for (int i = 0; i < YARD_NAV_TILE_CELLS; i++) {
        uint8_t arriving = (steps[i - 1] & EAST) | (steps[i - YARD_SPAN - 1] & SOUTH_EAST) |
                           (steps[i - YARD_SPAN] & SOUTH) | (steps[i - YARD_SPAN + 1] & SOUTH_WEST);
        tile->moves[i] = (uint8_t)(steps[i] | arriving << YARD_AXES);
    }
    set_level_steps(tile, steps);
}

/* Each cell's moves to the row above, less those between two runs that a move north also joins. Of
 * neighbouring moves north, the first is kept. */
static void find_joins(const yard_nav_tile *tile, uint8_t *restrict joins)
{
    uint8_t padded[PADDED_CELLS] = {0};
    const uint8_t *moves = memcpy(padded + MARGIN, tile->moves, sizeof tile->moves);
    for (int i = 0; i < YARD_NAV_TILE_CELLS; i++) {
        uint8_t north = all_if_any(moves[i], NORTH);
        uint8_t west_north = all_if_any(moves[i], WEST) & all_if_any(moves[i - 1], NORTH);
        uint8_t east_north = all_if_any(moves[i], EAST) & all_if_any(moves[i + 1], NORTH);
        uint8_t north_west = north & all_if_any(moves[i - YARD_SPAN], WEST);
        uint8_t north_east = north & all_if_any(moves[i - YARD_SPAN], EAST);
        uint8_t needless = (west_north & north_west & NORTH) |
                           ((west_north | north_west) & NORTH_WEST) |
                           ((east_north | north_east) & NORTH_EAST);
        joins[i] = moves[i] & (NORTH_WEST | NORTH | NORTH_EAST) & (uint8_t)~needless;
    }
}

/* Each run of a row is one set, joined to those that it can step to in the row above. */
static void set_local_components(yard_nav_tile *tile)
{
    uint16_t run_of[YARD_NAV_TILE_CELLS]; /* a blocked cell has the run before it, or else 0 */
    for (int i = 0; i < YARD_NAV_TILE_CELLS; i++)
        run_of[i] = (tile->cost[i] != 0) & !(tile->moves[i] & WEST);
    uint32_t count = 0;
    for (int i = 0; i < YARD_NAV_TILE_CELLS; i++)
        run_of[i] = (uint16_t)(count += run_of[i]);
    uint32_t sets[1 + YARD_NAV_TILE_CELLS];
    yard_sets_start(sets, 1 + count);
    uint64_t words[YARD_NAV_TILE_CELLS / 8 + 1] = {0};
    find_joins(tile, (uint8_t *)words);
    for (int word = 0; word <= YARD_NAV_TILE_CELLS / 8; word++) {
        for (uint64_t rest = le64toh(words[word]); rest; rest &= rest - 1) {
            unsigned bit = (unsigned)__builtin_ctzll(rest);
            int index = word * 8 + (int)(bit / 8);
            yard_sets_unite(sets, run_of[index], run_of[index + yard_cell_index_offset(bit % 8)]);
        }
    }
    tile->local_component_count = 0;
    for (uint32_t run = 1; run <= count; run++)
        sets[run] = sets[run] == run ? tile->local_component_count++ : sets[sets[run]];
    uint16_t *component = tile->local_component;
    memset(component, 0, sizeof tile->local_component);
    for (int i = 0; tile->local_component_count > 1 && i < YARD_NAV_TILE_CELLS; i++)
        component[i] = (uint16_t)sets[run_of[i]];
    for (int i = 0; i < YARD_NAV_TILE_CELLS; i++)
        component[i] |= tile->cost[i] ? 0 : YARD_NO_LOCAL_COMPONENT;
}

static size_t ramp_bytes(const yard_cost_raster *raster)
{
    if (!raster->is_near_ramp)
        return 0;
    const int8_t *climbs = (const int8_t *)&raster->ramps.climbs;
    size_t count = 0;
    for (size_t i = 0; i < sizeof raster->ramps.climbs; i++)
        count += climbs[i] != 0;
    return sizeof(yard_tile_ramps) + count * sizeof(yard_ramp_step);
}

static void set_ramps(yard_nav_tile *tile, const yard_cost_raster *raster)
{
    const yard_raster_ramps *given = &raster->ramps;
    yard_tile_ramps *ramps = memset(tile + 1, 0, sizeof *ramps);
    ramps->lowest = given->lowest;
    ramps->highest = given->highest;
    for (int i = 0; i < YARD_NAV_TILE_CELLS; i++) {
        ramps->first[i] = ramps->count;
        for (uint8_t direction = 0; given->decided[i] && direction < YARD_DIRECTIONS; direction++) {
            if (given->climbs[i][direction] == 0)
                continue;
            ramps->directions[i] |= (uint8_t)(1U << direction);
            ramps->box = yard_rect_around(ramps->box,
                                          yard_rect_of(yard_cell_at_index((yard_cell){0, 0}, i)));
            ramps->steps[ramps->count++] =
                (yard_ramp_step){(uint16_t)i, direction, given->climbs[i][direction],
                                 given->allowed[i] >> direction & 1 && raster->cost[i]};
        }
    }
    tile->ramps = ramps;
    tile->has_fences |= ramps->count > 0;
}

yard_hash yard_nav_tile_key(const yard_cost_raster *raster)
{
    size_t unpadded =
        offsetof(yard_cost_raster, ramps) + (raster->is_near_ramp ? sizeof raster->ramps : 0);
    return yard_interned_key(YARD_INTERNED_NAV_TILE, yard_hash_of(raster, unpadded));
}

const yard_nav_tile *yard_nav_tile_derive(yard_interner *interner, yard_hash key,
                                          const yard_cost_raster *raster)
{
    const yard_nav_tile *known = yard_interned_find(interner, key);
    if (known)
        return known;
    yard_nav_tile *tile = yard_interned_allocate(key, sizeof *tile + ramp_bytes(raster));
    if (!tile)
        return NULL;
    tile->is_hex = yard_grid_is_hex(raster->grid);
    set_costs(tile, raster);
    tile->crossing_cost = find_crossing_cost(tile);
    set_rows(tile, raster);
    tile->ramps = NULL;
    if (raster->is_near_ramp)
        set_ramps(tile, raster);
    set_moves(tile, raster);
    set_local_components(tile);
    return yard_interned_publish(interner, tile);
}
