/* The goals of one tile share an upward search, which runs only if they could be nearer than the
 * best so far. Until the end, the plan's distance includes its goal's bias. */
#include "maps/hierarchy/plan.h"

#include <stdlib.h>

#include "maps/hierarchy/unpack.h"

enum { KEPT_UPWARD_SEARCHES = 64, GROUP_NS = 30, TRACED_EDGE_NS = 500 };

typedef struct {
    yard_plan *plan;
    const yard_nav_grid *nav;
    const yard_hierarchy *hierarchy;
    yard_link_graph *link_graph;
    const yard_cell_set *goals;
    size_t upward_count;
    uint32_t last_link_edge; /* of the best so far */
} planner;

static void drop_searches(yard_plan *plan, size_t kept)
{
    while (plan->group_searches.count > kept)
        free(plan->group_searches.items[--plan->group_searches.count].storage.items);
}

void yard_plan_clear(yard_plan *plan)
{
    drop_searches(plan, 0);
    yard_endpoint_clear(&plan->start);
    yard_sweeping_clear(&plan->sweeping);
    free(plan->spare.runs.items);
    free(plan->last_walk.runs.items);
    free(plan->link_edges.items);
    free(plan->end_upward.storage.items);
    yard_link_search_clear(&plan->link_search);
    free(plan->group_searches.items);
    free(plan->upward_of_group.items);
    *plan = (yard_plan){0};
}

bool yard_plan_meet(yard_plan *plan, const yard_hierarchy *hierarchy, yard_cell from, yard_cell to,
                    yard_stop stop)
{
    plan->start.cell = from;
    yard_distance_query query = {
        .hierarchy = hierarchy, .sweeping = &plan->sweeping, .from = &plan->start, .stop = stop};
    const bool searches_first = yard_walk_always_needs_search(hierarchy->grid, from, to);
    uint32_t distance =
        searches_first ? yard_distance_query_refine(&query, to, YARD_FAR) : YARD_FAR;
    /* The tables cannot beat a search that its block did not limit, but by their own links. */
    if (distance != YARD_FAR && !plan->sweeping.has_met_edge &&
        hierarchy->links.included_count == 0) {
        plan->meeting.distance = distance;
        plan->follows_sweeping = true;
        return true;
    }
    if (!yard_upward_start(&plan->start.upward, hierarchy, from) ||
        !yard_upward_start(&plan->end_upward, hierarchy, to))
        return false;
    plan->meeting = yard_upward_meet(&plan->start.upward, &plan->end_upward, hierarchy->kernels);
    distance = searches_first ? yard_lesser(distance, plan->meeting.distance)
                              : yard_distance_query_refine(&query, to, plan->meeting.distance);
    plan->follows_sweeping = distance < plan->meeting.distance;
    plan->meeting.distance = distance;
    return !query.has_failed;
}

/* NULL if memory ran out. */
static const yard_upward_search *upward_of(planner *work, size_t group, const yard_cell *cells,
                                           const uint32_t *starts, int count)
{
    yard_plan *plan = work->plan;
    uint32_t *place = &plan->upward_of_group.items[group];
    if (*place)
        return &plan->group_searches.items[*place - 1];
    if (!YARD_EXTEND(plan->group_searches, work->upward_count + 1))
        return NULL;
    yard_upward_search *upward = &plan->group_searches.items[work->upward_count++];
    *place = (uint32_t)work->upward_count;
    if (!yard_upward_start_from_all(upward, work->hierarchy, cells, starts, count))
        return NULL;
    yard_upward_to(upward, work->hierarchy->kernels, 0);
    return upward;
}

static bool offer(planner *work, uint32_t edge, uint64_t distance)
{
    if (distance >= work->plan->distance.units)
        return false;
    work->plan->distance.units = (uint32_t)distance;
    work->plan->has_last_walk = false;
    work->last_link_edge = edge;
    return true;
}

static uint32_t units_of(yard_fixed_cost bias)
{
    return yard_fixed_to_units_up(bias, YARD_STRAIGHT_UNITS);
}

/* No way from a cell to a goal of the group is shorter. */
static uint64_t floor_of(const planner *work, yard_cell from, const yard_cell_group *group)
{
    uint64_t walk = yard_floor_distance(work->nav, from, group->box);
    return yard_short_links_floor(&work->hierarchy->links, walk) + units_of(group->min_bias);
}

/* Offers the nearest goal of one tile. `query` measures from the start, or from the exit of `edge`,
 * which is `so_far` from the start. False if it was stopped or memory ran out. */
