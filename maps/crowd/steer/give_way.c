#include "maps/crowd/steer/give_way.h"

#include <stdlib.h>

/* An agent asks for no more room than this share of the distance to its target, or a tight
 * formation would never settle. */
static const double room_per_distance = 0.2;

/* How much of an asker's approach is answered by stepping out of its line. */
static const double sidestep = 0.5;

typedef enum { UNASKED, ASKED, SETTLED } standing;

typedef struct {
    yard_neighbour_set *neighbour_set;
    uint8_t *standings;
    uint32_t *queue; /* of those that have been asked to move, and will ask others in turn */
    size_t queued;
} jam;

/* It is going somewhere, or has to get clear of another. */
static bool needs_room(const yard_neighbour_set *neighbour_set, uint32_t number)
{
    const yard_walker *walker = &neighbour_set->walkers[number];
    if (walker->preferred_velocity.x != 0 || walker->preferred_velocity.y != 0)
        return true;
    return neighbour_set->neighbour_counts[number] > 0 &&
           yard_bearing_of(
               walker,
               &neighbour_set->walkers[*yard_neighbour_set_neighbours(neighbour_set, number)])
                   .gap < -YARD_MIN_STEER_MEASURE;
}

/* `nearness` is 0 at the rim of the asker's elbow room and 1 where they touch. Past half way the
 * walker backs off even from an asker that stands still, which keeps a crowd loose enough to move
 * in. Returns whether its preferred velocity had to change. */
static bool make_room(yard_walker *walker, const yard_walker *asker, yard_point away,
                      double nearness)
{
    double approach = yard_fmax(0, yard_dot(asker->preferred_velocity, away));
    double retreat = approach * yard_fmin(1, 2 * nearness) + walker->max_speed * (2 * nearness - 1);
    double lacking = retreat - yard_dot(walker->preferred_velocity, away);
    if (lacking <= 0)
        return false;
    yard_point aside = yard_point_turned(yard_unit(asker->preferred_velocity));
    double side = yard_dot(aside, away) > 0 ? sidestep : -sidestep;
    yard_point preferred_velocity = yard_point_plus(walker->preferred_velocity, away, lacking);
    walker->preferred_velocity = yard_no_longer_than(
        yard_point_plus(preferred_velocity, aside, side * approach * nearness), walker->max_speed);
    return true;
}

static void ask_neighbours(jam *state, uint32_t number, double max_room)
{
    const yard_neighbour_set *neighbour_set = state->neighbour_set;
    const yard_walker *asker = &neighbour_set->walkers[number];
    const uint32_t *neighbours = yard_neighbour_set_neighbours(neighbour_set, number);
    double elbow_room =
        yard_fmin(max_room, asker->radius + 2 * asker->max_speed * neighbour_set->query->time_step);
    state->standings[number] = SETTLED;
    for (size_t i = 0; i < neighbour_set->neighbour_counts[number]; i++) {
        uint8_t *standing_of_other = &state->standings[neighbours[i]];
        if (*standing_of_other == SETTLED)
            continue;
        yard_walker *other = &neighbour_set->walkers[neighbours[i]];
        yard_bearing bearing = yard_bearing_of(asker, other);
        double gap = yard_fmax(bearing.gap, 0);
        if (gap >= elbow_room)
            return;
        if (make_room(other, asker, bearing.towards, 1 - gap / elbow_room) &&
            *standing_of_other == UNASKED) {
            *standing_of_other = ASKED;
            state->queue[state->queued++] = neighbours[i];
        }
    }
}

static double max_room_for(const yard_neighbour_set *neighbour_set, uint32_t walker)
{
    const yard_agent *agent = &neighbour_set->query->agents[neighbour_set->walkers[walker].agent];
    return agent->has_target ? room_per_distance * yard_distance(agent->position, agent->target)
                             : INFINITY;
}

/* Whoever makes room takes on the asker's right of way, so a whole queue can back out. */
static void clear_way_for(jam *state, uint32_t walker)
{
    double max_room = max_room_for(state->neighbour_set, walker);
    state->queue[0] = walker;
    state->queued = 1;
    for (size_t i = 0; i < state->queued; i++)
        ask_neighbours(state, state->queue[i], max_room);
}

bool yard_give_way(yard_neighbour_set *neighbour_set)
{
    size_t agents = neighbour_set->query->agent_count;
    jam state = {neighbour_set, calloc(agents, 1), malloc(agents * sizeof(uint32_t)), 0};
    uint32_t *askers = calloc(agents, sizeof *askers); /* by agent: its walker plus 1, or 0 */
    bool ok = state.standings && state.queue && askers;
    for (uint32_t i = 0; ok && i < neighbour_set->count; i++)
        if (needs_room(neighbour_set, i))
            askers[neighbour_set->walkers[i].agent] = i + 1;
    for (size_t agent = 0; ok && agent < agents; agent++)
        if (askers[agent] && state.standings[askers[agent] - 1] == UNASKED)
            clear_way_for(&state, askers[agent] - 1);
    free(state.standings);
    free(state.queue);
    free(askers);
    return ok;
}
