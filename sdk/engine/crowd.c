/* Steering with no JSON. */
#include <stdlib.h>

#include "maps/crowd/steer/steer.h"
#include "sdk/engine/handle.h"

static bool check_crowd(pathyard_engine *engine, const pathyard_crowd *crowd)
{
    if (crowd->agent_count > YARD_MAX_AGENTS || crowd->zone_count > YARD_MAX_ZONES)
        return yard_handle_fail(engine, "too_large: there are over %d agents or %d zones",
                                YARD_MAX_AGENTS, YARD_MAX_ZONES);
    return ((crowd->agents || crowd->agent_count == 0) &&
            (crowd->zones || crowd->zone_count == 0)) ||
           yard_handle_fail(engine, "bad_request: agents or zones is NULL");
}

static bool look_at_world(pathyard_engine *engine, const pathyard_crowd *crowd,
                          const yard_steer_query *query, yard_steer_world *found)
{
    const yard_feature *profile;
    yard_snapshot *world = yard_handle_find(engine, crowd->world, crowd->profile, &profile);
    bool ok = world && yard_handle_look_at(engine, world, yard_steer_nav(query, profile));
    yard_snapshot_release(world);
    *found =
        (yard_steer_world){yard_engine_cache(engine->core), engine->pinned, profile, engine->nav};
    return ok;
}

static bool check_ground(pathyard_engine *engine, const yard_steer_world *world,
                         const yard_steer_query *query)
{
    const char *obstacle = yard_steer_why_unsupported(world ? world->nav : NULL);
    if (obstacle)
        return yard_handle_fail(
            engine, "unsupported: steering is not for this world and profile: %s", obstacle);
    const yard_zone *zone = yard_steer_unknown_zone(world, query);
    return !zone || yard_handle_fail(engine, "bad_request: zones[%td].area: there is no such area",
                                     zone - query->zones);
}

static double given_or(double given, double default_value)
{
    return given == 0 ? default_value : given;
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
        *(agent->has_target ? &agents[i].target : &agents[i].preferred_velocity) =
            yard_point_in(agent->aim);
    }
    for (size_t i = 0; i < crowd->zone_count; i++) {
        const pathyard_zone *zone = &crowd->zones[i];
        zones[i] = (yard_zone){.area = zone->area,
                               .rect = {zone->corner.x, zone->corner.y, zone->size.x, zone->size.y},
                               .radius_scale = given_or(zone->radius_scale, 1),
                               .avoids = !zone->no_avoidance};
    }
    yard_steer_query default_value = yard_steer_query_default();
    return (yard_steer_query){
        .agents = agents,
        .agent_count = crowd->agent_count,
        .zones = zones,
        .zone_count = crowd->zone_count,
        .time_step = given_or(crowd->time_step, default_value.time_step),
        .horizon = given_or(crowd->horizon, default_value.horizon),
        .wall_horizon = given_or(crowd->wall_horizon, default_value.wall_horizon),
        .range = given_or(crowd->range, default_value.range),
        .neighbours = crowd->neighbours ? crowd->neighbours : default_value.neighbours};
}

static pathyard_steering outer_steering(const yard_steering *result)
{
    pathyard_status status = result->has_arrived  ? PATHYARD_ARRIVED
                             : result->is_at_link ? PATHYARD_AT_LINK
                             : result->needs_path ? PATHYARD_NEEDS_PATH
                                                  : yard_handle_status(result->status);
    return (pathyard_steering){yard_point_out(result->velocity), result->radius, status};
}

static bool steer(pathyard_engine *engine, const pathyard_crowd *crowd,
                  const yard_steer_query *query, yard_steering *results)
{
    yard_steer_world found;
    if (crowd->world && !look_at_world(engine, crowd, query, &found))
        return false;
    const yard_steer_world *world = crowd->world ? &found : NULL;
    if (!check_ground(engine, world, query))
        return false;
    yard_status status = yard_steer(world, yard_engine_fields(engine->core),
                                    yard_engine_searcher(engine->core), query, results);
    for (size_t i = 0; status == YARD_OK && i < query->agent_count; i++)
        engine->steerings.items[i] = outer_steering(&results[i]);
    return yard_handle_succeeds(engine, status, "steering.md");
}

const pathyard_steering *pathyard_engine_steer_sized(pathyard_engine *engine,
                                                     const pathyard_crowd *crowd, size_t size)
{
    pathyard_crowd known = {0};
    if (!yard_handle_adopt(engine, crowd, size, &known, sizeof known) ||
        !check_crowd(engine, &known))
        return NULL;
    yard_agent *agents = calloc(known.agent_count + 1, sizeof *agents);
    yard_zone *zones = calloc(known.zone_count + 1, sizeof *zones);
    yard_steering *results = calloc(known.agent_count + 1, sizeof *results);
    bool ok;
    if (agents && zones && results && YARD_RESERVE(engine->steerings, known.agent_count + 1)) {
        yard_steer_query query = inner_query(&known, agents, zones);
        ok = steer(engine, &known, &query, results);
    } else {
        ok = yard_handle_fail(engine, "overloaded: out of memory");
    }
    free(agents);
    free(zones);
    free(results);
    return ok ? engine->steerings.items : NULL;
}
