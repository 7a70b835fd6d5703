/* The velocity that each agent would take if it were alone. */
#pragma once
#include "maps/crowd/steer/crowd.h"

/* Sets the preferred velocity of the walkers, which are in the query's order, and all of each
 * result but its velocity and radius. The results start zeroed. */
YARD_MUST_USE yard_status yard_preferred_velocities_find(
    const yard_nav_data *data, yard_field_cache *fields, yard_searcher *searcher,
    const yard_steer_query *query, yard_walker *walkers, yard_steering *results);
