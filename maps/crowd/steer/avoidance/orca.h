/* Optimal reciprocal collision avoidance (ORCA): van den Berg, Guy, Lin and Manocha, "Reciprocal
 * n-body collision avoidance". Each neighbour rules out a half-plane of velocities, and an
 * incremental linear program finds the allowed velocity that is nearest to the preferred one.
 *
 * Ours has two kinds of constraint. Hard ones keep an agent from touching a wall or another
 * agent in this step. Standing still meets them all, so they are never given up, and agents that
 * are apart stay apart. Soft ones are ORCA's own, which look as far as the horizon. If they rule
 * out everything, they are relaxed to allow standing still, in place of the paper's
 * three-dimensional program. A hindered agent also bears right, which breaks symmetry with no
 * randomness. */
#pragma once
#include "maps/crowd/steer/scene/crowd.h"

/* These return false if memory ran out. */

/* The velocity of crowd->states[number], whose neighbours have been found. */
bool yard_orca_velocity(yard_crowd *crowd, size_t number, yard_point *velocity);

/* The velocity nearest to the preferred one that the walls alone allow. */
bool yard_orca_walls_only(yard_crowd *crowd, const yard_agent_state *agent, yard_point *velocity);
