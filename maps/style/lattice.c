/* A* over cells and the bearing that they are entered on. The estimate is the true price to the
 * goals with no turns counted, so little is searched but the paths that could be best.
 *
 * To choose evenly, each state counts the best ways to it, and takes each new parent with the
 * chance of that parent's share. States are then settled cheapest first among equals, so that a
 * count is whole before it is passed on. */
#include <stdlib.h>

#include "maps/base/random.h"
#include "maps/kernels/marks.h"
#include "maps/search/compass.h"
#include "maps/search/exact.h"
#include "maps/style/style.h"

enum { NO_BEARING = YARD_DIRECTIONS, EXPANSIONS_PER_STOP_CHECK = 4096, TIE_SHIFT = 18 };
#define NO_STATE UINT32_MAX

/* Counts outgrow a double on long paths, so each has its own power of this. */
static const double count_base = 0x1p400;

typedef struct {
    double count;
    int32_t power;
} tally;

typedef struct {
    int64_t price;
    tally ways;
    yard_cell cell;
    uint32_t parent;
    yard_run step; /* from the parent */
    bool is_closed;
} state;

typedef struct {
    const yard_view *view;
    yard_searcher *searcher;
    yard_style *style;
    bool has_tide; /* or else a flood */
    int64_t bound;
    yard_numbering numbers;
    YARD_ARRAY(state) states;
    yard_heap open;
    state end; /* its parent is the chosen goal */
} lattice;

static int64_t estimate(const lattice *work, yard_cell cell)
{
    if (!work->has_tide)
        return (int64_t)(yard_flood_mark(&work->searcher->flood, cell) >> YARD_MARK_SHIFT);
    int64_t distance = yard_mark_distance(yard_tide_mark(&work->searcher->tide, cell));
    if (distance == YARD_FAR)
        return work->bound + 1;
    if (yard_view_charges_entry(work->view))
        distance -= yard_view_cost(work->view, cell) * YARD_FINE_STRAIGHT / 2;
    return distance * (YARD_FINE_PRICE - 1);
}

static double scaled(tally ways, int32_t power)
{
    return ways.power == power ? ways.count : ways.power == power - 1 ? ways.count / count_base : 0;
}

/* True if the state should take the parent that has these ways, which cost what its own do. */
static bool add_ways(lattice *work, state *to, tally more)
{
    int32_t power = yard_max(to->ways.power, more.power);
    double share = scaled(more, power);
    double sum = share + scaled(to->ways, power);
    to->ways = sum > count_base ? (tally){sum / count_base, power + 1} : (tally){sum, power};
    return work->style->varies && yard_random_share(&work->style->random) * sum < share;
}

static bool offer(lattice *work, state offered)
{
    int64_t rest = estimate(work, offered.cell);
    if (offered.price + rest > work->bound)
        return true;
    uint32_t bearing = work->style->turn_price ? offered.step.direction : NO_BEARING;
    uint32_t number;
    if (!yard_number_of(&work->numbers,
                        (uint32_t)(offered.cell.y * YARD_MAX_SIDE + offered.cell.x) << 4 | bearing,
                        &number) ||
        !YARD_RESERVE(work->states, (size_t)number + 1))
        return false;
    state *known = &work->states.items[number];
    if (number < work->states.count && offered.price >= known->price) {
        if (offered.price == known->price && !known->is_closed &&
            add_ways(work, known, offered.ways)) {
            known->parent = offered.parent;
            known->step = offered.step;
        }
        return true;
    }
    work->states.count = work->numbers.count;
    *known = offered;
    uint64_t order = (uint64_t)(work->style->varies ? offered.price : rest) >> TIE_SHIFT;
    return yard_heap_push(&work->open,
                          (yard_heap_item){(uint64_t)(offered.price + rest), order << 30 | number});
}

