#include "maps/motion/crowd/throng.h"

#include <stdlib.h>

/* A point of the unit circle that is the agent's own. Steps of the golden ratio spread them. */
static yard_point seat_of(uint32_t agent)
{
    double turn = agent * 0.6180339887498949;
    double quarters = 4 * (turn - floor(turn));
    double x = fabs(quarters - 2) - 1;
    return yard_unit((yard_point){x, copysign(1 - fabs(x), quarters - 2)});
}

yard_point yard_parting_direction(uint32_t from_agent, uint32_t to_agent)
{
    return yard_unit(yard_point_minus(seat_of(to_agent), seat_of(from_agent)));
}

yard_status yard_throng_gather(yard_throng *throng, yard_stop stop)
{
    const yard_steer_query *query = throng->query;
    if (throng->count == 0)
        return YARD_OK;
    throng->neighbours = malloc(throng->count * query->neighbours * sizeof *throng->neighbours);
    throng->neighbour_counts = malloc(throng->count);
    if (!throng->neighbours || !throng->neighbour_counts ||
        !yard_walker_tree_build(&throng->tree, throng->walkers, throng->count))
        return YARD_ERR_NOMEM;
    for (size_t i = 0; i < throng->count; i++) {
        if (yard_crowd_stops(stop, i))
            return YARD_STOPPED;
        throng->neighbour_counts[i] = (uint8_t)yard_walker_tree_nearest(
            &throng->tree, i, query->range, query->neighbours, yard_throng_neighbours(throng, i));
    }
    return YARD_OK;
}

void yard_throng_clear(yard_throng *throng)
{
    yard_walker_tree_clear(&throng->tree);
    free(throng->neighbours);
    free(throng->neighbour_counts);
}
