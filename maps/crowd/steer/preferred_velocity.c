#include "maps/crowd/steer/preferred_velocity.h"

#include <stdlib.h>

#include "maps/crowd/steer/avoid.h"
#include "maps/nav/line.h"
#include "maps/query/searcher.h"

/* An agent on a route heads for the furthest of its next cells that it can see. */
enum { CELLS_AHEAD = 8 };

/* An agent that cannot see its target. */
typedef struct {
    yard_absolute_cell goal;
    uint32_t agent;
} traveller;

typedef struct {
    const yard_nav_data *data; /* NULL on open ground */
    const yard_nav_grid *nav;  /* its grid */
    yard_searcher *searcher;
    const yard_steer_query *query;
    yard_walker *walkers;
    yard_steering *results;
    YARD_ARRAY(traveller) travellers;
} planner;

/* As fast as it can go without passing the point in this step. */
static void head_for(const planner *plan, yard_walker *walker, yard_point point)
{
    yard_point way = yard_point_minus(point, walker->position);
    walker->preferred_velocity =
        yard_no_longer_than(yard_point_times(way, 1 / plan->query->time_step), walker->max_speed);
}

/* The first from which its target can be reached, or else the first. There is at least one. */
static yard_cell choose_exit(const yard_nav_grid *nav, const yard_cell_list *exits,
                             const yard_agent *agent)
{
    for (size_t i = 0; agent->has_target && i < exits->count; i++)
        if (yard_nav_grid_reach(nav, yard_nav_absolute(nav, exits->items[i]),
                                yard_absolute_cell_under(agent->target)) == YARD_OK)
            return exits->items[i];
    return exits->items[0];
}

static yard_status escape(const planner *plan, size_t agent)
{
    const yard_nav_grid *nav = plan->nav;
    yard_walker *walker = &plan->walkers[agent];
    yard_escape *found = &plan->searcher->escape;
    plan->results[agent].status =
        yard_rect_holds(yard_nav_cells(nav), yard_cell_under(walker->position))
            ? YARD_START_BLOCKED
            : YARD_OUT_OF_BOUNDS;
    walker->avoids = false;
    if (!yard_escape_from_point(found, nav, walker->position))
        return YARD_ERR_NOMEM;
    if (found->exits.count > 0)
        head_for(plan, walker,
                 yard_centre_of(choose_exit(nav, &found->exits, &plan->query->agents[agent])));
    return YARD_OK;
}

/* A line over ground that is more expensive than either end is left to the field, which weighs the
 * costs.
 */
static bool sees(const yard_nav_grid *nav, yard_point from, yard_point to, uint32_t highest_cost)
{
    return !isinf(yard_line_measure(nav, from, to, highest_cost).cost);
}

static yard_status seek_target(planner *plan, size_t number)
{
    const yard_nav_grid *nav = plan->nav;
    const yard_agent *agent = &plan->query->agents[number];
    yard_walker *walker = &plan->walkers[number];
    yard_steering *result = &plan->results[number];
    yard_point way = yard_point_minus(agent->target, agent->position);
    result->has_arrived = yard_length(way) <= agent->within;
    if (result->has_arrived)
        return YARD_OK;
    if (!nav) {
        head_for(plan, walker, agent->target);
        return YARD_OK;
    }
    yard_absolute_cell goal = yard_absolute_cell_under(agent->target);
    result->status =
        yard_nav_grid_reach(nav, yard_nav_absolute(nav, yard_cell_under(walker->position)), goal);
    if (result->status != YARD_OK)
        return YARD_OK;
    yard_point target = {agent->target.x - nav->bounds.x, agent->target.y - nav->bounds.y};
    head_for(plan, walker, target);
    uint32_t highest_cost = yard_lesser(yard_nav_cost(nav, yard_cell_under(walker->position)),
                                        yard_nav_cost(nav, yard_nav_local(nav, goal)));
    return sees(nav, walker->position, target, highest_cost) ||
                   YARD_PUSH(plan->travellers, (traveller){goal, (uint32_t)number})
               ? YARD_OK
               : YARD_ERR_NOMEM;
}

static yard_status find_preferred_velocity(planner *plan, size_t number)
{
    const yard_agent *agent = &plan->query->agents[number];
    yard_walker *walker = &plan->walkers[number];
    if (plan->nav && !yard_is_clear_of_walls(plan->nav, walker->position))
        return escape(plan, number);
    if (agent->has_target)
        return seek_target(plan, number);
    walker->preferred_velocity = yard_no_longer_than(agent->preferred_velocity, walker->max_speed);
    return YARD_OK;
}

