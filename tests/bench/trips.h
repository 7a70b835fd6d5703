/* Random trips on any world, and the time that their paths take in the engine alone. */
#pragma once
#include "maps/nav/grid.h"
#include "tests/support/rig.h"

/* The unit must fit somewhere. */
yard_cell random_place(const yard_nav_grid *nav, rng *random);

/* Between connected places of any floors, with true positions anywhere within those. The same seed
 * gives the same trips. The caller frees them. */
yard_path_query *choose_trips(const rig *engine, size_t count, uint64_t seed);

/* Means for a path. */
typedef struct {
    double seconds, cost, points;
} trip_means;

/* Sets means[0] for `fast` waypoints, and means[1] for smooth paths between the true positions.
 * Each is the best of a few runs, which take turns. */
void time_trips(rig *engine, const yard_path_query *trips, size_t count, trip_means means[2]);
