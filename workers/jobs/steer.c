#include "workers/jobs/steer.h"

#include <math.h>
#include <stdlib.h>

#include "maps/nav/cell_window.h"
#include "workers/jobs/goal.h"

static bool finish_agent(const yard_json *object, void *target)
{
    yard_agent *agent = target;
    /* It is in no direction from the world, so it cannot head back. */
    if (object->world && agent->position.x == YARD_NOWHERE)
        agent->max_speed = 0;
    bool has_wish = yard_json_at(object, "wish").value;
    if (agent->area_name && (has_wish || agent->has_target))
        return yard_json_refuse(*object, YARD_BAD_REQUEST,
                                "expected only one of wish, to and to_area");
    return !agent->has_target || !has_wish ||
           yard_json_refuse(*object, YARD_BAD_REQUEST, "expected wish or to, not both");
}

#define AGENT(member) YARD_MEMBER(yard_agent, member)

static const yard_option_row agent_rows[] = {
    {"at", YARD_OPTION_POINT, AGENT(position), .help = "its centre",
     .max = YARD_MAX_STEER_COORDINATE, .required = true, .unit = YARD_UNIT_POSITION},
    {"velocity", YARD_OPTION_POINT, AGENT(velocity), .help = "what it has now",
     .max = YARD_MAX_AGENT_SPEED, .unit = YARD_UNIT_LENGTH},
    {"wish", YARD_OPTION_POINT, AGENT(preferred_velocity),
     .help = "the velocity that it would take alone", .max = YARD_MAX_AGENT_SPEED,
     .unit = YARD_UNIT_LENGTH},
    {"to", YARD_OPTION_POINT, AGENT(target), .help = "a point to go to, in place of a wish",
     .max = YARD_MAX_STEER_COORDINATE, .given = AGENT(has_target), .unit = YARD_UNIT_POSITION},
    {"to_area", YARD_OPTION_NEW_NAME, AGENT(area_name),
     .help = "an area to go into or, if it blocks, up to"},
    {"hold", YARD_OPTION_FLAG, AGENT(holds),
     .help = "once it has arrived it stands, and others go round it; the default is true only for "
             "an area that blocks",
     .given = AGENT(is_hold_given)},
    {"profile", YARD_OPTION_NEW_NAME, AGENT(profile_name), .help = "in place of the job's"},
    {"radius", YARD_OPTION_NUMBER, AGENT(radius), .help = "in place of the job's",
     .min = YARD_MIN_STEER_MEASURE, .max = YARD_MAX_AGENT_RADIUS, .default_value = -INFINITY,
     .unit = YARD_UNIT_LENGTH},
    {"max_speed", YARD_OPTION_NUMBER, AGENT(max_speed), .help = "in place of the job's",
     .max = YARD_MAX_AGENT_SPEED, .unit = YARD_UNIT_LENGTH},
    {"within", YARD_OPTION_NUMBER, AGENT(within), .help = "in place of the job's",
     .max = YARD_MAX_COORDINATE, .default_value = -INFINITY, .unit = YARD_UNIT_LENGTH},
};

static const yard_option_table agent_table = {"agent", "One member of a crowd.", sizeof(yard_agent),
                                              YARD_ROWS(agent_rows), .finish = finish_agent};

static bool check_zone(const yard_json *object, void *target)
{
    (void)target;
    return !object->value ||
           !yard_json_at(object, "area").value != !yard_json_at(object, "rect").value ||
           yard_json_refuse(*object, YARD_BAD_REQUEST, "expected one of area and rect");
}

#define ZONE(member) YARD_MEMBER(yard_zone, member)

