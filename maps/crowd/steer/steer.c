#include "maps/crowd/steer/steer.h"

#include <stdlib.h>

#include "maps/base/ranges.h"
#include "maps/crowd/steer/avoid.h"
#include "maps/crowd/steer/give_way.h"
#include "maps/crowd/steer/preferred_velocity.h"
#include "maps/crowd/steer/zones.h"
#include "maps/query/path/types.h"
#include "maps/query/searcher.h"

yard_nav_spec yard_steer_nav(const yard_steer_query *query, const yard_feature *profile)
{
    bool has_targets = false;
    for (size_t i = 0; !has_targets && i < query->agent_count; i++)
        has_targets = query->agents[i].has_target;
    yard_nav_spec spec = has_targets ? yard_path_nav(YARD_MODE_FAST) : (yard_nav_spec){0};
    spec.profile = profile;
    /* No disc fits between two walls that touch, so its routes must not lead there. */
    if (profile->traits.profile.diagonal == YARD_DIAGONAL_ALWAYS)
        spec.variant = YARD_AS_A_DISC;
    return spec;
}

const char *yard_steer_why_unsupported(const yard_nav_data *data)
{
    const yard_nav_grid *nav = data ? data->grid : NULL;
    if (!nav)
        return NULL;
    if (yard_nav_is_hex(nav))
        return "it is a hex grid";
    return yard_nav_unit_size(nav) > 1 ? "its size is over 1" : NULL;
}

/* These are false for NaN. */
static bool is_measure(double number, double max)
{
    return yard_is_between(number, YARD_MIN_STEER_MEASURE, max);
}

static bool is_within(yard_point point, double max)
{
    return fabs(point.x) <= max && fabs(point.y) <= max;
}

const yard_zone *yard_steer_unknown_zone(const yard_steer_world *world,
                                         const yard_steer_query *query)
{
    for (size_t i = 0; i < query->zone_count; i++)
        if (query->zones[i].area && !yard_zone_area(world, query->zones[i].area))
            return &query->zones[i];
    return NULL;
}

static bool agent_is_valid(const yard_nav_data *data, const yard_agent *agent)
{
    return is_within(agent->position, YARD_MAX_STEER_COORDINATE) &&
           is_within(agent->velocity, YARD_MAX_AGENT_SPEED) &&
           is_measure(agent->radius, YARD_MAX_AGENT_RADIUS) &&
           yard_is_between(agent->max_speed, 0, YARD_MAX_AGENT_SPEED) &&
           (agent->has_target ? is_within(agent->target, YARD_MAX_STEER_COORDINATE) &&
                                    yard_is_between(agent->within, 0, YARD_MAX_STEER_COORDINATE) &&
                                    (!data || data->hierarchy)
                              : is_within(agent->preferred_velocity, YARD_MAX_AGENT_SPEED));
}

static bool zone_is_valid(const yard_zone *zone)
{
    yard_rect rect = zone->rect;
    return is_measure(zone->radius_scale, 1) &&
           (zone->area || (is_within((yard_point){rect.x, rect.y}, YARD_MAX_COORDINATE) &&
                           yard_is_between(rect.width, 0, YARD_MAX_COORDINATE) &&
                           yard_is_between(rect.height, 0, YARD_MAX_COORDINATE)));
}

static yard_status check(const yard_steer_world *world, const yard_steer_query *query)
{
    const yard_nav_data *data = world ? world->nav : NULL;
    if (query->agent_count > YARD_MAX_AGENTS || query->zone_count > YARD_MAX_ZONES ||
        query->neighbours > YARD_MAX_NEIGHBOURS)
        return YARD_ERR_TOO_LARGE;
    bool ok = !yard_steer_why_unsupported(data) && !yard_steer_unknown_zone(world, query) &&
              query->neighbours > 0 && is_measure(query->time_step, YARD_MAX_STEER_SECONDS) &&
              is_measure(query->horizon, YARD_MAX_STEER_SECONDS) &&
              is_measure(query->wall_horizon, YARD_MAX_STEER_SECONDS) &&
              yard_is_between(query->range, 0, YARD_MAX_STEER_COORDINATE);
    for (size_t i = 0; ok && i < query->agent_count; i++)
        ok = agent_is_valid(data, &query->agents[i]);
    for (size_t i = 0; ok && i < query->zone_count; i++)
        ok = zone_is_valid(&query->zones[i]);
    return ok ? YARD_OK : YARD_ERR_INVALID;
}

