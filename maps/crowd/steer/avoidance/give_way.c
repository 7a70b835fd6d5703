/* Right of way, which undoes jams. ORCA only ever holds an agent back, so crowds that meet in a
 * narrow place would stand there for ever. Before it runs, each agent in the query's order asks
 * its neighbours for room, and those that move ask theirs: a breadth-first search in which no
 * agent asks twice. */
#include "maps/crowd/steer/scene/crowd.h"

#include <stdlib.h>

#include "maps/base/heap.h"
#include "maps/crowd/steer/avoidance/orca.h"
#include "maps/crowd/steer/scene/room.h"

/* An agent asks for no more room than this share of the distance to its target, or a tight
 * formation would never settle. */
static const double room_per_distance = 0.2;

/* How much of an asker's approach is answered by stepping out of its line. */
static const double sidestep = 0.5;

enum { UNASKED, FOLLOWING, ASKED, SETTLED };
enum { ASKING_NS = 500 };

/* In cells: how near a target is near, how far from walls an agent's edge is in the open, and how
 * much wider than the agent a place must be not to be narrow. */
enum { NEAR_TARGET = 12, OPEN_MARGIN = 3, NARROW_MARGIN = 2 };

typedef struct {
    yard_crowd *crowd;
    uint8_t *marks;
    uint32_t *queue; /* of those that have been asked to move, and will ask others in turn */
    size_t queued;
    uint32_t *file; /* of agents that each follow the next */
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

static double elbow_room_of(const yard_crowd *crowd, const yard_agent_state *agent)
{
    return agent->radius + 2 * agent->max_speed * crowd->query->time_step;
}

/* Sets whether an agent that is asked to move `away` wants to go the other way, and has walls
 * behind it. The asker could push it for ever. False if memory ran out. */
static bool test_cornered(yard_crowd *crowd, const yard_agent_state *agent, yard_separation apart,
                          bool *is_cornered)
{
    const double touching = 0.5;  /* in cells */
    const double min_speed = 0.2; /* as a share of its top speed */
    *is_cornered = false;
    if (!crowd->nav || apart.gap > touching || yard_dot(agent->preferred, apart.towards) >= 0)
        return true;
    yard_agent_state retreating = *agent;
    retreating.preferred = yard_point_times(apart.towards, agent->max_speed);
    yard_point velocity;
    if (!yard_orca_walls_only(crowd, &retreating, &velocity))
        return false;
    *is_cornered = yard_dot(velocity, apart.towards) < min_speed * agent->max_speed;
    return true;
}

/* False if memory ran out. */
static bool ask_neighbours(jam *search, uint32_t number, double max_room)
{
    yard_crowd *crowd = search->crowd;
    yard_agent_state *asker = &crowd->states[number];
    const uint32_t *neighbours = yard_neighbours_of(crowd, number);
    double elbow_room = yard_fmin(max_room, elbow_room_of(crowd, asker));
    search->marks[number] = SETTLED;
    for (size_t i = 0; i < crowd->neighbour_counts[number]; i++) {
        uint8_t *mark = &search->marks[neighbours[i]];
        if (*mark == SETTLED)
            continue;
        yard_agent_state *other = &crowd->states[neighbours[i]];
        yard_separation apart = yard_separation_of(asker, other);
        double gap = yard_fmax(apart.gap, 0);
        if (gap >= elbow_room)
            break;
        if (other->max_speed == 0 || (other->is_planned && other->group <= search->group))
            continue;
        bool is_cornered = false;
        if (!asker->is_planned && !test_cornered(crowd, other, apart, &is_cornered))
            return false;
        const double nearness = 1 - gap / elbow_room;
        const bool moves =
            is_cornered ? make_room(asker, other, yard_point_times(apart.towards, -1), nearness)
                        : make_room(other, asker, apart.towards, nearness);
        if (moves && *mark != ASKED) {
            other->is_planned = false;
            *mark = ASKED;
            search->queue[search->queued++] = neighbours[i];
        }
    }
    return true;
}

/* Whoever makes room takes on the asker's right of way, so a whole queue can back out. False if it
 * was stopped or memory ran out. */
static bool clear_way_for(jam *search, uint32_t number)
{
    const yard_crowd *crowd = search->crowd;
    const yard_agent_state *state = &crowd->states[number];
    const yard_agent *given = &crowd->query->agents[state->index];
    const double far = given->target.floor == given->position.floor ? INFINITY : YARD_FAR_TARGET;
    const double max_room =
        given->has_target ? room_per_distance * yard_target_distance(crowd->nav, given, state, far)
                          : INFINITY;
    search->queue[0] = number;
    search->queued = 1;
    search->group = state->is_planned ? state->group : UINT32_MAX;
    for (size_t i = 0; i < search->queued; i++)
        if (!yard_meter(search->crowd->stop, ASKING_NS) ||
            !ask_neighbours(search, search->queue[i], max_room))
            return false;
    return true;
}

/* Sets *is_narrow for a local point. False if memory ran out. */
static bool test_narrow(yard_crowd *crowd, const yard_agent_state *state, yard_point point,
                        bool *is_narrow)
{
    const yard_nav_grid *walls = yard_agent_grid(crowd, state)->walls;
    const double enough = 2 * state->radius + NARROW_MARGIN;
    yard_room room = {.width = enough};
    const bool ok = yard_measure_room(&crowd->walls, walls, point, state->radius, &room);
    *is_narrow = room.width < enough;
    return ok;
}

/* Agents of a lower rank ask first, and most have rank 0. One that is near its target can step
 * aside and be back soon, so the nearer comes later. In a narrow place that would not do, as being
 * pushed back would win it the right of way. Last are those whose targets would plug a narrow
 * place. False if memory ran out. */
static bool find_rank(yard_crowd *crowd, const yard_agent_state *state, uint32_t *rank)
{
    if (state->to_go >= YARD_FAR_TARGET || crowd->results[state->index].status != YARD_ANSWER_OK)
        return true;
    const yard_nav_grid *walls = crowd->nav ? yard_agent_grid(crowd, state)->walls : NULL;
    const yard_point at = walls ? yard_agent_local(walls, state) : state->position;
    const uint32_t when_near =
        state->to_go < NEAR_TARGET ? 1 + (uint32_t)(NEAR_TARGET - state->to_go) : 0;
    *rank = when_near;
    bool is_by_wall = walls != NULL;
    if (walls && when_near &&
        !yard_test_near_wall(&crowd->walls, walls, at, state->radius + OPEN_MARGIN, &is_by_wall))
        return false;
    if (!walls || !is_by_wall)
        return true;
    const yard_point target = yard_steer_local(walls, crowd->query->agents[state->index].target);
    bool plugs;
    bool keeps_rank = state->to_go >= OPEN_MARGIN;
    const bool ok = test_narrow(crowd, state, target, &plugs) &&
                    (plugs || keeps_rank || test_narrow(crowd, state, at, &keeps_rank));
    *rank = plugs ? NEAR_TARGET + 2 : keeps_rank ? 0 : when_near;
    return ok;
}

/* The nearest that is just ahead of an agent and going the same way, or UINT32_MAX. */
static uint32_t find_leader(const jam *search, uint32_t number)
{
    const double min_cosine = 0.5; /* of the angle from the agent's heading to the leader */
    const yard_crowd *crowd = search->crowd;
    const yard_agent_state *agent = &crowd->states[number];
    const uint32_t *neighbours = yard_neighbours_of(crowd, number);
    const yard_point heading = yard_unit(agent->preferred);
    for (size_t i = 0; i < crowd->neighbour_counts[number]; i++) {
        const yard_agent_state *other = &crowd->states[neighbours[i]];
        const yard_separation apart = yard_separation_of(agent, other);
        if (apart.gap >= elbow_room_of(crowd, agent))
            break;
        if (search->marks[neighbours[i]] == UNASKED && !other->is_planned &&
            yard_dot(heading, apart.towards) > min_cosine &&
            yard_dot(other->preferred, apart.towards) > 0 &&
            yard_dot(other->preferred, heading) > 0)
            return neighbours[i];
    }
    return UINT32_MAX;
}

/* An agent with a goal hands its turn to the head of the file that it is in, and then to the others
 * from there back. Pushing them on from behind would wedge them in a gap, and leave the head to
 * lose against one that comes the other way. False if it was stopped. */
static bool take_turn(jam *search, uint32_t number)
{
    const yard_agent_state *state = &search->crowd->states[number];
    if (search->marks[number] != UNASKED)
        return true;
    if (!state->has_goal || state->is_planned)
        return clear_way_for(search, number);
    size_t count = 0;
    for (; number != UINT32_MAX; number = find_leader(search, number)) {
        yard_meter_only(search->crowd->stop, ASKING_NS);
        search->marks[number] = FOLLOWING;
        search->file[count++] = number;
    }
    while (count-- > 0)
        if (search->marks[search->file[count]] == FOLLOWING &&
            !clear_way_for(search, search->file[count]))
            return false;
    return true;
}

yard_status yard_crowd_give_way(yard_crowd *crowd)
{
    size_t agents = crowd->query->agent_count;
    jam search = {crowd, calloc(agents, 1), malloc(agents * sizeof(uint32_t)),
                  .file = malloc(agents * sizeof(uint32_t))};
    /* In the query's order: the number of a state plus 1, or 0. */
    uint32_t *askers = calloc(agents, sizeof *askers);
    yard_heap later = {0}; /* by rank, and then in that order */
    bool ok = search.marks && search.queue && search.file && askers;
    for (uint32_t i = 0; ok && i < crowd->avoider_count; i++) {
        const yard_agent_state *state = &crowd->states[i];
        uint32_t rank = 0;
        if (!needs_room(crowd, i))
            continue;
        ok = state->is_planned ? take_turn(&search, i) : find_rank(crowd, state, &rank);
        if (rank == 0)
            askers[state->index] = i + 1;
        else
            ok = yard_heap_push(&later, (yard_heap_item){rank, (uint64_t)state->index << 32 | i});
    }
    for (size_t agent = 0; ok && agent < agents; agent++)
        if (askers[agent])
            ok = take_turn(&search, askers[agent] - 1);
    while (ok && later.count > 0)
        ok = take_turn(&search, (uint32_t)yard_heap_pop(&later).tie);
    free(search.marks);
    free(search.queue);
    free(search.file);
    free(askers);
    free(later.items);
    return ok ? YARD_OK : yard_failure(crowd->stop);
}
