/* A steering query, its results, and the world that it is in. */
#pragma once
#include "maps/base/answer.h"
#include "maps/query/field/field.h"

enum {
    YARD_MAX_AGENTS = 100000,
    YARD_MAX_NEIGHBOURS = 64,
    YARD_MAX_ZONES = 256,
    YARD_MAX_ROUTED_TARGETS = 4096, /* areas, and cells with a target that is out of sight */
    YARD_MAX_AGENT_CLASSES = 64,    /* as classes.h has them */
    YARD_MAX_AGENT_RADIUS = 16,
    YARD_MAX_AGENT_SPEED = 10000, /* also of each coordinate of a velocity */
    YARD_MAX_STEER_SECONDS = 60,
    YARD_MAX_STEER_COORDINATE = 1 << 29, /* in magnitude; also of a range or a `within` */
    YARD_MAX_STRIDE = 16,                /* among walls, no agent goes further in one step */
};

/* The minimum radius, radius scale, time step and horizon. */
#define YARD_MIN_STEER_MEASURE 0.001

typedef struct {
    yard_absolute_point position;
    yard_point velocity;
    yard_point preferred_velocity; /* unless it has a target */
    yard_absolute_point target;    /* it has arrived when its centre is `within` this */
    bool has_target;
    bool holds, is_hold_given; /* once it has arrived it cannot move */
    double within, radius, max_speed;
    /* In place of a target, one of the snapshot's areas; or both are NULL. */
    const yard_feature *area;
    const char *area_name;
    /* In place of the world's profile, one of the snapshot's; or both are NULL. */
    const yard_feature *profile;
    const char *profile_name;
} yard_agent;

static inline bool yard_agent_has_goal(const yard_agent *agent)
{
    return agent->has_target || agent->area_name;
}

/* Other rules for the agents whose centres are in some cells. */
typedef struct {
    const char *area;    /* the name of one of the world's; NULL for `rect` */
    yard_rect rect;      /* within YARD_MAX_COORDINATE */
    int32_t floor;       /* of `rect` */
    double radius_scale; /* up to 1 */
    bool avoids;         /* if not, agents there avoid only walls, and no agent avoids them */
} yard_zone;

typedef struct {
    const yard_agent *agents; /* in a jam, the earlier has the right of way */
    size_t agent_count;
    const yard_zone *zones;
    size_t zone_count;
    double time_step;             /* for how long the velocities will be held */
    double horizon, wall_horizon; /* how far ahead agents and walls are avoided */
    double range;                 /* between the edges of neighbours */
    size_t neighbours;            /* how many of the nearest are avoided; at least 1 */
} yard_steer_query;

typedef struct {
    yard_point velocity;
    yard_absolute_point next; /* where that takes it in one step, over any ramp */
    double radius;            /* as zones leave it */
    /* OK, or as yard_nav_reach answers of its cell and its target's. An agent that is in a wall or
     * outside the world heads for a free cell; one with no way to its target waits. Also ARRIVED,
     * AT_LINK if its route goes on by a link, which the caller takes for it, and NEEDS_PATH if it
     * is cut off only because no disc fits between walls that touch. STUCK if agents that cannot
     * move shut every way. */
    yard_answer status;
    uint32_t blocked_by; /* if it is STUCK, the index of one of those */
} yard_steering;

/* Where a crowd is. It borrows all of these. */
typedef struct {
    yard_cache *cache;
    yard_snapshot *snapshot;
    const yard_feature *profile; /* the snapshot's */
    const yard_nav_data *nav;    /* the one that yard_steer_nav names */
} yard_steer_world;
