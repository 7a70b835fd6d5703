/* Route searches for agents of any radius. A lattice and what is found on it serve one radius, so
 * agents that each have their own would share nothing. In a job with many radii, each is therefore
 * bracketed by two round ones: a route for the wider will do, and if the thinner has none, there is
 * none. Only when neither settles it is the agent's own radius searched. */
#pragma once
#include "maps/crowd/steer/routes/route_search.h"

enum { YARD_MAX_EXACT_RADII = 16 };

/* A zeroed one is ready. */
typedef struct {
    yard_route_search exact, wider, thinner;
} yard_route_finder;

void yard_route_finder_clear(yard_route_finder *finder);

/* Whether the agents with goals have more than YARD_MAX_EXACT_RADII. */
bool yard_has_many_radii(const yard_steer_query *query);

/* The radius that is searched first. Agents with the same should take their turns together. */
double yard_search_radius(const yard_crowd *crowd, double radius);

/* As yard_route_find. */
YARD_MUST_USE yard_status yard_finder_find(yard_route_finder *finder, const yard_free_space *space,
                                           yard_point start, const yard_route_query *query,
                                           yard_route *route);
