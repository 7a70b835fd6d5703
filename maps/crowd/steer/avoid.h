/* One walker's velocity, by optimal reciprocal collision avoidance (ORCA): van den Berg, Guy, Lin
 * and Manocha, "Reciprocal n-body collision avoidance". */
#pragma once
#include "maps/crowd/steer/neighbour_set.h"
#include "maps/crowd/steer/walls.h"

/* How far from a walker's centre walls can matter. */
double yard_avoid_wall_reach(const yard_steer_query *query, const yard_walker *walker);

/* `number` is past the neighbour set's count for a walker that heeds no others. `walls` may be
 * NULL. */
yard_point yard_avoid(const yard_neighbour_set *neighbour_set, size_t number,
                      const yard_walls *walls);

/* The velocity nearest to its preferred velocity that the walls alone allow. */
yard_point yard_avoid_walls(const yard_steer_query *query, const yard_walker *walker,
                            const yard_walls *walls);
