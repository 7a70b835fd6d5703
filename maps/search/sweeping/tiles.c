/* The tiles of a fast sweep: their labels, their queue, and what they pass to each other. */
#include "maps/search/sweeping/internal.h"

#include <stdlib.h>
#include <string.h>

enum {
    ROUNDS_PER_TILE = 24, /* on average, past which a bucket Dijkstra would have been quicker */
    SPARE_ROUNDS = 200,
    KEPT_TILES = 5 << 10,
    VISIT_NS = 4000,
    ROUND_NS = 2000,
    PAGE_NS = 1000,
};

/* The tile in hand. A kernel advances only from row to row, so sideways sweeps work on transposed
 * copies. */
typedef struct {
    yard_padded_tile costs, turned_costs, turned_labels;
} layouts;

void yard_sweeping_clear(yard_sweeping *sweeping)
{
    free(sweeping->tiles.items);
    free(sweeping->slots.items);
    free(sweeping->pages.items);
    free(sweeping->queue.items);
    free(sweeping->links.items);
    yard_heuristic_clear(&sweeping->from_target);
    *sweeping = (yard_sweeping){0};
}

void yard_sweeping_trim(yard_sweeping *sweeping)
{
    if (sweeping->pages.capacity > KEPT_TILES)
        yard_sweeping_clear(sweeping);
}

enum { OUTSIDE = -1 };

/* A tile's place in `slots`, or OUTSIDE. */
static inline int32_t number_of(const yard_sweeping *sweeping, yard_cell tile)
{
    const yard_block block = sweeping->block;
    const int32_t floor = yard_nav_tile_floor(sweeping->nav, tile);
    const yard_cell column = yard_nav_tile_raised(sweeping->nav, tile, -floor);
    return yard_rect_holds(block, column) && floor < sweeping->nav->floors.count
               ? (floor * block.height + column.y - block.y) * block.width + column.x - block.x
               : OUTSIDE;
}

static yard_block columns_of(const yard_nav_grid *nav, yard_block block)
{
    const int32_t floor = yard_nav_tile_floor(nav, (yard_cell){0, block.y});
    if (floor != yard_nav_tile_floor(nav, (yard_cell){0, block.y + block.height - 1}))
        return (yard_block){block.x, 0, block.width, nav->columns.height};
    block.y = yard_nav_column_of(nav, (yard_cell){0, block.y}).y;
    return yard_rect_overlap(block, nav->columns);
}

bool yard_sweeping_begin(yard_sweeping *sweeping, const yard_nav_grid *nav,
                         const yard_kernels *kernels, yard_block block, yard_units units)
{
    for (size_t i = 0; i < sweeping->tiles.count; i++)
        sweeping->slots.items[sweeping->tiles.items[i].number] = 0;
    sweeping->nav = nav;
    sweeping->kernels = kernels;
    sweeping->block = columns_of(nav, block);
    sweeping->units = units;
    sweeping->target = (yard_sweeping_target){0};
    sweeping->tiles.count = sweeping->pages.count = 0;
    sweeping->queue.count = sweeping->links.count = 0;
    sweeping->has_skipped_link = false;
    const size_t columns = yard_rect_area(sweeping->block);
    /* With room for a floor, pages seldom move; memory that is not touched costs nothing. */
    return YARD_EXTEND(sweeping->slots, columns * (size_t)nav->floors.count) &&
           YARD_RESERVE(sweeping->pages, columns);
}

yard_sweeping_tile *yard_sweeping_touch(yard_sweeping *sweeping, yard_cell place)
{
    const uint32_t number = (uint32_t)number_of(sweeping, place);
    uint32_t *slot = &sweeping->slots.items[number];
    if (!*slot) {
        if (!YARD_PUSH(sweeping->tiles, (yard_sweeping_tile){place, .number = number}))
            return NULL;
        *slot = (uint32_t)sweeping->tiles.count;
    }
    return &sweeping->tiles.items[*slot - 1];
}

/* The record of a tile that is to have labels. Making it may move the pages too. */
static yard_sweeping_tile *reach(yard_sweeping *sweeping, yard_cell place)
{
    yard_sweeping_tile *tile = yard_sweeping_touch(sweeping, place);
    if (!tile || tile->page)
        return tile;
    if (!YARD_RESERVE(sweeping->pages, sweeping->pages.count + 1))
        return NULL;
    yard_padded_tile *fresh = &sweeping->pages.items[sweeping->pages.count++];
    for (size_t i = 0; i < YARD_COUNT_OF(fresh->cells); i++)
        fresh->cells[i] = YARD_LABEL_FAR;
    tile->page = (uint32_t)sweeping->pages.count;
    return tile;
}

static yard_padded_tile *labels_of(const yard_sweeping *sweeping, const yard_sweeping_tile *tile)
{
    return &sweeping->pages.items[tile->page - 1];
}

