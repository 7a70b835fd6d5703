/* One step of a crowd, and the stages that yard_steer runs on it, in this order. */
#pragma once
#include "maps/crowd/steer/geometry.h"
#include "maps/crowd/steer/kd_tree.h"
#include "maps/crowd/steer/walls.h"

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
} yard_crowd;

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

/* What an agent that has a goal is routed to, in cells. */
yard_goal yard_agent_goal(const yard_nav_grid *nav, const yard_agent *agent);

/* From an agent in the world to its target. Infinite if that is over `max` or out of range, as when
 * the target is right overhead. */
double yard_target_distance(const yard_nav_grid *nav, const yard_agent *agent,
                            const yard_agent_state *state, double max);

/* Sets the velocity that each agent would take alone, and its result's status. */
YARD_MUST_USE yard_status yard_crowd_find_preferred(yard_crowd *crowd, yard_field_cache *fields,
                                                    yard_searcher *searcher);

/* Reorders the states, and lists each avoider's nearest neighbours. */
YARD_MUST_USE yard_status yard_crowd_find_neighbours(yard_crowd *crowd);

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
