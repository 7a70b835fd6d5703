/* A roadmap: the few places that one agent may use to get past others, and the steps between them.
 * It has the agent's route, the ground around the agent, and the corridors that lead off those,
 * each as far as a place to stand aside. Every step can be taken in reverse. */
#pragma once
#include "maps/crowd/steer/scene/crowd.h"

enum { YARD_ROADMAP_NODES = 128, YARD_ROADMAP_ROUTE = 32 };

typedef struct {
    yard_point centre; /* the agent's, as seen from above */
    yard_cell place;
    int16_t floor;
    /* It stands for all that is past the end of the route, where the agent is in nobody's way. */
    bool is_beyond;
    bool is_goal;
    uint8_t degree, next[YARD_HEX_SIDES + 3]; /* also along its route, and to what is beyond */
} yard_roadmap_node;

typedef struct {
    yard_agent_state *agent;
    const yard_nav_grid *nav; /* the agent's own */
    uint8_t count;
    uint8_t route_count; /* the first nodes are its route, from its own place */
    bool ends;           /* at the last of those */
    bool ends_in_open;   /* instead: it does, but is in nobody's way there */
    bool is_complete;    /* it has every place that the agent could walk to */
    yard_roadmap_node nodes[YARD_ROADMAP_NODES];
} yard_roadmap;

/* Agents that cannot move. */
typedef struct {
    const yard_agent_state *agents[YARD_MAX_NEIGHBOURS];
    size_t count;
} yard_fixed_agents;

/* Makes one of up to `max` places of the route alone. It is empty if the agent has no place. */
YARD_MUST_USE yard_status yard_roadmap_begin(yard_roadmap *map, yard_crowd *crowd,
                                             yard_agent_state *agent, size_t max);

/* Adds the other places, of which about `nearby` are around the agent, the steps and the goals. */
void yard_roadmap_grow(yard_roadmap *map, const yard_crowd *crowd, const yard_fixed_agents *fixed,
                       size_t nearby);

/* Makes the only goal a node beyond the route's end, unless it is so already. */
void yard_roadmap_leave_open(yard_roadmap *map);

/* As a local point, over a cell of its floor. */
yard_point yard_node_centre(const yard_nav_grid *nav, const yard_roadmap_node *node);

/* Whether nodes on different floors have a distance. */
bool yard_nodes_meet_over_ramp(const yard_nav_grid *walls, const yard_roadmap_node *a,
                               const yard_roadmap_node *b);

static inline bool yard_nodes_are_within(const yard_nav_grid *walls, const yard_roadmap_node *a,
                                         const yard_roadmap_node *b, double distance)
{
    const yard_point apart = yard_point_minus(a->centre, b->centre);
    return yard_dot(apart, apart) < distance * distance && !a->is_beyond && !b->is_beyond &&
           (a->floor == b->floor || yard_nodes_meet_over_ramp(walls, a, b));
}

/* Two agents are in each other's way on nodes that are nearer than this. */
static inline double yard_roadmaps_spacing(const yard_roadmap *a, const yard_roadmap *b)
{
    const double radii = a->agent->radius + b->agent->radius;
    /* If one's places lie between the other's, they are nearest half way through a step. */
    return (a->nav->shape.inset - b->nav->shape.inset) !=
                   floor(a->nav->shape.inset - b->nav->shape.inset)
               ? sqrt(radii * radii + 0.25) - YARD_MIN_STEER_MEASURE
               : radii - YARD_MIN_STEER_MEASURE;
}

/* The same for one that takes diagonal steps or cuts corners. */
static inline double yard_roadmaps_berth(const yard_roadmap *a, const yard_roadmap *b)
{
    const double radii = a->agent->radius + b->agent->radius;
    return sqrt(radii * radii + 0.5);
}
