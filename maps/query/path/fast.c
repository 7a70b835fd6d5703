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
    CLOSE_ENOUGH = 50,     /* a path within 1/50 of the lower bound needs no search */
};

/* Unpacking takes time for each tile that a path crosses, and JPS+ for each corner that it meets.
 * In a small world both are quick. */
enum { MAX_SMALL_TILES = 64, SPARSE_CLUTTER_PER_TILE = 2, MAX_SPARSE_CLUTTER = 1200 };

bool yard_fast_prefers_jumps(const yard_hierarchy *hierarchy, const yard_cell_set *goals)
{
    const yard_nav_grid *nav = hierarchy->grid;
    const size_t tiles = yard_nav_tile_count(nav);
    const size_t clutter = hierarchy->root->clutter;
    return clutter <= MAX_SPARSE_CLUTTER && clutter <= SPARSE_CLUTTER_PER_TILE * tiles &&
           tiles > MAX_SMALL_TILES && nav->floors.count == 1 && nav->link_edges.count == 0 &&
           yard_jump_table_suits(nav) && yard_cell_set_has_one(goals);
}

static uint32_t short_path_steps(const yard_nav_grid *nav)
{
    return yard_has_four_moves(nav) ? SHORT_FOUR_MOVE_STEPS : SHORT_PATH_STEPS;
}

bool yard_fast_is_far(const yard_hierarchy *hierarchy, yard_cell from, yard_cell to,
                      yard_table_distance distance)
{
    uint32_t step = (uint32_t)yard_max(hierarchy->grid->component_tree->cheapest,
                                       (int32_t)hierarchy->links.highest_cost);
    /* Stairs turn back over the same borders, so a short trip may pass many portals. */
    const uint32_t steps =
        yard_nav_has_ramps(hierarchy->grid) ? short_path_steps(hierarchy->grid) : SHORT_COST_STEPS;
    return distance.units != YARD_FAR && distance.units > steps * YARD_STRAIGHT_UNITS * step &&
           !yard_cell_equal(yard_tile_of(from), yard_tile_of(to));
}

static bool meet_in_one_tile(const yard_nav_grid *nav, yard_cell a, yard_cell b)
{
    const yard_nav_tile *tile = yard_nav_tile_at(nav, yard_tile_of(a));
    return yard_cell_equal(yard_tile_of(a), yard_tile_of(b)) &&
           tile->local_component[yard_cell_index_of(a)] ==
               tile->local_component[yard_cell_index_of(b)];
}

/* Adds one stretch of the plan that has none of the link graph's edges in it. */
static yard_status add_walk(yard_plan *plan, yard_exact_search *exact, const yard_nav_data *data,
                            yard_cell from, yard_cell to, yard_stop stop, yard_run_path *runs)
{
    const yard_exact_input input = yard_exact_input_of(data);
    bool has_links = data->hierarchy->links.included_count > 0;
    bool is_inside = yard_nav_is_even(data->grid) && meet_in_one_tile(data->grid, from, to);
    if (is_inside && !plan->is_direct && !has_links)
        return yard_exact_add_walk(exact, &input, from, to, stop, runs);
    if (!plan->is_direct && (!yard_meter(stop, 2 * yard_endpoint_ns(data->hierarchy)) ||
                             !yard_plan_meet(plan, data->hierarchy, from, to, stop)))
        return yard_failure(stop);
    if (is_inside && has_links) {
        yard_distance_query query = {data->hierarchy, &plan->sweeping, &plan->start, .stop = stop};
        uint32_t walk = yard_distance_query_inside(&query, to);
        if (query.has_failed)
            return yard_failure(stop);
        if (walk <= plan->meeting.distance)
            return yard_exact_add_walk(exact, &input, from, to, stop, runs);
    }
    if (!plan->follows_sweeping)
        return yard_unpack(&plan->start.upward, &plan->end_upward, plan->meeting, runs,
                           &plan->spare, stop)
                   ? YARD_OK
                   : YARD_STOPPED;
    yard_run_path_clear(&plan->spare);
    while (!yard_cell_equal(to, from)) {
        unsigned direction = yard_label_direction(yard_sweeping_label(&plan->sweeping, to));
        yard_run_path_add(&plan->spare, direction, 1);
        to = yard_nav_neighbour(data->grid, to, direction);
    }
    yard_run_path_add_reversed(runs, &plan->spare);
    return YARD_OK;
}

/* Straightening can take a path through one goal on its way to another, whose bias is `max`.
 * Returns where it ends. */
