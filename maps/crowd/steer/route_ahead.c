/* The next places on an agent's route, for the stages after the one that chose it. */
#include "maps/cache/nav_data_internal.h"
#include "maps/crowd/steer/travel.h"

bool yard_crowd_keep_route(yard_crowd *crowd, uint32_t agent, const yard_point *points,
                           size_t count, bool is_whole)
{
    yard_kept_routes *kept = &crowd->kept_routes;
    if (!YARD_EXTEND(kept->of_agents, crowd->query->agent_count) ||
        !YARD_RESERVE(kept->points, kept->points.count + count))
        return false;
    kept->of_agents.items[agent] =
        (yard_kept_route){(uint32_t)kept->points.count, (uint8_t)count, is_whole};
    memcpy(kept->points.items + kept->points.count, points, count * sizeof *points);
    kept->points.count += count;
    return true;
}

/* Appends the places from the last one to that under a point, by the grid's steps. False if they
 * do not get there. */
static bool extend(yard_route_ahead *ahead, yard_cell *places, size_t max, yard_point point)
{
    const yard_nav_grid *nav = ahead->nav;
    const yard_point from = yard_plane_centre(nav->layout, places[ahead->count - 1]);
    const yard_point to = yard_plane_centre(
        nav->layout,
        yard_place_at(nav, yard_point_on_floor(nav, point, yard_point_floor(nav, from))));
    yard_line_walk walk = yard_line_walk_begin(nav->layout, from, to);
    for (unsigned direction = walk.direction; yard_line_walk_next(&walk);
         direction = walk.direction) {
        const yard_cell next = yard_nav_neighbour(nav, places[ahead->count - 1], direction);
        if (ahead->count == max || !yard_nav_cost_anywhere(nav, next))
            return false;
        places[ahead->count++] = next;
    }
    return true;
}

/* For an agent that went straight or by a field. */
static yard_status find_again(yard_free_space *space, const yard_agent_state *state,
                              yard_cell *places, size_t max, yard_route_ahead *ahead)
{
    yard_destination destination;
    yard_status status = yard_destination_find(space, state, &destination);
    if (status != YARD_OK)
        return status;
    if (!destination.area && yard_can_go_straight(space, state, &destination)) {
        ahead->is_whole = extend(ahead, places, max, destination.nearest);
        if (ahead->is_whole || ahead->count == max)
            return YARD_OK;
    }
    yard_guide guide = {.crowd = space->crowd};
    status = yard_destination_aim(space, &destination, &guide);
    if (status == YARD_OK && guide.grid == ahead->nav) {
        unsigned direction;
        ahead->count = yard_guide_follow(&guide, places[0], places, max, &direction);
        ahead->is_whole = direction >= YARD_DIRECTIONS;
        status = guide.status;
    }
    yard_guide_close(&guide);
    return status;
}

yard_status yard_crowd_route_ahead(yard_crowd *crowd, const yard_agent_state *state,
                                   yard_cell *places, size_t max, yard_route_ahead *ahead)
{
    const yard_immobile nobody = {0};
    yard_free_space space = yard_free_space_of(crowd, &nobody, state);
    *ahead = (yard_route_ahead){.is_whole = true};
    yard_status status = yard_space_open_routes(&space);
    if (status != YARD_OK)
        return status;
    ahead->nav = space.kind->routes->grid;
    status =
        yard_agent_is_on_free_cell(space.walls, state)
            ? yard_find_place(ahead->nav, yard_space_position(&space, state), places, crowd->stop)
            : YARD_START_BLOCKED;
    ahead->count = status == YARD_OK;
    const yard_kept_routes *kept = &crowd->kept_routes;
    const yard_kept_route route =
        kept->of_agents.count > 0 ? kept->of_agents.items[state->index] : (yard_kept_route){0};
    if (status == YARD_OK && route.count > 0) {
        bool is_there = false;
        for (size_t i = 0; i < route.count; i++)
            is_there = extend(ahead, places, max, kept->points.items[route.first + i]);
        ahead->is_whole = is_there && route.is_whole;
    } else if (status == YARD_OK && yard_agent_has_goal(&crowd->query->agents[state->index]) &&
               crowd->results[state->index].status == YARD_ANSWER_OK) {
        status = find_again(&space, state, places, max, ahead);
    }
    return status < YARD_STOPPED ? YARD_OK : status;
}
