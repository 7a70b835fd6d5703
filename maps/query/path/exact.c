/* Jump points on even ground. Elsewhere an estimate is too weak to spare A* much of the map, so
 * after a short try the fast sweep does the same work a line of cells at a time. A* takes what is
 * left: links, and ways that are too expensive or too winding for the fast sweep. */
#include "maps/query/path/exact.h"

#include "maps/kernels/tile_sweep.h"
#include "maps/search/straighten.h"

enum {
    SHORT_TRY_EXPANSIONS = 128,
    EXPANSIONS_PER_TILE = 128, /* that a visit of the fast sweep takes as long as */
    FINE_ERROR = 250000,       /* fine units are right to one part in this */
};

yard_status yard_exact_sweeping(const yard_nav_data *nav, yard_searcher *searcher, yard_cell from,
                                int64_t budget, bool only_shortest, size_t max_expansions)
{
    yard_sweeping *sweeping = &searcher->sweeping;
    if (!yard_sweeping_begin(sweeping, nav, nav->world, yard_fine_units(yard_nav_is_hex(nav))))
        return YARD_ERR_NOMEM;
    int64_t bound = budget / YARD_FINE_FIXED_COST;
    bound += bound / FINE_ERROR + 2 +
             (yard_nav_charges_entry(nav) ? yard_nav_cost(nav, from) * YARD_FINE_STRAIGHT / 2 : 0);
    sweeping->aim = (yard_sweeping_target){from, (uint32_t)(bound < YARD_FAR ? bound : YARD_FAR),
                                           only_shortest, max_expansions / EXPANSIONS_PER_TILE};
    return yard_sweeping_add_goals(sweeping, &searcher->goals)
               ? yard_sweeping_run(sweeping, true, searcher->stop)
               : YARD_ERR_NOMEM;
}

static yard_status follow_sweeping(const yard_nav_data *nav, yard_searcher *searcher,
                                   const yard_search_request *request)
{
    yard_cell at = request->from;
    yard_status status =
        yard_exact_sweeping(nav, searcher, at, request->budget, true, request->max_expansions);
    if (status != YARD_OK)
        return status;
    if (yard_label_distance(yard_sweeping_label(&searcher->sweeping, at)) >=
        searcher->sweeping.aim.bound)
        return YARD_OVER_BUDGET;
    yard_run_path *found = &searcher->draft;
    yard_run_path_clear(found);
    while (!yard_cell_set_holds(request->goals, at)) {
        unsigned direction = yard_label_direction(yard_sweeping_label(&searcher->sweeping, at));
        yard_run_path_add(found, direction, 1);
        at = yard_cell_moved(at, direction, 1);
    }
    yard_straighten(nav, request->from, found, &searcher->spare);
    yard_searcher_trim(searcher);
    /* Only A* can tell a path that is this close to the budget from one that is within it. */
    return !found->out_of_memory &&
                   yard_run_path_add_up(nav, request->from, found).fixed_cost > request->budget
               ? YARD_ERR_TOO_LARGE
               : YARD_OK;
}

static bool can_jump(const yard_nav_data *nav, const yard_search_request *request)
{
    return nav->jumps && yard_cell_set_has_one(request->goals) &&
           !(request->takes_links && nav->link_edges.count);
}

static yard_status find_backwards(const yard_nav_data *nav, yard_searcher *searcher,
                                  const yard_search_request *request)
{
    if (can_jump(nav, request)) {
        yard_status status = yard_jump_find(&searcher->jumps, nav, request, &searcher->spare);
        if (status != YARD_ERR_TOO_LARGE || request->max_expansions != SIZE_MAX)
            return status;
    }
    return yard_astar_find(&searcher->astar, nav, request, &searcher->spare);
}

static yard_status search(const yard_nav_data *nav, yard_searcher *searcher,
                          const yard_search_request *request)
{
    yard_status status = find_backwards(nav, searcher, request);
    if (status != YARD_OK)
        return status;
    yard_run_path_clear(&searcher->draft);
    yard_run_path_add_reversed(&searcher->draft, &searcher->spare);
    /* Of the shortest paths, prefer one with few turns. */
    yard_straighten(nav, request->from, &searcher->draft, &searcher->spare);
    return YARD_OK;
}

yard_status yard_exact_run_path(const yard_nav_data *nav, yard_searcher *searcher, yard_cell from,
                                int64_t budget, size_t max_expansions)
{
    const yard_search_request request = {from,   &searcher->goals, true,
                                         budget, max_expansions,   searcher->stop};
    yard_status status = YARD_ERR_TOO_LARGE;
    bool suits_sweeping = !can_jump(nav, &request) && nav->link_edges.count == 0;
    if (suits_sweeping) {
        yard_search_request short_try = request;
        short_try.max_expansions = SHORT_TRY_EXPANSIONS;
        status = search(nav, searcher, &short_try);
    }
    if (suits_sweeping && status == YARD_ERR_TOO_LARGE)
        status = follow_sweeping(nav, searcher, &request);
    if (status == YARD_ERR_TOO_LARGE && (!suits_sweeping || max_expansions == SIZE_MAX))
        status = search(nav, searcher, &request);
    return status == YARD_OK ? yard_searcher_keep_draft(searcher) : status;
}

yard_status yard_exact_add_walk(const yard_nav_data *nav, yard_searcher *searcher, yard_cell from,
                                yard_cell to)
{
    if (!yard_cell_set_begin(&searcher->walk_end, nav) ||
        !yard_cell_set_add(&searcher->walk_end, to))
        return YARD_ERR_NOMEM;
    const yard_search_request request = {from,     &searcher->walk_end, false, INT64_MAX,
                                         SIZE_MAX, searcher->stop};
    yard_status status = find_backwards(nav, searcher, &request);
    yard_run_path_add_reversed(&searcher->run_path, &searcher->spare);
    return status;
}
