/* Simulated crowds, stepped as a game would step them, and measured without the engine's help. */
#pragma once
#include "maps/crowd/steer/steer.h"
#include "tests/support/rig.h"

static inline yard_absolute_point on_ground(yard_point point)
{
    return yard_point_with_floor(point, 0);
}

static inline yard_point from_above(yard_absolute_point point)
{
    return yard_point_coordinates(point);
}

typedef struct {
    yard_steer_query query;
    yard_agent *agents;
    yard_steering *results;
    grid map;               /* it has no terrain on open ground */
    rig engine;             /* nor has this a navigation grid */
    yard_steer_world world; /* zeroed on open ground */
    yard_field_cache *fields;
} crowd;

typedef struct {
    size_t arrived;
    double seconds; /* simulated, until all had arrived at once or the time was up */
    /* The deepest at any step, in cells. */
    double overlap, wall_overlap;
} crowd_outcome;

/* Agents of radius 0.4 and top speed 1.5, all at (0, 0). It takes over `map`, which may be NULL. */
crowd crowd_create(size_t count, const grid *map);
void crowd_destroy(crowd *scene);

/* Evenly spaced on open ground, each bound for the opposite point. */
crowd crowd_on_circle(size_t count);

/* Two crowds of `each`, up to 200, that swap rooms through an archway in a wall 2 cells thick. The
 * seed shifts the agents and shuffles their order. */
crowd crowd_at_archway(size_t each, int32_t width, uint64_t seed);

/* A zone of that archway's cells. */
yard_zone crowd_archway_zone(int32_t width, double radius_scale);

/* One agent to 4 cells of a square, each with its own preferred velocity. `has_pillars` puts it in
 * a world with a blocked cell in every 8 × 8. */
crowd crowd_milling(size_t count, bool has_pillars, uint64_t seed);

yard_status crowd_steer(crowd *scene);
void crowd_move(crowd *scene);

/* Steers, measures and moves. False, with nothing moved, if all have arrived or the time is up. */
bool crowd_step(crowd *scene, double max_seconds, crowd_outcome *outcome);
crowd_outcome crowd_run(crowd *scene, double max_seconds);
