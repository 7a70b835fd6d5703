/* A* over cells and the bearing that they are entered on. The estimate is the true fixed-point cost
 * to the goals with no turns counted, so little is searched but the paths that could be best. A
 * state is dropped if another on its cell could turn to its bearing for less.
 *
 * To choose evenly, each state counts the best ways to it, and takes each new parent with the
 * chance of that parent's share. States are then settled cheapest first among equals, so that a
 * count is whole before it is passed on. */
#include <stdlib.h>

#include "maps/base/random.h"
#include "maps/kernels/tile_sweep.h"
#include "maps/nav/compass.h"
#include "maps/query/path/style/style.h"

enum { NO_BEARING = YARD_DIRECTIONS, EXPANSIONS_PER_STOP_CHECK = 4096, TIE_SHIFT = 18 };
enum { CELLS_PER_EXPANSION = 16 }; /* that a bucket Dijkstra does in the same time */
#define NO_STATE UINT32_MAX

/* Counts outgrow a double on long paths, so each has its own power of this. */
static const double count_base = 0x1p400;

typedef struct {
    double count;
    int32_t power;
} tally;

typedef struct {
    int64_t fixed_cost;
    tally ways;
    yard_cell cell;
    uint32_t parent;
    yard_run step; /* from the parent */
    bool is_closed;
} state;

typedef struct {
    int64_t rest; /* the estimate */
    int64_t min_fixed_cost;
    unsigned min_bearing;
    uint32_t states[NO_BEARING + 1]; /* from 1 */
} place;

typedef struct {
    const yard_nav_grid *nav;
    const yard_compass *ways;
    const yard_search_request *request;
    yard_sweeping *sweeping;
    yard_dijkstra *dijkstra;
    yard_style *style;
    bool has_sweeping; /* or else a bucket Dijkstra */
    int64_t bound;
    yard_numbering numbers; /* of the places */
    YARD_ARRAY(place) places;
    YARD_ARRAY(state) states;
    yard_heap open;
    state end; /* its parent is the chosen goal */
} lattice;