static yard_status follow_field(const planner *plan, yard_field *field, size_t agent)
{
    const yard_nav_grid *nav = plan->nav;
    yard_walker *walker = &plan->walkers[agent];
    yard_cell cells[CELLS_AHEAD + 1] = {yard_cell_under(walker->position)};
    uint32_t highest_cost = yard_nav_cost(nav, cells[0]);
    size_t last = 0;
    double direction = 0;
    for (; last < CELLS_AHEAD; last++) {
        yard_absolute_cell cell = yard_nav_absolute(nav, cells[last]);
        yard_status status = yard_field_sample(field, plan->data, &cell, 1, &direction);
        if (status != YARD_OK)
            return status;
        if (direction >= YARD_DIRECTIONS)
            break;
        cells[last + 1] = yard_cell_moved(cells[last], (unsigned)direction, 1);
    }
    plan->results[agent].is_at_link = last == 0 && direction == YARD_DIRECTION_TAKE_LINK;
    while (last > 1 && !sees(nav, walker->position, yard_centre_of(cells[last]), highest_cost))
        last--;
    head_for(plan, walker, yard_centre_of(cells[last]));
    return YARD_OK;
}

static int by_goal(const void *a, const void *b)
{
    return yard_cell_compare(yard_coordinates(((const traveller *)a)->goal),
                             yard_coordinates(((const traveller *)b)->goal));
}

static bool has_new_goal(const planner *plan, size_t place)
{
    const traveller *here = &plan->travellers.items[place];
    return place == 0 ||
           !yard_cell_equal(yard_coordinates(here->goal), yard_coordinates(here[-1].goal));
}

/* The travellers are in order of their goals, and those with one goal share a field. */
static yard_status follow_fields(const planner *plan, yard_field_cache *fields)
{
    yard_field *field = NULL;
    yard_status status = YARD_OK;
    for (size_t i = 0; status == YARD_OK && i < plan->travellers.count; i++) {
        const traveller *next = &plan->travellers.items[i];
        if (has_new_goal(plan, i)) {
            yard_field_query query = {.goals = &next->goal, .goal_count = 1};
            bool was_cached;
            yard_field_close(field);
            field = NULL;
            status =
                yard_field_open(fields, plan->data, plan->searcher, &query, &field, &was_cached);
        }
        if (status == YARD_OK)
            status = yard_stop_asked(plan->searcher->stop) ? YARD_STOPPED
                                                           : follow_field(plan, field, next->agent);
    }
    yard_field_close(field);
    return status;
}

static yard_status route_travellers(planner *plan, yard_field_cache *fields)
{
    qsort(plan->travellers.items, plan->travellers.count, sizeof(traveller), by_goal);
    size_t goals = 0;
    for (size_t i = 0; i < plan->travellers.count; i++)
        goals += has_new_goal(plan, i);
    return goals > YARD_MAX_ROUTED_TARGETS ? YARD_ERR_TOO_LARGE : follow_fields(plan, fields);
}

/* It keeps most of its speed, so as to hold its own against those that it meets at the corner. */
static void slide(const yard_steer_query *query, yard_walker *walker, const yard_walls *walls)
{
    const double max_regained = 4;
    yard_point slid = yard_avoid_walls(query, walker, walls);
    walker->preferred_velocity = yard_no_longer_than(yard_point_times(slid, max_regained),
                                                     yard_length(walker->preferred_velocity));
}

/* Lines of sight graze corners. A preferred velocity that led into one would ask the wrong
 * neighbours for room, and bearing right from it could hold the agent there. */
static yard_status round_corners(const planner *plan)
{
    yard_walls walls = {0};
    yard_status status = YARD_OK;
    for (size_t i = 0; status == YARD_OK && i < plan->query->agent_count; i++) {
        yard_walker *walker = &plan->walkers[i];
        const yard_steering *result = &plan->results[i];
        if (yard_crowd_stops(plan->searcher->stop, i))
            status = YARD_STOPPED;
        else if (!plan->query->agents[i].has_target || result->has_arrived ||
                 result->status != YARD_OK)
            continue;
        else if (!yard_walls_find(&walls, plan->nav, walker->position,
                                  yard_avoid_wall_reach(plan->query, walker)))
            status = YARD_ERR_NOMEM;
        else
            slide(plan->query, walker, &walls);
    }
    free(walls.sides.items);
    return status;
}

yard_status yard_preferred_velocities_find(const yard_nav_data *data, yard_field_cache *fields,
                                           yard_searcher *searcher, const yard_steer_query *query,
                                           yard_walker *walkers, yard_steering *results)
{
    planner plan = {data, data ? data->grid : NULL, searcher, query, walkers, results, {0}};
    yard_status status = YARD_OK;
    for (size_t i = 0; status == YARD_OK && i < query->agent_count; i++)
        status =
            yard_crowd_stops(searcher->stop, i) ? YARD_STOPPED : find_preferred_velocity(&plan, i);
    if (status == YARD_OK && plan.travellers.count > 0)
        status = route_travellers(&plan, fields);
    free(plan.travellers.items);
    return status == YARD_OK && data ? round_corners(&plan) : status;
}
