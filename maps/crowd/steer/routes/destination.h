/* Where an agent counts as arrived. Points are local, on their floors. */
#pragma once
#include "maps/crowd/steer/routes/free_space.h"
#include "maps/crowd/steer/routes/guide.h"

typedef struct {
    /* For an area, it is wherever the agent's place is one of this goal's. */
    const yard_feature *area;
    double distance; /* as a yard_goal has it */
    /* Otherwise its centre is within `reach` of the target, with no wall or fence between. */
    yard_point target;
    double reach;
    yard_point nearest;  /* to the target, of the points where walls leave it room */
    bool has_no_nearest; /* no such point is near and in sight of it; `nearest` is the target */
} yard_destination;

/* For an agent that is on a free cell. `fixed` has only those that were given no speed. It answers
 * YARD_OUT_OF_BOUNDS or YARD_GOAL_BLOCKED about the target. */
YARD_MUST_USE yard_status yard_destination_find(yard_free_space *fixed,
                                                const yard_agent_state *state,
                                                yard_destination *found);

/* Aims a guide at it, on the class's thinnest routes, which it opens. YARD_GOAL_BLOCKED if the
 * agent has room nowhere near the target. */
YARD_MUST_USE yard_status yard_destination_aim(const yard_free_space *space,
                                               const yard_destination *destination,
                                               yard_guide *guide);

/* For an agent on a place from which `nearest` cannot be reached. Moves that to a place that can,
 * and is in the destination. False if there is none near the target. */
bool yard_destination_stop_short(const yard_free_space *space, const yard_nav_grid *nav,
                                 yard_cell from, yard_destination *destination);

/* The goal of a path to an agent's area or target. */
yard_goal yard_destination_goal(const yard_nav_grid *nav, const yard_agent *agent);

/* The cells around an area, on floor 0, and the floors that it is on. */
typedef struct {
    yard_rect box;
    int32_t first_floor, end_floor;
} yard_area_bounds;

yard_area_bounds yard_area_bounds_of(const yard_nav_grid *nav, const yard_feature *area);

/* A circle that holds a destination, as seen from above. */
typedef struct {
    yard_point centre;
    double radius;
} yard_extent;

yard_extent yard_destination_extent(const yard_free_space *space,
                                    const yard_destination *destination);

/* These two are not for an area. */
bool yard_destination_holds(const yard_free_space *space, const yard_destination *destination,
                            yard_point point);

/* Where the straight way from a point comes just inside its reach. */
yard_point yard_destination_entry(const yard_free_space *space, const yard_destination *destination,
                                  yard_point from);

/* 0 if they are the same. */
int yard_destination_compare(const yard_destination *a, const yard_destination *b);
