/* Velocities for one step of a crowd, which keep its agents off each other and off the walls. It
 * is a pure function of the world and the query. Lengths are in cells and times in seconds, and
 * points are absolute. crowd.h lists the stages, and orca.h has the method. */
#pragma once
#include "maps/crowd/steer/types.h"

/* The navigation grid that a query needs, for one of a snapshot's profiles. */
yard_nav_spec yard_steer_nav(const yard_steer_query *query, const yard_feature *profile);

/* Why agents cannot be steered with a profile, or NULL. Open ground has none. */
const char *yard_steer_why_unsupported(const yard_feature *profile);

/* Whether the agents are of more than YARD_MAX_AGENT_CLASSES. */
bool yard_steer_has_too_many_classes(const yard_steer_world *world, const yard_steer_query *query);

/* The first zone that names an area which the world lacks, or NULL. Open ground has no areas. */
const yard_zone *yard_steer_unknown_zone(const yard_steer_world *world,
                                         const yard_steer_query *query);

/* Fills one result for each agent. The caller has made sure of its profiles and zones, and the
 * query's numbers are within the limits of types.h. `world` is NULL for open ground. `fields` keeps
 * routes for later calls. YARD_ERR_TOO_LARGE past YARD_MAX_ROUTED_TARGETS or
 * YARD_MAX_AGENT_CLASSES. */
YARD_MUST_USE yard_status yard_steer(const yard_steer_world *world, yard_field_cache *fields,
                                     yard_searcher *searcher, const yard_steer_query *query,
                                     yard_steering *results);

/* Of an agent that is given none: its profile's, if that has one. */
double yard_steer_default_radius(const yard_steer_world *world, const yard_agent *agent);
