/* Each agent's nearest neighbours. */
#include "maps/crowd/steer/scene/crowd.h"

#include <stdlib.h>

#include "maps/search/floor_distance.h"

/* A point of the unit circle that is the agent's own. Steps of the golden ratio spread them. */
static yard_point own_direction(uint32_t agent)
{
    double turn = agent * 0.6180339887498949;
    double quarters = 4 * (turn - floor(turn));
    double x = fabs(quarters - 2) - 1;
    return yard_unit((yard_point){x, copysign(1 - fabs(x), quarters - 2)});
}

yard_point yard_parting_direction(uint32_t from_index, uint32_t to_index)
{
    return yard_unit(yard_point_minus(own_direction(to_index), own_direction(from_index)));
}

/* Agents on different floors meet only along a ramp. Those that avoid others are in the world. */
static bool can_meet(const void *context, size_t state, size_t other)
{
    const yard_crowd *crowd = context;
    const yard_agent_state *a = &crowd->states[state];
    const yard_agent_state *b = &crowd->states[other];
    return a->floor == b->floor ||
           yard_points_in_range(crowd->nav->walls, yard_agent_local(crowd->nav, a),
                                yard_agent_local(crowd->nav, b));
}

yard_status yard_crowd_find_neighbours(yard_crowd *crowd)
{
    const yard_steer_query *query = crowd->query;
    size_t count = 0;
    for (size_t i = 0; i < query->agent_count; i++) {
        if (!crowd->states[i].avoids)
            continue;
        yard_agent_state displaced = crowd->states[count];
        crowd->states[count++] = crowd->states[i];
        crowd->states[i] = displaced;
    }
    crowd->avoider_count = count;
    if (count == 0)
        return YARD_OK;
    crowd->tree.can_meet = crowd->nav && crowd->nav->floors.count > 1 ? can_meet : NULL;
    crowd->tree.context = crowd;
    crowd->neighbours = malloc(count * query->neighbours * sizeof *crowd->neighbours);
    crowd->neighbour_counts = malloc(count);
    if (!crowd->neighbours || !crowd->neighbour_counts ||
        !yard_kd_tree_build(&crowd->tree, crowd->states, count, crowd->stop))
        return yard_failure(crowd->stop);
    for (size_t i = 0; i < count; i++) {
        if (yard_crowd_stops(crowd, i))
            return YARD_STOPPED;
        crowd->neighbour_counts[i] = (uint8_t)yard_kd_tree_nearest(
            &crowd->tree, i, query->range, query->neighbours, yard_neighbours_of(crowd, i));
    }
    return YARD_OK;
}
