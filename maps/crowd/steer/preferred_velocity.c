/* The velocity that each agent would take alone: straight at a target in sight, and otherwise
 * along a flow field, which all agents with that goal share. The field is over the profile's
 * places, so a disc that is wider than a cell is led only where it has room. */

#include <stdlib.h>

#include "maps/crowd/steer/orca.h"
#include "maps/nav/line.h"
#include "maps/query/searcher.h"
#include "maps/search/access.h"
#include "maps/search/floor_distance.h"

/* An agent on a route heads for the furthest of its next cells that it can see. */
enum { CELLS_AHEAD = 8 };

/* An agent that cannot see its target, or that goes to an area. */
typedef struct {
    yard_goal goal;
    uint32_t agent;
    yard_cell place;
} traveller;

typedef YARD_ARRAY(traveller) traveller_list;

yard_goal yard_agent_goal(const yard_nav_grid *nav, const yard_agent *agent)
{
    /* A wider agent cannot get its centre safely into a cell beside a wall. */
    const double fits_beside = 0.75;
    if (!agent->area)
        return (yard_goal){.to = yard_cell_with(nav, agent->target)};
    /* The default, its radius, is met where its body touches the area. */
    double distance = agent->within > agent->radius ? agent->within : 0;
    double radius = agent->radius - nav->shape.inset; /* places allow for the rest */
    if (radius > fits_beside && yard_area_blocks(nav, agent->area))
        distance = fmax(distance, ceil(radius + 1 - fits_beside));
    return (yard_goal){.area = agent->area, .kind = YARD_GOAL_WITHIN, .distance = distance};
}

/* As fast as it can go without passing the local point in this step. */
static void head_for(const yard_crowd *crowd, yard_agent_state *state, yard_point point)
{
    yard_point way = yard_point_minus(
        crowd->nav ? yard_point_on_floor(crowd->nav, point, 0) : point, state->position);
    state->preferred =
        yard_clamp_length(yard_point_times(way, 1 / crowd->query->time_step), state->max_speed);
}

static bool is_wide(const yard_nav_grid *nav)
{
    return !yard_unit_is_one_cell(nav->shape, nav->layout);
}

static yard_point centre_on(const yard_nav_grid *nav, yard_cell place)
{
    return yard_unit_centre_at(nav, yard_plane_centre(nav->layout, place));
}

/* Of a unit whose centre is in a free cell. YARD_UNREACHABLE if it has room nowhere near. */
static yard_status find_place(const yard_crowd *crowd, yard_point centre, yard_cell *place)
{
    const yard_nav_grid *nav = crowd->nav;
    *place = yard_plane_cell(nav->layout, centre);
    if (!is_wide(nav))
        return YARD_OK;
    return yard_access_choose(nav, yard_point_plus(centre, (yard_point){1, 1}, -nav->shape.inset),
                              place, crowd->stop);
}

/* The first from which its target can be reached, or else the first. There is at least one. */
static yard_cell choose_exit(const yard_nav_grid *nav, const yard_cell_list *exits,
                             const yard_agent *agent)
{
    for (size_t i = 0; agent->has_target && i < exits->count; i++)
        if (yard_nav_grid_reach(nav, yard_nav_absolute(nav, exits->items[i]),
                                yard_cell_with(nav, agent->target)) == YARD_OK)
            return exits->items[i];
    return exits->items[0];
}

