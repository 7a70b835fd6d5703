/* Agents of one class share navigation data. They have one profile, and radii that round up to the
 * same class radius. */
#pragma once
#include "maps/crowd/steer/types.h"
#include "maps/nav/grid.h"

typedef struct {
    const yard_feature *profile;
    double radius;             /* 0 for those that can take every step of a unit of one cell */
    const yard_nav_grid *grid; /* the profile's own, whose `walls` its agents avoid */
    /* For routes, once they are needed. The second is for the radius that zones can leave it. */
    const yard_nav_data *routes, *thinnest_routes;
    yard_nav_data *opened[3]; /* those of the above that it must close */
} yard_agent_class;

/* A zeroed one is empty. */
typedef struct {
    yard_agent_class items[YARD_MAX_AGENT_CLASSES];
    size_t count;
} yard_agent_classes;

/* Sets *number to the agent's class, which it adds if need be, with nothing open. False if there is
 * no room for it. */
bool yard_classes_add(yard_agent_classes *classes, const yard_steer_world *world,
                      const yard_agent *agent, uint8_t *number);

/* Sets each class's `grid`. */
YARD_MUST_USE yard_status yard_classes_open(yard_agent_classes *classes,
                                            const yard_steer_world *world, yard_stop stop);
void yard_classes_close(yard_agent_classes *classes);

/* Sets both kinds of routes. Zones leave its agents at least `min_scale` of their radii. */
YARD_MUST_USE yard_status yard_class_open_routes(yard_agent_class *own,
                                                 const yard_steer_world *world, double min_scale,
                                                 yard_stop stop);

/* The navigation data that a disc of a profile needs, at some depth. */
yard_nav_spec yard_disc_nav(const yard_feature *profile, yard_nav_depth depth);

/* Whether a grid's walls are grown by the unit's body. */
static inline bool yard_nav_is_wide(const yard_nav_grid *nav)
{
    return !yard_unit_is_one_cell(nav->shape, nav->layout);
}
