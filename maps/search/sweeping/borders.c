/* What a tile passes to those beside, above and below it. Many that are queued are never visited,
 * so one with no page is only queued, and takes its borders when its turn comes. */
#include "maps/search/sweeping/internal.h"

typedef struct {
    uint32_t labels[YARD_SPAN];
    uint64_t positions; /* whose labels count */
    uint32_t highest;   /* of those */
} offers;

static yard_cell beside(yard_cell tile, yard_side side)
{
    return yard_cell_moved(tile, (YARD_NORTH + 2 * side) % YARD_DIRECTIONS, 1);
}

static yard_side facing(yard_side side)
{
    return (side + 2) % YARD_SIDES;
}

static yard_cell border_cell(yard_cell tile, yard_side side, int position)
{
    return yard_cell_at_index(tile, yard_side_cell_index(side, position));
}

static inline uint32_t *on_side(const yard_padded_tile *page, yard_side side, int position)
{
    int line = side == YARD_RIGHT || side == YARD_BOTTOM ? YARD_TILE : 0;
    return yard_side_direction(side) == YARD_EAST ? yard_padded_line(page, line) + position
                                                  : yard_padded_line(page, position) + line;
}

/* Lowers the neighbour's labels on one side of a page. If it has none, all that are not far count.
 */
static inline void offer_side(const yard_padded_tile *page, yard_side side,
                              yard_padded_tile *neighbour, offers *lower)
{
    uint64_t positions = 0;
    uint32_t highest = 0;
    for (int position = YARD_SPAN; position-- > 0;) {
        const uint32_t label = *on_side(page, side, position);
        const uint32_t theirs =
            neighbour ? *on_side(neighbour, facing(side), position) : YARD_LABEL_FAR;
        const uint32_t counted = label & -(uint32_t)(label < theirs);
        if (neighbour)
            *on_side(neighbour, facing(side), position) = yard_lesser(label, theirs);
        lower->labels[position] = label;
        positions = 2 * positions + (label < theirs);
        highest = counted > highest ? counted : highest;
    }
    lower->positions = positions;
    lower->highest = highest;
}

static void make_side_stale(yard_sweeping_tile *tile, yard_side side, uint64_t positions)
{
    const uint64_t line = (uint64_t)(positions != 0)
                          << (side == YARD_TOP || side == YARD_LEFT ? 0 : YARD_TILE);
    const bool is_row = yard_side_direction(side) == YARD_EAST;
    tile->stale_rows |= is_row ? line : positions;
    tile->stale_columns |= is_row ? positions : line;
}

static inline uint32_t least_estimate(const yard_sweeping *sweeping, yard_grid layout,
                                      yard_cell tile, yard_side side, const offers *lower)
{
    const uint32_t by_links = yard_sweeping_least_by_links(
        sweeping, border_cell(tile, side, YARD_TILE / 2), YARD_TILE / 2);
    const yard_cell first = border_cell(yard_nav_column_of(sweeping->nav, tile), side, 0);
    const bool is_row = yard_side_direction(side) == YARD_EAST;
    uint32_t min = UINT32_MAX;
    for (uint64_t rest = lower->positions; rest; rest &= rest - 1) {
        const int position = __builtin_ctzll(rest);
        const yard_cell cell = {first.x + is_row * position, first.y + !is_row * position};
        min = yard_lesser(min, (lower->labels[position] >> YARD_LABEL_SHIFT) +
                                   yard_least_rest(&sweeping->rest, layout, cell, by_links));
    }
    return min;
}

/* Queues the neighbour on one side, if their shared border has labels that are lower than its own.
 * False if memory ran out. */
static inline bool pass_border(yard_sweeping *sweeping, const yard_sweeping_tile *from,
                               yard_side side)
{
    const yard_cell to = beside(from->place, side);
    if (yard_sweeping_number(sweeping, to) == YARD_OUTSIDE_SWEEP) {
        const yard_nav_grid *nav = sweeping->nav;
        sweeping->has_met_edge |=
            yard_rect_holds(nav->columns, beside(yard_nav_column_of(nav, from->place), side));
        return true;
    }
    yard_sweeping_tile *neighbour = yard_sweeping_touch(sweeping, to);
    if (!neighbour)
        return false;
    offers lower;
    if (neighbour->page)
        offer_side(yard_sweeping_page(sweeping, from), side,
                   &sweeping->pages.items[neighbour->page - 1], &lower);
    else
        offer_side(yard_sweeping_page(sweeping, from), side, NULL, &lower);
    if (!lower.positions)
        return true;
    make_side_stale(neighbour, facing(side), lower.positions);
    neighbour->untaken_sides |= (uint8_t)(!neighbour->page << facing(side));
    yard_sweeping_note_entry(sweeping, lower.highest);
    /* With no target, waiting until the whole border is due lets other neighbours have their say
     * first. With one, that would visit tiles that A*'s order leaves out. */
    if (!sweeping->target.bound)
        return yard_sweeping_enqueue(sweeping, neighbour, lower.highest + 1, 0);
    const yard_grid layout = sweeping->nav->layout;
    const uint32_t min = layout == YARD_GRID_SQUARE
                             ? least_estimate(sweeping, YARD_GRID_SQUARE, from->place, side, &lower)
                             : least_estimate(sweeping, layout, from->place, side, &lower);
    return yard_sweeping_enqueue(sweeping, neighbour, min + 1, min);
}

