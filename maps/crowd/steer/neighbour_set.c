#include "maps/crowd/steer/neighbour_set.h"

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

yard_status yard_neighbour_set_gather(yard_neighbour_set *neighbour_set, yard_stop stop)
{
    const yard_steer_query *query = neighbour_set->query;
    if (neighbour_set->count == 0)
        return YARD_OK;
    neighbour_set->neighbours =
        malloc(neighbour_set->count * query->neighbours * sizeof *neighbour_set->neighbours);
    neighbour_set->neighbour_counts = malloc(neighbour_set->count);
    if (!neighbour_set->neighbours || !neighbour_set->neighbour_counts ||
        !yard_walker_tree_build(&neighbour_set->tree, neighbour_set->walkers, neighbour_set->count))
        return YARD_ERR_NOMEM;
    for (size_t i = 0; i < neighbour_set->count; i++) {
        if (yard_crowd_stops(stop, i))
            return YARD_STOPPED;
        neighbour_set->neighbour_counts[i] = (uint8_t)yard_walker_tree_nearest(
            &neighbour_set->tree, i, query->range, query->neighbours,
            yard_neighbour_set_neighbours(neighbour_set, i));
    }
    return YARD_OK;
}

void yard_neighbour_set_clear(yard_neighbour_set *neighbour_set)
{
    yard_walker_tree_clear(&neighbour_set->tree);
    free(neighbour_set->neighbours);
    free(neighbour_set->neighbour_counts);
}
