#include "maps/search/fast_sweeping.h"

#include <stdlib.h>
#include <string.h>

#include "maps/kernels/tile_sweep.h"
#include "maps/nav/fixed_cost.h"

enum {
    ROUNDS_PER_TILE = 24, /* on average, past which a bucket Dijkstra would have been quicker */
    SPARE_ROUNDS = 200,
    KEPT_TILES = 5 << 10,
    VISIT_NS = 4000,
    ROUND_NS = 2000,
    PAGE_NS = 1000,
    LINK_NS = 30,
    MAX_LABEL = YARD_LABEL_FAR - (1 << 27), /* leaves room for any step */
};

/* The tile in hand. A kernel advances only from row to row, so sideways sweeps work on transposed
 * copies. */
typedef struct {
    yard_padded_tile costs, turned_costs, turned_labels;
} layouts;

void yard_sweeping_clear(yard_sweeping *sweeping)
{
    free(sweeping->tiles.items);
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

static size_t number_of(const yard_sweeping *sweeping, yard_cell tile)
{
    return (size_t)(tile.y - sweeping->block.y) * (size_t)sweeping->block.width +
           (size_t)(tile.x - sweeping->block.x);
}

bool yard_sweeping_begin(yard_sweeping *sweeping, const yard_nav_grid *nav,
                         const yard_kernels *kernels, yard_block block, yard_units units)
{
    size_t count = yard_rect_area(block);
    sweeping->nav = nav;
    sweeping->kernels = kernels;
    sweeping->block = block;
    sweeping->units = units;
    sweeping->target = (yard_sweeping_target){0};
    sweeping->pages.count = sweeping->queue.count = sweeping->links.count = 0;
    sweeping->has_skipped_link = false;
    /* Room for all, so that pages stay in place; memory that is not touched costs nothing. */
    if (!YARD_RESERVE(sweeping->tiles, count) || !YARD_RESERVE(sweeping->pages, count))
        return false;
    memset(sweeping->tiles.items, 0, count * sizeof *sweeping->tiles.items);
    return true;
}

static yard_padded_tile *labels_of(yard_sweeping *sweeping, yard_sweeping_tile *tile)
{
    if (!tile->page) {
        yard_padded_tile *fresh = &sweeping->pages.items[sweeping->pages.count++];
        for (size_t i = 0; i < YARD_COUNT_OF(fresh->cells); i++)
            fresh->cells[i] = YARD_LABEL_FAR;
        tile->page = (uint32_t)sweeping->pages.count;
    }
    return &sweeping->pages.items[tile->page - 1];
}

static bool enqueue(yard_sweeping *sweeping, size_t number, uint32_t due, uint32_t min)
{
    yard_sweeping_tile *tile = &sweeping->tiles.items[number];
    tile->min = tile->due ? yard_lesser(tile->min, min) : min;
    if (tile->due && tile->due <= due)
        return true;
    tile->due = due;
    return yard_heap_push(&sweeping->queue, (yard_heap_item){due, number});
}

/* Its tile waits for those with a lower `bias`, which is part of the distance. */
static bool add_source(yard_sweeping *sweeping, yard_cell cell, uint32_t distance, uint32_t bias)
{
    size_t number = number_of(sweeping, yard_tile_of(cell));
    yard_sweeping_tile *tile = &sweeping->tiles.items[number];
    uint32_t *label =
        &yard_padded_line(labels_of(sweeping, tile), cell.y % YARD_TILE)[cell.x % YARD_TILE];
    *label = yard_lesser(*label, distance << YARD_LABEL_SHIFT);
    tile->stale_rows |= UINT64_C(1) << cell.y % YARD_TILE;
    tile->stale_columns |= UINT64_C(1) << cell.x % YARD_TILE;
    return enqueue(sweeping, number, 1 + (sweeping->target.bound ? bias : bias << YARD_LABEL_SHIFT),
                   bias);
}

bool yard_sweeping_add_source(yard_sweeping *sweeping, yard_cell cell, uint32_t distance)
{
    return add_source(sweeping, cell, distance, 0);
}

uint32_t yard_goal_distance(const yard_nav_grid *nav, const yard_cell_set *goals, yard_cell goal,
                            uint32_t straight)
{
    uint32_t cost = yard_nav_charges_entry(nav) ? yard_nav_cost(nav, goal) : 0;
    return cost * straight / 2 + yard_fixed_to_units_up(yard_cell_set_bias(goals, goal), straight);
}

bool yard_label_ends_at(const yard_nav_grid *nav, const yard_cell_set *goals, yard_cell cell,
                        uint32_t label, uint32_t straight)
{
    return yard_cell_set_holds(goals, cell) &&
           yard_label_distance(label) >= yard_goal_distance(nav, goals, cell, straight);
}

typedef struct {
    yard_sweeping *sweeping;
    const yard_cell_set *goals;
} goal_adder;

static bool add_goal(void *context, yard_cell goal)
{
    const goal_adder *adder = context;
    uint32_t straight = adder->sweeping->units.straight;
    /* A label that is cut down to this makes the run give up, unless a real way replaces it. */
    uint32_t distance =
        yard_lesser(yard_goal_distance(adder->sweeping->nav, adder->goals, goal, straight),
                    (MAX_LABEL >> YARD_LABEL_SHIFT) + 1);
    uint32_t bias = yard_fixed_to_units_up(yard_cell_set_bias(adder->goals, goal), straight);
    return add_source(adder->sweeping, goal, distance, yard_lesser(bias, distance));
}

bool yard_sweeping_add_goals(yard_sweeping *sweeping, const yard_cell_set *goals, yard_stop stop)
{
    return yard_cell_set_each(goals,
                              yard_rect_overlap(sweeping->block, yard_block_touching(goals->box)),
                              add_goal, &(goal_adder){sweeping, goals}, stop);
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

/* The least distance from the target, by a link that beats walking, to within some steps of a cell.
 */
static uint32_t least_by_links(const yard_sweeping *sweeping, yard_cell cell, int64_t steps)
{
    const yard_heuristic *heuristic = &sweeping->from_target;
    if (sweeping->links.count == 0 || !sweeping->target.bound || heuristic->count == 1)
        return YARD_LABEL_FAR;
    const yard_heuristic_span links = {1, (uint32_t)heuristic->count - 1};
    int64_t least = yard_heuristic_estimate(heuristic, sweeping->nav, links, cell);
    int64_t walk =
        yard_heuristic_estimate(heuristic, sweeping->nav, (yard_heuristic_span){0, 1}, cell);
    int64_t share = (int64_t)((double)walk * heuristic->least_share);
    least = (share > least ? share : least) / YARD_FINE_FIXED_COST -
            steps * YARD_FINE_STRAIGHT * sweeping->nav->component_tree->cheapest;
    return (uint32_t)(least < 0 ? 0 : least < YARD_LABEL_FAR ? least : YARD_LABEL_FAR);
}

/* A cell's distance, and the least that is left from there to the target. */
static uint32_t estimate(const yard_sweeping *sweeping, uint32_t label, yard_cell cell,
                         uint32_t by_links)
{
    int64_t rest = yard_fixed_to_units(
        yard_fixed_cost_floor(sweeping->nav, cell, yard_rect_of(sweeping->target.cell)),
        sweeping->units.straight);
    return (label >> YARD_LABEL_SHIFT) + (uint32_t)(rest < by_links ? rest : by_links);
}

static yard_cell border_cell(yard_cell tile, yard_side side, int position)
{
    return yard_cell_at_index(tile, yard_side_cell_index(side, position));
}

/* Gives the neighbour on one side the labels of their shared border that are lower than its own,
 * and queues it. False if memory ran out. */
static inline bool pass_border(yard_sweeping *sweeping, yard_padded_tile *own, yard_cell from,
                               yard_side side)
{
    yard_cell to = yard_cell_moved(from, (YARD_NORTH + 2 * side) % YARD_DIRECTIONS, 1);
    if (!yard_rect_holds(sweeping->block, to))
        return true;
    size_t number = number_of(sweeping, to);
    yard_sweeping_tile *neighbour = &sweeping->tiles.items[number];
    yard_side facing = (side + 2) % YARD_SIDES;
    yard_padded_tile *theirs = labels_of(sweeping, neighbour);
    uint64_t changed = 0;
    uint32_t latest = 0;
    const uint32_t by_links =
        least_by_links(sweeping, border_cell(from, side, YARD_TILE / 2), YARD_TILE / 2);
    uint32_t min = UINT32_MAX;
    for (int position = 0; position < YARD_SPAN; position++) {
        uint32_t label = *on_side(own, side, position);
        if (label >= *on_side(theirs, facing, position))
            continue;
        *on_side(theirs, facing, position) = label;
        changed |= UINT64_C(1) << position;
        label = sweeping->target.bound
                    ? estimate(sweeping, label, border_cell(from, side, position), by_links)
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
    return enqueue(sweeping, number, latest + 1, min);
}

bool yard_sweeping_take_links(yard_sweeping *sweeping, yard_cell source, yard_stop stop)
{
    const yard_link_edges *edges = &sweeping->nav->link_edges;
    if (!YARD_RESERVE(sweeping->links, edges->count))
        return false;
    for (uint32_t i = 0; i < edges->count; i++) {
        yard_sweeping_tile *tile =
            &sweeping->tiles.items[number_of(sweeping, yard_tile_of(edges->items[i].to))];
        sweeping->links.items[i] = (yard_sweeping_link){tile->first_exit, YARD_FAR};
        tile->first_exit = i + 1;
    }
    sweeping->links.count = edges->count;
    const yard_heuristic_links links = {YARD_SOME_LINK_TARGETS, source, .is_reversed = true};
    return !sweeping->target.bound ||
           yard_heuristic_begin_box(&sweeping->from_target, sweeping->nav,
                                    yard_rect_of(sweeping->target.cell), links, stop);
}

/* For units that pay on entry, a label counts half of its own cell, which a link does not charge.
 */
static int64_t own_share(const yard_nav_grid *nav, yard_cell cell)
{
    return yard_nav_charges_entry(nav) ? yard_nav_cost(nav, cell) * YARD_FINE_STRAIGHT / 2 : 0;
}

/* Offers the labels of the links' exits in a tile to their entries. Only a lower distance is taken,
 * so that links of no cost make no loop. False if it is stopped or memory ran out. */
static bool pass_links(yard_sweeping *sweeping, const yard_sweeping_tile *tile, yard_stop stop)
{
    const yard_nav_grid *nav = sweeping->nav;
    for (uint32_t i = tile->first_exit; i; i = sweeping->links.items[i - 1].next_exit) {
        const yard_link_edge *edge = &nav->link_edges.items[i - 1];
        uint32_t label = yard_sweeping_label(sweeping, edge->to);
        if (!yard_meter(stop, LINK_NS))
            return false;
        if (label >= YARD_LABEL_FAR)
            continue;
        int64_t offered = yard_label_distance(label) + own_share(nav, edge->from) -
                          own_share(nav, edge->to) +
                          yard_link_edge_fixed_cost(edge) / YARD_FINE_FIXED_COST;
        if (offered >= yard_label_distance(yard_sweeping_label(sweeping, edge->from)))
            continue;
        if (offered >= MAX_LABEL >> YARD_LABEL_SHIFT) {
            sweeping->has_skipped_link = true;
            continue;
        }
        uint32_t distance = (uint32_t)offered;
        sweeping->links.items[i - 1].distance = distance;
        uint32_t due = sweeping->target.bound
                           ? estimate(sweeping, distance << YARD_LABEL_SHIFT, edge->from,
                                      least_by_links(sweeping, edge->from, 0))
                           : distance;
        if (!add_source(sweeping, edge->from, distance, due))
            return false;
    }
    return true;
}

bool yard_sweeping_takes(const yard_sweeping *sweeping, uint32_t edge)
{
    const uint32_t distance = sweeping->links.items[edge].distance;
    const yard_cell entry = sweeping->nav->link_edges.items[edge].from;
    return distance != YARD_FAR &&
           distance == yard_label_distance(yard_sweeping_label(sweeping, entry));
}

bool yard_sweeping_link_from(const yard_sweeping *sweeping, yard_cell cell, uint32_t *edge)
{
    if (sweeping->links.count == 0)
        return false;
    const yard_link_edge_span leaving = yard_link_edges_from(&sweeping->nav->link_edges, cell);
    for (*edge = leaving.first; *edge < leaving.end; ++*edge)
        if (yard_sweeping_takes(sweeping, *edge))
            return true;
    return false;
}

bool yard_sweeping_retarget(yard_sweeping *sweeping, yard_sweeping_target target)
{
    sweeping->target = target;
    yard_block block = sweeping->block;
    for (yard_cell place = {0, block.y}; place.y < block.y + block.height; place.y++) {
        for (place.x = block.x; place.x < block.x + block.width; place.x++) {
            yard_sweeping_tile *tile = &sweeping->tiles.items[number_of(sweeping, place)];
            if (!(tile->stale_rows | tile->stale_columns))
                continue;
            /* The source's tile has been visited, so all that is unspread is on borders. */
            uint32_t min = UINT32_MAX;
            for (yard_side side = 0; side < YARD_SIDES; side++) {
                for (int position = 0; position < YARD_SPAN; position++) {
                    uint32_t label = *on_side(labels_of(sweeping, tile), side, position);
                    if (label < YARD_LABEL_FAR)
                        min = yard_lesser(min, target.bound
                                                   ? estimate(sweeping, label,
                                                              border_cell(place, side, position),
                                                              YARD_LABEL_FAR)
                                                   : label);
                }
            }
            if (!enqueue(sweeping, number_of(sweeping, place), min + 1, min))
                return false;
        }
    }
    return true;
}

static bool is_too_expensive(const yard_padded_tile *labels)
{
    uint32_t found = 0;
    for (size_t i = 0; i < YARD_COUNT_OF(labels->cells); i++)
        found |= labels->cells[i] - MAX_LABEL < YARD_LABEL_FAR - MAX_LABEL;
    return found;
}

uint32_t yard_sweeping_label(const yard_sweeping *sweeping, yard_cell cell)
{
    uint32_t min = YARD_LABEL_FAR;
    yard_cell_in_tile places[4];
    for (int i = yard_tiles_with(cell, places); i-- > 0;) {
        if (!yard_rect_holds(sweeping->block, places[i].tile))
            continue;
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
        yard_sweeping_tile *tile = &sweeping->tiles.items[next.tie];
        if (tile->due != next.key)
            continue;
        tile->due = 0;
        if (!is_worth_a_visit(sweeping, tile))
            continue;
        if (sweeping->target.bound && sweeping->target.max_visits-- == 0)
            return YARD_GAVE_UP;
        yard_padded_tile *labels = labels_of(sweeping, tile);
        yard_cell place = {sweeping->block.x + (int32_t)next.tie % sweeping->block.width,
                           sweeping->block.y + (int32_t)next.tie / sweeping->block.width};
        lay_out(&scratch, sweeping->kernels, yard_nav_tile_at(nav, place));
        size_t taken = settle(sweeping, &scratch, tile, labels);
        if (!yard_meter(stop, VISIT_NS + taken * ROUND_NS))
            return YARD_STOPPED;
        rounds += taken;
        if (may_give_up && rounds > SPARE_ROUNDS + ROUNDS_PER_TILE * sweeping->pages.count)
            return YARD_GAVE_UP;
#pragma GCC unroll 4
        for (yard_side side = 0; side < YARD_SIDES; side++)
            if (!pass_border(sweeping, labels, place, side))
                return YARD_ERR_NOMEM;
        if (!pass_links(sweeping, tile, stop))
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
    uint32_t page = sweeping->tiles.items[number_of(sweeping, tile)].page;
    return page ? yard_padded_line(&sweeping->pages.items[page - 1], y) : NULL;
}
