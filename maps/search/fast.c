#include "maps/search/fast.h"

#include "maps/hierarchy/borders.h"
#include "maps/hierarchy/unpack.h"
#include "maps/search/exact.h"
#include "maps/search/straighten.h"

/* A detour through a portal is a large part of a short path, so short paths are searched. */
enum {
    SHORT_PATH_STEPS = 96,
    SHORT_FOUR_MOVE_STEPS = 144, /* with no diagonals, the same trip has more steps */
    SHORT_PATH_EXPANSIONS = 8192,
    SHORT_COST_STEPS = 48, /* below this, a cost comes from the path and not from the tables */
    CLOSE_ENOUGH = 50,     /* a path within 1/50 of the least possible needs no search */
};

bool yard_fast_is_far(const yard_view *view, yard_cell from, yard_cell to, uint32_t distance)
{
    return distance != YARD_FAR &&
           distance > (uint32_t)SHORT_COST_STEPS * YARD_STRAIGHT_UNITS * view->regions->cheapest &&
           !yard_cell_equal(yard_tile_of(from), yard_tile_of(to));
}

static bool share_a_patch(const yard_view *view, yard_cell a, yard_cell b)
{
    const yard_ground *ground = yard_view_ground(view, yard_tile_of(a));
    return yard_cell_equal(yard_tile_of(a), yard_tile_of(b)) &&
           ground->patch[yard_spot_of(a)] == ground->patch[yard_spot_of(b)];
}

static void follow_tide(yard_searcher *searcher, yard_cell from, yard_cell to)
{
    yard_trail_clear(&searcher->spare);
    while (!yard_cell_equal(to, from)) {
        unsigned direction = yard_mark_direction(yard_tide_mark(&searcher->tide, to));
        yard_trail_add(&searcher->spare, direction, 1);
        to = yard_cell_moved(to, direction, 1);
    }
    yard_trail_add_reversed(&searcher->trail, &searcher->spare);
}

static yard_status add_walk(const yard_view *view, yard_searcher *searcher, yard_cell from,
                            yard_cell to)
{
    yard_plan *plan = &searcher->plan;
    if (!plan->is_direct && yard_view_is_even(view) && share_a_patch(view, from, to))
        return yard_exact_add_walk(view, searcher, from, to);
    if (!plan->is_direct && !yard_plan_meet(plan, view, &searcher->tide, from, to))
        return YARD_ERR_NOMEM;
    if (plan->follows_tide) {
        follow_tide(searcher, from, to);
        return YARD_OK;
    }
    yard_unpack(&plan->start.climb, &plan->end_climb, plan->meeting, &searcher->trail,
                &searcher->spare);
    return YARD_OK;
}

static yard_status walk_plan(const yard_view *view, yard_searcher *searcher, yard_cell at)
{
    const yard_plan *plan = &searcher->plan;
    yard_trail_clear(&searcher->trail);
    for (size_t i = plan->hops.count; i-- > 0;) {
        const yard_hop *hop = &view->hops.items[plan->hops.items[i]];
        yard_status status = add_walk(view, searcher, at, hop->from);
        if (status != YARD_OK)
            return status;
        yard_trail_add(&searcher->trail, YARD_HOP, (int32_t)plan->hops.items[i]);
        at = hop->to;
    }
    return add_walk(view, searcher, at, plan->end);
}

/* Straightening can take a path through one goal on its way to another. */
static void end_at_first_goal(const yard_view *view, const yard_cell_set *goals, yard_cell at,
                              yard_trail *trail)
{
    for (size_t i = 0; i < trail->runs.count; i++) {
        yard_run *run = &trail->runs.items[i];
        yard_cell end = yard_run_end(view, at, *run);
        bool is_near = !yard_rect_empty(
            yard_rect_overlap(goals->box, yard_rect_around(yard_rect_of(at), yard_rect_of(end))));
        for (int32_t steps = 0; is_near && steps < yard_run_steps(*run); steps++) {
            if (yard_cell_set_holds(
                    goals, steps ? yard_grid_moved(view->grid, at, run->direction, steps) : at)) {
                run->length = steps;
                trail->runs.count = i + (steps > 0);
                return;
            }
        }
        at = end;
    }
}

static bool is_short(const yard_view *view, yard_cell from, const yard_trail *trail)
{
    int64_t steps = 0;
    yard_cell end = from;
    for (size_t i = 0; i < trail->runs.count; i++) {
        steps += yard_run_steps(trail->runs.items[i]);
        end = yard_run_end(view, end, trail->runs.items[i]);
    }
    return steps <= (yard_has_four_moves(view) ? SHORT_FOUR_MOVE_STEPS : SHORT_PATH_STEPS) ||
           share_a_patch(view, from, end);
}

yard_status yard_fast_trail(const yard_view *view, yard_searcher *searcher, yard_cell from)
{
    /* The cells are shut inside one tile, or their distance is too great for the tables. */
    if (searcher->plan.distance == YARD_FAR)
        return yard_exact_trail(view, searcher, from, INT64_MAX, SIZE_MAX);

    yard_trail *trail = &searcher->trail;
    yard_status status = walk_plan(view, searcher, from);
    if (status != YARD_OK)
        return status;
    yard_straighten_unpacked(view, from, trail, &searcher->spare);
    if (trail->out_of_memory)
        return YARD_ERR_NOMEM;
    if (!yard_cell_set_has_one(&searcher->goals))
        end_at_first_goal(view, &searcher->goals, from, trail);

    /* On uneven ground the plan has searched the short walks already. */
    if (!yard_view_is_even(view) || !is_short(view, from, trail))
        return YARD_OK;
    int64_t price = yard_trail_add_up(view, from, trail).price;
    int64_t floor = view->transit ? 0 : yard_price_floor(view, from, searcher->goals.box);
    if (price - floor <= floor / CLOSE_ENOUGH)
        return YARD_OK;
    status = yard_exact_trail(view, searcher, from, price, SHORT_PATH_EXPANSIONS);
    return status == YARD_ERR_TOO_LARGE ? YARD_OK : status;
}
