/* JPS+ takes even ground, unless many links might help. Elsewhere the heuristic is too weak to
 * spare A* much of the map, so after a short try of A*, fast sweeping does the same work a line of
 * cells at a time. A* takes what is left: ways that are too expensive or too winding to sweep, or
 * whose links a sweep would round. */
#include "maps/search/exact.h"

#include "maps/kernels/tile_sweep.h"
#include "maps/search/straighten.h"

#include <stdlib.h>

enum {
    SHORT_TRY_EXPANSIONS = 128,
    EXPANSIONS_PER_TILE = 128, /* that a visit of the fast sweep takes as long as */
    STEP_NS = 40,
    MIN_TELEPORTS = 64,
    MAX_ROUNDED_EDGES = 32, /* with more, a sweep is too likely to be in vain */
    FINE_ERROR = 250000,    /* fine units are right to one part in this */
    /* Links' rounding may be one part in this of a path's cost. Diagonals take 1.51 of the two
     * parts in a million by which an exact path may be too long. */
    LINK_ERROR = 2100000,
};

void yard_exact_search_clear(yard_exact_search *search)
{
    yard_astar_clear(&search->astar);
    yard_jump_search_clear(&search->jumps);
    yard_leg_search_clear(&search->legs);
    yard_sweeping_clear(&search->sweeping);
    yard_cell_set_clear(&search->walk_end);
    free(search->draft.runs.items);
    free(search->spare.runs.items);
    *search = (yard_exact_search){0};
}

static bool takes_links(const yard_exact_input *input, const yard_search_request *request)
{
    return request->takes_links && input->grid->link_edges.count > 0;
}

static yard_status sweep(yard_sweeping *sweeping, const yard_exact_input *input,
                         const yard_search_request *request, bool only_shortest, bool with_links)
{
    const yard_nav_grid *nav = input->grid;
    if (!yard_sweeping_begin(sweeping, nav, input->kernels, nav->columns,
                             yard_fine_units(yard_nav_is_hex(nav))))
        return YARD_ERR_NOMEM;
    int64_t bound = yard_fixed_to_fine(request->budget).fine;
    bound +=
        bound / FINE_ERROR + 2 +
        (yard_nav_charges_entry(nav) ? yard_nav_cost(nav, request->from) * YARD_FINE_STRAIGHT / 2
                                     : 0);
    sweeping->target =
        (yard_sweeping_target){request->from, (uint32_t)(bound < YARD_FAR ? bound : YARD_FAR),
                               only_shortest, request->max_expansions / EXPANSIONS_PER_TILE};
    const yard_cell source = {request->goals->box.x, request->goals->box.y};
    return (!with_links || yard_sweeping_take_links(sweeping, source, request->stop)) &&
                   yard_sweeping_add_goals(sweeping, request->goals, request->stop)
               ? yard_sweeping_run(sweeping, true, request->stop)
               : yard_failure(request->stop);
}

yard_status yard_exact_sweeping(yard_sweeping *sweeping, const yard_exact_input *input,
                                const yard_search_request *request, bool only_shortest)
{
    return sweep(sweeping, input, request, only_shortest, false);
}

static yard_status follow_sweeping(yard_exact_search *search, const yard_exact_input *input,
                                   const yard_search_request *request)
{
    const yard_nav_grid *nav = input->grid;
    yard_cell at = request->from;
    yard_status status =
        sweep(&search->sweeping, input, request, true, takes_links(input, request));
    if (status != YARD_OK)
        return status;
    if (yard_label_distance(yard_sweeping_label(&search->sweeping, at)) >=
        search->sweeping.target.bound)
        return search->sweeping.has_skipped_link ? YARD_GAVE_UP : YARD_OVER_BUDGET;
    int64_t rounding = 0;
    yard_run_path *found = &search->draft;
    yard_run_path_clear(found);
    while (!yard_sweeping_ends_at(&search->sweeping, request->goals, at)) {
        uint32_t edge;
        if (yard_sweeping_link_from(&search->sweeping, at, &edge)) {
            yard_run_path_add(found, YARD_LINK_EDGE, (int32_t)edge);
            rounding += yard_sweeping_rounding(&nav->link_edges.items[edge]);
            at = nav->link_edges.items[edge].to;
        } else {
            unsigned direction = yard_label_direction(yard_sweeping_label(&search->sweeping, at));
            yard_run_path_add(found, direction, 1);
            at = yard_nav_neighbour(nav, at, direction);
        }
        if (!yard_meter(request->stop, STEP_NS))
            return YARD_STOPPED;
    }
    if (!yard_straighten(nav, request->from, found, &search->spare, request->stop))
        return yard_failure(request->stop);
    yard_sweeping_trim(&search->sweeping);
    /* Only A* can tell a path that is this close to the budget from one that is within it, or
     * whether the rounding of its links hid a better one. */
    int64_t cost = yard_run_path_add_up(nav, request->from, found).cost.fixed;
    return cost > request->budget.fixed || rounding > cost / LINK_ERROR ? YARD_GAVE_UP : YARD_OK;
}

/* With a long jump from most tiles, A* is soon at the goal, while a sweep would visit every tile.
 */
