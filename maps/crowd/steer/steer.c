#include "maps/crowd/steer/steer.h"

#include <stdlib.h>

#include "maps/crowd/steer/orca.h"
#include "maps/query/path/path.h"
#include "maps/query/searcher.h"

yard_nav_spec yard_steer_nav(const yard_steer_query *query, const yard_feature *profile)
{
    bool has_targets = false;
    for (size_t i = 0; !has_targets && i < query->agent_count; i++)
        has_targets = yard_agent_has_goal(&query->agents[i]);
    yard_nav_spec spec = has_targets ? yard_path_nav(YARD_MODE_FAST) : (yard_nav_spec){0};
    spec.profile = profile;
    /* No disc fits between two walls that touch, so its routes must not lead there. */
    if (profile->traits.profile.diagonal == YARD_DIAGONAL_ALWAYS)
        spec.variant = YARD_AS_A_DISC;
    return spec;
}

const char *yard_steer_why_unsupported(const yard_nav_data *data)
{
    return data && data->grid->shape.size > 1 && data->grid->shape.radius == 0
               ? "its size is over 1; give it a radius instead"
               : NULL;
}

double yard_steer_default_radius(const yard_nav_data *data)
{
    if (data && data->grid->shape.radius > 0)
        return data->grid->shape.radius;
    /* A little less than fits through a gap of one cell. */
    return data && yard_nav_is_hex(data->grid) ? 0.25 : 0.4;
}

const yard_zone *yard_steer_unknown_zone(const yard_steer_world *world,
                                         const yard_steer_query *query)
{
    for (size_t i = 0; i < query->zone_count; i++)
        if (query->zones[i].area && !yard_zone_area(world, query->zones[i].area))
            return &query->zones[i];
    return NULL;
}

static void fill_states(const yard_nav_grid *nav, const yard_steer_query *query,
                        yard_agent_state *states)
{
    double top_speed = nav ? YARD_MAX_STRIDE / query->time_step : INFINITY;
    for (uint32_t i = 0; i < query->agent_count; i++) {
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
            .avoids = true};
    }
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

/* Of the agents with no route, marks those that the profile's own diagonal rule gives a path. */
static yard_status mark_those_with_paths(const yard_crowd *crowd, yard_searcher *searcher)
{
    const yard_steer_world *world = crowd->world;
    const yard_nav_spec spec = {.profile = world->profile, .stop = crowd->stop};
    yard_nav_data *own = NULL;
    yard_status status = YARD_OK;
    for (size_t i = 0; status < YARD_STOPPED && i < crowd->query->agent_count; i++) {
        if (crowd->results[i].status != YARD_ANSWER_UNREACHABLE)
            continue;
        status = own ? YARD_OK : yard_nav_open(world->cache, world->snapshot, spec, &own);
        if (status != YARD_OK)
            return status;
        const yard_agent *agent = &crowd->query->agents[i];
        yard_absolute_cell from = yard_cell_with(crowd->nav, agent->position);
        const yard_goal goal = yard_agent_goal(crowd->nav, agent);
        status = agent->area ? yard_path_exists(own, searcher, from, &goal)
                             : yard_nav_reach(own, from, goal.to);
        if (status == YARD_OK)
            crowd->results[i].status = YARD_ANSWER_NEEDS_PATH;
    }
    yard_nav_close(own);
    return status < YARD_STOPPED ? YARD_OK : status;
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
    fill_states(nav, query, crowd.states);
    yard_status status = yard_crowd_apply_zones(&crowd);
    if (status == YARD_OK)
        status = yard_crowd_find_preferred(&crowd, fields, searcher);
    if (status == YARD_OK && nav && nav->rules.variant == YARD_AS_A_DISC)
        status = mark_those_with_paths(&crowd, searcher);
    if (status == YARD_OK)
        status = yard_crowd_find_neighbours(&crowd);
    if (status == YARD_OK)
        status = yard_crowd_give_way(&crowd);
    if (status == YARD_OK)
        status = choose_velocities(&crowd);
    yard_kd_tree_clear(&crowd.tree);
    free(crowd.neighbours);
    free(crowd.neighbour_counts);
    yard_walls_clear(&crowd.walls);
    free(crowd.states);
    return status;
}
