#include "maps/search/exact.h"

#include "maps/search/straighten.h"

yard_status yard_exact_trail(const yard_view *view, yard_searcher *searcher, yard_cell from,
                             int64_t budget, size_t max_expansions)
{
    const yard_quest quest = {from, &searcher->goals, true, budget, max_expansions, searcher->stop};
    yard_status status = yard_astar_find(&searcher->astar, view, &quest, &searcher->spare);
    if (status != YARD_OK)
        return status;
    yard_trail_clear(&searcher->trail);
    yard_trail_add_reversed(&searcher->trail, &searcher->spare);
    /* Of the shortest paths, prefer one with few turns. */
    yard_straighten(view, from, &searcher->trail, &searcher->spare);
    return searcher->trail.out_of_memory ? YARD_ERR_NOMEM : YARD_OK;
}

yard_status yard_exact_add_walk(const yard_view *view, yard_searcher *searcher, yard_cell from,
                                yard_cell to)
{
    if (!yard_cell_set_begin(&searcher->walk_end, view) ||
        !yard_cell_set_add(&searcher->walk_end, to))
        return YARD_ERR_NOMEM;
    const yard_quest quest = {from,     &searcher->walk_end, false, INT64_MAX,
                              SIZE_MAX, searcher->stop};
    yard_status status = yard_astar_find(&searcher->astar, view, &quest, &searcher->spare);
    yard_trail_add_reversed(&searcher->trail, &searcher->spare);
    return status;
}
