/* The agents that are on their way somewhere, and how each is given its preferred velocity. */
#pragma once
#include "maps/crowd/steer/routes/route_finder.h"

typedef struct {
    yard_destination destination;
    yard_cell cell;       /* under its target, in a world */
    double radius;        /* outside any zone */
    double search_radius; /* as route_finder.h has it */
    uint32_t agent;
    uint8_t kind;
    bool is_shared; /* many have the same field */
    bool is_there;  /* it is in its destination, but has not yet been told so */
    bool is_done;   /* it has its status and its velocity */
} yard_traveller;

/* Set `crowd` and the guide's, and zero the rest. */
typedef struct {
    yard_crowd *crowd;
    yard_guide guide;
    YARD_ARRAY(yard_traveller) travellers;
    yard_immobile immobile, nobody;
    yard_route_finder finder, finder_of_walls; /* among each of those */
} yard_travel;

void yard_travel_clear(yard_travel *travel);

static inline yard_free_space yard_travel_space(yard_travel *travel, uint32_t agent)
{
    const yard_agent_state *state = &travel->crowd->states[agent];
    return yard_free_space_of(travel->crowd,
                              state->max_speed > 0 ? &travel->immobile : &travel->nobody, state);
}

/* It stands, and if it holds it can no longer be moved. */
static inline void yard_arrive(const yard_crowd *crowd, uint32_t agent)
{
    crowd->results[agent].status = YARD_ANSWER_ARRIVED;
    if (crowd->query->agents[agent].holds)
        crowd->states[agent].max_speed = 0;
}

/* Orders the travellers so that those who share a field are together, and sets `is_there` of those
 * that go to an area. */
YARD_MUST_USE yard_status yard_travel_prepare(yard_travel *travel);

/* Deals with all that are not done. Those that cannot move have been found. */
YARD_MUST_USE yard_status yard_travel_finish(yard_travel *travel);
