/* Right of way, which undoes jams. ORCA only ever holds an agent back, so crowds that meet in a
 * narrow place would stand there for ever. Before it runs, each agent in the query's order asks
 * its neighbours for room, and those that move ask theirs: a breadth-first search in which no
 * agent asks twice. */
#include "maps/crowd/steer/crowd.h"

#include <stdlib.h>

#include "maps/base/heap.h"
#include "maps/crowd/steer/room.h"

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

/* In cells: how near a target is near, how far from walls an agent's edge is in the open, and how
 * much wider than the agent a place must be not to be narrow. */
enum { NEAR_TARGET = 12, OPEN_MARGIN = 3, NARROW_MARGIN = 2 };

typedef struct {
    yard_crowd *crowd;
    uint8_t *marks;
    uint32_t *queue; /* of those that have been asked to move, and will ask others in turn */
    size_t queued;
    uint32_t group; /* whose plan it clears the way for, or UINT32_MAX */
} jam;

/* It is going somewhere, or has to get clear of another. */
static bool needs_room(const yard_crowd *crowd, uint32_t number)
{
    const yard_agent_state *agent = &crowd->states[number];
    const uint32_t *nearest = yard_neighbours_of(crowd, number);
    if (agent->max_speed == 0)
        return false;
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

/* Whether an agent is just ahead of the asker. It then needs the asker's right of way even if it is
 * going the same way, or one that comes against it would push it back into the asker. */
static bool is_ahead(const yard_agent_state *asker, yard_point away)
{
    const double ahead = yard_dot(asker->preferred, away);
    return ahead > 0 && ahead * ahead > 0.75 * yard_dot(asker->preferred, asker->preferred);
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
        if (other->max_speed == 0 || (other->is_planned && other->group <= search->group))
            continue;
        const bool yields = make_room(other, asker, apart.towards, 1 - gap / elbow_room);
        if (*mark == UNASKED && (yields || is_ahead(asker, apart.towards))) {
            other->is_planned = false;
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
    search->group = state->is_planned ? state->group : UINT32_MAX;
    for (size_t i = 0; i < search->queued; i++) {
        if (!yard_meter(search->crowd->stop, ASKING_NS))
            return false;
        ask_neighbours(search, search->queue[i], max_room);
    }
    return true;
}

/* Agents of a lower rank ask first, and most have rank 0. In the open, one that is near its target
 * can step aside and be back soon, so the nearer comes later. That would not do among walls, where
 * being pushed back would win it the right of way. Last are those whose targets would plug a narrow
 * place. False if memory ran out. */
static bool find_rank(yard_crowd *crowd, const yard_agent_state *state, uint32_t *rank)
{
    if (state->to_go >= FAR_TARGET)
        return true;
    const yard_nav_grid *walls = crowd->nav ? yard_agent_grid(crowd, state)->walls : NULL;
    if (state->to_go < NEAR_TARGET &&
        !(walls && yard_may_be_near_wall(walls, yard_agent_local(walls, state),
                                         state->radius + OPEN_MARGIN)))
        *rank = 1 + (uint32_t)(NEAR_TARGET - state->to_go);
    if (!walls || *rank > 0 || crowd->results[state->index].status != YARD_ANSWER_OK)
        return true;
    const yard_point target = yard_steer_local(walls, crowd->query->agents[state->index].target);
    const double enough = 2 * state->radius + NARROW_MARGIN;
    yard_room room = {enough, enough};
    if (yard_may_be_near_wall(walls, target, enough / 2) &&
        !yard_measure_room(&crowd->walls, walls, target, state->radius, &room))
        return false;
    *rank = room.width < enough ? NEAR_TARGET + 2 : 0;
    return true;
}

static bool clear_way_if_unasked(jam *search, uint32_t number)
{
    return search->marks[number] != UNASKED || clear_way_for(search, number);
}

yard_status yard_crowd_give_way(yard_crowd *crowd)
{
    size_t agents = crowd->query->agent_count;
    jam search = {crowd, calloc(agents, 1), malloc(agents * sizeof(uint32_t)), .queued = 0};
    /* In the query's order: the number of a state plus 1, or 0. */
    uint32_t *askers = calloc(agents, sizeof *askers);
    yard_heap later = {0}; /* by rank, and then in that order */
    bool ok = search.marks && search.queue && askers;
    for (uint32_t i = 0; ok && i < crowd->avoider_count; i++) {
        const yard_agent_state *state = &crowd->states[i];
        uint32_t rank = 0;
        if (!needs_room(crowd, i))
            continue;
        ok = state->is_planned ? clear_way_if_unasked(&search, i) : find_rank(crowd, state, &rank);
        if (rank == 0)
            askers[state->index] = i + 1;
        else
            ok = yard_heap_push(&later, (yard_heap_item){rank, (uint64_t)state->index << 32 | i});
    }
    for (size_t agent = 0; ok && agent < agents; agent++)
        if (askers[agent])
            ok = clear_way_if_unasked(&search, askers[agent] - 1);
    while (ok && later.count > 0)
        ok = clear_way_if_unasked(&search, (uint32_t)yard_heap_pop(&later).tie);
    free(search.marks);
    free(search.queue);
    free(askers);
    free(later.items);
    return ok ? YARD_OK : yard_failure(crowd->stop);
}
