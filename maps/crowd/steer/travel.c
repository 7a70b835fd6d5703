/* An agent goes straight if it can. If its target is near, it takes the route of a short exact
 * search. Otherwise it follows a flow field, which all agents of its class with that goal share; or
 * if there are things that the field knows nothing of, a route that the field guides. */
#include "maps/crowd/steer/travel.h"

#include <stdlib.h>

#include "maps/cache/nav_data_internal.h"
#include "maps/nav/clearance.h"
#include "maps/query/goal/places.h"

enum {
    CELLS_AHEAD = 8, /* an agent heads for the furthest of a field's next places that it can see */
    /* A search of this many nodes takes less time than solving a field, and leaves the cache alone.
     * It is not worth it for a goal that many share. */
    NEAR_CELLS = 16,
    NEAR_EXPANSIONS = 160,
    MANY_SHARING = 8,
};

void yard_travel_clear(yard_travel *travel)
{
    yard_guide_close(&travel->guide);
    free(travel->travellers.items);
    yard_immobile_clear(&travel->immobile);
    yard_route_search_clear(&travel->search);
    yard_route_search_clear(&travel->search_of_walls);
}

static uint32_t cost_under(const yard_free_space *space, yard_point point)
{
    return space->walls ? yard_nav_cost(space->walls, yard_plane_cell(space->walls->layout, point))
                        : 1;
}

/* A line over more expensive ground than this is left to a route, which weighs the costs. */
static bool is_cheap(const yard_free_space *space, yard_segment line, uint32_t highest_cost)
{
    const yard_nav_grid *walls = space->walls;
    const double long_line = 12;
    /* Over open ground a sweep is quicker, since it takes many cells at once. */
    if (walls && yard_nav_is_even(walls) && !yard_nav_is_hex(walls) && walls->floors.count == 1 &&
        fabs(line.to.x - line.from.x) + fabs(line.to.y - line.from.y) > long_line &&
        yard_disc_can_sweep(walls, line.from, line.to, YARD_MIN_STEER_MEASURE))
        return true;
    return !space->walls ||
           !isinf(yard_line_measure(space->walls, line.from, line.to, highest_cost).cost);
}

/* An agent of one cell slides round the corners that it grazes, unless that could wedge it against
 * one that cannot move. A wider one needs room. */
static bool needs_room(const yard_free_space *space, yard_segment line)
{
    return (space->kind && space->kind->radius > 0) ||
           !yard_immobile_each(space->immobile, line, 2 * space->radius + space->scale, NULL, NULL);
}

bool yard_can_go_straight(const yard_free_space *space, const yard_agent_state *state,
                          const yard_destination *destination)
{
    yard_segment line = {yard_space_position(space, state), destination->nearest};
    if (space->walls &&
        !is_cheap(space, line,
                  yard_lesser(cost_under(space, line.from), cost_under(space, line.to))))
        return false;
    if (!needs_room(space, line))
        return true;
    line.to = yard_destination_entry(space, destination, line.from);
    if (!space->walls)
        line.to = yard_point_plus(line.from,
                                  yard_clamp_length(yard_point_minus(line.to, line.from),
                                                    yard_open_ground_horizon(space)),
                                  1);
    return yard_space_can_sweep(space, line, space->radius, 0);
}

/* Sets *aim to the furthest point of a short way that the agent can go straight to, if any. */
static bool aim_along(yard_free_space *space, yard_point from, double overlap, yard_segment way,
                      bool is_from_agent, yard_point *aim)
{
    const double radius =
        yard_fmin(yard_space_radius_at(space, way.from), yard_space_radius_at(space, way.to));
    yard_bends bends;
    if (!yard_space_can_pass(space, way, is_from_agent ? overlap : 0, &bends))
        return false;
    for (size_t i = bends.count; i-- > 0;) {
        *aim = bends.points[i];
        if (yard_space_can_sweep(space, (yard_segment){from, *aim}, radius, overlap))
            return true;
    }
    return false;
}

/* The furthest of a route's points that the agent has room to go straight to, or nearly. */
static yard_point choose_aim(yard_free_space *space, const yard_agent_state *state,
                             const yard_route *route)
{
    const double on_point = 0.05 * space->radius;
    const yard_point *points = route->points;
    const yard_point from = yard_space_position(space, state);
    const uint32_t highest_cost = cost_under(space, from);
    for (size_t i = route->count - 1; i > 0; i -= 1 + i / 4) {
        const yard_segment line = {from, points[i]};
        const double radius = yard_fmax(state->radius, yard_space_radius_at(space, line.to));
        /* Only a short way is allowed for getting out of a wall. */
        const double overlap = i <= 2 ? route->overlap : 0;
        if (yard_space_can_sweep(space, line, radius, overlap) &&
            is_cheap(space, line, highest_cost))
            return line.to;
    }
    yard_point aim;
    if (route->count > 1) {
        if (aim_along(space, from, route->overlap, (yard_segment){points[0], points[1]}, false,
                      &aim))
            return aim;
        if (route->starts_on_grid || yard_space_distance(space, from, points[0]) < on_point)
            return points[1];
    }
    return aim_along(space, from, route->overlap, (yard_segment){from, points[0]}, true, &aim)
               ? aim
               : points[0];
}

