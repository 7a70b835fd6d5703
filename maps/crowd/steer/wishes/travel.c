/* An agent goes straight if it can. If its target is near, it takes the route of a short exact
 * search. Otherwise it follows a flow field, which all agents of its class with that goal share; or
 * if there are things that the field knows nothing of, a route that the field guides. */
#include "maps/crowd/steer/wishes/travel.h"

#include <stdlib.h>

#include "maps/cache/nav_data_internal.h"
#include "maps/crowd/steer/wishes/aim.h"
#include "maps/query/goal/places.h"

enum {
    /* A search of this many nodes takes less time than solving a field, and leaves the cache alone.
     * It is not worth it for a goal that many share. */
    NEAR_CELLS = 16,
    NEAR_EXPANSIONS = 160,
    MANY_SHARING = 8,
    IN_SIGHT_EXPANSIONS = 4096,
};

void yard_travel_clear(yard_travel *travel)
{
    yard_guide_close(&travel->guide);
    free(travel->travellers.items);
    yard_immobile_clear(&travel->immobile);
    yard_route_finder_clear(&travel->finder);
    yard_route_finder_clear(&travel->finder_of_walls);
}

/* Gives a traveller an answer by which it stands, unless the whole job has failed. */
static yard_status stop_with(const yard_crowd *crowd, yard_traveller *sent, yard_status status)
{
    if (status >= YARD_STOPPED)
        return status;
    crowd->results[sent->agent].status = yard_answer_of(status);
    sent->is_done = true;
    return YARD_OK;
}

/* Aims the guide. It answers as yard_nav_reach does, but of an area only whether it could. */
static yard_status aim_from(yard_guide *guide, const yard_free_space *space,
                            const yard_destination *destination, yard_cell place)
{
    const yard_status status = yard_destination_aim(space, destination, guide);
    return status == YARD_OK && !destination->area
               ? yard_nav_grid_reach(guide->grid, yard_nav_absolute(guide->grid, place),
                                     guide->goal.to)
               : status;
}

/* The same, after finding the traveller's place on the guide's grid. */
static yard_status locate(yard_travel *travel, const yard_free_space *space, yard_traveller *sent,
                          yard_cell *place)
{
    yard_status status = yard_space_open_routes(space);
    if (status != YARD_OK)
        return status;
    const yard_nav_grid *nav = space->kind->thinnest_routes->grid;
    status = yard_find_place(nav, yard_space_position(space, &travel->crowd->states[sent->agent]),
                             place, travel->crowd->stop);
    if (status != YARD_OK)
        return status;
    status = aim_from(&travel->guide, space, &sent->destination, *place);
    /* A wide agent may get within range of a target that it cannot get to. */
    return status != YARD_OK && status < YARD_STOPPED && yard_nav_is_wide(nav) &&
                   !sent->destination.area &&
                   yard_destination_stop_short(space, nav, *place, &sent->destination)
               ? aim_from(&travel->guide, space, &sent->destination, *place)
               : status;
}

static int compare_fields(const yard_traveller *a, const yard_traveller *b)
{
    if (a->kind != b->kind)
        return a->kind - b->kind;
    return a->destination.area || b->destination.area
               ? yard_destination_compare(&a->destination, &b->destination)
               : yard_cell_compare(a->cell, b->cell);
}

static int by_field(const void *first, const void *second)
{
    const yard_traveller *a = first;
    const yard_traveller *b = second;
    int order = compare_fields(a, b);
    order = order ? order
                  : (a->search_radius > b->search_radius) - (a->search_radius < b->search_radius);
    order = order ? order : yard_destination_compare(&a->destination, &b->destination);
    return order ? order : (a->agent > b->agent) - (a->agent < b->agent);
}

static int by_lattice(const void *first, const void *second)
{
    const yard_traveller *a = first;
    const yard_traveller *b = second;
    if (a->kind != b->kind || a->search_radius == b->search_radius)
        return by_field(a, b);
    return a->search_radius < b->search_radius ? -1 : 1;
}

/* Those of areas, and unless `of_areas` those of the travellers that are not done. */
static size_t count_fields(const yard_travel *travel, bool of_areas)
{
    size_t count = 0;
    const yard_traveller *last = NULL;
    for (size_t i = 0; travel->crowd->nav && i < travel->travellers.count; i++) {
        const yard_traveller *next = &travel->travellers.items[i];
        if (!next->destination.area && (of_areas || next->is_done))
            continue;
        count += !last || compare_fields(last, next) != 0;
        last = next;
    }
    return count;
}

static yard_status look_for_area(yard_travel *travel, yard_traveller *sent)
{
    const yard_free_space space = yard_travel_space(travel, sent->agent);
    yard_cell place;
    yard_status status = locate(travel, &space, sent, &place);
    if (status != YARD_OK)
        return stop_with(travel->crowd, sent, status);
    const unsigned direction = yard_guide_direction(&travel->guide, place);
    sent->is_there = direction == YARD_DIRECTION_AT_GOAL;
    status = travel->guide.status;
    return direction == YARD_FIELD_NO_WAY
               ? stop_with(travel->crowd, sent, status == YARD_OK ? YARD_UNREACHABLE : status)
               : YARD_OK;
}