static yard_status escape(const yard_crowd *crowd, yard_escape *found, size_t index)
{
    const yard_nav_grid *nav = is_wide(crowd->nav) ? crowd->nav->walls : crowd->nav;
    yard_agent_state *state = &crowd->states[index];
    crowd->results[index].status =
        yard_agent_is_inside(nav, state) ? YARD_ANSWER_START_BLOCKED : YARD_ANSWER_OUT_OF_BOUNDS;
    state->avoids = false;
    if (state->floor < 0)
        return YARD_OK;
    /* Further outside than this, it would be on another floor of the stack. */
    const double margin = nav->floors.count > 1 ? 1 : INFINITY;
    const yard_point near =
        yard_nearest_in_box(state->position, (yard_point){-margin, -margin},
                            yard_point_plus(yard_floor_extent(nav), (yard_point){1, 1}, margin));
    if (!yard_escape_from_point(found, nav, yard_point_raised(nav, near, state->floor),
                                crowd->stop))
        return yard_failure(crowd->stop);
    if (found->exits.count > 0)
        head_for(crowd, state,
                 yard_plane_centre(nav->layout,
                                   choose_exit(nav, &found->exits, &crowd->query->agents[index])));
    return YARD_OK;
}

/* A line over more expensive cells than its ends is left to the field, which weighs the costs. An
 * agent of one cell slides round the corners that it grazes. A wider one needs room, until it is
 * `short_by` from the point. */
static bool sees(const yard_nav_grid *nav, const yard_agent_state *state, yard_point to,
                 double short_by, uint32_t highest_cost)
{
    const double rounding = 1e-5; /* of an agent that is sliding along a wall */
    yard_point from = yard_agent_local(nav, state);
    if (isinf(yard_line_measure(is_wide(nav) ? nav->walls : nav, from, to, highest_cost).cost))
        return false;
    if (!is_wide(nav))
        return true;
    const yard_point level = yard_line_level(nav, (yard_segment){from, to}).to;
    const yard_point end =
        yard_point_plus(level, yard_unit(yard_point_minus(from, level)), short_by);
    const double radius = yard_fmin(state->radius, nav->shape.radius) - rounding;
    const yard_collider disc = {nav->walls, .radius = yard_fmax(radius, YARD_MIN_STEER_MEASURE)};
    return yard_collider_can_sweep(&disc,
                                   (yard_segment){from, yard_line_end(nav->walls, from, end)});
}

static yard_point local_target(const yard_nav_grid *nav, const yard_agent *agent)
{
    return yard_steer_local(nav, agent->target);
}

double yard_target_distance(const yard_nav_grid *nav, const yard_agent *agent,
                            const yard_agent_state *state, double max)
{
    const double distance = yard_distance(yard_point_coordinates(agent->target),
                                          yard_point_coordinates(agent->position));
    const bool is_in_range =
        distance <= max && (agent->target.floor == agent->position.floor ||
                            (nav && yard_nav_holds(nav, yard_cell_with(nav, agent->target)) &&
                             yard_points_in_range(nav->walls, yard_agent_local(nav, state),
                                                  local_target(nav, agent))));
    return is_in_range ? distance : INFINITY;
}

/* Lists an agent as a traveller, unless it has no way to its goal. `target` is NULL for an area. */
static yard_status send_by_field(const yard_crowd *crowd, uint32_t index, const yard_point *target,
                                 traveller_list *travellers)
{
    const yard_nav_grid *nav = crowd->nav;
    traveller sent = {yard_agent_goal(nav, &crowd->query->agents[index]), .agent = index};
    yard_status status =
        find_place(crowd, yard_agent_local(nav, &crowd->states[index]), &sent.place);
    if (status == YARD_OK && target && is_wide(nav)) {
        yard_cell end;
        status = find_place(crowd, *target, &end);
        sent.goal.to = yard_nav_absolute(nav, end);
        if (status == YARD_OK)
            status = yard_nav_grid_reach(nav, yard_nav_absolute(nav, sent.place), sent.goal.to);
        else if (status == YARD_UNREACHABLE)
            status = YARD_GOAL_BLOCKED;
    }
    if (status == YARD_OK)
        return YARD_PUSH(*travellers, sent) ? YARD_OK : YARD_ERR_NOMEM;
    if (status >= YARD_STOPPED)
        return status;
    crowd->results[index].status = yard_answer_of(status);
    crowd->states[index].preferred = (yard_point){0, 0};
    return YARD_OK;
}