static yard_cell end_at_first_goal(const yard_nav_grid *nav, const yard_cell_set *goals,
                                   yard_fixed_cost max, yard_cell at, yard_run_path *runs)
{
    for (size_t i = 0; i < runs->runs.count; i++) {
        yard_run *run = &runs->runs.items[i];
        yard_cell end = yard_run_end(nav, at, *run);
        bool is_near = yard_nav_has_ramps(nav) ||
                       !yard_rect_empty(yard_rect_overlap(
                           goals->box, yard_rect_around(yard_rect_of(at), yard_rect_of(end))));
        yard_cell cell = at;
        for (int32_t steps = 0; is_near && steps < yard_run_steps(*run); steps++) {
            cell = steps ? yard_nav_moved(nav, cell, run->direction, 1) : at;
            if (yard_cell_set_holds(goals, cell) &&
                yard_cell_set_bias(goals, cell).fixed <= max.fixed) {
                run->length = steps;
                runs->runs.count = i + (steps > 0);
                return cell;
            }
        }
        at = end;
    }
    return at;
}

static bool is_short(const yard_nav_grid *nav, yard_cell from, yard_cell end,
                     const yard_run_path *runs)
{
    int64_t steps = 0;
    for (size_t i = 0; i < runs->runs.count; i++)
        steps += yard_run_steps(runs->runs.items[i]);
    return steps <= short_path_steps(nav) || meet_in_one_tile(nav, from, end);
}

static bool has_included_links_near(const yard_hierarchy *hierarchy, yard_cell from)
{
    const yard_nav_grid *nav = hierarchy->grid;
    if (hierarchy->links.included_count == 0)
        return false;
    yard_block block = yard_near_block(nav, from);
    for (int32_t floor = 0; floor < nav->floors.count; floor++)
        for (yard_cell at = {0, block.y}; at.y < block.y + block.height; at.y++)
            for (at.x = block.x; at.x < block.x + block.width; at.x++) {
                size_t number = yard_nav_tile_number(nav, yard_nav_tile_raised(nav, at, floor));
                if (yard_short_links_in(&hierarchy->links, number).count > 0)
                    return true;
            }
    return false;
}

yard_status yard_fast_run_path(yard_plan *plan, yard_exact_search *exact, const yard_nav_data *data,
                               const yard_search_request *request, yard_run_path *runs)
{
    const yard_nav_grid *nav = data->grid;
    const yard_exact_input input = yard_exact_input_of(data);
    yard_cell from = request->from;
    yard_search_request search = {from, request->goals, true, {INT64_MAX}, SIZE_MAX, request->stop};
    /* The cells are shut inside one tile, their distance is too great for the tables, or there
     * are none. */
    if (plan->distance.units == YARD_FAR)
        return yard_exact_find(exact, &input, &search, runs);

    yard_run_path_clear(runs);
    yard_cell at = from;
    for (size_t i = plan->link_edges.count; i-- > 0;) {
        const yard_link_edge *edge = &nav->link_edges.items[plan->link_edges.items[i]];
        yard_status status = add_walk(plan, exact, data, at, edge->from, request->stop, runs);
        if (status != YARD_OK)
            return status;
        yard_run_path_add(runs, YARD_LINK_EDGE, (int32_t)plan->link_edges.items[i]);
        at = edge->to;
    }
    for (size_t i = 0; plan->has_last_walk && i < plan->last_walk.runs.count; i++)
        yard_run_path_add(runs, plan->last_walk.runs.items[i].direction,
                          plan->last_walk.runs.items[i].length);
    yard_status status = plan->has_last_walk
                             ? YARD_OK
                             : add_walk(plan, exact, data, at, plan->end, request->stop, runs);
    if (status != YARD_OK)
        return status;
    if (!yard_straighten_unpacked(nav, from, runs, &plan->spare, request->stop))
        return yard_failure(request->stop);
    const yard_cell end =
        yard_cell_set_has_one(request->goals)
            ? plan->end
            : end_at_first_goal(nav, request->goals, yard_cell_set_bias(request->goals, plan->end),
                                from, runs);

    /* On uneven ground the plan has searched the short walks already, but for those to and from the
     * hierarchy's own links. */
    if ((!yard_nav_is_even(nav) && !has_included_links_near(data->hierarchy, from)) ||
        !is_short(nav, from, end, runs))
        return YARD_OK;
    int64_t cost = yard_run_path_add_up(nav, from, runs).cost.fixed;
    int64_t floor =
        nav->link_edges.count ? 0 : yard_fixed_cost_floor(nav, from, request->goals->box).fixed;
    /* With a bias, a longer path may be the better. */
    if (!yard_cell_set_is_biased(request->goals)) {
        if (cost - floor <= floor / CLOSE_ENOUGH)
            return YARD_OK;
        search.budget.fixed = cost;
    }
    search.max_expansions = SHORT_PATH_EXPANSIONS;
    status = yard_exact_find(exact, &input, &search, runs);
    return status == YARD_GAVE_UP ? YARD_OK : status;
}
