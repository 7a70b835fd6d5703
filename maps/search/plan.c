/* The goals of one tile climb the tree together, and only if they could better the best so far. */
#include "maps/search/plan.h"

#include <stdlib.h>

#include "maps/hierarchy/unpack.h"

enum { KEPT_CLIMBS = 64 };

typedef struct {
    yard_plan *plan;
    const yard_view *view;
    const yard_cell_set *goals;
    size_t climb_count;
    uint32_t last_hop; /* of the best so far */
} planner;

static void drop_climbs(yard_plan *plan, size_t kept)
{
    while (plan->group_climbs.count > kept)
        free(plan->group_climbs.items[--plan->group_climbs.count].storage.items);
}

void yard_plan_clear(yard_plan *plan)
{
    drop_climbs(plan, 0);
    yard_station_clear(&plan->start);
    free(plan->hops.items);
    free(plan->end_climb.storage.items);
    free(plan->relay.storage.items);
    free(plan->group_climbs.items);
    free(plan->climb_of_group.items);
    *plan = (yard_plan){0};
}

bool yard_plan_meet(yard_plan *plan, const yard_view *view, yard_tide *tide, yard_cell from,
                    yard_cell to)
{
    if (!yard_climb_start(&plan->start.climb, view, from) ||
        !yard_climb_start(&plan->end_climb, view, to))
        return false;
    plan->meeting = yard_climb_meet(&plan->start.climb, &plan->end_climb, view->kernels);
    plan->start.cell = from;
    yard_ruler ruler = {.view = view, .tide = tide, .from = &plan->start};
    uint32_t distance = yard_ruler_refine(&ruler, to, plan->meeting.distance);
    plan->follows_tide = distance < plan->meeting.distance;
    plan->meeting.distance = distance;
    return !ruler.out_of_memory;
}

/* NULL if memory ran out. */
static const yard_climb *climb_of(planner *work, size_t group, const yard_cell *cells, int count)
{
    yard_plan *plan = work->plan;
    uint32_t *place = &plan->climb_of_group.items[group];
    if (*place)
        return &plan->group_climbs.items[*place - 1];
    if (!YARD_EXTEND(plan->group_climbs, work->climb_count + 1))
        return NULL;
    yard_climb *climb = &plan->group_climbs.items[work->climb_count++];
    *place = (uint32_t)work->climb_count;
    if (!yard_climb_start_from_all(climb, work->view, cells, count))
        return NULL;
    yard_climb_to(climb, work->view->kernels, 0);
    return climb;
}

static bool offer(planner *work, uint32_t hop, uint64_t distance)
{
    if (distance >= work->plan->distance)
        return false;
    work->plan->distance = (uint32_t)distance;
    work->last_hop = hop;
    return true;
}

/* The ruler is at the exit of `hop`, which is `so_far` from the start. */
static bool try_group(planner *work, yard_ruler *ruler, uint32_t hop, uint32_t so_far,
                      size_t number)
{
    const yard_view *view = work->view;
    const yard_station *from = ruler->from;
    const yard_cell_group *group = &work->goals->groups.items[number];
    if (so_far + yard_floor_distance(view, from->cell, group->box) >= work->plan->distance)
        return true;
    yard_cell cells[YARD_TILE_CELLS];
    int count = yard_cell_group_list(group, cells);
    bool is_inside =
        yard_view_is_even(view) && yard_cell_equal(group->tile, yard_tile_of(from->cell));
    for (int i = 0; is_inside && i < count; i++)
        if (offer(work, hop, (uint64_t)so_far + yard_ruler_inside(ruler, cells[i])))
            work->plan->end = cells[i];
    const yard_climb *climb = climb_of(work, number, cells, count);
    if (!climb)
        return false;
    yard_meeting meeting = yard_climb_meet_whole(&from->climb, climb, view->kernels);
    if (yard_cell_set_has_one(work->goals)) {
        /* As a matrix measures it. The goal's climb counts its entry units. */
        uint32_t walk = meeting.distance == YARD_FAR
                            ? YARD_FAR
                            : meeting.distance - yard_entry_units(view, cells[0]);
        if (from->island == yard_view_island(view, cells[0]))
            walk = yard_ruler_refine(ruler, cells[0], walk);
        offer(work, hop, (uint64_t)so_far + yard_walk_charged(view, walk, from->cell, cells[0]));
        work->plan->end = cells[0];
        return !ruler->out_of_memory;
    }
    if (meeting.distance != YARD_FAR &&
        offer(work, hop,
              (uint64_t)so_far + meeting.distance - yard_entry_units(view, from->cell))) {
        uint32_t portal = yard_unpack_last_portal(&from->climb, climb, meeting);
        const yard_leaf *leaf = (const yard_leaf *)climb->clusters[climb->leaf_level];
        for (int i = count; i-- > 0;)
            if (yard_climb_portal_to_goal(view, leaf, portal, cells[i]) ==
                climb->rows[climb->leaf_level][portal])
                work->plan->end = cells[i];
    }
    return !ruler->out_of_memory;
}