static bool try_group(planner *work, yard_distance_query *query, uint32_t edge, uint32_t so_far,
                      size_t number)
{
    const yard_nav_grid *nav = work->nav;
    const yard_endpoint *from = query->from;
    const yard_cell_group *group = &work->goals->groups.items[number];
    if (so_far + floor_of(work, from->cell, group) >= work->plan->distance.units)
        return true;
    yard_cell cells[YARD_TILE_CELLS];
    int count = yard_cell_group_list(group, cells);
    uint32_t starts[YARD_TILE_CELLS];
    for (int i = 0; i < count; i++)
        starts[i] = yard_goal_distance(nav, work->goals, cells[i], YARD_STRAIGHT_UNITS);
    bool is_inside =
        yard_nav_is_even(nav) && yard_cell_equal(group->tile, yard_tile_of(from->cell));
    for (int i = 0; is_inside && i < count; i++)
        if (offer(work, edge,
                  (uint64_t)so_far + yard_distance_query_inside(query, cells[i]) + starts[i] -
                      yard_entry_units(nav, cells[i])))
            work->plan->end = cells[i];
    bool is_new = !work->plan->upward_of_group.items[number];
    if (!yard_distance_query_meter(query) ||
        !yard_meter(query->stop,
                    (size_t)count * GROUP_NS + is_new * yard_endpoint_ns(work->hierarchy)))
        return false;
    const yard_upward_search *upward = upward_of(work, number, cells, starts, count);
    if (!upward)
        return false;
    yard_meeting meeting = yard_upward_meet_whole(&from->upward, upward, work->hierarchy->kernels);
    if (yard_cell_set_has_one(work->goals)) {
        /* As a matrix measures it. The goal's search counts what it starts at. */
        uint32_t walk = meeting.distance == YARD_FAR ? YARD_FAR : meeting.distance - starts[0];
        if (from->component == yard_hierarchy_component(work->hierarchy, cells[0]))
            walk = yard_distance_query_refine(query, cells[0], walk);
        offer(work, edge,
              (uint64_t)so_far + yard_walk_charged(nav, walk, from->cell, cells[0]) +
                  units_of(yard_cell_set_bias(work->goals, cells[0])));
        work->plan->end = cells[0];
        return !query->has_failed;
    }
    if (meeting.distance != YARD_FAR &&
        offer(work, edge,
              (uint64_t)so_far + meeting.distance - yard_entry_units(nav, from->cell))) {
        uint32_t portal = yard_unpack_last_portal(&from->upward, upward, meeting);
        const yard_leaf *leaf = (const yard_leaf *)upward->clusters[upward->leaf_level];
        for (int i = count; i-- > 0;)
            if (yard_upward_portal_to_goal(leaf, portal, cells[i], starts[i]) ==
                upward->rows[upward->leaf_level][portal])
                work->plan->end = cells[i];
    }
    return !query->has_failed;
}

/* One search serves all the goals that are near. */
static bool try_near_goals(planner *work, const yard_distance_query *query, uint32_t edge,
                           uint32_t so_far)
{
    const yard_nav_grid *nav = work->nav;
    yard_sweeping *sweeping = query->sweeping;
    yard_cell at = query->from->cell;
    if (!yard_hierarchy_begin_sweep(work->hierarchy, sweeping, yard_near_block(nav, at)) ||
        !yard_sweeping_add_goals(sweeping, work->goals, query->stop))
        return false;
    uint32_t uncharged = yard_entry_units(nav, at);
    sweeping->target =
        (yard_sweeping_target){at, work->plan->distance.units - so_far + uncharged, true, SIZE_MAX};
    if (yard_sweeping_run(sweeping, false, query->stop) >= YARD_STOPPED)
        return false;
    uint32_t distance = yard_label_distance(yard_sweeping_label(sweeping, at));
    if (distance == YARD_FAR || !offer(work, edge, (uint64_t)so_far + distance - uncharged))
        return true;
    yard_run_path *walk = &work->plan->last_walk;
    yard_run_path_clear(walk);
    while (!yard_sweeping_ends_at(sweeping, work->goals, at)) {
        unsigned direction = yard_label_direction(yard_sweeping_label(sweeping, at));
        yard_run_path_add(walk, direction, 1);
        at = yard_nav_neighbour(nav, at, direction);
    }
    work->plan->end = at;
    work->plan->has_last_walk = true;
    return !walk->out_of_memory;
}

