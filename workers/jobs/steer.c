/* `steer`: velocities that keep a crowd's agents off each other and off the walls. */
#include "maps/crowd/steer/steer.h"

#include <stdlib.h>

#include "workers/jobs/op.h"

enum { RESULTS_PER_SLICE = 8192 };

#define AGENT_TRAITS "radius max_speed within"

typedef struct {
    yard_steer_query query;
    yard_agent *agents;
    yard_zone *zones;
    yard_name *area_names; /* one for each zone */
    yard_steering *results;
} request;

static bool read_measure(yard_json value, double max, double *measure)
{
    return yard_json_real(value, YARD_MIN_STEER_MEASURE, max, measure);
}

/* The fields that the job may give for all its agents. */
static bool read_traits(const yard_json *object, yard_agent *agent)
{
    return read_measure(yard_json_at(object, "radius"), YARD_MAX_AGENT_RADIUS, &agent->radius) &&
           yard_json_real(yard_json_at(object, "max_speed"), 0, YARD_MAX_AGENT_SPEED,
                          &agent->max_speed) &&
           yard_json_distance(yard_json_at(object, "within"), &agent->within);
}

static bool read_agent(const yard_json *item, yard_agent *agent)
{
    if (!yard_json_only(item, "at velocity wish to " AGENT_TRAITS) ||
        !yard_json_needs(item, "at") || !read_traits(item, agent))
        return false;
    yard_json preferred_velocity = yard_json_at(item, "wish");
    yard_json target = yard_json_at(item, "to");
    if (preferred_velocity.value && target.value)
        return yard_json_refuse(*item, YARD_BAD_REQUEST, "expected wish or to, not both");
    agent->has_target = target.value != NULL;
    if (agent->within < 0)
        agent->within = agent->radius;
    return yard_json_point(yard_json_at(item, "at"), YARD_MAX_STEER_COORDINATE, &agent->position) &&
           yard_json_point(yard_json_at(item, "velocity"), YARD_MAX_AGENT_SPEED,
                           &agent->velocity) &&
           yard_json_point(preferred_velocity, YARD_MAX_AGENT_SPEED, &agent->preferred_velocity) &&
           yard_json_point(target, YARD_MAX_STEER_COORDINATE, &agent->target);
}

static bool read_agents(yard_job *job, const yard_json *body)
{
    request *asked = job->request;
    yard_json list = yard_json_at(body, "agents");
    yard_agent model = {.radius = 0.4, .max_speed = 1.5, .within = -1}; /* -1 is its radius */
    if (!read_traits(body, &model) || !yard_json_list(list, YARD_MAX_AGENTS, &job->item_count))
        return false;
    asked->query.agents = asked->agents = calloc(job->item_count + 1, sizeof *asked->agents);
    asked->query.agent_count = job->item_count;
    if (!asked->agents)
        return yard_refuse_for_memory(body->fault);
    for (size_t i = 0; i < job->item_count; i++) {
        yard_json item = yard_json_item(&list, i);
        asked->agents[i] = model;
        if (!read_agent(&item, &asked->agents[i]))
            return false;
    }
    return true;
}

static bool read_zone(const yard_json *item, yard_zone *zone, yard_name *name)
{
    if (!yard_json_only(item, "area rect radius_scale avoid"))
        return false;
    yard_json area = yard_json_at(item, "area");
    yard_json rect = yard_json_at(item, "rect");
    if (!area.value == !rect.value)
        return yard_json_refuse(*item, YARD_BAD_REQUEST, "expected one of area and rect");
    *zone = (yard_zone){.area = area.value ? name->text : NULL, .radius_scale = 1, .avoids = true};
    return yard_json_name(area, name) && yard_json_rect(rect, &zone->rect) &&
           read_measure(yard_json_at(item, "radius_scale"), 1, &zone->radius_scale) &&
           yard_json_flag(yard_json_at(item, "avoid"), &zone->avoids);
}

static bool read_zones(request *asked, yard_json list)
{
    size_t count = 0;
    if (!yard_json_list(list, YARD_MAX_ZONES, &count))
        return false;
    asked->query.zones = asked->zones = calloc(count + 1, sizeof *asked->zones);
    asked->query.zone_count = count;
    asked->area_names = calloc(count + 1, sizeof *asked->area_names);
    if (!asked->zones || !asked->area_names)
        return yard_refuse_for_memory(list.fault);
    for (size_t i = 0; i < count; i++) {
        yard_json item = yard_json_item(&list, i);
        if (!read_zone(&item, &asked->zones[i], &asked->area_names[i]))
            return false;
    }
    return true;
}