/* One search serves all the goals that are near. */
static bool try_near_goals(planner *work, const yard_ruler *ruler, uint32_t hop, uint32_t so_far)
{
    const yard_view *view = work->view;
    yard_tide *tide = ruler->tide;
    yard_cell at = ruler->from->cell;
    if (!yard_tide_begin(tide, view, yard_near_block(view, at),
                         yard_table_units(yard_view_is_hex(view))) ||
        !yard_tide_add_goals(tide, work->goals))
        return false;
    uint32_t uncharged = yard_entry_units(view, at);
    tide->aim = (yard_tide_aim){at, work->plan->distance - so_far + uncharged, true, SIZE_MAX};
    if (yard_tide_run(tide, false, (yard_stop){0}) == YARD_ERR_NOMEM)
        return false;
    uint32_t distance = yard_mark_distance(yard_tide_mark(tide, at));
    if (distance == YARD_FAR || !offer(work, hop, (uint64_t)so_far + distance - uncharged))
        return true;
    while (!yard_cell_set_holds(work->goals, at))
        at = yard_cell_moved(at, yard_mark_direction(yard_tide_mark(tide, at)), 1);
    work->plan->end = at;
    return true;
}

static bool try_groups(planner *work, yard_ruler *ruler, uint32_t hop, uint32_t so_far)
{
    const yard_cell_group *groups = work->goals->groups.items;
    size_t count = work->goals->groups.count;
    size_t nearest = 0;
    for (size_t i = 1; i < count; i++)
        if (yard_gap_to_box(work->view->grid, ruler->from->cell, groups[i].box) <
            yard_gap_to_box(work->view->grid, ruler->from->cell, groups[nearest].box))
            nearest = i;
    for (size_t i = 0; i < count; i++)
        if (!try_group(work, ruler, hop, so_far, (nearest + i) % count))
            return false;
    yard_cell from = ruler->from->cell;
    for (size_t i = 0; i < count && !yard_cell_set_has_one(work->goals); i++)
        if (yard_is_near(work->view, from, groups[i].box) &&
            so_far + yard_floor_distance(work->view, from, groups[i].box) < work->plan->distance)
            return try_near_goals(work, ruler, hop, so_far);
    return true;
}

static bool try_links(planner *work, yard_ruler *from_start)
{
    yard_plan *plan = work->plan;
    const yard_view *view = work->view;
    yard_relay *relay = &plan->relay;
    if (!yard_relay_begin(relay, from_start))
        return false;
    for (uint32_t hop;
         (hop = yard_relay_next(relay, view, from_start->tide, plan->distance)) != YARD_NO_HOP;) {
        yard_ruler ruler = {
            .view = view, .tide = from_start->tide, .from = view->transit->exits[hop]};
        if (!try_groups(work, &ruler, hop, relay->to_exit[hop]))
            return false;
    }
    for (uint32_t hop = work->last_hop; hop != YARD_NO_HOP;
         hop = yard_relay_previous(relay, view, hop))
        if (!YARD_PUSH(plan->hops, hop))
            return false;
    return !relay->out_of_memory;
}

bool yard_plan_make(yard_plan *plan, const yard_view *view, yard_tide *tide, yard_cell from,
                    const yard_cell_set *goals)
{
    plan->hops.count = plan->climb_of_group.count = 0;
    plan->distance = YARD_FAR;
    plan->is_direct = yard_cell_set_has_one(goals) && !view->transit;
    if (plan->is_direct) {
        plan->end = (yard_cell){goals->box.x, goals->box.y};
        if (!yard_plan_meet(plan, view, tide, from, plan->end))
            return false;
        plan->distance = yard_walk_charged(view, plan->meeting.distance, from, plan->end);
        return true;
    }
    planner work = {plan, view, goals, 0, YARD_NO_HOP};
    yard_ruler ruler = {.view = view, .tide = tide, .from = &plan->start};
    bool ok = YARD_EXTEND(plan->climb_of_group, goals->groups.count) &&
              yard_station_set(&plan->start, view, from) &&
              try_groups(&work, &ruler, YARD_NO_HOP, 0) &&
              (!view->transit || try_links(&work, &ruler));
    drop_climbs(plan, KEPT_CLIMBS);
    return ok;
}
