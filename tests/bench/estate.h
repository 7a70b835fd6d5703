/* A simulated estate: open ground with a grid of buildings, each with rooms and a stair.
 * Its profile `default` is a disc with a radius of 2 cells. */
#pragma once
#include "maps/world/snapshot.h"

/* The caller owns it. */
yard_snapshot *simulated_estate(int32_t side, int32_t floors);
