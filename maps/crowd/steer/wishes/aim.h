/* The point that an agent heads for in this step, on a straight line, a route or a field. */
#pragma once
#include "maps/crowd/steer/routes/route_types.h"

/* As fast as it can go without passing the local point in this step. */
static inline void yard_head_for(const yard_crowd *crowd, yard_agent_state *state, yard_point point)
{
    const yard_point way = yard_point_minus(yard_level_point(crowd->nav, point), state->position);
    state->preferred =
        yard_clamp_length(yard_point_times(way, 1 / crowd->query->time_step), state->max_speed);
}

/* Whether a line meets no wall, and no ground that is more expensive than the cheaper end's. */
bool yard_is_in_sight(const yard_free_space *space, yard_segment line);

/* Whether an agent can go straight to a destination that is no area. */
bool yard_can_go_straight(const yard_free_space *space, const yard_agent_state *state,
                          const yard_destination *destination);

/* Sends an agent along a route that has been found. */
YARD_MUST_USE yard_status yard_follow_route(const yard_free_space *own, uint32_t agent,
                                            const yard_route *route);

/* Sends one along a guide's field, from its place on that grid. */
YARD_MUST_USE yard_status yard_follow_field(const yard_free_space *space, uint32_t agent,
                                            const yard_destination *destination, yard_guide *guide,
                                            yard_cell place);