static bool is_full_of_teleports(const yard_nav_grid *nav)
{
    const int64_t tile = (int64_t)YARD_TILE * YARD_FIXED_ONE * nav->component_tree->cheapest;
    size_t count = 0;
    for (uint32_t i = 0; i < nav->link_edges.count; i++) {
        const yard_link_edge *edge = &nav->link_edges.items[i];
        count += yard_link_edge_fixed_cost(edge) + 2 * tile <
                 yard_fixed_cost_floor(nav, edge->from, yard_rect_of(edge->to)).fixed;
    }
    return count > MIN_TELEPORTS && count > yard_nav_tile_count(nav) / 2;
}

static bool can_jump(const yard_exact_input *input, const yard_search_request *request)
{
    return (input->jumps || input->jump_loader.load) && yard_cell_set_has_one(request->goals);
}

static bool can_sweep(const yard_exact_input *input, const yard_search_request *request)
{
    /* A label cannot tell the cost, which a budget limits, from the bias. */
    if (request->budget.fixed != INT64_MAX && yard_cell_set_is_biased(request->goals))
        return false;
    if (!takes_links(input, request))
        return !can_jump(input, request);
    uint32_t rounded = 0;
    for (uint32_t i = 0; i < input->grid->link_edges.count; i++)
        rounded += yard_sweeping_rounding(&input->grid->link_edges.items[i]) != 0;
    return rounded <= MAX_ROUNDED_EDGES;
}

/* A* expands a cell for each step at least. */
static bool may_be_short(const yard_exact_input *input, const yard_search_request *request)
{
    const yard_floors floors = input->grid->floors;
    return takes_links(input, request) ||
           yard_rect_holds(yard_rect_grown(yard_rect_from_above(floors, request->goals->box),
                                           SHORT_TRY_EXPANSIONS),
                           yard_cell_on_floor(floors, request->from, 0));
}

/* These two leave the path, from its end, in search->spare. */

static yard_status jump(yard_exact_search *search, const yard_exact_input *input,
                        const yard_search_request *request)
{
    const yard_jump_table *jumps = input->jumps;
    yard_jump_loader loader = input->jump_loader;
    yard_status status = jumps ? YARD_OK : loader.load(loader.context, request->stop, &jumps);
    if (status != YARD_OK)
        return status;
    return takes_links(input, request)
               ? yard_leg_find(&search->legs, &search->jumps, jumps, input->grid, request,
                               &search->spare)
               : yard_jump_find(&search->jumps, jumps, request, &search->spare);
}

static yard_status step(yard_exact_search *search, const yard_exact_input *input,
                        const yard_search_request *request)
{
    return yard_astar_find(&search->astar, input->grid, request, &search->spare);
}

/* Of the path that one of those found with this status. */
static yard_status make_draft(yard_exact_search *search, const yard_exact_input *input,
                              const yard_search_request *request, yard_status status)
{
    if (status != YARD_OK)
        return status;
    yard_run_path_clear(&search->draft);
    yard_run_path_add_reversed(&search->draft, &search->spare);
    /* Of the shortest paths, prefer one with few turns. */
    return yard_straighten_shortest(input->grid, request->from, &search->draft, &search->spare,
                                    request->stop)
               ? YARD_OK
               : yard_failure(request->stop);
}

yard_status yard_exact_find(yard_exact_search *search, const yard_exact_input *input,
                            const yard_search_request *request, yard_run_path *path)
{
    const bool only_steps = takes_links(input, request) && (request->max_expansions != SIZE_MAX ||
                                                            is_full_of_teleports(input->grid));
    const bool jumps = !only_steps && can_jump(input, request);
    yard_status status =
        jumps ? make_draft(search, input, request, jump(search, input, request)) : YARD_GAVE_UP;
    const bool sweeps = status == YARD_GAVE_UP && !only_steps && can_sweep(input, request);
    if (sweeps && !jumps && may_be_short(input, request)) {
        yard_search_request short_try = *request;
        short_try.max_expansions = SHORT_TRY_EXPANSIONS;
        status = make_draft(search, input, request, step(search, input, &short_try));
    }
    if (sweeps && status == YARD_GAVE_UP)
        status = follow_sweeping(search, input, request);
    if (status == YARD_GAVE_UP && (!(jumps || sweeps) || request->max_expansions == SIZE_MAX))
        status = make_draft(search, input, request, step(search, input, request));
    return status == YARD_OK && !yard_run_path_replace(path, &search->draft) ? YARD_ERR_NOMEM
                                                                             : status;
}

yard_status yard_exact_add_walk(yard_exact_search *search, const yard_exact_input *input,
                                yard_cell from, yard_cell to, yard_stop stop, yard_run_path *path)
{
    if (!yard_cell_set_begin(&search->walk_end, input->grid) ||
        !yard_cell_set_add(&search->walk_end, to))
        return YARD_ERR_NOMEM;
    const yard_search_request request = {from,        &search->walk_end, false,
                                         {INT64_MAX}, SIZE_MAX,          stop};
    yard_status status = can_jump(input, &request) ? jump(search, input, &request) : YARD_GAVE_UP;
    if (status == YARD_GAVE_UP)
        status = step(search, input, &request);
    yard_run_path_add_reversed(path, &search->spare);
    return status;
}
