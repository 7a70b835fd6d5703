/* Where agents are thinner, or do not avoid each other. */
#pragma once
#include "maps/crowd/steer/crowd.h"

/* Sets the radius and `avoids` of the walkers, which are in the query's order. */
YARD_MUST_USE yard_status yard_zones_apply(const yard_steer_world *world,
                                           const yard_steer_query *query, yard_stop stop,
                                           yard_walker *walkers);