yard_status yard_travel_prepare(yard_travel *travel)
{
    yard_traveller *all = travel->travellers.items;
    const size_t count = travel->travellers.count;
    travel->crowd->has_many_radii = yard_has_many_radii(travel->crowd->query);
    for (size_t i = 0; i < count; i++)
        all[i].search_radius = yard_search_radius(travel->crowd, all[i].radius);
    qsort(all, count, sizeof *all, by_field);
    for (size_t i = MANY_SHARING / 2; i < count; i++)
        if (compare_fields(&all[i - MANY_SHARING / 2], &all[i]) == 0)
            all[i - MANY_SHARING / 2].is_shared = all[i].is_shared = true;
    yard_status status =
        count_fields(travel, true) > YARD_MAX_ROUTED_TARGETS ? YARD_ERR_TOO_LARGE : YARD_OK;
    for (size_t i = 0; status == YARD_OK && i < count; i++)
        if (all[i].destination.area)
            status =
                yard_crowd_stops(travel->crowd, i) ? YARD_STOPPED : look_for_area(travel, &all[i]);
    return status;
}

/* For a search that has shown that there is no way. It leaves the traveller as it is if neither an
 * agent nor its own size is to blame. */
static yard_status explain(yard_travel *travel, const yard_free_space *space, yard_traveller *sent,
                           const yard_route_query *query, uint32_t blocked_by)
{
    yard_crowd *crowd = travel->crowd;
    const yard_agent_state *state = &crowd->states[sent->agent];
    const yard_point start = yard_space_position(space, state);
    if (yard_lattice_differs_from_grid(space)) {
        const yard_free_space bare = yard_free_space_of(crowd, &travel->nobody, state);
        yard_route route = {.outcome = YARD_ROUTE_SHUT_IN};
        const yard_status status =
            space->immobile->agents.count == 0
                ? YARD_OK
                : yard_finder_find(&travel->finder_of_walls, &bare, start, query, &route);
        if (status != YARD_OK || yard_route_is_shut(&route))
            return stop_with(crowd, sent, status == YARD_OK ? YARD_UNREACHABLE : status);
    }
    sent->is_done = blocked_by != UINT32_MAX;
    /* One that is well inside another is first pushed out of it, and may then have a way. */
    if (sent->is_done && !yard_immobile_is_near(space->immobile, start, state->radius / 2)) {
        crowd->results[sent->agent].status = YARD_ANSWER_STUCK;
        crowd->results[sent->agent].blocked_by = blocked_by;
    }
    return YARD_OK;
}

/* The traveller is done unless the search reaches the query's limit. */
static yard_status search(yard_travel *travel, const yard_free_space *space, yard_traveller *sent,
                          const yard_route_query *query)
{
    const yard_point start = yard_space_position(space, &travel->crowd->states[sent->agent]);
    yard_route route;
    const yard_status status = yard_finder_find(&travel->finder, space, start, query, &route);
    if (status != YARD_OK || route.outcome == YARD_ROUTE_UNKNOWN)
        return status;
    if (route.outcome != YARD_ROUTE_FOUND)
        return explain(travel, space, sent, query, route.blocked_by);
    sent->is_done = true;
    return yard_follow_route(space, sent->agent, &route);
}

/* A wide agent is on one of an area's places as soon as its body is at the area. If that is to be
 * entered, it goes on while it has room, until its centre is in. */
static void come_in(const yard_free_space *space, yard_traveller *sent)
{
    const yard_destination *destination = &sent->destination;
    yard_agent_state *state = &space->crowd->states[sent->agent];
    yard_segment line = {.from = yard_space_position(space, state)};
    yard_point middle;
    sent->is_done = true;
    if (destination->area && destination->distance == 0 && space->kind->radius > 0 &&
        state->max_speed > 0 && !yard_area_blocks(space->walls, destination->area) &&
        yard_find_way_into(space->walls, destination->area, line.from, space->radius + 1,
                           &middle)) {
        const yard_point way = yard_space_offset(space, line.from, middle);
        line.to = yard_space_moved(space, line.from, yard_clamp_length(way, space->radius / 8));
        if (yard_space_can_sweep(space, line, state->radius, 0)) {
            yard_head_for(space->crowd, state, middle);
            return;
        }
    }
    yard_arrive(space->crowd, sent->agent);
}

