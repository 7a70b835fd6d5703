/* The free configuration space of one agent: where its centre can be, among its profile's walls and
 * the agents that cannot move. Points are local, on their floors. */
#pragma once
#include "maps/crowd/steer/routes/immobile.h"

typedef struct {
    yard_crowd *crowd;
    const yard_immobile *immobile;
    yard_agent_class *kind;     /* NULL on open ground */
    const yard_nav_grid *walls; /* likewise */
    double radius;              /* outside any zone */
    double scale;               /* the size of a cell, or on open ground a length to match */
    bool is_out_of_memory;      /* no answer since then has any meaning */
} yard_free_space;

yard_free_space yard_free_space_of(yard_crowd *crowd, const yard_immobile *immobile,
                                   const yard_agent_state *agent);

/* Makes it that of an agent of the same class with another radius. */
void yard_space_resize(yard_free_space *space, double radius);

/* Opens the routes of its class, if it has one. */
YARD_MUST_USE yard_status yard_space_open_routes(const yard_free_space *space);

/* As zones leave it. */
double yard_space_radius_at(const yard_free_space *space, yard_point point);

/* Whether a disc can follow a line. It may start in an agent that cannot move if it goes no deeper,
 * and may overlap walls by `overlap`. */
bool yard_space_can_sweep(const yard_free_space *space, yard_segment line, double radius,
                          double overlap);

enum { YARD_BEND_DEPTH = 3 };

/* The ends of the straight parts of a way, in order. */
typedef struct {
    yard_point points[1 << YARD_BEND_DEPTH];
    size_t count;
} yard_bends;

/* The same for the agent and a short line, which may bend round what it grazes. If so it sets
 * *bends, unless that is NULL. */
bool yard_space_can_pass(yard_free_space *space, yard_segment line, double overlap,
                         yard_bends *bends);

/* Whether the agent has room at a point. */
bool yard_space_holds(const yard_free_space *space, yard_point point);

/* Retraction: moves a point away from the nearest obstacle, until it has a little room to spare or
 * is midway between two. False if the agent has no room within `max_shift`. */
bool yard_space_retract(yard_free_space *space, yard_point *point, double max_shift);

/* Moves a point that has room to one that is nearest to `target` among the walls around it. */
void yard_space_approach(yard_free_space *space, yard_point *point, yard_point target);

/* From a point, as seen from above, to the floor where that leads. */
static inline yard_point yard_space_moved(const yard_free_space *space, yard_point point,
                                          yard_point offset)
{
    const yard_point end = yard_point_plus(point, offset, 1);
    return space->walls ? yard_line_end(space->walls, point, end) : end;
}

/* As seen from above. */
static inline yard_point yard_space_offset(const yard_free_space *space, yard_point from,
                                           yard_point to)
{
    return yard_point_minus(yard_level_point(space->walls, to),
                            yard_level_point(space->walls, from));
}

static inline double yard_space_distance(const yard_free_space *space, yard_point a, yard_point b)
{
    return yard_length(yard_space_offset(space, a, b));
}

static inline yard_point yard_space_position(const yard_free_space *space,
                                             const yard_agent_state *state)
{
    return space->walls ? yard_agent_local(space->walls, state) : state->position;
}
