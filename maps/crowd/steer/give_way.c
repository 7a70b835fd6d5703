/* Right of way, which undoes jams. ORCA only ever holds an agent back, so crowds that meet in a
 * narrow place would stand there for ever. Before it runs, each agent in the query's order asks
 * its neighbours for room, and those that move ask theirs: a breadth-first search in which no
 * agent asks twice. */
#include "maps/crowd/steer/crowd.h"

#include <stdlib.h>

/* An agent asks for no more room than this share of the distance to its target, or a tight
 * formation would never settle. */
static const double room_per_distance = 0.2;

/* How much of an asker's approach is answered by stepping out of its line. */
static const double sidestep = 0.5;

enum { UNASKED, ASKED, SETTLED };
enum { ASKING_NS = 500 };

/* In cells. No line is followed to a target on another floor that is further off, as it would
 * hardly limit the room. */
enum { FAR_TARGET = 64 };

typedef struct {
    yard_crowd *crowd;
    uint8_t *marks;
    uint32_t *queue; /* of those that have been asked to move, and will ask others in turn */
    size_t queued;
} jam;

/* It is going somewhere, or has to get clear of another. */
static bool needs_room(const yard_crowd *crowd, uint32_t number)
{
    const yard_agent_state *agent = &crowd->states[number];
    const uint32_t *nearest = yard_neighbours_of(crowd, number);
    return agent->preferred.x != 0 || agent->preferred.y != 0 ||
           (crowd->neighbour_counts[number] > 0 &&
            yard_separation_of(agent, &crowd->states[*nearest]).gap < -YARD_MIN_STEER_MEASURE);
}

/* `nearness` is 0 at the rim of the asker's elbow room and 1 where they touch. Past half way the
 * agent backs off even from an asker that stands still, which keeps a crowd loose enough to move
 * in. Returns whether its preferred velocity had to change. */
static bool make_room(yard_agent_state *agent, const yard_agent_state *asker, yard_point away,
                      double nearness)
{
    double approach = yard_fmax(0, yard_dot(asker->preferred, away));
    double retreat = approach * yard_fmin(1, 2 * nearness) + agent->max_speed * (2 * nearness - 1);
    double lacking = retreat - yard_dot(agent->preferred, away);
    if (lacking <= 0)
        return false;
    yard_point aside = yard_point_turned(yard_unit(asker->preferred));
    double side = yard_dot(aside, away) > 0 ? sidestep : -sidestep;
    yard_point preferred = yard_point_plus(agent->preferred, away, lacking);
    agent->preferred = yard_clamp_length(
        yard_point_plus(preferred, aside, side * approach * nearness), agent->max_speed);
    return true;
}

static void ask_neighbours(jam *search, uint32_t number, double max_room)
{
    const yard_crowd *crowd = search->crowd;
    const yard_agent_state *asker = &crowd->states[number];
    const uint32_t *neighbours = yard_neighbours_of(crowd, number);
    double elbow_room =
        yard_fmin(max_room, asker->radius + 2 * asker->max_speed * crowd->query->time_step);
    search->marks[number] = SETTLED;
    for (size_t i = 0; i < crowd->neighbour_counts[number]; i++) {
        uint8_t *mark = &search->marks[neighbours[i]];
        if (*mark == SETTLED)
            continue;
        yard_agent_state *other = &crowd->states[neighbours[i]];
        yard_separation apart = yard_separation_of(asker, other);
        double gap = yard_fmax(apart.gap, 0);
        if (gap >= elbow_room)
            return;
        if (make_room(other, asker, apart.towards, 1 - gap / elbow_room) && *mark == UNASKED) {
            *mark = ASKED;
            search->queue[search->queued++] = neighbours[i];
        }
    }
}

/* Whoever makes room takes on the asker's right of way, so a whole queue can back out. False if it
 * was stopped. */
static bool clear_way_for(jam *search, uint32_t number)
{
    const yard_crowd *crowd = search->crowd;
    const yard_agent_state *state = &crowd->states[number];
    const yard_agent *given = &crowd->query->agents[state->index];
    const double far = given->target.floor == given->position.floor ? INFINITY : FAR_TARGET;
    const double max_room =
        given->has_target ? room_per_distance * yard_target_distance(crowd->nav, given, state, far)
                          : INFINITY;
    search->queue[0] = number;
    search->queued = 1;
    for (size_t i = 0; i < search->queued; i++) {
        if (!yard_meter(search->crowd->stop, ASKING_NS))
            return false;
        ask_neighbours(search, search->queue[i], max_room);
    }
    return true;
}

yard_status yard_crowd_give_way(yard_crowd *crowd)
{
    size_t agents = crowd->query->agent_count;
    jam search = {crowd, calloc(agents, 1), malloc(agents * sizeof(uint32_t)), 0};
    /* In the query's order: the number of a state plus 1, or 0. */
    uint32_t *askers = calloc(agents, sizeof *askers);
    bool ok = search.marks && search.queue && askers;
    for (uint32_t i = 0; ok && i < crowd->avoider_count; i++)
        if (needs_room(crowd, i))
            askers[crowd->states[i].index] = i + 1;
    for (size_t agent = 0; ok && agent < agents; agent++)
        if (askers[agent] && search.marks[askers[agent] - 1] == UNASKED)
            ok = clear_way_for(&search, askers[agent] - 1);
    free(search.marks);
    free(search.queue);
    free(askers);
    return ok ? YARD_OK : yard_failure(crowd->stop);
}
