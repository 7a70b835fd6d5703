/* A* on a state lattice: a state is a cell and the bearing that it is entered on. Unlike the
 * lattices of vehicle planning, the moves are just the grid's steps, and a turn only adds to the
 * cost. Costs are in fixed point. The heuristic is the true cost to the goals with no turns
 * counted, from a sweep or a Dijkstra search, so little is searched but the paths that could be
 * best. The path that was passed in bounds the search. A state is dominated, and dropped, if
 * another on its cell could turn to its bearing for less.
 *
 * To choose evenly, each state counts the best paths to it, and takes each new parent with the
 * chance of that parent's share. States with equal f are then settled cheapest first, so that a
 * count is complete before it is passed on. */
#include <stdlib.h>

#include "maps/base/random.h"
#include "maps/kernels/tile_sweep.h"
#include "maps/nav/compass.h"
#include "maps/query/path/style/style.h"

enum { NO_BEARING = YARD_DIRECTIONS, EXPANSION_NS = 500, METERED_EXPANSIONS = 64, TIE_SHIFT = 18 };
enum { CELLS_PER_EXPANSION = 16 }; /* that a bucket Dijkstra does in the same time */
#define NO_STATE UINT32_MAX

/* Counts outgrow a double on long paths, so each has its own power of this. */
static const double count_base = 0x1p400;

typedef struct {
    double count;
    int32_t power;
} path_count;

typedef struct {
    int64_t cost;
    path_count ways;
    yard_cell cell;
    uint32_t parent;
    yard_run step; /* from the parent */
    bool is_closed;
} state;

typedef struct {
    int64_t rest; /* the heuristic */
    int64_t min_cost;
    unsigned min_bearing;
    uint32_t states[NO_BEARING + 1]; /* by bearing, from 1 */
} cell_states;

typedef struct {
    const yard_nav_grid *nav;
    const yard_compass *compass;
    const yard_search_request *request;
    yard_sweeping *sweeping;
    yard_dijkstra *dijkstra;
    yard_style *style;
    bool has_sweeping; /* or else a bucket Dijkstra */
    int64_t bound;
    yard_numbering numbers; /* of the cells */
    YARD_ARRAY(cell_states) cells;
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
    /* The sweep rounds a bias up. */
    distance -= distance > 0 && yard_cell_set_is_biased(work->request->goals);
    return yard_fine_to_fixed((yard_fine_distance){distance}).fixed;
}

static double scaled(path_count ways, int32_t power)
{
    return ways.power == power ? ways.count : ways.power == power - 1 ? ways.count / count_base : 0;
}

/* True if the state should take the parent that has these ways, which cost what its own do. */
static bool add_ways(lattice *work, state *to, path_count more)
{
    int32_t power = yard_max(to->ways.power, more.power);
    double share = scaled(more, power);
    double sum = share + scaled(to->ways, power);
    to->ways =
        sum > count_base ? (path_count){sum / count_base, power + 1} : (path_count){sum, power};
    return work->style->varies && yard_random_share(&work->style->random) * sum < share;
}

/* NULL if memory ran out. */
static cell_states *states_at(lattice *work, yard_cell cell)
{
    uint32_t number;
    const uint32_t key = (uint32_t)yard_rect_index(yard_nav_cells(work->nav), cell);
    if (!yard_number_of(&work->numbers, key, &number) ||
        (number == work->cells.count &&
         !YARD_PUSH(work->cells,
                    (cell_states){.rest = estimate(work, cell), .min_cost = INT64_MAX / 2})))
        return NULL;
    return &work->cells.items[number];
}

static bool is_dominated(const lattice *work, const cell_states *at, const state *offered)
{
    unsigned bearing = offered->step.direction;
    /* Having no bearing saves any one turn. */
    int turns = bearing == NO_BEARING ? YARD_DIRECTIONS / 2
                                      : yard_compass_turns(work->compass, at->min_bearing, bearing);
    return at->min_cost + work->style->turn_cost.fixed * turns < offered->cost;
}

/* Records a way to a state, if it is the best so far or ties with it. False if memory ran out. */
static bool relax(lattice *work, state offered)
{
    cell_states *at = states_at(work, offered.cell);
    if (!at || offered.cost + at->rest > work->bound || is_dominated(work, at, &offered))
        return at != NULL;
    if (offered.cost < at->min_cost) {
        at->min_cost = offered.cost;
        at->min_bearing = offered.step.direction;
    }
    uint32_t *number =
        &at->states[work->style->turn_cost.fixed ? offered.step.direction : NO_BEARING];
    if (!*number && !YARD_PUSH(work->states, (state){.cost = INT64_MAX}))
        return false;
    *number = *number ? *number : (uint32_t)work->states.count;
    state *known = &work->states.items[*number - 1];
    if (offered.cost >= known->cost) {
        if (offered.cost == known->cost && !known->is_closed &&
            add_ways(work, known, offered.ways)) {
            known->parent = offered.parent;
            known->step = offered.step;
        }
        return true;
    }
    *known = offered;
    /* The tie-break goes above the state's number. */
    uint64_t order = (uint64_t)(work->style->varies ? offered.cost : at->rest) >> TIE_SHIFT;
    return yard_heap_push(&work->open, (yard_heap_item){(uint64_t)(offered.cost + at->rest),
                                                        order << 30 | (*number - 1)});
}