static uint32_t *label_at(yard_padded_tile *labels, int cell_index)
{
    return yard_padded_line(labels, cell_index / YARD_SPAN) + cell_index % YARD_SPAN;
}

static void make_stale(yard_sweeping_tile *tile, int cell_index)
{
    tile->stale_rows |= UINT64_C(1) << cell_index / YARD_SPAN;
    tile->stale_columns |= UINT64_C(1) << cell_index % YARD_SPAN;
}

static bool enqueue(yard_sweeping *sweeping, yard_sweeping_tile *tile, uint32_t due, uint32_t min)
{
    tile->min = tile->due ? yard_lesser(tile->min, min) : min;
    if (tile->due && tile->due <= due)
        return true;
    tile->due = due;
    return yard_heap_push(&sweeping->queue, (yard_heap_item){due, tile->number});
}

bool yard_sweeping_add_biased(yard_sweeping *sweeping, yard_cell cell, uint32_t distance,
                              uint32_t bias)
{
    yard_sweeping_tile *tile = reach(sweeping, yard_tile_of(cell));
    if (!tile)
        return false;
    uint32_t *label = label_at(labels_of(sweeping, tile), yard_cell_index_of(cell));
    *label = yard_lesser(*label, distance << YARD_LABEL_SHIFT);
    make_stale(tile, yard_cell_index_of(cell));
    return enqueue(sweeping, tile, 1 + (sweeping->target.bound ? bias : bias << YARD_LABEL_SHIFT),
                   bias);
}

bool yard_sweeping_add_source(yard_sweeping *sweeping, yard_cell cell, uint32_t distance)
{
    return yard_sweeping_add_biased(sweeping, cell, distance, 0);
}

static void lay_out(layouts *scratch, const yard_kernels *kernels, const yard_nav_tile *tile)
{
    for (int y = 0; y < YARD_SPAN; y++) {
        uint32_t *restrict line = yard_padded_line(&scratch->costs, y);
        for (int x = 0; x < YARD_SPAN; x++)
            line[x] = (uint32_t)tile->moves[yard_cell_index(x, y)] << YARD_MOVES_SHIFT |
                      tile->cost[yard_cell_index(x, y)];
    }
    kernels->turn(&scratch->turned_costs, &scratch->costs, YARD_ALL_LINES);
}

static yard_lines advance_both_ways(const yard_sweeping *sweeping, yard_padded_tile *labels,
                                    const yard_padded_tile *costs, bool is_turned, uint64_t *stale)
{
    const yard_front fronts[2][2] = {
        {{1, {YARD_NORTH_WEST, YARD_NORTH, YARD_NORTH_EAST}, sweeping->units},
         {-1, {YARD_SOUTH_WEST, YARD_SOUTH, YARD_SOUTH_EAST}, sweeping->units}},
        {{1, {YARD_NORTH_WEST, YARD_WEST, YARD_SOUTH_WEST}, sweeping->units},
         {-1, {YARD_NORTH_EAST, YARD_EAST, YARD_SOUTH_EAST}, sweeping->units}}};
    const yard_kernels *kernels = sweeping->kernels;
    yard_lines forth = kernels->advance(labels, costs, &fronts[is_turned][0], *stale);
    yard_lines back = kernels->advance(labels, costs, &fronts[is_turned][1], *stale | forth.lines);
    *stale = back.lines;
    return (yard_lines){forth.lines | back.lines, forth.places | back.places};
}

/* Sweeps a tile until no line is stale. Returns the number of rounds that it took. */
static size_t settle(const yard_sweeping *sweeping, layouts *scratch, yard_sweeping_tile *tile,
                     yard_padded_tile *labels)
{
    const yard_kernels *kernels = sweeping->kernels;
    size_t rounds = 0;
    for (; tile->stale_rows | tile->stale_columns; rounds++) {
        yard_lines rows =
            advance_both_ways(sweeping, labels, &scratch->costs, false, &tile->stale_rows);
        tile->stale_columns |= rows.places;
        if (!tile->stale_columns)
            continue;
        kernels->turn(&scratch->turned_labels, labels, rounds ? rows : YARD_ALL_LINES);
        yard_lines columns = advance_both_ways(sweeping, &scratch->turned_labels,
                                               &scratch->turned_costs, true, &tile->stale_columns);
        tile->stale_rows |= columns.places;
        kernels->turn(labels, &scratch->turned_labels, columns);
    }
    return rounds;
}

static uint32_t *on_side(yard_padded_tile *page, yard_side side, int position)
{
    int line = side == YARD_RIGHT || side == YARD_BOTTOM ? YARD_TILE : 0;
    return yard_side_direction(side) == YARD_EAST ? yard_padded_line(page, line) + position
                                                  : yard_padded_line(page, position) + line;
}

