/* Paths with a turn cost, which is no part of the cost that they report. */
#pragma once
#include "tests/support/rig.h"

/* The cost of a path on one floor, with its turns counted. */
double add_turns(const rig *engine, yard_path path, double turn_cost);

static inline double cost_with_turns(rig *engine, yard_path_query query)
{
    return add_turns(engine, rig_path(engine, query), query.turn_cost);
}

/* Simulated even ground, where each cell has this chance of being a wall. */
grid scattered_walls(int32_t side, int percent, rng *random);