/* Deals with a traveller if that needs no field. */
static yard_status go_without_field(yard_travel *travel, yard_traveller *sent)
{
    yard_crowd *crowd = travel->crowd;
    const yard_free_space space = yard_travel_space(travel, sent->agent);
    const yard_destination *destination = &sent->destination;
    yard_agent_state *state = &crowd->states[sent->agent];
    yard_route_query query = {destination, .max_expansions = YARD_MAX_SEARCHED_NODES};
    yard_status status = YARD_OK;
    if (sent->is_there)
        come_in(&space, sent);
    if (sent->is_there || destination->area)
        return YARD_OK;
    const bool is_straight =
        crowd->may_have_immobile && yard_can_go_straight(&space, state, destination);
    if (!is_straight && !crowd->nav)
        status = search(travel, &space, sent, &query);
    if (is_straight || !crowd->nav) {
        if (!sent->is_done)
            yard_head_for(crowd, state, destination->nearest);
        sent->is_done = true;
        return status;
    }
    yard_cell place;
    status = locate(travel, &space, sent, &place);
    if (status != YARD_OK)
        return stop_with(crowd, sent, status);
    query.is_exact = true;
    query.max_expansions = NEAR_EXPANSIONS;
    /* The straight line is no bound on a way that takes a link. */
    return travel->guide.grid->link_edges.count == 0 && !sent->is_shared &&
                   yard_space_distance(&space, yard_space_position(&space, state),
                                       destination->target) < NEAR_CELLS
               ? search(travel, &space, sent, &query)
               : YARD_OK;
}

static yard_status go_by_field(yard_travel *travel, yard_traveller *sent)
{
    const yard_free_space space = yard_travel_space(travel, sent->agent);
    const yard_route_query query = {&sent->destination, &travel->guide,
                                    .max_expansions = YARD_MAX_SEARCHED_NODES};
    yard_cell place;
    yard_status status = locate(travel, &space, sent, &place);
    if (status == YARD_OK &&
        (space.immobile->agents.count > 0 || yard_lattice_differs_from_grid(&space)))
        status = search(travel, &space, sent, &query);
    if (status == YARD_OK && !sent->is_done)
        status = yard_follow_field(&space, sent->agent, &sent->destination, &travel->guide, place);
    return status == YARD_OK ? YARD_OK : stop_with(travel->crowd, sent, status);
}

static yard_status send_each(yard_travel *travel,
                             yard_status (*send)(yard_travel *, yard_traveller *))
{
    enum { AGENT_NS = 2000 };
    yard_status status = YARD_OK;
    for (size_t i = 0; status == YARD_OK && i < travel->travellers.count; i++)
        if (!travel->travellers.items[i].is_done)
            status = yard_meter(travel->crowd->stop, AGENT_NS)
                         ? send(travel, &travel->travellers.items[i])
                         : YARD_STOPPED;
    return status;
}

static bool sees_target(yard_travel *travel, const yard_traveller *sent)
{
    const yard_free_space space = yard_travel_space(travel, sent->agent);
    const yard_point from = yard_space_position(&space, &travel->crowd->states[sent->agent]);
    return yard_is_in_sight(&space, (yard_segment){from, sent->destination.target});
}

/* YARD_ERR_TOO_LARGE past the limit on areas and on cells with a target that is out of sight. */
static yard_status check_hidden_targets(yard_travel *travel)
{
    const yard_crowd *crowd = travel->crowd;
    size_t count = count_fields(travel, true);
    yard_cell_set cells = {0};
    bool ok = yard_cell_set_begin(&cells, crowd->nav);
    for (size_t i = 0; ok && count <= YARD_MAX_ROUTED_TARGETS && i < travel->travellers.count;
         i++) {
        const yard_traveller *next = &travel->travellers.items[i];
        ok = !yard_crowd_stops(crowd, i);
        if (!ok || next->is_done || next->destination.area ||
            yard_cell_set_holds(&cells, next->cell) || sees_target(travel, next))
            continue;
        ok = yard_cell_set_add(&cells, next->cell);
        count++;
    }
    yard_cell_set_clear(&cells);
    return !ok                               ? yard_failure(crowd->stop)
           : count > YARD_MAX_ROUTED_TARGETS ? YARD_ERR_TOO_LARGE
                                             : YARD_OK;
}

/* For a job with more targets than should each have a field. */
static yard_status go_by_sight(yard_travel *travel, yard_traveller *sent)
{
    if (sent->destination.area || sent->is_shared || !sees_target(travel, sent))
        return YARD_OK;
    const yard_free_space space = yard_travel_space(travel, sent->agent);
    const yard_route_query query = {&sent->destination, .max_expansions = IN_SIGHT_EXPANSIONS};
    return search(travel, &space, sent, &query);
}

yard_status yard_travel_finish(yard_travel *travel)
{
    yard_status status = send_each(travel, go_without_field);
    const bool has_many_fields = count_fields(travel, false) > YARD_MAX_ROUTED_TARGETS;
    if (status == YARD_OK && has_many_fields)
        status = check_hidden_targets(travel);
    /* So that each lattice is made once. */
    if (travel->immobile.agents.count > 0 || travel->crowd->query->zone_count > 0)
        qsort(travel->travellers.items, travel->travellers.count, sizeof(yard_traveller),
              by_lattice);
    if (status == YARD_OK && has_many_fields)
        status = send_each(travel, go_by_sight);
    return status == YARD_OK ? send_each(travel, go_by_field) : status;
}
