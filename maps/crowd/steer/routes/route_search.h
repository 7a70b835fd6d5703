/* Routes round agents that cannot move, by weighted A* on a lattice. The heuristic is a guide's
 * costs, which are exact but for those agents, or else the straight line.
 *
 * No memory between steps is needed. The search takes the route on which the highest value of
 * cost so far plus weighted estimate is least, and moving along that route lowers every such value
 * on it as fast as any other's. So an agent keeps to the way that it has chosen.
 *
 * Three things keep it cheap. It runs down a guide's costs without looking aside until it meets a
 * fine cell. It ends on a route that another agent has found to the same destination. And when it
 * takes long it also floods from the destination, and in the end finds the lattice's regions, so
 * that it is quick to prove that there is no way. One that goes on after that starts again with a
 * better guide (detour.h). */
#pragma once
#include "maps/crowd/steer/routes/route_types.h"

void yard_route_search_clear(yard_route_search *shared);

/* From an agent's centre, which is in a free cell. The routes of its class are open. */
YARD_MUST_USE yard_status yard_route_find(yard_route_search *shared, const yard_free_space *space,
                                          yard_point start, const yard_route_query *query,
                                          yard_route *route);