static yard_cell border_cell(yard_cell tile, yard_side side, int position)
{
    return yard_cell_at_index(tile, yard_side_cell_index(side, position));
}

/* Gives the neighbour on one side the labels of their shared border that are lower than its own,
 * and queues it. False if memory ran out. */
static inline bool pass_border(yard_sweeping *sweeping, uint32_t page, yard_cell from,
                               yard_side side)
{
    yard_cell to = yard_cell_moved(from, (YARD_NORTH + 2 * side) % YARD_DIRECTIONS, 1);
    if (number_of(sweeping, to) == OUTSIDE)
        return true;
    yard_sweeping_tile *neighbour = reach(sweeping, to);
    if (!neighbour)
        return false;
    yard_side facing = (side + 2) % YARD_SIDES;
    yard_padded_tile *own = &sweeping->pages.items[page - 1];
    yard_padded_tile *theirs = labels_of(sweeping, neighbour);
    uint64_t changed = 0;
    uint32_t latest = 0;
    const uint32_t by_links = yard_sweeping_least_by_links(
        sweeping, border_cell(from, side, YARD_TILE / 2), YARD_TILE / 2);
    uint32_t min = UINT32_MAX;
    for (int position = 0; position < YARD_SPAN; position++) {
        uint32_t label = *on_side(own, side, position);
        if (label >= *on_side(theirs, facing, position))
            continue;
        *on_side(theirs, facing, position) = label;
        changed |= UINT64_C(1) << position;
        label = sweeping->target.bound
                    ? yard_sweeping_estimate(sweeping, label, border_cell(from, side, position),
                                             by_links)
                    : label;
        min = yard_lesser(min, label);
        latest = label > latest ? label : latest;
    }
    if (!changed)
        return true;
    uint64_t border = UINT64_C(1) << (facing == YARD_TOP || facing == YARD_LEFT ? 0 : YARD_TILE);
    bool is_row = yard_side_direction(side) == YARD_EAST;
    neighbour->stale_rows |= is_row ? border : changed;
    neighbour->stale_columns |= is_row ? changed : border;
    /* Waiting until the whole border is due lets other neighbours have their say first. */
    return enqueue(sweeping, neighbour, latest + 1, min);
}

/* Likewise gives the tiles above and below the labels that its ramp steps lower. */
static bool pass_ramps(yard_sweeping *sweeping, uint32_t page, yard_cell from)
{
    const yard_nav_grid *nav = sweeping->nav;
    const yard_tile_ramps *ramps = yard_nav_tile_at(nav, from)->ramps;
    for (size_t i = 0; ramps && i < ramps->count; i++) {
        const yard_ramp_step *step = &ramps->steps[i];
        const uint32_t own = *label_at(&sweeping->pages.items[page - 1], step->cell_index);
        const uint32_t costs =
            own < YARD_MAX_SWEPT_LABEL ? yard_ramp_step_cost_sum(nav, from, step) : 0;
        if (!costs)
            continue;
        yard_sweeping_tile *beyond = reach(sweeping, yard_nav_tile_raised(nav, from, step->climb));
        if (!beyond)
            return false;
        const int index = step->cell_index + yard_cell_index_offset(step->direction);
        uint32_t *label = label_at(labels_of(sweeping, beyond), index);
        const uint32_t offered = yard_label_of(
            yard_label_distance(own) + yard_step_units(sweeping->units, step->direction, costs),
            yard_opposite(step->direction));
        if (offered >= *label)
            continue;
        *label = offered;
        make_stale(beyond, index);
        const yard_cell cell = yard_cell_at_index(beyond->place, index);
        const uint32_t min =
            sweeping->target.bound
                ? yard_sweeping_estimate(sweeping, offered, cell,
                                         yard_sweeping_least_by_links(sweeping, cell, 0))
                : offered;
        if (!enqueue(sweeping, beyond, min + 1, min))
            return false;
    }
    return true;
}

static uint32_t key_at(const yard_sweeping *sweeping, const yard_sweeping_tile *tile, int index)
{
    const uint32_t label = *label_at(labels_of(sweeping, tile), index);
    if (label >= YARD_LABEL_FAR)
        return UINT32_MAX;
    return sweeping->target.bound
               ? yard_sweeping_estimate(sweeping, label, yard_cell_at_index(tile->place, index),
                                        YARD_LABEL_FAR)
               : label;
}

