/* Steering with no JSON. */
#include <stdlib.h>

#include "sdk/engine/typed.h"
#include "workers/jobs/steer.h"

static yard_steer_request options_of(pathyard_engine *engine, const pathyard_crowd *crowd)
{
    yard_steer_request request = {0};
    yard_handle_defaults(engine, &yard_op_steer.options, &request);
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

static yard_agent agent_of(const pathyard_crowd *crowd, size_t index, const yard_agent *model)
{
    const pathyard_agent *given = &crowd->agents[index];
    const char *area = crowd->to_areas ? crowd->to_areas[index] : NULL;
    const int32_t *floors = crowd->floors ? &crowd->floors[2 * index] : (const int32_t[]){0, 0};
    yard_agent agent = {
        .position = yard_point_with_floor(yard_point_in(given->at), floors[0]),
        .velocity = yard_point_in(given->velocity),
        .has_target = given->has_target && !area,
        .holds = crowd->holds && crowd->holds[index],
        .is_hold_given = crowd->holds,
        .area_name = area,
        .profile_name = crowd->profiles ? crowd->profiles[index] : NULL,
        .within = given->has_target || area ? yard_given_or(given->within, model->within) : 0,
        .radius = yard_given_or(given->radius, model->radius),
        .max_speed = yard_given(given->max_speed, model->max_speed)};
    if (given->has_target)
        agent.target = yard_point_with_floor(yard_point_in(given->aim), floors[1]);
    else
        agent.preferred_velocity = yard_point_in(given->aim);
    return agent;
}

static bool place_agent(pathyard_engine *engine, const yard_option_table *table,
                        const pathyard_crowd *crowd, size_t index, yard_agent *agent)
{
    const pathyard_agent *given = &crowd->agents[index];
    bool ok = true;
    for (size_t end = 0; ok && yard_job_units(&engine->job) && end <= agent->has_target; end++) {
        const yard_typed_positions position = {
            end ? &given->aim : &given->at, crowd->floors ? &crowd->floors[2 * index + end] : NULL,
            crowd->positions_3d ? &crowd->positions_3d[2 * index + end] : NULL, 1};
        ok = yard_handle_place(engine, yard_table_row(table, end ? "to" : "at"), agent, position);
    }
    return ok;
}

/* Why the crowd's floors and heights do not suit the world, or NULL. None is ever assumed. */
static const char *misfit_of(const yard_job *job, const pathyard_crowd *crowd)
{
    if (yard_job_units(job) && job->units.up)
        return !crowd->positions_3d ? "positions_3d: it is NULL, and the world has heights"
               : crowd->floors      ? "floors: a position with a height has none"
                                    : NULL;
    if (crowd->positions_3d || crowd->next_3d)
        return "positions_3d and next_3d need world coordinates, and a world with heights";
    return job->world.snapshot && yard_snapshot_floors(job->world.snapshot) > 1 && !crowd->floors
               ? "floors: it is NULL, and the world has several"
               : NULL;
}

static void give_next(const yard_job *job, const pathyard_crowd *crowd, size_t index,
                      yard_absolute_point next)
{
    if (crowd->next_floors)
        crowd->next_floors[index] = next.floor;
    if (crowd->next_3d)
        crowd->next_3d[index] =
            yard_point_3d_out(job->units.up, yard_position_to_world(&job->units, next));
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

static bool convert_zone(pathyard_engine *engine, const pathyard_crowd *crowd, size_t index,
                         yard_zone *zone)
{
    const yard_world_units *world = yard_job_units(&engine->job);
    if (!world || zone->area)
        return true;
    if (!crowd->zone_rects)
        return yard_handle_fail(engine, "bad_request: zone_rects: it is NULL");
    pathyard_rect given = crowd->zone_rects[index];
    yard_box box = {yard_point_in(given.corner), yard_point_in(given.size)};
    if (!yard_box_is_valid(box))
        return yard_handle_fail(
            engine,
            "bad_request: zone_rects[%zu]: expected finite numbers, with sizes of 0 or more",
            index);
    zone->rect = yard_world_cells_under(world, yard_box_from_world(world, box));
    return true;
}

static pathyard_steering steering_of(const yard_steering *result, double cell_size)
{
    return (pathyard_steering){yard_point_out(yard_point_times(result->velocity, cell_size)),
                               result->radius * cell_size, (pathyard_status)result->status};
}

static bool steer(pathyard_engine *engine, pathyard_crowd known)
{
    const char *misfit = known.agent_count > 0 ? misfit_of(&engine->job, &known) : NULL;
    if (misfit)
        return yard_handle_fail(engine, "bad_request: %s", misfit);
    size_t agent_count = yard_items_to_copy(known.agents, known.agent_count, YARD_MAX_AGENTS);
    size_t zone_count = yard_items_to_copy(known.zones, known.zone_count, YARD_MAX_ZONES);
    yard_agent *agents = calloc(agent_count + 1, sizeof *agents);
    yard_zone *zones = calloc(zone_count + 1, sizeof *zones);
    yard_steer_request request = options_of(engine, &known);
    request.query.agents = known.agents ? agents : NULL;
    request.query.zones = known.zones ? zones : NULL;
    bool ok = agents && zones && YARD_RESERVE(engine->steerings, agent_count + 1);
    if (!ok)
        yard_handle_fail(engine, "overloaded: out of memory");
    const yard_option_table *table = &yard_op_steer.options;
    const yard_option_table *agent_table = yard_table_row(table, "agents")->items;
    for (size_t i = 0; ok && i < agent_count; i++) {
        agents[i] = agent_of(&known, i, &request.model);
        ok = yard_handle_convert(engine, agent_table, &agents[i]) &&
             place_agent(engine, agent_table, &known, i, &agents[i]);
    }
    for (size_t i = 0; ok && i < zone_count; i++) {
        zones[i] = zone_of(&known.zones[i]);
        zones[i].floor = known.zone_floors ? known.zone_floors[i] : 0;
        ok = convert_zone(engine, &known, i, &zones[i]);
    }
    ok = ok && yard_handle_convert(engine, table, &request) &&
         yard_handle_open(engine, &yard_op_steer, &request, known.profile, known.deadline_ms);
    double cell_size = yard_length_to_world(yard_job_units(&engine->job), 1);
    for (size_t i = 0; ok && i < agent_count; i++) {
        engine->steerings.items[i] = steering_of(&request.results[i], cell_size);
        give_next(&engine->job, &known, i, request.results[i].next);
        if (known.blocked_by)
            known.blocked_by[i] = request.results[i].status == YARD_ANSWER_STUCK
                                      ? request.results[i].blocked_by
                                      : SIZE_MAX;
    }
    free(agents);
    free(zones);
    free(request.results);
    return ok;
}

const pathyard_steering *pathyard_engine_steer_sized(pathyard_engine *engine,
                                                     const pathyard_crowd *crowd, size_t size)
{
    pathyard_crowd known;
    if (!yard_handle_adopt(engine, crowd, size, &known, sizeof known))
        return NULL;
    bool ok = yard_handle_begin(engine, known.world, known.coordinates) && steer(engine, known);
    yard_handle_end(engine);
    return ok ? engine->steerings.items : NULL;
}