static uint64_t gap_from_above(const yard_nav_grid *nav, yard_cell from, const yard_cell_group *to)
{
    return (uint64_t)yard_gap_to_box(nav->layout, from, yard_rect_from_above(nav->floors, to->box));
}

static bool try_groups(planner *work, yard_distance_query *query, uint32_t edge, uint32_t so_far)
{
    const yard_cell_group *groups = work->goals->groups.items;
    size_t count = work->goals->groups.count;
    if (!yard_meter(query->stop, count * GROUP_NS))
        return false;
    size_t nearest = 0;
    const yard_cell above = yard_cell_on_floor(work->nav->floors, query->from->cell, 0);
    for (size_t i = 1; i < count; i++)
        if (gap_from_above(work->nav, above, &groups[i]) <
            gap_from_above(work->nav, above, &groups[nearest]))
            nearest = i;
    for (size_t i = 0; yard_cell_set_is_biased(work->goals) && i < count; i++)
        if (floor_of(work, query->from->cell, &groups[i]) <
            floor_of(work, query->from->cell, &groups[nearest]))
            nearest = i;
    for (size_t i = 0; i < count; i++)
        if (!try_group(work, query, edge, so_far, (nearest + i) % count))
            return false;
    yard_cell from = query->from->cell;
    for (size_t i = 0; i < count && !yard_cell_set_has_one(work->goals); i++)
        if (yard_is_near(work->nav, from, groups[i].box) &&
            so_far + floor_of(work, from, &groups[i]) < work->plan->distance.units)
            return try_near_goals(work, query, edge, so_far);
    return true;
}

static bool try_links(planner *work, yard_distance_query *from_start)
{
    yard_plan *plan = work->plan;
    yard_link_search *search = &plan->link_search;
    if (!yard_link_search_begin(search, work->link_graph, from_start->sweeping, from_start->stop,
                                from_start))
        return false;
    for (size_t i = 0; i < work->goals->groups.count; i++)
        yard_link_search_want(search, work->goals->groups.items[i].tile);
    for (uint32_t edge;
         (edge = yard_link_search_next(search, plan->distance.units)) != YARD_NO_LINK_EDGE;) {
        uint32_t exit = yard_link_search_far_end(search, edge);
        yard_distance_query query = {
            .hierarchy = work->hierarchy,
            .sweeping = from_start->sweeping,
            .from = yard_link_graph_endpoint(work->link_graph, exit, search->stop),
            .stop = from_start->stop};
        if (!query.from || !try_groups(work, &query, edge, search->after[exit]))
            return false;
    }
    if (search->status != YARD_OK)
        return false;
    for (uint32_t edge = work->last_link_edge; edge != YARD_NO_LINK_EDGE;
         edge = yard_link_search_previous(search, edge))
        if (!YARD_PUSH(plan->link_edges, edge) || !yard_meter(search->stop, TRACED_EDGE_NS))
            return false;
    return true;
}

bool yard_plan_make(yard_plan *plan, const yard_hierarchy *hierarchy, yard_link_graph *graph,
                    yard_cell from, const yard_cell_set *goals, yard_stop stop)
{
    plan->link_edges.count = plan->upward_of_group.count = 0;
    plan->distance.units = YARD_FAR;
    plan->has_last_walk = false;
    plan->is_direct = yard_cell_set_has_one(goals) && !graph;
    if (!yard_hierarchy_has_tables(hierarchy))
        return true;
    if (plan->is_direct) {
        plan->end = (yard_cell){goals->box.x, goals->box.y};
        if (!yard_plan_meet(plan, hierarchy, from, plan->end, stop))
            return false;
        plan->distance.units =
            yard_walk_charged(hierarchy->grid, plan->meeting.distance, from, plan->end);
        return true;
    }
    planner work = {plan, hierarchy->grid, hierarchy, graph, goals, 0, YARD_NO_LINK_EDGE};
    yard_distance_query query = {
        .hierarchy = hierarchy, .sweeping = &plan->sweeping, .from = &plan->start, .stop = stop};
    bool ok = YARD_EXTEND(plan->upward_of_group, goals->groups.count) &&
              yard_endpoint_set(&plan->start, hierarchy, from) &&
              try_groups(&work, &query, YARD_NO_LINK_EDGE, 0) &&
              (!graph || try_links(&work, &query));
    if (ok && plan->distance.units != YARD_FAR)
        plan->distance.units -= units_of(yard_cell_set_bias(goals, plan->end));
    drop_searches(plan, KEPT_UPWARD_SEARCHES);
    return ok;
}
