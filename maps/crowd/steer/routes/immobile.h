/* The agents that cannot move, as discs in a k-d tree. Points are local, on their floors. */
#pragma once
#include "maps/crowd/steer/scene/crowd.h"

/* A zeroed one has none. */
typedef struct {
    const yard_nav_grid *nav; /* NULL on open ground */
    YARD_ARRAY(yard_agent_state) agents;
    yard_kd_tree tree;
    double min_radius, sum_of_radii;
    yard_stop stop;
} yard_immobile;

/* Lists those whose states have no speed, and that others avoid. False if it was stopped or memory
 * ran out. Clear it either way. */
bool yard_immobile_find(yard_immobile *immobile, const yard_crowd *crowd);
void yard_immobile_clear(yard_immobile *immobile);

/* The offset is from the line's start to the agent's centre, and `distance` from the whole line to
 * its edge. It returns whether to go on. */
typedef bool yard_immobile_visitor(void *context, const yard_agent_state *agent, yard_point offset,
                                   double distance);

/* Visits those whose edges are less than `reach` from a line. False if a visit was. With no visitor
 * that is if there is any. */
bool yard_immobile_each(const yard_immobile *immobile, yard_segment line, double reach,
                        yard_immobile_visitor *visit, void *context);

/* The one whose edge is nearest to a point, and less than `reach` from it; or NULL. */
const yard_agent_state *yard_immobile_nearest(const yard_immobile *immobile, yard_point point,
                                              double reach);

static inline bool yard_immobile_is_near(const yard_immobile *immobile, yard_point point,
                                         double reach)
{
    return !yard_immobile_each(immobile, (yard_segment){point, point}, reach, NULL, NULL);
}