/* Deals with an agent that needs no field, or else lists it as a traveller. */
static yard_status head_straight(const yard_crowd *crowd, yard_searcher *searcher, uint32_t index,
                                 traveller_list *travellers)
{
    const yard_nav_grid *nav = crowd->nav;
    const yard_agent *agent = &crowd->query->agents[index];
    yard_agent_state *state = &crowd->states[index];
    yard_steering *result = &crowd->results[index];
    result->status = YARD_ANSWER_OK;
    if (nav && !yard_agent_is_on_free_cell(nav, state))
        return escape(crowd, &searcher->escape, index);
    if (nav && agent->area)
        return send_by_field(crowd, index, NULL, travellers);
    if (!agent->has_target) {
        state->preferred = yard_clamp_length(agent->preferred_velocity, state->max_speed);
        return YARD_OK;
    }
    if (isfinite(yard_target_distance(nav, agent, state, agent->within))) {
        result->status = YARD_ANSWER_ARRIVED;
        state->max_speed = agent->holds ? 0 : state->max_speed;
        return YARD_OK;
    }
    if (!nav) {
        head_for(crowd, state, yard_point_coordinates(agent->target));
        return YARD_OK;
    }
    const yard_cell cell = yard_agent_cell(nav, state);
    yard_absolute_cell goal = yard_cell_with(nav, agent->target);
    /* A wide agent's way is looked up only once both ends are placed. */
    const yard_nav_grid *ground = is_wide(nav) ? nav->walls : nav;
    yard_absolute_cell from = is_wide(nav) ? goal : yard_nav_absolute(nav, cell);
    yard_status status = yard_nav_grid_reach(ground, from, goal);
    result->status = yard_answer_of(status == YARD_START_BLOCKED ? YARD_GOAL_BLOCKED : status);
    if (result->status != YARD_ANSWER_OK)
        return YARD_OK;
    yard_point target = local_target(nav, agent);
    head_for(crowd, state, target);
    uint32_t cost =
        yard_lesser(yard_nav_cost(ground, cell), yard_nav_cost(ground, yard_nav_local(nav, goal)));
    return sees(nav, state, target, agent->within, cost)
               ? YARD_OK
               : send_by_field(crowd, index, &target, travellers);
}

static yard_status follow_field(const yard_crowd *crowd, yard_field *field, const traveller *sent)
{
    const yard_nav_grid *nav = crowd->nav;
    const size_t agent = sent->agent;
    yard_agent_state *state = &crowd->states[agent];
    yard_cell cells[CELLS_AHEAD + 1] = {sent->place};
    uint32_t highest_cost = yard_nav_cost(nav, cells[0]);
    size_t last = 0;
    double direction = 0;
    for (; last < CELLS_AHEAD; last++) {
        yard_absolute_cell cell = yard_nav_absolute(nav, cells[last]);
        yard_status status =
            yard_field_read_cells(field, crowd->world->nav, &cell, 1, &direction, crowd->stop);
        if (status != YARD_OK)
            return status;
        if (direction >= YARD_DIRECTIONS)
            break;
        cells[last + 1] = yard_nav_neighbour(nav, cells[last], (unsigned)direction);
    }
    if (last == 0 && direction != YARD_DIRECTION_TAKE_LINK && crowd->query->agents[agent].area) {
        crowd->results[agent].status =
            direction == YARD_DIRECTION_AT_GOAL ? YARD_ANSWER_ARRIVED : YARD_ANSWER_UNREACHABLE;
        return YARD_OK;
    }
    if (last == 0 && direction == YARD_DIRECTION_TAKE_LINK)
        crowd->results[agent].status = YARD_ANSWER_AT_LINK;
    else if (last == 0 && is_wide(nav))
        return YARD_OK; /* it goes on from the last place to its target */
    while (last > 1 && !sees(nav, state, centre_on(nav, cells[last]), 0, highest_cost))
        last--;
    head_for(crowd, state, centre_on(nav, cells[last]));
    return YARD_OK;
}

