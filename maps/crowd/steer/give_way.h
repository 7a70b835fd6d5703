/* The right of way, which undoes jams. Avoidance alone only ever holds an agent back, so crowds
 * that meet in a narrow place would stand there for ever. */
#pragma once
#include "maps/crowd/steer/neighbour_set.h"

/* Turns the preferred velocities of walkers that are in the way of an earlier one. False if memory
 * ran out. */
bool yard_give_way(yard_neighbour_set *neighbour_set);