static int64_t estimate(const lattice *work, yard_cell cell)
{
    if (!work->has_sweeping)
        return (int64_t)(yard_dijkstra_label(work->dijkstra, cell) >> YARD_LABEL_SHIFT);
    int64_t distance = yard_label_distance(yard_sweeping_label(work->sweeping, cell));
    if (distance == YARD_FAR)
        return work->bound + 1;
    if (yard_nav_charges_entry(work->nav))
        distance -= yard_nav_cost(work->nav, cell) * YARD_FINE_STRAIGHT / 2;
    return yard_fine_to_fixed((yard_fine_distance){distance}).fixed;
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

/* NULL if memory ran out. */
static place *place_at(lattice *work, yard_cell cell)
{
    uint32_t number;
    if (!yard_number_of(&work->numbers, (uint32_t)(cell.y * YARD_MAX_SIDE + cell.x), &number) ||
        (number == work->places.count &&
         !YARD_PUSH(work->places,
                    (place){.rest = estimate(work, cell), .min_fixed_cost = INT64_MAX / 2})))
        return NULL;
    return &work->places.items[number];
}

static bool is_outdone(const lattice *work, const place *at, const state *offered)
{
    unsigned bearing = offered->step.direction;
    /* Having no bearing saves any one turn. */
    int turns = bearing == NO_BEARING ? YARD_DIRECTIONS / 2
                                      : yard_compass_turns(work->ways, at->min_bearing, bearing);
    return at->min_fixed_cost + work->style->turn_cost.fixed * turns < offered->fixed_cost;
}

static bool offer(lattice *work, state offered)
{
    place *at = place_at(work, offered.cell);
    if (!at || offered.fixed_cost + at->rest > work->bound || is_outdone(work, at, &offered))
        return at != NULL;
    if (offered.fixed_cost < at->min_fixed_cost) {
        at->min_fixed_cost = offered.fixed_cost;
        at->min_bearing = offered.step.direction;
    }
    uint32_t *number =
        &at->states[work->style->turn_cost.fixed ? offered.step.direction : NO_BEARING];
    if (!*number && !YARD_PUSH(work->states, (state){.fixed_cost = INT64_MAX}))
        return false;
    *number = *number ? *number : (uint32_t)work->states.count;
    state *known = &work->states.items[*number - 1];
    if (offered.fixed_cost >= known->fixed_cost) {
        if (offered.fixed_cost == known->fixed_cost && !known->is_closed &&
            add_ways(work, known, offered.ways)) {
            known->parent = offered.parent;
            known->step = offered.step;
        }
        return true;
    }
    *known = offered;
    uint64_t order = (uint64_t)(work->style->varies ? offered.fixed_cost : at->rest) >> TIE_SHIFT;
    return yard_heap_push(&work->open, (yard_heap_item){(uint64_t)(offered.fixed_cost + at->rest),
                                                        order << 30 | (*number - 1)});
}

static bool expand(lattice *work, uint32_t number)
{
    const yard_nav_grid *nav = work->nav;
    const state from = work->states.items[number];
    const place *at = place_at(work, from.cell);
    if (!at || is_outdone(work, at, &from))
        return at != NULL;
    const place here = *at;
    state next = {.ways = from.ways, .parent = number};
    for (int i = 0; i < work->ways->count; i++) {
        next.step = (yard_run){work->ways->bearings[i], 1};
        next.fixed_cost = from.fixed_cost + work->style->turn_cost.fixed *
                                                yard_compass_turns(work->ways, from.step.direction,
                                                                   next.step.direction);
        if (is_outdone(work, &here, &next))
            continue;
        int64_t fixed_cost = yard_step_fixed_cost(nav, from.cell, next.step.direction, &next.cell);
        next.fixed_cost += fixed_cost;
        if (fixed_cost && !offer(work, next))
            return false;
    }
    const yard_link_edges *link_edges = &nav->link_edges;
    yard_link_edge_span leaving = yard_link_edges_from(link_edges, from.cell);
    for (uint32_t i = leaving.first; i < leaving.end; i++) {
        next.step = (yard_run){YARD_LINK_EDGE, (int32_t)i};
        next.cell = link_edges->items[i].to;
        next.fixed_cost = from.fixed_cost + yard_link_edge_fixed_cost(&link_edges->items[i]);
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
        if (yard_cell_set_holds(work->request->goals, best->cell)) {
            work->bound = work->style->varies ? best->fixed_cost : -1;
            if (add_ways(work, &work->end, best->ways) || work->end.parent == NO_STATE)
                work->end.parent = number;
        } else if (!expand(work, number)) {
            return YARD_ERR_NOMEM;
        }
        if (expansions > max_expansions)
            return YARD_GAVE_UP;
        if (expansions % EXPANSIONS_PER_STOP_CHECK == 0 && yard_stop_asked(work->request->stop))
            return YARD_STOPPED;
    }
    return work->end.parent == NO_STATE ? YARD_GAVE_UP : YARD_OK;
}

static bool can_afford_a_link(const lattice *work, yard_cell from)
{
    const yard_link_edges *link_edges = &work->nav->link_edges;
    for (const yard_link_edge *link_edge = link_edges->items;
         link_edge < link_edges->items + link_edges->count; link_edge++)
        if (yard_fixed_cost_floor(work->nav, from, yard_rect_of(link_edge->from)).fixed +
                yard_link_edge_fixed_cost(link_edge) <=
            work->bound)
            return true;
    return false;
}

static yard_status find_estimates(lattice *work, const yard_exact_input *input)
{
    yard_search_request within_bound = *work->request;
    within_bound.budget.fixed = work->bound;
    yard_status status = can_afford_a_link(work, within_bound.from)
                             ? YARD_GAVE_UP
                             : yard_exact_sweeping(work->sweeping, input, &within_bound, false);
    work->has_sweeping = status == YARD_OK;
    if (status != YARD_GAVE_UP ||
        work->request->max_expansions * CELLS_PER_EXPANSION <
            (size_t)work->nav->bounds.width * (size_t)work->nav->bounds.height)
        return status;
    if (!yard_dijkstra_begin(work->dijkstra, work->nav, true) ||
        !yard_dijkstra_add_sources(work->dijkstra, work->request->goals))
        return YARD_ERR_NOMEM;
    return yard_dijkstra_run(work->dijkstra, work->request->stop);
}

static yard_status trace(const lattice *work, yard_run_path *run_path)
{
    yard_run_path *draft = work->style->draft;
    yard_run_path_clear(draft);
    for (const state *at = &work->states.items[work->end.parent]; at->parent != NO_STATE;
         at = &work->states.items[at->parent])
        yard_run_path_add(draft, at->step.direction, at->step.length);
    yard_run_path_flip(draft);
    return yard_run_path_replace(run_path, draft) ? YARD_OK : YARD_ERR_NOMEM;
}

yard_status yard_style_exactly(yard_sweeping *sweeping, yard_dijkstra *dijkstra,
                               const yard_exact_input *input, const yard_search_request *request,
                               yard_style *style, yard_run_path *run_path)
{
    const yard_nav_grid *nav = input->grid;
    lattice work = {.nav = nav,
                    .ways = yard_compass_of(nav),
                    .request = request,
                    .sweeping = sweeping,
                    .dijkstra = dijkstra,
                    .style = style,
                    .bound = yard_run_path_add_up(nav, request->from, run_path).cost.fixed,
                    .end.parent = NO_STATE};
    for (size_t i = 1; i < run_path->runs.count; i++)
        work.bound += style->turn_cost.fixed *
                      yard_compass_turns(work.ways, run_path->runs.items[i - 1].direction,
                                         run_path->runs.items[i].direction);
    yard_status status = find_estimates(&work, input);
    if (status == YARD_OK)
        status = explore(&work, request->from, request->max_expansions);
    if (status == YARD_OK)
        status = trace(&work, run_path);
    yard_numbering_clear(&work.numbers);
    free(work.places.items);
    free(work.states.items);
    free(work.open.items);
    yard_sweeping_trim(sweeping);
    yard_dijkstra_trim(dijkstra);
    return status;
}