static bool read_options(const yard_json *body, yard_steer_query *query)
{
    *query = yard_steer_query_default();
    int64_t neighbours = (int64_t)query->neighbours;
    bool ok =
        read_measure(yard_json_at(body, "time_step"), YARD_MAX_STEER_SECONDS, &query->time_step) &&
        read_measure(yard_json_at(body, "horizon"), YARD_MAX_STEER_SECONDS, &query->horizon) &&
        read_measure(yard_json_at(body, "wall_horizon"), YARD_MAX_STEER_SECONDS,
                     &query->wall_horizon) &&
        yard_json_distance(yard_json_at(body, "range"), &query->range) &&
        yard_json_integer(yard_json_at(body, "neighbours"), 1, YARD_MAX_NEIGHBOURS, &neighbours);
    query->neighbours = (size_t)neighbours;
    return ok;
}

static bool read_steer(yard_job *job, const yard_json *body)
{
    request *asked = job->request;
    job->needs_nav = true;
    job->items_per_slice = RESULTS_PER_SLICE;
    return read_options(body, &asked->query) && read_zones(asked, yard_json_at(body, "zones")) &&
           read_agents(job, body);
}

static yard_nav_spec choose_nav(yard_job *job)
{
    return yard_steer_nav(&((const request *)job->request)->query, job->spec.profile);
}

static bool check_world(yard_job *job, const yard_steer_world *world)
{
    const yard_steer_query *query = &((const request *)job->request)->query;
    const char *obstacle = yard_steer_why_unsupported(job->nav);
    if (obstacle)
        return yard_job_refuse(job, YARD_UNSUPPORTED,
                               "op: steer is not for this world and profile: %s", obstacle);
    const yard_zone *zone = yard_steer_unknown_zone(world, query);
    return !zone ||
           yard_job_refuse(job, YARD_BAD_REQUEST, "zones[%td].area: \"%s\" has no area \"%s\"",
                           zone - query->zones, job->world_name.text, zone->area);
}

static bool steer_all(yard_job *job, yard_searcher *searcher)
{
    request *asked = job->request;
    if (job->item_count == 0)
        return true;
    const yard_steer_world world = {job->site->cache, job->world.snapshot, job->spec.profile,
                                    job->nav};
    if (!check_world(job, &world))
        return false;
    asked->results = calloc(job->item_count, sizeof *asked->results);
    if (!asked->results)
        return yard_job_fail_with(job, YARD_ERR_NOMEM);
    yard_status status =
        yard_steer(&world, job->site->fields, searcher, &asked->query, asked->results);
    if (status == YARD_ERR_TOO_LARGE)
        return yard_job_refuse(job, YARD_TOO_LARGE,
                               "agents: their targets that are out of sight lie in more than %d "
                               "cells; share targets, or give wishes",
                               YARD_MAX_ROUTED_TARGETS);
    return status == YARD_OK || yard_job_fail_with(job, status);
}

static bool put_result(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)searcher;
    const request *asked = job->request;
    const yard_steering *result = &asked->results[item];
    if (result->has_arrived || result->is_at_link)
        yard_put(out, result->has_arrived ? "{\"status\":\"arrived\"" : "{\"status\":\"at_link\"");
    else if (result->needs_path)
        yard_put(out, "{\"status\":\"needs_path\"");
    else
        yard_put_status(out, result->status);
    yard_put(out, ",\"velocity\":");
    yard_put_point(out, result->velocity);
    if (result->radius < asked->agents[item].radius) {
        yard_put(out, ",\"radius\":");
        yard_put_cost(out, result->radius);
    }
    yard_put(out, "}");
    return true;
}

static void release(yard_job *job)
{
    request *asked = job->request;
    free(asked->agents);
    free(asked->zones);
    free(asked->area_names);
    free(asked->results);
}

const yard_op yard_op_steer = {
    .name = "steer",
    .fields =
        YARD_ANY_JOB " agents zones time_step horizon wall_horizon range neighbours " AGENT_TRAITS,
    .needed = "world agents",
    .request_size = sizeof(request),
    .list_name = "results",
    .read = read_steer,
    .choose_nav = choose_nav,
    .prepare = steer_all,
    .put_item = put_result,
    .release = release,
};
