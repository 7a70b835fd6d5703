/* Steering with no JSON. */
#include <stdlib.h>

#include "maps/motion/crowd/steer.h"
#include "workers/embedded/handle.h"

static bool check_crowd(pathyard_engine *engine, const pathyard_crowd *crowd)
{
    if (crowd->agent_count > YARD_MAX_AGENTS || crowd->zone_count > YARD_MAX_ZONES)
        return yard_engine_fail(engine, "too_large: there are over %d agents or %d zones",
                                YARD_MAX_AGENTS, YARD_MAX_ZONES);
    return ((crowd->agents || crowd->agent_count == 0) &&
            (crowd->zones || crowd->zone_count == 0)) ||
           yard_engine_fail(engine, "bad_request: agents or zones is NULL");
}

/* No disc fits between two walls that touch, so its routes must not lead there. */
static yard_view_spec view_for(const yard_feature *profile, bool has_targets)
{
    yard_view_spec spec = has_targets ? yard_path_view(YARD_MODE_FAST) : (yard_view_spec){0};
    spec.profile = profile;
    if (profile->traits.profile.diagonal == YARD_DIAGONAL_ALWAYS)
        spec.manner = YARD_IN_PLANE;
    return spec;
}

static bool look_at_ground(pathyard_engine *engine, const pathyard_crowd *crowd)
{
    bool has_targets = false;
    for (size_t i = 0; i < crowd->agent_count; i++)
        has_targets |= crowd->agents[i].has_target;
    const yard_feature *profile;
    yard_snapshot *world = yard_engine_find(engine, crowd->world, crowd->profile, &profile);
    bool ok = world && yard_engine_look_at(engine, world, view_for(profile, has_targets));
    yard_snapshot_release(world);
    const char *obstacle = ok ? yard_steer_obstacle(engine->view) : NULL;
    if (obstacle)
        return yard_engine_fail(
            engine, "unsupported: steering is not for this world and profile: %s", obstacle);
    for (size_t i = 0; ok && i < crowd->zone_count; i++)
        if (crowd->zones[i].area && !yard_steer_knows_area(engine->view, crowd->zones[i].area))
            return yard_engine_fail(engine, "bad_request: zones[%zu].area: there is no such area",
                                    i);
    return ok;
}

static double given_or(double given, double usual)
{
    return given == 0 ? usual : given;
}

static yard_steer_query inner_query(const pathyard_crowd *crowd, yard_agent *agents,
                                    yard_zone *zones)
{
    for (size_t i = 0; i < crowd->agent_count; i++) {
        const pathyard_agent *agent = &crowd->agents[i];
        agents[i] = (yard_agent){.position = yard_point_in(agent->at),
                                 .velocity = yard_point_in(agent->velocity),
                                 .has_target = agent->has_target,
                                 .within = given_or(agent->within, agent->radius),
                                 .radius = agent->radius,
                                 .max_speed = agent->max_speed};
        *(agent->has_target ? &agents[i].target : &agents[i].wish) = yard_point_in(agent->aim);
    }
    for (size_t i = 0; i < crowd->zone_count; i++) {
        const pathyard_zone *zone = &crowd->zones[i];
        zones[i] = (yard_zone){.area = zone->area,
                               .rect = {zone->corner.x, zone->corner.y, zone->size.x, zone->size.y},
                               .radius_scale = given_or(zone->radius_scale, 1),
                               .avoids = !zone->no_avoidance};
    }
    yard_steer_query usual = yard_steer_query_default();
    return (yard_steer_query){.agents = agents,
                              .agent_count = crowd->agent_count,
                              .zones = zones,
                              .zone_count = crowd->zone_count,
                              .time_step = given_or(crowd->time_step, usual.time_step),
                              .horizon = given_or(crowd->horizon, usual.horizon),
                              .wall_horizon = given_or(crowd->wall_horizon, usual.wall_horizon),
                              .range = given_or(crowd->range, usual.range),
                              .neighbours =
                                  crowd->neighbours ? crowd->neighbours : usual.neighbours};
}

static pathyard_steering outer_steering(const yard_steering *result)
{
    pathyard_status status = result->has_arrived  ? PATHYARD_ARRIVED
                             : result->is_at_link ? PATHYARD_AT_LINK
                                                  : yard_engine_status(result->status);
    return (pathyard_steering){yard_point_out(result->velocity), result->radius, status};
}

static yard_status steer(pathyard_engine *engine, const pathyard_crowd *crowd)
{
    yard_agent *agents = calloc(crowd->agent_count + 1, sizeof *agents);
    yard_zone *zones = calloc(crowd->zone_count + 1, sizeof *zones);
    yard_steering *results = calloc(crowd->agent_count + 1, sizeof *results);
    yard_status status = YARD_ERR_NOMEM;
    if (agents && zones && results && YARD_RESERVE(engine->steerings, crowd->agent_count + 1)) {
        yard_steer_query query = inner_query(crowd, agents, zones);
        status =
            yard_steer(crowd->world ? engine->view : NULL, yard_offline_fields(engine->offline),
                       yard_offline_searcher(engine->offline), &query, results);
    }
    for (size_t i = 0; status == YARD_OK && i < crowd->agent_count; i++)
        engine->steerings.items[i] = outer_steering(&results[i]);
    free(agents);
    free(zones);
    free(results);
    return status;
}

const pathyard_steering *pathyard_engine_steer_sized(pathyard_engine *engine,
                                                     const pathyard_crowd *crowd, size_t size)
{
    pathyard_crowd known = {0};
    bool ok = yard_engine_adopt(engine, crowd, size, &known, sizeof known) &&
              check_crowd(engine, &known) && (!known.world || look_at_ground(engine, &known)) &&
              yard_engine_succeeds(engine, steer(engine, &known), "steering.md");
    return ok ? engine->steerings.items : NULL;
}
