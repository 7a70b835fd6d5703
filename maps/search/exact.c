/* JPS+ takes even ground. Elsewhere the heuristic is too weak to spare A* much of the map, so after
 * a short try of A*, fast sweeping does the same work a line of cells at a time. A* takes what is
 * left: links, and ways that are too expensive or too winding to sweep. */
#include "maps/search/exact.h"

#include "maps/kernels/tile_sweep.h"
#include "maps/search/straighten.h"

#include <stdlib.h>

enum {
    SHORT_TRY_EXPANSIONS = 128,
    EXPANSIONS_PER_TILE = 128, /* that a visit of the fast sweep takes as long as */
    STEP_NS = 40,
    FINE_ERROR = 250000, /* fine units are right to one part in this */
};

void yard_exact_search_clear(yard_exact_search *search)
{
    yard_astar_clear(&search->astar);
    yard_jump_search_clear(&search->jumps);
    yard_sweeping_clear(&search->sweeping);
    yard_cell_set_clear(&search->walk_end);
    free(search->draft.runs.items);
    free(search->spare.runs.items);
    *search = (yard_exact_search){0};
}

yard_status yard_exact_sweeping(yard_sweeping *sweeping, const yard_exact_input *input,
                                const yard_search_request *request, bool only_shortest)
{
    const yard_nav_grid *nav = input->grid;
    if (!yard_sweeping_begin(sweeping, nav, input->kernels, nav->world,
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
    return yard_sweeping_add_goals(sweeping, request->goals, request->stop)
               ? yard_sweeping_run(sweeping, true, request->stop)
               : yard_failure(request->stop);
}

static yard_status follow_sweeping(yard_exact_search *search, const yard_exact_input *input,
                                   const yard_search_request *request)
{
    const yard_nav_grid *nav = input->grid;
    yard_cell at = request->from;
    yard_status status = yard_exact_sweeping(&search->sweeping, input, request, true);
    if (status != YARD_OK)
        return status;
    if (yard_label_distance(yard_sweeping_label(&search->sweeping, at)) >=
        search->sweeping.target.bound)
        return YARD_OVER_BUDGET;
    yard_run_path *found = &search->draft;
    yard_run_path_clear(found);
    while (!yard_sweeping_ends_at(&search->sweeping, request->goals, at)) {
        unsigned direction = yard_label_direction(yard_sweeping_label(&search->sweeping, at));
        yard_run_path_add(found, direction, 1);
        at = yard_cell_moved(at, direction, 1);
        if (!yard_meter(request->stop, STEP_NS))
            return YARD_STOPPED;
    }
    if (!yard_straighten(nav, request->from, found, &search->spare, request->stop))
        return yard_failure(request->stop);
    yard_sweeping_trim(&search->sweeping);
    /* Only A* can tell a path that is this close to the budget from one that is within it. */
    return yard_run_path_add_up(nav, request->from, found).cost.fixed > request->budget.fixed
               ? YARD_GAVE_UP
               : YARD_OK;
}

static bool can_jump(const yard_exact_input *input, const yard_search_request *request)
{
    return (input->jumps || input->jump_loader.load) && yard_cell_set_has_one(request->goals) &&
           !(request->takes_links && input->grid->link_edges.count);
}

static yard_status find_backwards(yard_exact_search *search, const yard_exact_input *input,
                                  const yard_search_request *request)
{
    if (can_jump(input, request)) {
        const yard_jump_table *jumps = input->jumps;
        yard_jump_loader loader = input->jump_loader;
        yard_status status = jumps ? YARD_OK : loader.load(loader.context, request->stop, &jumps);
        if (status == YARD_OK)
            status = yard_jump_find(&search->jumps, jumps, request, &search->spare);
        if (status != YARD_GAVE_UP || request->max_expansions != SIZE_MAX)
            return status;
    }
    return yard_astar_find(&search->astar, input->grid, request, &search->spare);
}

static yard_status find_draft(yard_exact_search *search, const yard_exact_input *input,
                              const yard_search_request *request)
{
    yard_status status = find_backwards(search, input, request);
    if (status != YARD_OK)
        return status;
    yard_run_path_clear(&search->draft);
    yard_run_path_add_reversed(&search->draft, &search->spare);
    /* Of the shortest paths, prefer one with few turns. */
    return yard_straighten(input->grid, request->from, &search->draft, &search->spare,
                           request->stop)
               ? YARD_OK
               : yard_failure(request->stop);
}

yard_status yard_exact_find(yard_exact_search *search, const yard_exact_input *input,
                            const yard_search_request *request, yard_run_path *path)
{
    yard_status status = YARD_GAVE_UP;
    /* A label cannot tell the cost, which a budget limits, from the bias. */
    bool suits_sweeping =
        !can_jump(input, request) && input->grid->link_edges.count == 0 &&
        (request->budget.fixed == INT64_MAX || !yard_cell_set_is_biased(request->goals));
    if (suits_sweeping) {
        yard_search_request short_try = *request;
        short_try.max_expansions = SHORT_TRY_EXPANSIONS;
        status = find_draft(search, input, &short_try);
    }
    if (suits_sweeping && status == YARD_GAVE_UP)
        status = follow_sweeping(search, input, request);
    if (status == YARD_GAVE_UP && (!suits_sweeping || request->max_expansions == SIZE_MAX))
        status = find_draft(search, input, request);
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
    yard_status status = find_backwards(search, input, &request);
    yard_run_path_add_reversed(path, &search->spare);
    return status;
}
