/* Steering with no JSON. */
#include <stdlib.h>

#include "sdk/engine/typed.h"
#include "workers/jobs/steer.h"

static yard_steer_request options_of(const pathyard_crowd *crowd)
{
    yard_steer_request request = {0};
    yard_table_init(&yard_op_steer.options, &request);
    yard_steer_query *query = &request.query;
    query->agent_count = crowd->agent_count;
    query->zone_count = crowd->zone_count;
    query->time_step = yard_given_or(crowd->time_step, query->time_step);
    query->horizon = yard_given_or(crowd->horizon, query->horizon);
    query->wall_horizon = yard_given_or(crowd->wall_horizon, query->wall_horizon);
    query->range = yard_given_or(crowd->range, query->range);
    query->neighbours = crowd->neighbours ? crowd->neighbours : query->neighbours;
    request.model.radius = yard_given_or(crowd->radius, request.model.radius);
    request.model.max_speed = yard_given_or(crowd->max_speed, request.model.max_speed);
    request.model.within = yard_given_or(crowd->within, request.model.within);
    return request;
}

static yard_agent agent_of(const pathyard_agent *given, const char *area, const yard_agent *model)
{
    yard_agent agent = {
        .position = yard_point_in(given->at),
        .velocity = yard_point_in(given->velocity),
        .has_target = given->has_target && !area,
        .area_name = area,
        .within = given->has_target || area ? yard_given_or(given->within, model->within) : 0,
        .radius = yard_given_or(given->radius, model->radius),
        .max_speed = yard_given(given->max_speed, model->max_speed)};
    *(given->has_target ? &agent.target : &agent.preferred_velocity) = yard_point_in(given->aim);
    return agent;
}

static yard_zone zone_of(const pathyard_zone *given)
{
    yard_zone zone = {.area = given->area};
    yard_table_init(&yard_zone_table, &zone);
    if (!given->area)
        zone.rect = (yard_rect){given->corner.x, given->corner.y, given->size.x, given->size.y};
    zone.radius_scale = yard_given_or(given->radius_scale, zone.radius_scale);
    zone.avoids = !given->no_avoidance;
    return zone;
}

const pathyard_steering *pathyard_engine_steer_sized(pathyard_engine *engine,
                                                     const pathyard_crowd *crowd, size_t size)
{
    pathyard_crowd known;
    if (!yard_handle_adopt(engine, crowd, size, &known, sizeof known))
        return NULL;
    size_t agent_count = yard_items_to_copy(known.agents, known.agent_count, YARD_MAX_AGENTS);
    size_t zone_count = yard_items_to_copy(known.zones, known.zone_count, YARD_MAX_ZONES);
    yard_agent *agents = calloc(agent_count + 1, sizeof *agents);
    yard_zone *zones = calloc(zone_count + 1, sizeof *zones);
    yard_steer_request request = options_of(&known);
    request.query.agents = known.agents ? agents : NULL;
    request.query.zones = known.zones ? zones : NULL;
    for (size_t i = 0; agents && i < agent_count; i++)
        agents[i] =
            agent_of(&known.agents[i], known.to_areas ? known.to_areas[i] : NULL, &request.model);
    for (size_t i = 0; zones && i < zone_count; i++)
        zones[i] = zone_of(&known.zones[i]);
    bool ok = agents && zones && YARD_RESERVE(engine->steerings, agent_count + 1)
                  ? yard_handle_open(engine, &yard_op_steer, &request, known.world, known.profile,
                                     known.deadline_ms)
                  : yard_handle_fail(engine, "overloaded: out of memory");
    for (size_t i = 0; ok && i < agent_count; i++) {
        const yard_steering *result = &request.results[i];
        engine->steerings.items[i] = (pathyard_steering){
            yard_point_out(result->velocity), result->radius, (pathyard_status)result->status};
    }
    free(agents);
    free(zones);
    free(request.results);
    return ok ? engine->steerings.items : NULL;
}
