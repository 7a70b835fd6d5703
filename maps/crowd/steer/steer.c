#include "maps/crowd/steer/steer.h"

#include <stdlib.h>

#include "maps/crowd/steer/avoidance/orca.h"
#include "maps/query/searcher.h"

yard_nav_spec yard_steer_nav(const yard_steer_query *query, const yard_feature *profile)
{
    bool has_targets = false;
    for (size_t i = 0; !has_targets && i < query->agent_count; i++)
        has_targets = yard_agent_has_goal(&query->agents[i]);
    return yard_disc_nav(profile, has_targets ? YARD_NAV_HIERARCHY : YARD_NAV_GRID_ONLY);
}

const char *yard_steer_why_unsupported(const yard_feature *profile)
{
    return profile && profile->traits.profile.size > 1 && !profile->traits.profile.radius_millionths
               ? "its size is over 1; give it a radius instead"
               : NULL;
}

double yard_steer_default_radius(const yard_steer_world *world, const yard_agent *agent)
{
    const yard_feature *profile = agent->profile || !world ? agent->profile : world->profile;
    if (profile && profile->traits.profile.radius_millionths)
        return profile->traits.profile.radius_millionths / 1e6;
    /* A little less than fits through a gap of one cell. */
    return world && yard_nav_is_hex(world->nav->grid) ? 0.25 : 0.4;
}

bool yard_steer_has_too_many_classes(const yard_steer_world *world, const yard_steer_query *query)
{
    yard_agent_classes classes = {0};
    uint8_t number;
    for (size_t i = 0; world && i < query->agent_count; i++)
        if (!yard_classes_add(&classes, world, &query->agents[i], &number))
            return true;
    return false;
}

const yard_zone *yard_steer_unknown_zone(const yard_steer_world *world,
                                         const yard_steer_query *query)
{
    for (size_t i = 0; i < query->zone_count; i++)
        if (query->zones[i].area && !yard_zone_area(world, query->zones[i].area))
            return &query->zones[i];
    return NULL;
}

static double distance_to_go(const yard_nav_grid *nav, const yard_agent *agent,
                             const yard_agent_state *state)
{
    const bool is_level = agent->target.floor == agent->position.floor;
    if (!agent->has_target || !(is_level || (nav && yard_agent_is_inside(nav, state))))
        return INFINITY;
    return yard_target_distance(nav, agent, state, is_level ? INFINITY : YARD_FAR_TARGET);
}

static yard_status fill_states(yard_crowd *crowd)
{
    const yard_nav_grid *nav = crowd->nav;
    const yard_steer_query *query = crowd->query;
    yard_agent_state *states = crowd->states;
    double top_speed = nav ? YARD_MAX_STRIDE / query->time_step : INFINITY;
    bool has_goals = false;
    for (uint32_t i = 0; i < query->agent_count; i++) {
        if (yard_crowd_stops(crowd, i))
            return YARD_STOPPED;
        const yard_agent *agent = &query->agents[i];
        states[i] = (yard_agent_state){
            .position = nav ? yard_point_from_above(nav, agent->position)
                            : yard_point_coordinates(agent->position),
            .velocity = agent->velocity,
            .radius = agent->radius,
            .max_speed = yard_fmin(agent->max_speed, top_speed),
            .index = i,
            .floor = (int16_t)(!nav ? 0
                               : yard_layers_have_floor(nav->layers, agent->position.floor)
                                   ? agent->position.floor
                                   : -1),
            .avoids = true,
            .has_goal = yard_agent_has_goal(agent)};
        states[i].to_go = (float)distance_to_go(nav, agent, &states[i]);
        has_goals |= states[i].has_goal;
        crowd->may_have_immobile |= agent->holds || agent->max_speed == 0;
        if (nav && !yard_classes_add(&crowd->classes, crowd->world, agent, &states[i].kind))
            return YARD_ERR_TOO_LARGE;
    }
    crowd->may_have_immobile &= has_goals;
    return yard_classes_open(&crowd->classes, crowd->world, crowd->stop);
}

static yard_absolute_point next_position(const yard_crowd *crowd, const yard_agent_state *state,
                                         yard_point velocity)
{
    const yard_nav_grid *nav = crowd->nav;
    const yard_absolute_point at = crowd->query->agents[state->index].position;
    const yard_point stride = yard_point_times(velocity, crowd->query->time_step);
    int32_t floor = at.floor;
    if (nav && yard_nav_has_ramps(nav->walls) && yard_agent_is_inside(nav, state)) {
        const yard_point from = yard_agent_local(nav, state);
        floor = yard_point_floor(nav,
                                 yard_line_end(nav->walls, from, yard_point_plus(from, stride, 1)));
    }
    return (yard_absolute_point){at.x + stride.x, at.y + stride.y, floor};
}

static yard_status choose_velocities(yard_crowd *crowd)
{
    for (size_t i = 0; i < crowd->query->agent_count; i++) {
        if (yard_crowd_stops(crowd, i))
            return YARD_STOPPED;
        yard_steering *result = &crowd->results[crowd->states[i].index];
        result->radius = crowd->states[i].radius;
        if (!yard_orca_velocity(crowd, i, &result->velocity))
            return YARD_ERR_NOMEM;
        result->next = next_position(crowd, &crowd->states[i], result->velocity);
    }
    return YARD_OK;
}

yard_status yard_steer(const yard_steer_world *world, yard_field_cache *fields,
                       yard_searcher *searcher, const yard_steer_query *query,
                       yard_steering *results)
{
    if (query->agent_count == 0)
        return YARD_OK;
    const yard_nav_grid *nav = world ? world->nav->grid : NULL;
    yard_crowd crowd = {world,   nav,
                        query,   searcher->stop,
                        results, .states = malloc(query->agent_count * sizeof *crowd.states)};
    if (!crowd.states)
        return YARD_ERR_NOMEM;
    crowd.fields = fields;
    crowd.searcher = searcher;
    yard_status status = fill_states(&crowd);
    if (status == YARD_OK)
        status = yard_crowd_apply_zones(&crowd);
    if (status == YARD_OK)
        status = yard_crowd_find_preferred(&crowd);
    if (status == YARD_OK)
        status = yard_crowd_find_neighbours(&crowd);
    if (status == YARD_OK)
        status = yard_crowd_pass_in_narrows(&crowd);
    if (status == YARD_OK)
        status = yard_crowd_give_way(&crowd);
    if (status == YARD_OK)
        status = choose_velocities(&crowd);
    yard_kd_tree_clear(&crowd.tree);
    free(crowd.neighbours);
    free(crowd.neighbour_counts);
    yard_walls_clear(&crowd.walls);
    yard_classes_close(&crowd.classes);
    free(crowd.zone_cells);
    free(crowd.kept_routes.of_agents.items);
    free(crowd.kept_routes.points.items);
    free(crowd.states);
    return status;
}
