/* The walkers that avoid each other, each with its nearest neighbours. */
#pragma once
#include "maps/crowd/steer/neighbours.h"

typedef struct {
    const yard_steer_query *query;
    yard_walker *walkers;
    size_t count;
    yard_walker_tree tree;
    uint32_t *neighbours; /* query->neighbours places for each walker, nearest first */
    uint8_t *neighbour_counts;
} yard_neighbour_set;

static inline uint32_t *yard_neighbour_set_neighbours(const yard_neighbour_set *neighbour_set,
                                                      size_t walker)
{
    return neighbour_set->neighbours + walker * neighbour_set->query->neighbours;
}

/* How one walker lies to another. */
typedef struct {
    yard_point towards; /* of length 1, and opposite for the other */
    double distance;    /* between their centres */
    double gap;         /* between their edges; negative if they overlap */
} yard_bearing;

/* A direction for walkers on one spot, by which any number of them can all part at once. */
yard_point yard_parting_direction(uint32_t from_agent, uint32_t to_agent);

static inline yard_bearing yard_bearing_of(const yard_walker *from, const yard_walker *to)
{
    yard_point offset = yard_point_minus(to->position, from->position);
    double distance = yard_length(offset);
    return (yard_bearing){distance > 1e-9 ? yard_point_times(offset, 1 / distance)
                                          : yard_parting_direction(from->agent, to->agent),
                          distance, distance - (from->radius + to->radius)};
}

/* Takes `query`, `walkers` and `count`, reorders the walkers, and sets the rest. Clear it whether
 * or not this succeeds. */
YARD_MUST_USE yard_status yard_neighbour_set_gather(yard_neighbour_set *neighbour_set,
                                                    yard_stop stop);
void yard_neighbour_set_clear(yard_neighbour_set *neighbour_set);
