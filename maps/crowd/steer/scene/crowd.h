/* One step of a crowd, and the stages that yard_steer runs on it, in this order. */
#pragma once
#include "maps/crowd/steer/scene/classes.h"
#include "maps/crowd/steer/scene/geometry.h"
#include "maps/crowd/steer/scene/kd_tree.h"
#include "maps/crowd/steer/scene/walls.h"

/* Where a zone is. */
typedef struct {
    const yard_feature *area; /* or NULL */
    yard_rect box;            /* its local rectangle, or the one around its area; it may be empty */
} yard_zone_cells;

/* The start of a route that a search has found. */
typedef struct {
    uint32_t first; /* of its points */
    uint8_t count;
    bool is_whole;
} yard_kept_route;

typedef struct {
    YARD_ARRAY(yard_kept_route) of_agents; /* in the query's order, or none */
    YARD_ARRAY(yard_point) points;
} yard_kept_routes;

typedef struct {
    const yard_steer_world *world; /* NULL on open ground */
    const yard_nav_grid *nav;      /* likewise */
    const yard_steer_query *query;
    yard_stop stop;
    yard_steering *results;   /* in the query's order */
    yard_agent_state *states; /* in that order too, until the neighbours are found */
    size_t avoider_count; /* from then on, the first states are of those that avoid each other */
    yard_kd_tree tree;    /* of the avoiders */
    uint32_t *neighbours; /* query->neighbours places for each avoider, nearest first */
    uint8_t *neighbour_counts;
    yard_walls walls; /* scratch: those around one agent */
    yard_field_cache *fields;
    yard_searcher *searcher;
    yard_agent_classes classes;  /* none on open ground */
    yard_zone_cells *zone_cells; /* one for each zone */
    bool may_have_immobile;      /* some agent has a goal, and some has no speed or may hold */
    bool has_many_radii;         /* as route_finder.h has it, once routes are needed */
    yard_kept_routes kept_routes;
} yard_crowd;

/* That of the agent's own profile, in a world. */
static inline const yard_nav_grid *yard_agent_grid(const yard_crowd *crowd,
                                                   const yard_agent_state *state)
{
    return crowd->classes.items[state->kind].grid;
}

/* In the stack of floors. It is for an agent that is in the world. */
static inline yard_point yard_agent_local(const yard_nav_grid *nav, const yard_agent_state *state)
{
    return yard_point_raised(nav, state->position, state->floor);
}

static inline yard_cell yard_agent_cell(const yard_nav_grid *nav, const yard_agent_state *state)
{
    return yard_plane_cell(nav->layout, yard_agent_local(nav, state));
}

static inline bool yard_agent_is_inside(const yard_nav_grid *nav, const yard_agent_state *state)
{
    return state->floor >= 0 && yard_rect_holds(yard_nav_floor_cells(nav, 0),
                                                yard_plane_cell(nav->layout, state->position));
}

static inline bool yard_agent_is_on_free_cell(const yard_nav_grid *nav,
                                              const yard_agent_state *state)
{
    return yard_agent_is_inside(nav, state) &&
           yard_nav_cost(nav->walls, yard_agent_cell(nav, state));
}

/* Sets each state's radius, `growth` and `avoids`. */
YARD_MUST_USE yard_status yard_crowd_apply_zones(yard_crowd *crowd);

/* After that: the radius that zones leave an agent at a local point, and the least share of it that
 * they leave anywhere. The profile is NULL on open ground. */
double yard_zones_radius_at(const yard_crowd *crowd, const yard_feature *profile, double radius,
                            yard_point point);
double yard_zones_min_scale(const yard_crowd *crowd, const yard_feature *profile);

/* Sets *middle to that of an area's cell that is nearest to a local point. False if the point is
 * in the area, or not within `reach` of it. */
bool yard_find_way_into(const yard_nav_grid *nav, const yard_feature *area, yard_point point,
                        double reach, yard_point *middle);

/* From an agent in the world to its target. Infinite if that is over `max` or out of range, as when
 * the target is right overhead. */
double yard_target_distance(const yard_nav_grid *nav, const yard_agent *agent,
                            const yard_agent_state *state, double max);

/* Sets the velocity that each agent would take alone, and its result's status. */
YARD_MUST_USE yard_status yard_crowd_find_preferred(yard_crowd *crowd);

/* Keeps the start of an agent's route for the next call. False if memory ran out. */
bool yard_crowd_keep_route(yard_crowd *crowd, uint32_t agent, const yard_point *points,
                           size_t count, bool is_whole);

typedef struct {
    const yard_nav_grid *nav; /* that of the agent's class, whose places these are */
    size_t count;             /* 0 if the agent has no place */
    bool is_whole;            /* its route ends on the last */
} yard_route_ahead;

/* Writes an agent's place and the next on its route, each touching the one before, up to `max` in
 * all. It is for any later stage, in a world. */
YARD_MUST_USE yard_status yard_crowd_route_ahead(yard_crowd *crowd, const yard_agent_state *state,
                                                 yard_cell *places, size_t max,
                                                 yard_route_ahead *ahead);

/* Reorders the states, and lists each avoider's nearest neighbours. */
YARD_MUST_USE yard_status yard_crowd_find_neighbours(yard_crowd *crowd);

/* Sets the preferred velocities of agents that have to get past each other in a narrow place. */
YARD_MUST_USE yard_status yard_crowd_pass_in_narrows(yard_crowd *crowd);

/* Turns the preferred velocities of agents that are in the way of an earlier one. */
YARD_MUST_USE yard_status yard_crowd_give_way(yard_crowd *crowd);

/* Whether to stop before this turn of a loop over agents. */
static inline bool yard_crowd_stops(const yard_crowd *crowd, size_t turn)
{
    return turn % 32 == 0 && yard_stop_asked(crowd->stop);
}

static inline uint32_t *yard_neighbours_of(const yard_crowd *crowd, size_t number)
{
    return crowd->neighbours + number * crowd->query->neighbours;
}

/* Where one agent is from another. */
typedef struct {
    yard_point towards; /* of length 1, and opposite for the other */
    double distance;    /* between their centres */
    double gap;         /* between their edges; negative if they overlap */
} yard_separation;

/* A direction for agents on the same point, by which any number of them can all part at once. */
yard_point yard_parting_direction(uint32_t from_index, uint32_t to_index);

static inline yard_separation yard_separation_of(const yard_agent_state *from,
                                                 const yard_agent_state *to)
{
    yard_point offset = yard_point_minus(to->position, from->position);
    double distance = yard_length(offset);
    return (yard_separation){distance > 1e-9 ? yard_point_times(offset, 1 / distance)
                                             : yard_parting_direction(from->index, to->index),
                             distance, distance - (from->radius + to->radius)};
}

/* The area of this name, or NULL. It is looked up in the snapshot, because worlds that differ only
 * in areas with no cells share a navigation grid. */
static inline const yard_feature *yard_zone_area(const yard_steer_world *world, const char *name)
{
    return world ? yard_snapshot_area(world->snapshot, name) : NULL;
}
