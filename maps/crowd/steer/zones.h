/* Where agents are thinner, or do not avoid each other. */
#pragma once
#include "maps/crowd/steer/crowd.h"

/* Sets the radius and `avoids` of the walkers, which are in the query's order. */
YARD_MUST_USE yard_status yard_zones_apply(const yard_steer_world *world,
                                           const yard_steer_query *query, yard_stop stop,
                                           yard_walker *walkers);

/* The area of this name, or NULL. `world` is NULL for open ground. */
const yard_feature *yard_zone_area(const yard_steer_world *world, const char *name);