static const yard_option_row zone_rows[] = {
    {"area", YARD_OPTION_NEW_NAME, ZONE(area), .help = "the cells of one of the world's areas"},
    {"rect", YARD_OPTION_RECT, ZONE(rect), .help = "its cells, in place of an area"},
    {"floor", YARD_OPTION_INTEGER, ZONE(floor), .help = "that of the rect",
     .max = YARD_MAX_FLOORS - 1},
    {"radius_scale", YARD_OPTION_NUMBER, ZONE(radius_scale), .help = "shrinks agents there",
     .min = YARD_MIN_STEER_MEASURE, .max = 1, .default_value = 1},
    {"avoid", YARD_OPTION_FLAG, ZONE(avoids), .help = "whether agents there avoid each other",
     .default_value = true},
};

const yard_option_table yard_zone_table = {"zone", "Other rules for the agents in some cells.",
                                           sizeof(yard_zone), YARD_ROWS(zone_rows),
                                           .finish = check_zone};

#define IN(member) YARD_MEMBER(yard_steer_request, member)
#define SECONDS .min = YARD_MIN_STEER_MEASURE, .max = YARD_MAX_STEER_SECONDS

static const yard_option_row rows[] = {
    {"agents", YARD_OPTION_OBJECTS, IN(query.agents), .help = "the earlier has the right of way",
     .max = YARD_MAX_AGENTS, .required = true, .count = IN(query.agent_count),
     .items = &agent_table, .model = IN(model)},
    {"zones", YARD_OPTION_OBJECTS, IN(query.zones), .help = "places with other rules",
     .max = YARD_MAX_ZONES, .count = IN(query.zone_count), .items = &yard_zone_table},
    {"time_step", YARD_OPTION_NUMBER, IN(query.time_step),
     .help = "for how many seconds the velocities will be held", SECONDS, .default_value = 0.1},
    {"horizon", YARD_OPTION_NUMBER, IN(query.horizon),
     .help = "how many seconds ahead agents are avoided", SECONDS, .default_value = 2},
    {"wall_horizon", YARD_OPTION_NUMBER, IN(query.wall_horizon),
     .help = "how many seconds ahead walls are avoided", SECONDS, .default_value = 0.5},
    {"range", YARD_OPTION_NUMBER, IN(query.range), .help = "how far an agent looks for neighbours",
     .max = YARD_MAX_COORDINATE, .default_value = 5, .unit = YARD_UNIT_LENGTH},
    {"neighbours", YARD_OPTION_INTEGER, IN(query.neighbours),
     .help = "how many of the nearest it avoids", .min = 1, .max = YARD_MAX_NEIGHBOURS,
     .default_value = 10},
    {"radius", YARD_OPTION_NUMBER, IN(model.radius),
     .help = "of an agent; the default is the profile's, or 0.4 cells (0.25 on hexes)",
     .min = YARD_MIN_STEER_MEASURE, .max = YARD_MAX_AGENT_RADIUS, .default_value = -INFINITY,
     .unit = YARD_UNIT_LENGTH},
    {"max_speed", YARD_OPTION_NUMBER, IN(model.max_speed), .help = "of an agent, in a second",
     .max = YARD_MAX_AGENT_SPEED, .default_value = 1.5, .unit = YARD_UNIT_LENGTH},
    {"within", YARD_OPTION_NUMBER, IN(model.within),
     .help = "how near to its target an agent must get, if not its radius",
     .max = YARD_MAX_COORDINATE, .default_value = -INFINITY, .unit = YARD_UNIT_LENGTH},
};

static void begin(yard_job *job)
{
    job->spec = yard_steer_nav(&((const yard_steer_request *)job->request)->query, job->profile);
}

static bool find_profile(yard_job *job, size_t index, yard_agent *agent)
{
    if (!agent->profile_name)
        return true;
    agent->profile = job->world.snapshot
                         ? yard_snapshot_profile(job->world.snapshot, agent->profile_name)
                         : NULL;
    if (!agent->profile)
        return yard_job_refuse(job, YARD_UNKNOWN_PROFILE,
                               "agents[%zu].profile: \"%s\" has no profile \"%s\"", index,
                               job->world_name.text, agent->profile_name);
    const char *reason = yard_steer_why_unsupported(agent->profile);
    return !reason ||
           yard_job_refuse(job, YARD_UNSUPPORTED, "agents[%zu].profile: steer is not for it: %s",
                           index, reason);
}