static void enlist(const yard_nav_grid *nav, const yard_steer_query *query, yard_walker *walkers)
{
    yard_point origin = nav ? (yard_point){nav->bounds.x, nav->bounds.y} : (yard_point){0, 0};
    double top_speed = nav ? YARD_MAX_STRIDE / query->time_step : INFINITY;
    for (uint32_t i = 0; i < query->agent_count; i++) {
        const yard_agent *agent = &query->agents[i];
        walkers[i] = (yard_walker){.position = yard_point_minus(agent->position, origin),
                                   .velocity = agent->velocity,
                                   .radius = agent->radius,
                                   .max_speed = yard_fmin(agent->max_speed, top_speed),
                                   .agent = i,
                                   .avoids = true};
    }
}

/* Returns how many they are. */
static size_t bring_avoiders_forward(yard_walker *walkers, size_t count)
{
    size_t avoiders = 0;
    for (size_t i = 0; i < count; i++) {
        if (!walkers[i].avoids)
            continue;
        yard_walker displaced = walkers[avoiders];
        walkers[avoiders++] = walkers[i];
        walkers[i] = displaced;
    }
    return avoiders;
}

static yard_status choose_velocities(const yard_nav_grid *nav,
                                     const yard_neighbour_set *neighbour_set, yard_stop stop,
                                     yard_steering *results)
{
    const yard_steer_query *query = neighbour_set->query;
    yard_walls walls = {0};
    yard_status status = YARD_OK;
    for (size_t i = 0; status == YARD_OK && i < query->agent_count; i++) {
        const yard_walker *walker = &neighbour_set->walkers[i];
        bool heeds_walls = nav && yard_is_clear_of_walls(nav, walker->position);
        if (yard_crowd_stops(stop, i))
            status = YARD_STOPPED;
        else if (heeds_walls && !yard_walls_find(&walls, nav, walker->position,
                                                 yard_avoid_wall_reach(query, walker)))
            status = YARD_ERR_NOMEM;
        else
            results[walker->agent].velocity =
                yard_avoid(neighbour_set, i, heeds_walls ? &walls : NULL);
        results[walker->agent].radius = walker->radius;
    }
    free(walls.sides.items);
    return status;
}

static yard_status avoid_all(const yard_nav_grid *nav, const yard_steer_query *query,
                             yard_stop stop, yard_walker *walkers, yard_steering *results)
{
    yard_neighbour_set neighbour_set = {.query = query,
                                        .walkers = walkers,
                                        .count =
                                            bring_avoiders_forward(walkers, query->agent_count)};
    yard_status status = yard_neighbour_set_gather(&neighbour_set, stop);
    if (status == YARD_OK)
        status = yard_give_way(&neighbour_set)
                     ? choose_velocities(nav, &neighbour_set, stop, results)
                     : YARD_ERR_NOMEM;
    yard_neighbour_set_clear(&neighbour_set);
    return status;
}

/* Of the agents with no route, marks those that the profile's own diagonal rule gives a path. */
static yard_status mark_those_with_paths(const yard_steer_world *world,
                                         const yard_steer_query *query, yard_stop stop,
                                         yard_steering *results)
{
    yard_nav_data *own = NULL;
    for (size_t i = 0; i < query->agent_count; i++) {
        if (results[i].status != YARD_UNREACHABLE)
            continue;
        yard_status status =
            own ? YARD_OK
                : yard_nav_open(world->cache, world->snapshot,
                                (yard_nav_spec){.profile = world->profile, .stop = stop}, &own);
        if (status != YARD_OK)
            return status;
        const yard_agent *agent = &query->agents[i];
        results[i].needs_path = yard_nav_reach(own, yard_absolute_cell_under(agent->position),
                                               yard_absolute_cell_under(agent->target)) == YARD_OK;
    }
    yard_nav_close(own);
    return YARD_OK;
}

yard_status yard_steer(const yard_steer_world *world, yard_field_cache *fields,
                       yard_searcher *searcher, const yard_steer_query *query,
                       yard_steering *results)
{
    const yard_nav_data *data = world ? world->nav : NULL;
    const yard_nav_grid *nav = data ? data->grid : NULL;
    yard_status status = check(world, query);
    if (status != YARD_OK || query->agent_count == 0)
        return status;
    yard_walker *walkers = malloc(query->agent_count * sizeof *walkers);
    if (!walkers)
        return YARD_ERR_NOMEM;
    memset(results, 0, query->agent_count * sizeof *results);
    enlist(nav, query, walkers);
    status = yard_zones_apply(world, query, searcher->stop, walkers);
    if (status == YARD_OK)
        status = yard_preferred_velocities_find(data, fields, searcher, query, walkers, results);
    if (status == YARD_OK && nav && nav->rules.variant == YARD_AS_A_DISC)
        status = mark_those_with_paths(world, query, searcher->stop, results);
    if (status == YARD_OK)
        status = avoid_all(nav, query, searcher->stop, walkers, results);
    free(walkers);
    return status;
}