static bool expand(lattice *work, uint32_t number)
{
    const yard_nav_grid *nav = work->nav;
    const state from = work->states.items[number];
    const cell_states *at = states_at(work, from.cell);
    if (!at || is_dominated(work, at, &from))
        return at != NULL;
    const cell_states here = *at;
    state next = {.ways = from.ways, .parent = number};
    for (int i = 0; i < work->compass->count; i++) {
        next.step = (yard_run){work->compass->bearings[i], 1};
        next.cost = from.cost +
                    work->style->turn_cost.fixed *
                        yard_compass_turns(work->compass, from.step.direction, next.step.direction);
        if (is_dominated(work, &here, &next))
            continue;
        int64_t step = yard_step_fixed_cost(nav, from.cell, next.step.direction, &next.cell);
        next.cost += step;
        if (step && !relax(work, next))
            return false;
    }
    const yard_link_edges *edges = &nav->link_edges;
    yard_link_edge_span leaving = yard_link_edges_from(edges, from.cell);
    for (uint32_t i = leaving.first; i < leaving.end; i++) {
        next.step = (yard_run){YARD_LINK_EDGE, (int32_t)i};
        next.cell = edges->items[i].to;
        next.cost = from.cost + yard_link_edge_fixed_cost(&edges->items[i]);
        if (!relax(work, next))
            return false;
    }
    return true;
}

/* Takes a state on a goal as the end, if it is the best so far or wins a tie with that. Returns
 * whether a path that goes on could be better. */
static bool offer_end(lattice *work, uint32_t number)
{
    const state *at = &work->states.items[number];
    int64_t bias = yard_cell_set_bias(work->request->goals, at->cell).fixed;
    if (at->cost + bias > work->bound)
        return true;
    if (at->cost + bias != work->end.cost)
        work->end = (state){at->cost + bias, .parent = NO_STATE};
    work->bound = work->style->varies ? work->end.cost : work->end.cost - 1;
    if (add_ways(work, &work->end, at->ways) || work->end.parent == NO_STATE)
        work->end.parent = number;
    return bias > 0;
}

/* Stops at the best goal or, if the path varies, after all that tie with it. */
static yard_status explore(lattice *work, yard_cell from, size_t max_expansions)
{
    if (!yard_numbering_begin(&work->numbers) ||
        !relax(work,
               (state){.ways = {1, 0}, .cell = from, .parent = NO_STATE, .step = {NO_BEARING, 0}}))
        return YARD_ERR_NOMEM;
    for (size_t expansions = 1;
         work->open.count > 0 && (int64_t)work->open.items[0].key <= work->bound; expansions++) {
        uint32_t number = (uint32_t)(yard_heap_pop(&work->open).tie & ((1U << 30) - 1));
        state *best = &work->states.items[number];
        if (best->is_closed)
            continue;
        best->is_closed = true;
        bool goes_on =
            !yard_cell_set_holds(work->request->goals, best->cell) || offer_end(work, number);
        if (goes_on && !expand(work, number))
            return YARD_ERR_NOMEM;
        if (expansions > max_expansions)
            return YARD_GAVE_UP;
        if (expansions % METERED_EXPANSIONS == 0 &&
            !yard_meter(work->request->stop, METERED_EXPANSIONS * EXPANSION_NS))
            return YARD_STOPPED;
    }
    return work->end.parent == NO_STATE ? YARD_GAVE_UP : YARD_OK;
}

static bool can_afford_a_link(const lattice *work, yard_cell from)
{
    const yard_link_edges *edges = &work->nav->link_edges;
    for (const yard_link_edge *edge = edges->items; edge < edges->items + edges->count; edge++)
        if (yard_fixed_cost_floor(work->nav, from, yard_rect_of(edge->from)).fixed +
                yard_link_edge_fixed_cost(edge) <=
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
        !yard_flat_grid_fits(work->nav, work->request->max_expansions * CELLS_PER_EXPANSION))
        return status;
    if (!yard_dijkstra_begin(work->dijkstra, work->nav, true, work->request->stop) ||
        !yard_dijkstra_add_sources(work->dijkstra, work->request->goals, work->request->stop))
        return yard_failure(work->request->stop);
    return yard_dijkstra_run(work->dijkstra, work->request->stop);
}

static yard_status trace(const lattice *work, yard_run_path *path)
{
    yard_run_path *draft = work->style->draft;
    yard_run_path_clear(draft);
    for (const state *at = &work->states.items[work->end.parent]; at->parent != NO_STATE;
         at = &work->states.items[at->parent])
        yard_run_path_add(draft, at->step.direction, at->step.length);
    yard_run_path_flip(draft);
    return yard_run_path_replace(path, draft) ? YARD_OK : YARD_ERR_NOMEM;
}

yard_status yard_style_exactly(yard_sweeping *sweeping, yard_dijkstra *dijkstra,
                               const yard_exact_input *input, const yard_search_request *request,
                               yard_style *style, yard_run_path *path)
{
    const yard_nav_grid *nav = input->grid;
    yard_run_path_total given = yard_run_path_add_up(nav, request->from, path);
    lattice work = {.nav = nav,
                    .compass = yard_compass_of(nav),
                    .request = request,
                    .sweeping = sweeping,
                    .dijkstra = dijkstra,
                    .style = style,
                    .bound = given.cost.fixed + yard_cell_set_bias(request->goals, given.end).fixed,
                    .end.parent = NO_STATE};
    for (size_t i = 1; i < path->runs.count; i++)
        work.bound += style->turn_cost.fixed * yard_compass_turns(work.compass,
                                                                  path->runs.items[i - 1].direction,
                                                                  path->runs.items[i].direction);
    yard_status status = find_estimates(&work, input);
    if (status == YARD_OK)
        status = explore(&work, request->from, request->max_expansions);
    if (status == YARD_OK)
        status = trace(&work, path);
    yard_numbering_clear(&work.numbers);
    free(work.cells.items);
    free(work.states.items);
    free(work.open.items);
    yard_sweeping_trim(sweeping);
    yard_dijkstra_trim(dijkstra);
    return status;
}
