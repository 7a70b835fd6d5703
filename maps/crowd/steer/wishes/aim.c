#include "maps/crowd/steer/wishes/aim.h"

#include "maps/cache/nav_data_internal.h"
#include "maps/nav/clearance.h"

/* An agent heads for the furthest of this many next places of a field that it can see. */
enum { CELLS_AHEAD = 8 };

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

bool yard_is_in_sight(const yard_free_space *space, yard_segment line)
{
    return !space->walls ||
           is_cheap(space, line,
                    yard_lesser(cost_under(space, line.from), cost_under(space, line.to)));
}

bool yard_can_go_straight(const yard_free_space *space, const yard_agent_state *state,
                          const yard_destination *destination)
{
    yard_segment line = {yard_space_position(space, state), destination->nearest};
    if (!yard_is_in_sight(space, line))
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

yard_status yard_follow_route(const yard_free_space *own, uint32_t agent, const yard_route *route)
{
    yard_crowd *crowd = own->crowd;
    yard_agent_state *state = &crowd->states[agent];
    yard_free_space space = *own;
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

yard_status yard_follow_field(const yard_free_space *space, uint32_t agent,
                              const yard_destination *destination, yard_guide *guide,
                              yard_cell place)
{
    const yard_nav_grid *nav = guide->grid;
    yard_agent_state *state = &space->crowd->states[agent];
    yard_cell places[CELLS_AHEAD + 1];
    unsigned direction;
    size_t last = yard_guide_follow(guide, place, places, YARD_COUNT_OF(places), &direction) - 1;
    const bool is_at_link = last == 0 && direction == YARD_DIRECTION_TAKE_LINK;
    if (is_at_link)
        space->crowd->results[agent].status = YARD_ANSWER_AT_LINK;
    yard_segment line = {yard_space_position(space, state), yard_centre_on(nav, places[last])};
    if (last == 0 && !is_at_link && !destination->area)
        line.to = destination->nearest;
    const uint32_t highest_cost = yard_nav_cost(nav, place);
    while (last > 1 &&
           !(is_cheap(space, line, highest_cost) &&
             (!needs_room(space, line) || yard_space_can_sweep(space, line, state->radius, 0))))
        line.to = yard_centre_on(nav, places[--last]);
    yard_head_for(space->crowd, state, line.to);
    return guide->status;
}