bool yard_sweeping_retarget(yard_sweeping *sweeping, yard_sweeping_target target)
{
    sweeping->target = target;
    for (size_t i = 0; i < sweeping->tiles.count; i++) {
        yard_sweeping_tile *tile = &sweeping->tiles.items[i];
        if (!(tile->stale_rows | tile->stale_columns))
            continue;
        /* The source's tile has been visited, so all that is unspread is on borders and ramps. */
        uint32_t min = UINT32_MAX;
        for (yard_side side = 0; side < YARD_SIDES; side++)
            for (int position = 0; position < YARD_SPAN; position++)
                min =
                    yard_lesser(min, key_at(sweeping, tile, yard_side_cell_index(side, position)));
        const yard_tile_ramps *ramps = yard_nav_tile_at(sweeping->nav, tile->place)->ramps;
        for (size_t step = 0; ramps && step < ramps->count; step++)
            min = yard_lesser(min, key_at(sweeping, tile, ramps->steps[step].cell_index));
        if (!enqueue(sweeping, tile, min + 1, min))
            return false;
    }
    return true;
}

static bool is_too_expensive(const yard_padded_tile *labels)
{
    uint32_t found = 0;
    for (size_t i = 0; i < YARD_COUNT_OF(labels->cells); i++)
        found |= labels->cells[i] - YARD_MAX_SWEPT_LABEL < YARD_LABEL_FAR - YARD_MAX_SWEPT_LABEL;
    return found;
}

uint32_t yard_sweeping_label(const yard_sweeping *sweeping, yard_cell cell)
{
    uint32_t min = YARD_LABEL_FAR;
    yard_cell_in_tile places[4];
    for (int i = yard_tiles_with(cell, places); i-- > 0;) {
        const uint32_t *row =
            yard_sweeping_row(sweeping, places[i].tile, places[i].cell_index / YARD_SPAN);
        min = row ? yard_lesser(min, row[places[i].cell_index % YARD_SPAN]) : min;
    }
    return min;
}

static bool is_worth_a_visit(yard_sweeping *sweeping, const yard_sweeping_tile *tile)
{
    yard_sweeping_target *target = &sweeping->target;
    if (target->only_shortest)
        target->bound = yard_lesser(
            target->bound, 1 + yard_label_distance(yard_sweeping_label(sweeping, target->cell)));
    /* A link can refund that much of a label: see own_share. */
    uint64_t refund =
        sweeping->links.count > 0 && yard_nav_charges_entry(sweeping->nav)
            ? (uint64_t)sweeping->nav->component_tree->highest_cost * YARD_FINE_STRAIGHT / 2
            : 0;
    return !target->bound || tile->min < target->bound + refund;
}

yard_status yard_sweeping_run(yard_sweeping *sweeping, bool may_give_up, yard_stop stop)
{
    const yard_nav_grid *nav = sweeping->nav;
    layouts scratch = {0};
    size_t rounds = 0;
    while (sweeping->queue.count > 0) {
        yard_heap_item next = yard_heap_pop(&sweeping->queue);
        yard_sweeping_tile *tile = &sweeping->tiles.items[sweeping->slots.items[next.tie] - 1];
        if (tile->due != next.key)
            continue;
        tile->due = 0;
        if (!is_worth_a_visit(sweeping, tile))
            continue;
        if (sweeping->target.bound && sweeping->target.max_visits-- == 0)
            return YARD_GAVE_UP;
        const yard_sweeping_tile visited = *tile; /* passing labels on may move it */
        lay_out(&scratch, sweeping->kernels, yard_nav_tile_at(nav, visited.place));
        size_t taken = settle(sweeping, &scratch, tile, labels_of(sweeping, tile));
        if (!yard_meter(stop, VISIT_NS + taken * ROUND_NS))
            return YARD_STOPPED;
        rounds += taken;
        if (may_give_up && rounds > SPARE_ROUNDS + ROUNDS_PER_TILE * sweeping->pages.count)
            return YARD_GAVE_UP;
#pragma GCC unroll 4
        for (yard_side side = 0; side < YARD_SIDES; side++)
            if (!pass_border(sweeping, visited.page, visited.place, side))
                return YARD_ERR_NOMEM;
        if (!pass_ramps(sweeping, visited.page, visited.place) ||
            !yard_sweeping_pass_links(sweeping, visited.first_exit, stop))
            return yard_failure(stop);
    }
    for (size_t i = 0; i < sweeping->pages.count; i++) {
        if (is_too_expensive(&sweeping->pages.items[i]))
            return YARD_GAVE_UP;
        if (!yard_meter(stop, PAGE_NS))
            return YARD_STOPPED;
    }
    return YARD_OK;
}

const uint32_t *yard_sweeping_row(const yard_sweeping *sweeping, yard_cell tile, int y)
{
    const int32_t number = number_of(sweeping, tile);
    const uint32_t slot = number == OUTSIDE ? 0 : sweeping->slots.items[number];
    const uint32_t page = slot ? sweeping->tiles.items[slot - 1].page : 0;
    return page ? yard_padded_line(&sweeping->pages.items[page - 1], y) : NULL;
}
