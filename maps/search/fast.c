#include "maps/search/fast.h"

#include "maps/hierarchy/unpack.h"
#include "maps/search/price.h"
#include "maps/search/straighten.h"

/* A detour through a portal is a large part of a short path, so short paths are searched. */
enum {
    SHORT_PATH_STEPS = 96,
    SHORT_PATH_EXPANSIONS = 8192,
    SHORT_COST_STEPS = 48, /* below this, a cost comes from the path and not from the tables */
    CLOSE_ENOUGH = 50,     /* a path within 1/50 of the least possible needs no search */
};

yard_status yard_exact_trail(const yard_view *view, yard_searcher *searcher, yard_cell from,
                             yard_cell to, size_t max_expansions)
{
    yard_status status = yard_astar_find(&searcher->astar, view, from, to, max_expansions,
                                         searcher->stop, &searcher->spare);
    if (status != YARD_OK)
        return status;
    yard_trail_clear(&searcher->trail);
    yard_trail_add_reversed(&searcher->trail, &searcher->spare);
    /* Of the shortest paths, prefer one with few turns. */
    yard_straighten(view, from, &searcher->trail, &searcher->spare);
    return searcher->trail.out_of_memory ? YARD_ERR_NOMEM : YARD_OK;
}

yard_status yard_fast_trail(const yard_view *view, yard_searcher *searcher,
                            const yard_fast_query *query)
{
    /* The cells are shut inside one tile, or their distance is too great for the tables. */
    if (query->meeting.distance == YARD_FAR)
        return yard_exact_trail(view, searcher, query->from, query->to, SIZE_MAX);

    yard_trail *trail = &searcher->trail;
    yard_unpack(query->from_climb, query->to_climb, query->meeting, trail, &searcher->spare);
    yard_straighten(view, query->from, trail, &searcher->spare);
    if (trail->out_of_memory)
        return YARD_ERR_NOMEM;

    yard_trail_total total = yard_trail_add_up(view, query->from, trail);
    int64_t floor = yard_price_floor(view, query->from, query->to);
    if (total.steps > SHORT_PATH_STEPS || total.price - floor <= floor / CLOSE_ENOUGH)
        return YARD_OK;
    yard_status status =
        yard_exact_trail(view, searcher, query->from, query->to, SHORT_PATH_EXPANSIONS);
    return status == YARD_ERR_TOO_LARGE ? YARD_OK : status;
}

yard_status yard_fast_cost(const yard_view *view, yard_searcher *searcher,
                           const yard_fast_query *query, double *cost)
{
    uint32_t distance = query->meeting.distance;
    uint32_t short_distance = SHORT_COST_STEPS * YARD_STRAIGHT_UNITS * view->regions->cheapest;
    bool same_tile = yard_cell_equal(yard_tile_of(query->from), yard_tile_of(query->to));
    if (distance != YARD_FAR && distance > short_distance && !same_tile) {
        *cost = (double)distance / YARD_STRAIGHT_UNITS;
        return YARD_OK;
    }
    yard_status status = yard_fast_trail(view, searcher, query);
    if (status == YARD_OK)
        *cost = yard_price_as_cost(yard_trail_add_up(view, query->from, &searcher->trail).price);
    return status;
}