bool yard_sweeping_take_borders(yard_sweeping *sweeping, yard_sweeping_tile *tile)
{
    if (!yard_sweeping_add_page(sweeping, tile))
        return false;
#pragma GCC unroll 4
    for (yard_side side = 0; side < YARD_SIDES; side++) {
        if (!(tile->untaken_sides >> side & 1))
            continue;
        const yard_sweeping_tile *from = yard_sweeping_find(sweeping, beside(tile->place, side));
        offers lower;
        offer_side(yard_sweeping_page(sweeping, from), facing(side),
                   yard_sweeping_page(sweeping, tile), &lower);
        make_side_stale(tile, side, lower.positions);
    }
    tile->untaken_sides = 0;
    return true;
}

static uint32_t key_of(const yard_sweeping *sweeping, uint32_t label, yard_cell cell)
{
    return sweeping->target.bound ? yard_sweeping_estimate(sweeping, label, cell) : label;
}

/* Gives the tiles above and below the labels that its ramp steps lower. */
static bool pass_ramps(yard_sweeping *sweeping, const yard_sweeping_tile *from)
{
    const yard_nav_grid *nav = sweeping->nav;
    const yard_tile_ramps *ramps = yard_nav_tile_at(nav, from->place)->ramps;
    for (size_t i = 0; ramps && i < ramps->count; i++) {
        const yard_ramp_step *step = &ramps->steps[i];
        const uint32_t own = *yard_sweeping_label_at(sweeping, from, step->cell_index);
        const uint32_t costs =
            own < YARD_MAX_SWEPT_LABEL ? yard_ramp_step_cost_sum(nav, from->place, step) : 0;
        if (!costs)
            continue;
        yard_sweeping_tile *beyond =
            yard_sweeping_touch(sweeping, yard_nav_tile_raised(nav, from->place, step->climb));
        if (!beyond || !yard_sweeping_add_page(sweeping, beyond))
            return false;
        const int index = step->cell_index + yard_cell_index_offset(step->direction);
        const uint32_t offered = yard_label_of(
            yard_label_distance(own) + yard_step_units(sweeping->units, step->direction, costs),
            yard_opposite(step->direction));
        if (offered >= *yard_sweeping_label_at(sweeping, beyond, index))
            continue;
        yard_sweeping_lower(sweeping, beyond, index, offered);
        const uint32_t min = key_of(sweeping, offered, yard_cell_at_index(beyond->place, index));
        if (!yard_sweeping_enqueue(sweeping, beyond, min + 1, min))
            return false;
    }
    return true;
}

bool yard_sweeping_pass_on(yard_sweeping *sweeping, const yard_sweeping_tile *from)
{
#pragma GCC unroll 4
    for (yard_side side = 0; side < YARD_SIDES; side++)
        if (!pass_border(sweeping, from, side))
            return false;
    return pass_ramps(sweeping, from);
}

static uint32_t key_at(const yard_sweeping *sweeping, const yard_sweeping_tile *tile, int index)
{
    const uint32_t label = *yard_sweeping_label_at(sweeping, tile, index);
    return label < YARD_LABEL_FAR ? key_of(sweeping, label, yard_cell_at_index(tile->place, index))
                                  : UINT32_MAX;
}

bool yard_sweeping_retarget(yard_sweeping *sweeping, yard_sweeping_target target)
{
    sweeping->target = target;
    yard_sweeping_aim(sweeping);
    for (size_t i = 0; i < sweeping->tiles.count; i++) {
        yard_sweeping_tile *tile = &sweeping->tiles.items[i];
        if (!(tile->stale_rows | tile->stale_columns))
            continue;
        if (!yard_sweeping_take_borders(sweeping, tile))
            return false;
        /* The source's tile has been visited, so all that is unspread is on borders and ramps. */
        uint32_t min = UINT32_MAX;
        for (yard_side side = 0; side < YARD_SIDES; side++)
            for (int position = 0; position < YARD_SPAN; position++)
                min =
                    yard_lesser(min, key_at(sweeping, tile, yard_side_cell_index(side, position)));
        const yard_tile_ramps *ramps = yard_nav_tile_at(sweeping->nav, tile->place)->ramps;
        for (size_t step = 0; ramps && step < ramps->count; step++)
            min = yard_lesser(min, key_at(sweeping, tile, ramps->steps[step].cell_index));
        if (!yard_sweeping_enqueue(sweeping, tile, min + 1, min))
            return false;
    }
    return true;
}
