/* Each agent's status, and the velocity that it would take if it met only walls and agents that
 * cannot move. travel.c finds the ways, and settle.c decides where agents hold. */
#include "maps/crowd/steer/avoidance/orca.h"
#include "maps/crowd/steer/wishes/aim.h"
#include "maps/crowd/steer/wishes/settle.h"
#include "maps/query/path/path.h"
#include "maps/query/searcher.h"
#include "maps/search/floor_distance.h"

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

static yard_status escape(const yard_crowd *crowd, size_t index)
{
    yard_agent_state *state = &crowd->states[index];
    const yard_nav_grid *nav = yard_agent_grid(crowd, state)->walls;
    yard_escape *found = &crowd->searcher->escape;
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
        yard_head_for(crowd, state,
                      yard_plane_centre(nav->layout, choose_exit(nav, &found->exits,
                                                                 &crowd->query->agents[index])));
    return YARD_OK;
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
                                                  yard_steer_local(nav, agent->target))));
    return is_in_range ? distance : INFINITY;
}

/* Deals with an agent if that is simple, or else lists it as a traveller. */
static yard_status set_out(yard_travel *travel, uint32_t index)
{
    yard_crowd *crowd = travel->crowd;
    const yard_agent *agent = &crowd->query->agents[index];
    yard_agent_state *state = &crowd->states[index];
    crowd->results[index].status = YARD_ANSWER_OK;
    if (crowd->nav && !yard_agent_is_on_free_cell(yard_agent_grid(crowd, state), state))
        return escape(crowd, index);
    if (!agent->has_target && !(crowd->nav && agent->area)) {
        state->preferred = yard_clamp_length(agent->preferred_velocity, state->max_speed);
        return YARD_OK;
    }
    yard_free_space space = yard_travel_space(travel, index);
    yard_destination destination;
    const yard_status status = yard_destination_find(&space, state, &destination);
    if (status >= YARD_STOPPED)
        return status;
    crowd->results[index].status = yard_answer_of(status);
    if (status != YARD_OK)
        return YARD_OK;
    const bool is_there =
        !agent->area &&
        yard_destination_holds(&space, &destination, yard_space_position(&space, state));
    if (is_there && !agent->holds) {
        yard_arrive(crowd, index);
        return YARD_OK;
    }
    if (!agent->area && !crowd->may_have_immobile &&
        (!crowd->nav || yard_can_go_straight(&space, state, &destination))) {
        yard_head_for(crowd, state, destination.nearest);
        return YARD_OK;
    }
    const yard_cell cell =
        crowd->nav ? yard_plane_cell(crowd->nav->layout, destination.target) : (yard_cell){0, 0};
    return YARD_PUSH(travel->travellers,
                     (yard_traveller){destination, cell, agent->radius, .agent = index,
                                      .kind = state->kind, .is_there = is_there})
               ? YARD_OK
               : YARD_ERR_NOMEM;
}

/* Of a class's agents with no route, marks those that the profile's own diagonal rule gives a
 * path. */
static yard_status mark_those_with_paths(const yard_crowd *crowd, size_t number)
{
    const yard_steer_world *world = crowd->world;
    const yard_agent_class *kind = &crowd->classes.items[number];
    const yard_nav_spec spec = {.profile = kind->profile, .stop = crowd->stop};
    if (kind->radius > 0 || kind->grid->rules.variant != YARD_AS_A_DISC)
        return YARD_OK;
    yard_nav_data *own = NULL;
    yard_status status = YARD_OK;
    for (size_t i = 0; status < YARD_STOPPED && i < crowd->query->agent_count; i++) {
        if (crowd->results[i].status != YARD_ANSWER_UNREACHABLE || crowd->states[i].kind != number)
            continue;
        status = own ? YARD_OK : yard_nav_open(world->cache, world->snapshot, spec, &own);
        if (status != YARD_OK)
            return status;
        const yard_agent *agent = &crowd->query->agents[i];
        yard_absolute_cell from = yard_cell_with(crowd->nav, agent->position);
        const yard_goal goal = yard_destination_goal(crowd->nav, agent);
        status = agent->area ? yard_path_exists(own, crowd->searcher, from, &goal)
                             : yard_nav_reach(own, from, goal.to);
        if (status == YARD_OK)
            crowd->results[i].status = YARD_ANSWER_NEEDS_PATH;
    }
    yard_nav_close(own);
    return status < YARD_STOPPED ? YARD_OK : status;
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

static yard_status send_all(yard_travel *travel)
{
    yard_crowd *crowd = travel->crowd;
    if (crowd->may_have_immobile && !yard_immobile_find(&travel->immobile, crowd))
        return yard_failure(crowd->stop);
    yard_status status = YARD_OK;
    for (uint32_t i = 0; status == YARD_OK && i < crowd->query->agent_count; i++)
        status = yard_crowd_stops(crowd, i) ? YARD_STOPPED : set_out(travel, i);
    if (status != YARD_OK || travel->travellers.count == 0)
        return status;
    status = yard_travel_prepare(travel);
    if (status == YARD_OK)
        status = yard_travel_settle(travel);
    return status == YARD_OK ? yard_travel_finish(travel) : status;
}

yard_status yard_crowd_find_preferred(yard_crowd *crowd)
{
    yard_travel travel = {crowd, .guide = {.crowd = crowd}};
    yard_status status = send_all(&travel);
    yard_travel_clear(&travel);
    for (size_t i = 0; status == YARD_OK && i < crowd->classes.count; i++)
        status = mark_those_with_paths(crowd, i);
    return status == YARD_OK && crowd->nav ? round_corners(crowd) : status;
}
