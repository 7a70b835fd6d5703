#include "maps/query/path/fast.h"

#include "maps/hierarchy/borders.h"
#include "maps/hierarchy/unpack.h"
#include "maps/search/straighten.h"

/* A detour through a portal is a large part of a short path, so short paths are searched. */
enum {
    SHORT_PATH_STEPS = 96,
    SHORT_FOUR_MOVE_STEPS = 144, /* with no diagonals, the same trip has more steps */
    SHORT_PATH_EXPANSIONS = 8192,
    SHORT_COST_STEPS = 48, /* below this, a cost comes from the path and not from the tables */
    CLOSE_ENOUGH = 50,     /* a path within 1/50 of the least possible needs no search */
};

bool yard_fast_is_far(const yard_nav_grid *nav, yard_cell from, yard_cell to,
                      yard_table_distance distance)
{
    return distance.units != YARD_FAR &&
           distance.units >
               (uint32_t)SHORT_COST_STEPS * YARD_STRAIGHT_UNITS * nav->component_tree->cheapest &&
           !yard_cell_equal(yard_tile_of(from), yard_tile_of(to));
}

static bool share_a_local_component(const yard_nav_grid *nav, yard_cell a, yard_cell b)
{
    const yard_nav_tile *nav_tile = yard_nav_tile_at(nav, yard_tile_of(a));
    return yard_cell_equal(yard_tile_of(a), yard_tile_of(b)) &&
           nav_tile->local_component[yard_cell_index_of(a)] ==
               nav_tile->local_component[yard_cell_index_of(b)];
}

static void follow_sweeping(yard_plan *plan, yard_cell from, yard_cell to, yard_run_path *run_path)
{
    yard_run_path_clear(&plan->spare);
    while (!yard_cell_equal(to, from)) {
        unsigned direction = yard_label_direction(yard_sweeping_label(&plan->sweeping, to));
        yard_run_path_add(&plan->spare, direction, 1);
        to = yard_cell_moved(to, direction, 1);
    }
    yard_run_path_add_reversed(run_path, &plan->spare);
}

typedef struct {
    yard_plan *plan;
    yard_exact_search *exact;
    const yard_hierarchy *hierarchy;
    yard_exact_input input;
    yard_stop stop;
    yard_run_path *run_path;
} walker;

static yard_status add_walk(const walker *work, yard_cell from, yard_cell to)
{
    const yard_nav_grid *nav = work->input.grid;
    yard_plan *plan = work->plan;
    if (!plan->is_direct && yard_nav_is_even(nav) && share_a_local_component(nav, from, to))
        return yard_exact_add_walk(work->exact, &work->input, from, to, work->stop, work->run_path);
    if (!plan->is_direct && !yard_plan_meet(plan, work->hierarchy, from, to))
        return YARD_ERR_NOMEM;
    if (plan->follows_sweeping) {
        follow_sweeping(plan, from, to, work->run_path);
        return YARD_OK;
    }
    yard_unpack(&plan->start.upward, &plan->end_upward, plan->meeting, work->run_path,
                &plan->spare);
    return YARD_OK;
}

static yard_status walk_plan(const walker *work, yard_cell at)
{
    const yard_plan *plan = work->plan;
    yard_run_path_clear(work->run_path);
    for (size_t i = plan->link_edges.count; i-- > 0;) {
        const yard_link_edge *link_edge =
            &work->input.grid->link_edges.items[plan->link_edges.items[i]];
        yard_status status = add_walk(work, at, link_edge->from);
        if (status != YARD_OK)
            return status;
        yard_run_path_add(work->run_path, YARD_LINK_EDGE, (int32_t)plan->link_edges.items[i]);
        at = link_edge->to;
    }
    return add_walk(work, at, plan->end);
}

/* Straightening can take a path through one goal on its way to another. */
static void end_at_first_goal(const yard_nav_grid *nav, const yard_cell_set *goals, yard_cell at,
                              yard_run_path *run_path)
{
    for (size_t i = 0; i < run_path->runs.count; i++) {
        yard_run *run = &run_path->runs.items[i];
        yard_cell end = yard_run_end(nav, at, *run);
        bool is_near = !yard_rect_empty(
            yard_rect_overlap(goals->box, yard_rect_around(yard_rect_of(at), yard_rect_of(end))));
        for (int32_t steps = 0; is_near && steps < yard_run_steps(*run); steps++) {
            if (yard_cell_set_holds(
                    goals, steps ? yard_grid_moved(nav->layout, at, run->direction, steps) : at)) {
                run->length = steps;
                run_path->runs.count = i + (steps > 0);
                return;
            }
        }
        at = end;
    }
}

static bool is_short(const yard_nav_grid *nav, yard_cell from, const yard_run_path *run_path)
{
    int64_t steps = 0;
    yard_cell end = from;
    for (size_t i = 0; i < run_path->runs.count; i++) {
        steps += yard_run_steps(run_path->runs.items[i]);
        end = yard_run_end(nav, end, run_path->runs.items[i]);
    }
    return steps <= (yard_has_four_moves(nav) ? SHORT_FOUR_MOVE_STEPS : SHORT_PATH_STEPS) ||
           share_a_local_component(nav, from, end);
}

yard_status yard_fast_run_path(yard_plan *plan, yard_exact_search *exact, const yard_nav_data *data,
                               const yard_search_request *request, yard_run_path *run_path)
{
    const yard_nav_grid *nav = data->grid;
    const walker work = {plan,          exact,   data->hierarchy, yard_exact_input_of(data),
                         request->stop, run_path};
    yard_cell from = request->from;
    yard_search_request search = {from, request->goals, true, {INT64_MAX}, SIZE_MAX, request->stop};
    /* The cells are shut inside one tile, or their distance is too great for the tables. */
    if (plan->distance.units == YARD_FAR)
        return yard_exact_find(exact, &work.input, &search, run_path);

    yard_status status = walk_plan(&work, from);
    if (status != YARD_OK)
        return status;
    yard_straighten_unpacked(nav, from, run_path, &plan->spare);
    if (run_path->out_of_memory)
        return YARD_ERR_NOMEM;
    if (!yard_cell_set_has_one(request->goals))
        end_at_first_goal(nav, request->goals, from, run_path);

    /* On uneven ground the plan has searched the short walks already. */
    if (!yard_nav_is_even(nav) || !is_short(nav, from, run_path))
        return YARD_OK;
    int64_t fixed_cost = yard_run_path_add_up(nav, from, run_path).cost.fixed;
    int64_t floor =
        data->link_graph ? 0 : yard_fixed_cost_floor(nav, from, request->goals->box).fixed;
    if (fixed_cost - floor <= floor / CLOSE_ENOUGH)
        return YARD_OK;
    search.budget.fixed = fixed_cost;
    search.max_expansions = SHORT_PATH_EXPANSIONS;
    status = yard_exact_find(exact, &work.input, &search, run_path);
    return status == YARD_GAVE_UP ? YARD_OK : status;
}