yard_status yard_follow_route(yard_travel *travel, uint32_t agent, const yard_route *route)
{
    yard_crowd *crowd = travel->crowd;
    yard_agent_state *state = &crowd->states[agent];
    yard_free_space space = yard_travel_space(travel, agent);
    yard_head_for(crowd, state,
                  route->is_straight ? route->points[0] : choose_aim(&space, state, route));
    if (space.is_out_of_memory ||
        (crowd->nav && !yard_crowd_keep_route(crowd, agent, route->points, route->count,
                                              route->is_whole || route->takes_link)))
        return YARD_ERR_NOMEM;
    if (!route->takes_link)
        return YARD_OK;
    yard_cell place;
    const yard_status status = yard_find_place(
        space.kind->routes->grid, yard_space_position(&space, state), &place, crowd->stop);
    if (status == YARD_OK && yard_cell_equal(place, route->link_place))
        crowd->results[agent].status = YARD_ANSWER_AT_LINK;
    return status < YARD_STOPPED ? YARD_OK : status;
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
    order = order ? order : (a->radius > b->radius) - (a->radius < b->radius);
    order = order ? order : yard_destination_compare(&a->destination, &b->destination);
    return order ? order : (a->agent > b->agent) - (a->agent < b->agent);
}

static bool needs_too_many_fields(const yard_travel *travel, bool of_areas)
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
    return count > YARD_MAX_ROUTED_TARGETS;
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
    qsort(all, count, sizeof *all, by_field);
    yard_status status = needs_too_many_fields(travel, true) ? YARD_ERR_TOO_LARGE : YARD_OK;
    for (size_t i = 0; status == YARD_OK && i < count; i++)
        if (all[i].destination.area)
            status =
                yard_crowd_stops(travel->crowd, i) ? YARD_STOPPED : look_for_area(travel, &all[i]);
    return status;
}

static yard_status follow_field(yard_travel *travel, const yard_free_space *space,
                                const yard_traveller *sent, yard_cell place)
{
    const yard_nav_grid *nav = travel->guide.grid;
    yard_agent_state *state = &travel->crowd->states[sent->agent];
    yard_cell places[CELLS_AHEAD + 1];
    unsigned direction;
    size_t last =
        yard_guide_follow(&travel->guide, place, places, YARD_COUNT_OF(places), &direction) - 1;
    const bool is_at_link = last == 0 && direction == YARD_DIRECTION_TAKE_LINK;
    if (is_at_link)
        travel->crowd->results[sent->agent].status = YARD_ANSWER_AT_LINK;
    yard_segment line = {yard_space_position(space, state), yard_centre_on(nav, places[last])};
    if (last == 0 && !is_at_link && !sent->destination.area)
        line.to = sent->destination.nearest;
    const uint32_t highest_cost = yard_nav_cost(nav, place);
    while (last > 1 &&
           !(is_cheap(space, line, highest_cost) &&
             (!needs_room(space, line) || yard_space_can_sweep(space, line, state->radius, 0))))
        line.to = yard_centre_on(nav, places[--last]);
    yard_head_for(travel->crowd, state, line.to);
    return travel->guide.status;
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
                : yard_route_find(&travel->search_of_walls, &bare, start, query, &route);
        if (status != YARD_OK || route.outcome == YARD_ROUTE_SHUT_IN ||
            route.outcome == YARD_ROUTE_SHUT_OUT)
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

/* The traveller is done unless the search gives up. */
static yard_status search(yard_travel *travel, const yard_free_space *space, yard_traveller *sent,
                          const yard_route_query *query)
{
    const yard_point start = yard_space_position(space, &travel->crowd->states[sent->agent]);
    yard_route route;
    const yard_status status = yard_route_find(&travel->search, space, start, query, &route);
    if (status != YARD_OK || route.outcome == YARD_ROUTE_UNKNOWN)
        return status;
    if (route.outcome != YARD_ROUTE_FOUND)
        return explain(travel, space, sent, query, route.blocked_by);
    sent->is_done = true;
    return yard_follow_route(travel, sent->agent, &route);
}

static bool is_shared_by_many(const yard_travel *travel, const yard_traveller *sent)
{
    const yard_traveller *all = travel->travellers.items;
    const size_t index = (size_t)(sent - all);
    const size_t half = MANY_SHARING / 2;
    return (index >= half && compare_fields(sent - half, sent) == 0) ||
           (index + half < travel->travellers.count && compare_fields(sent + half, sent) == 0);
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
    return travel->guide.grid->link_edges.count == 0 && !is_shared_by_many(travel, sent) &&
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
        status = follow_field(travel, &space, sent, place);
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

yard_status yard_travel_finish(yard_travel *travel)
{
    const yard_status status = send_each(travel, go_without_field);
    if (status != YARD_OK)
        return status;
    return needs_too_many_fields(travel, false) ? YARD_ERR_TOO_LARGE
                                                : send_each(travel, go_by_field);
}
