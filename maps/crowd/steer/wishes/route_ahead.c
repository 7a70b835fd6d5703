/* The next places on an agent's route, for the stages after the one that chose it. */
#include "maps/cache/nav_data_internal.h"
#include "maps/crowd/steer/wishes/aim.h"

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

/* Of the steps from a place that lead nearer to a line's end, that which keeps nearest to the line.
 * False if there is none. */
static bool step_along(const yard_nav_grid *nav, yard_segment level, yard_cell *place)
{
    const yard_cell from = *place;
    const double left =
        yard_distance(yard_point_on_floor(nav, yard_plane_centre(nav->layout, from), 0), level.to);
    double least = INFINITY;
    for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction++) {
        if (!yard_step_cost_sum(nav, from, direction))
            continue;
        const yard_cell next = yard_nav_neighbour(nav, from, direction);
        const yard_point centre = yard_point_on_floor(nav, yard_plane_centre(nav->layout, next), 0);
        const double gap = yard_segment_gap(level, centre);
        if (gap < least - YARD_POINT_ROUNDING &&
            yard_distance(centre, level.to) < left - YARD_POINT_ROUNDING) {
            least = gap;
            *place = next;
        }
    }
    return isfinite(least);
}

/* Appends the places from the last one to that under a point, by the grid's steps. False if they
 * do not get there. */
static bool extend(yard_route_ahead *ahead, yard_cell *places, size_t max, yard_point point)
{
    const yard_nav_grid *nav = ahead->nav;
    yard_cell place = places[ahead->count - 1];
    const yard_cell end = yard_place_at(nav, yard_point_on_floor(nav, point, 0));
    const yard_segment level = {yard_point_on_floor(nav, yard_plane_centre(nav->layout, place), 0),
                                yard_plane_centre(nav->layout, end)};
    while (!yard_cell_equal(yard_cell_on_floor(nav->floors, place, 0), end)) {
        if (ahead->count == max || !step_along(nav, level, &place))
            return false;
        places[ahead->count++] = place;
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

/* An agent with no goal is classed whatever its radius. This gives it the class that it would have
 * with one. False if there is no room for that. */
static bool class_by_size(yard_crowd *crowd, yard_agent_state *state)
{
    yard_agent sized = crowd->query->agents[state->index];
    const yard_nav_grid *grid = yard_agent_grid(crowd, state);
    sized.has_target = true;
    if (!yard_classes_add(&crowd->classes, crowd->world, &sized, &state->kind))
        return false;
    if (!yard_agent_grid(crowd, state))
        crowd->classes.items[state->kind].grid = grid;
    return true;
}

yard_status yard_crowd_route_ahead(yard_crowd *crowd, const yard_agent_state *state,
                                   yard_cell *places, size_t max, yard_route_ahead *ahead)
{
    const yard_immobile nobody = {0};
    *ahead = (yard_route_ahead){.is_whole = true};
    yard_agent_state sized = *state;
    if (!class_by_size(crowd, &sized))
        return YARD_OK;
    yard_free_space space = yard_free_space_of(crowd, &nobody, &sized);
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
