/* The agents that are on their way somewhere, and how each is given its preferred velocity. */
#pragma once
#include "maps/crowd/steer/route_search.h"

typedef struct {
    yard_destination destination;
    yard_cell cell; /* under its target, in a world */
    double radius;  /* outside any zone */
    uint32_t agent;
    uint8_t kind;
    bool is_there; /* it is in its destination, but has not yet been told so */
    bool is_done;  /* it has its status and its velocity */
} yard_traveller;

/* Set `crowd` and the guide's, and zero the rest. */
typedef struct {
    yard_crowd *crowd;
    yard_guide guide;
    YARD_ARRAY(yard_traveller) travellers;
    yard_immobile immobile, nobody;
    yard_route_search search, search_of_walls; /* among each of those */
} yard_travel;

void yard_travel_clear(yard_travel *travel);

static inline yard_free_space yard_travel_space(yard_travel *travel, uint32_t agent)
{
    const yard_agent_state *state = &travel->crowd->states[agent];
    return yard_free_space_of(travel->crowd,
                              state->max_speed > 0 ? &travel->immobile : &travel->nobody, state);
}

/* As fast as it can go without passing the local point in this step. */
static inline void yard_head_for(const yard_crowd *crowd, yard_agent_state *state, yard_point point)
{
    const yard_point way = yard_point_minus(yard_level_point(crowd->nav, point), state->position);
    state->preferred =
        yard_clamp_length(yard_point_times(way, 1 / crowd->query->time_step), state->max_speed);
}

/* It stands, and if it holds it can no longer be moved. */
static inline void yard_arrive(const yard_crowd *crowd, uint32_t agent)
{
    crowd->results[agent].status = YARD_ANSWER_ARRIVED;
    if (crowd->query->agents[agent].holds)
        crowd->states[agent].max_speed = 0;
}

/* Whether an agent can go straight to a destination that is no area. */
bool yard_can_go_straight(const yard_free_space *space, const yard_agent_state *state,
                          const yard_destination *destination);

/* Sends an agent along a route that has been found. */
YARD_MUST_USE yard_status yard_follow_route(yard_travel *travel, uint32_t agent,
                                            const yard_route *route);

/* Orders the travellers so that those who share a field are together, and sets `is_there` of those
 * that go to an area. */
YARD_MUST_USE yard_status yard_travel_prepare(yard_travel *travel);

/* Deals with all that are not done. Those that cannot move have been found. */
YARD_MUST_USE yard_status yard_travel_finish(yard_travel *travel);