static int by_goal(const void *first, const void *second)
{
    const yard_goal *a = &((const traveller *)first)->goal;
    const yard_goal *b = &((const traveller *)second)->goal;
    if (a->area != b->area)
        return strcmp(a->area ? a->area->name : "", b->area ? b->area->name : "");
    if (!a->area && a->to.floor != b->to.floor)
        return a->to.floor - b->to.floor;
    return a->area ? (a->distance > b->distance) - (a->distance < b->distance)
                   : yard_cell_compare(yard_coordinates(a->to), yard_coordinates(b->to));
}

/* Sorts the travellers, so that those with one goal share a field. */
static yard_status follow_fields(const yard_crowd *crowd, yard_field_cache *fields,
                                 yard_searcher *searcher, traveller *travellers, size_t count)
{
    qsort(travellers, count, sizeof *travellers, by_goal);
    size_t goals = 1;
    for (size_t i = 1; i < count; i++)
        goals += by_goal(&travellers[i - 1], &travellers[i]) != 0;
    yard_status status = goals > YARD_MAX_ROUTED_TARGETS ? YARD_ERR_TOO_LARGE : YARD_OK;
    yard_field *field = NULL;
    yard_status opened = YARD_OK; /* an area may have no place to go to */
    for (const traveller *next = travellers; status == YARD_OK && next < travellers + count;
         next++) {
        if (next == travellers || by_goal(next - 1, next) != 0) {
            bool was_cached;
            yard_field_close(field);
            opened = yard_field_open(fields, crowd->world->nav, searcher,
                                     &(yard_field_query){.goal = next->goal}, &field, &was_cached);
        }
        if (opened >= YARD_STOPPED)
            status = opened;
        else if (opened != YARD_OK)
            crowd->results[next->agent].status = yard_answer_of(opened);
        else
            status = yard_stop_asked(crowd->stop) ? YARD_STOPPED : follow_field(crowd, field, next);
    }
    yard_field_close(field);
    return status;
}

/* Lines of sight graze corners. A preferred velocity that led into one would ask the wrong
 * neighbours for room, and bearing right from it could hold the agent there. So it slides along the
 * wall, and keeps most of its speed to hold its own against those that it meets at the corner. */
static yard_status round_corners(yard_crowd *crowd)
{
    const double max_regained = 4;
    for (size_t i = 0; i < crowd->query->agent_count; i++) {
        yard_agent_state *state = &crowd->states[i];
        yard_answer status = crowd->results[i].status;
        if (yard_crowd_stops(crowd, i))
            return YARD_STOPPED;
        if (!yard_agent_has_goal(&crowd->query->agents[i]) ||
            (status != YARD_ANSWER_OK && status != YARD_ANSWER_AT_LINK))
            continue;
        yard_point slid;
        if (!yard_orca_walls_only(crowd, state, &slid))
            return YARD_ERR_NOMEM;
        state->preferred =
            yard_clamp_length(yard_point_times(slid, max_regained), yard_length(state->preferred));
    }
    return YARD_OK;
}

yard_status yard_crowd_find_preferred(yard_crowd *crowd, yard_field_cache *fields,
                                      yard_searcher *searcher)
{
    traveller_list travellers = {0};
    yard_status status = YARD_OK;
    for (uint32_t i = 0; status == YARD_OK && i < crowd->query->agent_count; i++)
        status = yard_crowd_stops(crowd, i) ? YARD_STOPPED
                                            : head_straight(crowd, searcher, i, &travellers);
    if (status == YARD_OK && travellers.count > 0)
        status = follow_fields(crowd, fields, searcher, travellers.items, travellers.count);
    free(travellers.items);
    return status == YARD_OK && crowd->nav ? round_corners(crowd) : status;
}
