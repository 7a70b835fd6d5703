/* A simulated match: two armies of mixed units on one route, while buildings go up along it. */
#pragma once
#include "tests/support/crowd.h"

enum { MATCH_BUILDINGS = 6 };

typedef struct {
    size_t each;    /* units in an army; of every ten, six have radius 0.4, three 0.9 and one 1.4 */
    int32_t length; /* of the route, in steps along rows and columns, if the map has one so long */
    bool one_stands;     /* army 1 is camped half way; otherwise the armies swap camps */
    bool has_own_places; /* otherwise an army shares one target, with room for all `within` it */
    uint64_t seed;
} match_rules;

typedef struct {
    crowd scene;         /* unit i is in army i % 2 */
    yard_point goals[2]; /* the middle of the camp that each army ends in */
    double camp_radius;
    yard_absolute_cell *route; /* with room for the widest unit */
    size_t route_length;
    size_t built;
} match;

/* It takes over `map`, which needs open ground for the camps. */
match match_create(const grid *map, match_rules rules);
void match_destroy(match *game);

/* Puts up the next building if it is due and there is a site with no unit on it. None shuts the
 * route. Returns whether it did; the scene then has a new snapshot and navigation grid. */
bool match_build(match *game, double seconds);

/* Steers and builds until all have arrived at once, or the time is up. */
crowd_outcome match_run(match *game, double max_seconds);