static bool expand(lattice *work, uint32_t number)
{
    const yard_view *view = work->view;
    const yard_compass *ways = yard_compass_of(view);
    const state from = work->states.items[number];
    state next = {.ways = from.ways, .parent = number};
    for (int place = 0; place < ways->count; place++) {
        next.step = (yard_run){ways->bearings[place], 1};
        int64_t price = yard_step_price(view, from.cell, next.step.direction, &next.cell);
        next.price = from.price + price +
                     work->style->turn_price *
                         yard_compass_turns(ways, from.step.direction, next.step.direction);
        if (price && !offer(work, next))
            return false;
    }
    const yard_hops *hops = &view->hops;
    for (uint32_t i = yard_hops_first_from(hops, from.cell);
         i < hops->count && yard_cell_equal(hops->items[i].from, from.cell); i++) {
        next.step = (yard_run){YARD_HOP, (int32_t)i};
        next.cell = hops->items[i].to;
        next.price = from.price + yard_hop_price(&hops->items[i]);
        if (!offer(work, next))
            return false;
    }
    return true;
}

static yard_status explore(lattice *work, yard_cell from, size_t max_expansions)
{
    if (!yard_numbering_begin(&work->numbers) ||
        !offer(work,
               (state){.ways = {1, 0}, .cell = from, .parent = NO_STATE, .step = {NO_BEARING, 0}}))
        return YARD_ERR_NOMEM;
    for (size_t expansions = 1;
         work->open.count > 0 && (int64_t)work->open.items[0].key <= work->bound; expansions++) {
        uint32_t number = (uint32_t)(yard_heap_pop(&work->open).tie & ((1U << 30) - 1));
        state *best = &work->states.items[number];
        if (best->is_closed)
            continue;
        best->is_closed = true;
        if (yard_cell_set_holds(&work->searcher->goals, best->cell)) {
            work->bound = work->style->varies ? best->price : -1;
            if (add_ways(work, &work->end, best->ways) || work->end.parent == NO_STATE)
                work->end.parent = number;
        } else if (!expand(work, number)) {
            return YARD_ERR_NOMEM;
        }
        if (expansions > max_expansions)
            return YARD_ERR_TOO_LARGE;
        if (expansions % EXPANSIONS_PER_STOP_CHECK == 0 && yard_stop_asked(work->searcher->stop))
            return YARD_STOPPED;
    }
    return work->end.parent == NO_STATE ? YARD_ERR_TOO_LARGE : YARD_OK;
}

static yard_status find_estimates(lattice *work, yard_cell from, size_t max_expansions)
{
    yard_searcher *searcher = work->searcher;
    yard_status status =
        work->view->hops.count
            ? YARD_ERR_TOO_LARGE
            : yard_exact_tide(work->view, searcher, from, work->bound, false, max_expansions);
    work->has_tide = status == YARD_OK;
    if (status != YARD_ERR_TOO_LARGE ||
        max_expansions < (size_t)work->view->bounds.width * (size_t)work->view->bounds.height)
        return status;
    if (!yard_flood_begin(&searcher->flood, work->view, true) ||
        !yard_flood_add_sources(&searcher->flood, &searcher->goals))
        return YARD_ERR_NOMEM;
    return yard_flood_run(&searcher->flood, searcher->stop);
}

static yard_status trace(const lattice *work)
{
    yard_searcher *searcher = work->searcher;
    yard_trail_clear(&searcher->draft);
    for (const state *at = &work->states.items[work->end.parent]; at->parent != NO_STATE;
         at = &work->states.items[at->parent])
        yard_trail_add(&searcher->draft, at->step.direction, at->step.length);
    yard_trail_flip(&searcher->draft);
    return yard_searcher_keep_draft(searcher);
}

yard_status yard_style_exactly(const yard_view *view, yard_searcher *searcher, yard_cell from,
                               yard_style *style, size_t max_expansions)
{
    const yard_trail *trail = &searcher->trail;
    lattice work = {.view = view,
                    .searcher = searcher,
                    .style = style,
                    .bound = yard_trail_add_up(view, from, trail).price,
                    .end.parent = NO_STATE};
    for (size_t i = 1; i < trail->runs.count; i++)
        work.bound += style->turn_price * yard_compass_turns(yard_compass_of(view),
                                                             trail->runs.items[i - 1].direction,
                                                             trail->runs.items[i].direction);
    yard_status status = find_estimates(&work, from, max_expansions);
    if (status == YARD_OK)
        status = explore(&work, from, max_expansions);
    if (status == YARD_OK)
        status = trace(&work);
    yard_numbering_clear(&work.numbers);
    free(work.states.items);
    free(work.open.items);
    yard_searcher_trim(searcher);
    return status;
}
