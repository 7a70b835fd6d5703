/* One walker's velocity, by optimal reciprocal collision avoidance (ORCA): van den Berg, Guy, Lin
 * and Manocha, "Reciprocal n-body collision avoidance". */
#pragma once
#include "maps/motion/crowd/throng.h"
#include "maps/motion/crowd/walls.h"

/* How far from a walker's centre walls can matter. */
double yard_avoid_wall_reach(const yard_steer_query *query, const yard_walker *walker);

/* `number` is past the throng's count for a walker that heeds no others. `walls` may be NULL. */
yard_point yard_avoid(const yard_throng *throng, size_t number, const yard_walls *walls);

/* The velocity nearest to its wish that the walls alone allow. */
yard_point yard_avoid_walls(const yard_steer_query *query, const yard_walker *walker,
                            const yard_walls *walls);
