/* Jump points on even ground. Elsewhere an estimate is too weak to spare A* much of the map, so
 * after a short try the tide does the same work a line of cells at a time. A* takes what is left:
 * links, and ways that are too dear or too winding for the tide. */
#include "maps/search/exact.h"

#include "maps/kernels/marks.h"
#include "maps/search/straighten.h"

enum {
    SHORT_TRY_EXPANSIONS = 128,
    EXPANSIONS_PER_TILE = 128, /* that a visit of the tide takes as long as */
    FINE_ERROR = 250000,       /* fine units are right to one part in this */
};

yard_status yard_exact_tide(const yard_nav_data *nav, yard_searcher *searcher, yard_cell from,
                            int64_t budget, bool only_shortest, size_t max_expansions)
{
    yard_tide *tide = &searcher->tide;
    if (!yard_tide_begin(tide, nav, nav->world, yard_fine_units(yard_nav_is_hex(nav))))
        return YARD_ERR_NOMEM;
    int64_t bound = budget / YARD_FINE_PRICE;
    bound += bound / FINE_ERROR + 2 +
             (yard_nav_charges_entry(nav) ? yard_nav_cost(nav, from) * YARD_FINE_STRAIGHT / 2 : 0);
    tide->aim = (yard_tide_aim){from, (uint32_t)(bound < YARD_FAR ? bound : YARD_FAR),
                                only_shortest, max_expansions / EXPANSIONS_PER_TILE};
    return yard_tide_add_goals(tide, &searcher->goals) ? yard_tide_run(tide, true, searcher->stop)
                                                       : YARD_ERR_NOMEM;
}

static yard_status follow_tide(const yard_nav_data *nav, yard_searcher *searcher,
                               const yard_quest *quest)
{
    yard_cell at = quest->from;
    yard_status status =
        yard_exact_tide(nav, searcher, at, quest->budget, true, quest->max_expansions);
    if (status != YARD_OK)
        return status;
    if (yard_mark_distance(yard_tide_mark(&searcher->tide, at)) >= searcher->tide.aim.bound)
        return YARD_OVER_BUDGET;
    yard_trail *found = &searcher->draft;
    yard_trail_clear(found);
    while (!yard_cell_set_holds(quest->goals, at)) {
        unsigned direction = yard_mark_direction(yard_tide_mark(&searcher->tide, at));
        yard_trail_add(found, direction, 1);
        at = yard_cell_moved(at, direction, 1);
    }
    yard_straighten(nav, quest->from, found, &searcher->spare);
    yard_searcher_trim(searcher);
    /* Only A* can tell a path that is this close to the budget from one that is within it. */
    return !found->out_of_memory && yard_trail_add_up(nav, quest->from, found).price > quest->budget
               ? YARD_ERR_TOO_LARGE
               : YARD_OK;
}

static bool can_jump(const yard_nav_data *nav, const yard_quest *quest)
{
    return nav->jumps && yard_cell_set_has_one(quest->goals) &&
           !(quest->takes_links && nav->link_edges.count);
}

static yard_status find_backwards(const yard_nav_data *nav, yard_searcher *searcher,
                                  const yard_quest *quest)
{
    if (can_jump(nav, quest)) {
        yard_status status = yard_jump_find(&searcher->jumps, nav, quest, &searcher->spare);
        if (status != YARD_ERR_TOO_LARGE || quest->max_expansions != SIZE_MAX)
            return status;
    }
    return yard_astar_find(&searcher->astar, nav, quest, &searcher->spare);
}

static yard_status search(const yard_nav_data *nav, yard_searcher *searcher,
                          const yard_quest *quest)
{
    yard_status status = find_backwards(nav, searcher, quest);
    if (status != YARD_OK)
        return status;
    yard_trail_clear(&searcher->draft);
    yard_trail_add_reversed(&searcher->draft, &searcher->spare);
    /* Of the shortest paths, prefer one with few turns. */
    yard_straighten(nav, quest->from, &searcher->draft, &searcher->spare);
    return YARD_OK;
}

yard_status yard_exact_trail(const yard_nav_data *nav, yard_searcher *searcher, yard_cell from,
                             int64_t budget, size_t max_expansions)
{
    const yard_quest quest = {from, &searcher->goals, true, budget, max_expansions, searcher->stop};
    yard_status status = YARD_ERR_TOO_LARGE;
    bool suits_tide = !can_jump(nav, &quest) && nav->link_edges.count == 0;
    if (suits_tide) {
        yard_quest short_try = quest;
        short_try.max_expansions = SHORT_TRY_EXPANSIONS;
        status = search(nav, searcher, &short_try);
    }
    if (suits_tide && status == YARD_ERR_TOO_LARGE)
        status = follow_tide(nav, searcher, &quest);
    if (status == YARD_ERR_TOO_LARGE && (!suits_tide || max_expansions == SIZE_MAX))
        status = search(nav, searcher, &quest);
    return status == YARD_OK ? yard_searcher_keep_draft(searcher) : status;
}

yard_status yard_exact_add_walk(const yard_nav_data *nav, yard_searcher *searcher, yard_cell from,
                                yard_cell to)
{
    if (!yard_cell_set_begin(&searcher->walk_end, nav) ||
        !yard_cell_set_add(&searcher->walk_end, to))
        return YARD_ERR_NOMEM;
    const yard_quest quest = {from,     &searcher->walk_end, false, INT64_MAX,
                              SIZE_MAX, searcher->stop};
    yard_status status = find_backwards(nav, searcher, &quest);
    yard_trail_add_reversed(&searcher->trail, &searcher->spare);
    return status;
}
