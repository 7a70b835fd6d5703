/* Velocities for one step of a crowd, which keep its agents off each other and off the walls. It
 * is a pure function of the world and the query. Lengths are in cells and times in seconds, and
 * points are absolute. crowd.h lists the stages, and orca.h has the method. */
#pragma once
#include "maps/crowd/steer/types.h"

/* The navigation grid that a query needs, for one of a snapshot's profiles. */
yard_nav_spec yard_steer_nav(const yard_steer_query *query, const yard_feature *profile);

/* Why agents cannot be steered on a navigation grid, or NULL. */
const char *yard_steer_why_unsupported(const yard_nav_data *data);

/* The first zone that names an area which the world lacks, or NULL. Open ground has no areas. */
const yard_zone *yard_steer_unknown_zone(const yard_steer_world *world,
                                         const yard_steer_query *query);

/* Fills one result for each agent. The caller has made the two checks above, and the query's
 * numbers are within the limits of types.h. `world` is NULL for open ground. `fields` keeps
 * routes for later calls. YARD_ERR_TOO_LARGE past YARD_MAX_ROUTED_TARGETS. */
YARD_MUST_USE yard_status yard_steer(const yard_steer_world *world, yard_field_cache *fields,
                                     yard_searcher *searcher, const yard_steer_query *query,
                                     yard_steering *results);

/* Of an agent that is given none: the profile's, if it has one. `data` may be NULL. */
double yard_steer_default_radius(const yard_nav_data *data);