/* Fills in what waited for the world. */
static bool complete(yard_job *job, const yard_steer_world *world, size_t index, yard_agent *agent)
{
    if (!find_profile(job, index, agent) ||
        !yard_job_find_area(job, "agents", index, agent->area_name, &agent->area))
        return false;
    if (agent->radius < 0)
        agent->radius = yard_steer_default_radius(world, agent);
    if (agent->within < 0)
        agent->within = agent->radius;
    if (agent->area && !agent->is_hold_given) {
        const yard_nav_rules rules = {.profile = agent->profile ? agent->profile : job->profile};
        agent->holds = yard_area_state_for(agent->area, &rules) == YARD_AREA_BLOCKS;
    }
    return true;
}

static bool steer_all(yard_job *job, yard_searcher *searcher)
{
    yard_steer_request *asked = job->request;
    const yard_steer_query *query = &asked->query;
    const yard_steer_world found = {job->site->cache, job->world.snapshot, job->profile, job->nav};
    const yard_steer_world *world =
        job->world.snapshot ? &found : NULL; /* a typed call may name none */
    const char *reason = yard_steer_why_unsupported(job->nav ? job->profile : NULL);
    if (reason)
        return yard_job_refuse(job, YARD_UNSUPPORTED,
                               "op: steer is not for this world and profile: %s", reason);
    const yard_zone *zone = yard_steer_unknown_zone(world, query);
    if (zone)
        return yard_job_refuse(job, YARD_BAD_REQUEST, "zones[%td].area: \"%s\" has no area \"%s\"",
                               zone - query->zones, job->world_name.text, zone->area);
    for (size_t i = 0; i < query->agent_count; i++)
        if (!complete(job, world, i, (yard_agent *)&query->agents[i])) /* the job's own */
            return false;
    if (query->agent_count == 0)
        return true;
    asked->results = calloc(query->agent_count, sizeof *asked->results);
    yard_status status = asked->results
                             ? yard_steer(world, job->site->fields, searcher, query, asked->results)
                             : YARD_ERR_NOMEM;
    if (status == YARD_ERR_TOO_LARGE && yard_steer_has_too_many_classes(world, query))
        return yard_job_refuse(job, YARD_TOO_LARGE,
                               "agents: they have more than %d pairs of a profile and a rounded "
                               "radius; use fewer profiles or radii",
                               YARD_MAX_AGENT_CLASSES);
    if (status == YARD_ERR_TOO_LARGE)
        return yard_job_refuse(job, YARD_TOO_LARGE,
                               "agents: their targets that are out of sight lie in more than %d "
                               "cells; share targets, or give wishes",
                               YARD_MAX_ROUTED_TARGETS);
    return yard_job_check(job, status);
}

static bool put_result(yard_job *job, size_t item, yard_searcher *searcher, yard_text *out)
{
    (void)searcher;
    const yard_steer_request *asked = job->request;
    const yard_steering *result = &asked->results[item];
    yard_begin_result(out, result->status);
    yard_add_vector(out, "velocity", result->velocity);
    if (out->has_floors || (out->world && out->world->up))
        yard_add_point(out, "next", result->next);
    if (result->radius < asked->query.agents[item].radius)
        yard_add_length(out, "radius", result->radius);
    if (result->status == YARD_ANSWER_STUCK)
        yard_add_integer(out, "blocked_by", result->blocked_by);
    yard_end_object(out);
    return true;
}

static void release(yard_job *job)
{
    free(((yard_steer_request *)job->request)->results);
}

const yard_op yard_op_steer = {
    .options = {"steer", "Gives velocities that avoid other agents and walls.",
                sizeof(yard_steer_request), YARD_ROWS(rows), .base = &yard_world_job},
    .list_name = "results",
    .items_per_slice = 8192,
    .begin = begin,
    .prepare = steer_all,
    .put_item = put_result,
    .release = release,
};
