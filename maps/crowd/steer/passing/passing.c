/* Passing in narrow places. Where two agents have no room side by side, one may have to back out
 * or wait, which no rule about nearby velocities finds. So an agent that is about to meet another
 * there forms a group with those nearest to it, and they make the first moves of a joint plan. */
#include <stdlib.h>

#include "maps/crowd/steer/passing/joint_moves.h"
#include "maps/crowd/steer/scene/room.h"

/* An agent looks for a narrow place among this many of its route's. */
enum { PLACES_AHEAD = 5 };

/* The places around an agent of one cell that its roadmap has. */
enum { NEARBY_PLACES = 40 };

enum { CHECK_NS = 3000, ROADMAP_NS = 10000 };

/* Between the edges of the agent that forms a group and the others. Those that are within
 * `close_range` of each other and on their way are in one group, or are left to the right of way.
 */
static const double group_range = 16;
static const double close_range = 2;

typedef struct {
    yard_crowd *crowd;
    yard_group group;
    yard_agent_state *members[YARD_MAX_GROUP]; /* the one that forms it, and then the nearest */
    size_t count;
    yard_fixed_agents fixed;
} meeting;

static bool is_on_its_way(const yard_agent_state *agent)
{
    return agent->preferred.x != 0 || agent->preferred.y != 0 || agent->is_planned;
}

/* Whether an agent is close to one that is on its way and is not among the members. */
static bool has_outsider_near(const yard_crowd *crowd, const yard_agent_state *agent,
                              yard_agent_state *const *members, size_t count)
{
    const size_t number = (size_t)(agent - crowd->states);
    for (size_t i = 0; i < crowd->neighbour_counts[number]; i++) {
        const yard_agent_state *other = &crowd->states[yard_neighbours_of(crowd, number)[i]];
        if (yard_separation_of(agent, other).gap >= close_range)
            break;
        size_t member = 0;
        while (member < count && members[member] != other)
            member++;
        if (member == count && is_on_its_way(other))
            return true;
    }
    return false;
}

/* As many of an agent's nearest as are apart from all others that are on their way. Part of a crowd
 * would be a different part in every step, and no plan would last. */
static void choose_members(meeting *near, const uint32_t *nearest, size_t count,
                           bool takes_standing)
{
    const yard_crowd *crowd = near->crowd;
    near->count = 1;
    for (size_t i = 0; i < count && near->count < YARD_MAX_GROUP; i++) {
        yard_agent_state *other = &crowd->states[nearest[i]];
        if (other->max_speed > 0 && !other->group && (takes_standing || is_on_its_way(other)))
            near->members[near->count++] = other;
    }
    for (size_t i = 0; i < near->count;)
        if (has_outsider_near(crowd, near->members[i], near->members, near->count)) {
            near->count = i;
            i = 0;
        } else {
            i++;
        }
}

static void find_members(meeting *near, size_t number)
{
    const yard_crowd *crowd = near->crowd;
    uint32_t nearest[3 * YARD_MAX_GROUP];
    const size_t count =
        yard_kd_tree_nearest(&crowd->tree, number, group_range, YARD_COUNT_OF(nearest), nearest);
    near->members[0] = &crowd->states[number];
    near->fixed.count = 0;
    for (size_t i = 0; i < count; i++)
        if (crowd->states[nearest[i]].max_speed == 0)
            near->fixed.agents[near->fixed.count++] = &crowd->states[nearest[i]];
    choose_members(near, nearest, count, true);
    if (near->count < 2)
        choose_members(near, nearest, count, false);
}

static bool share_goal(const yard_crowd *crowd, const yard_roadmap *a, const yard_roadmap *b)
{
    const yard_agent *first = &crowd->query->agents[a->agent->index];
    const yard_agent *second = &crowd->query->agents[b->agent->index];
    return first->area
               ? first->area == second->area
               : first->has_target && second->has_target && first->target.x == second->target.x &&
                     first->target.y == second->target.y;
}

/* Whether two agents need a plan: their routes meet, other than by one following the other, and the
 * first has no room ahead for both. One that stands needs a plan beside any wall, as being pushed
 * would wedge it there. */
static bool must_pass(const yard_crowd *crowd, const yard_roadmap *a, const yard_roadmap *b,
                      yard_room ahead)
{
    const double radii = a->agent->radius + b->agent->radius;
    const bool is_narrow = ahead.width < 2 * radii;
    if ((!is_narrow && ahead.clearance >= radii + a->agent->radius) || share_goal(crowd, a, b))
        return false;
    const double spacing = yard_roadmaps_berth(a, b);
    size_t first = SIZE_MAX; /* b's first nodes that meet the first and the last of a's that do */
    size_t last = 0;
    for (size_t i = 0; i < a->route_count; i++)
        for (size_t j = b->route_count; j-- > 0;) {
            if (!yard_nodes_are_within(a->nav->walls, &a->nodes[i], &b->nodes[j], spacing))
                continue;
            if (((a->ends && i + 1 == a->route_count) || (b->ends && j + 1 == b->route_count)) &&
                (is_narrow || (i < PLACES_AHEAD && j < PLACES_AHEAD)))
                return true;
            first = first == SIZE_MAX ? j : first;
            last = j;
        }
    return is_narrow && first != SIZE_MAX && last <= first;
}

/* A roadmap has little ground round a far target, so a plan would take an agent that stood there
 * to shut the way. Where another has room to pass, the agent only has to get there. */
static yard_status begin_roadmap(yard_crowd *crowd, yard_roadmap *map, yard_agent_state *agent,
                                 double widest)
{
    const yard_status status = yard_roadmap_begin(map, crowd, agent, YARD_ROADMAP_ROUTE);
    if (status != YARD_OK || !map->ends || map->count <= PLACES_AHEAD)
        return status;
    const double enough = 2 * (agent->radius + widest);
    yard_room room = {enough, enough};
    if (!yard_measure_room(&crowd->walls, map->nav->walls,
                           yard_node_centre(map->nav, &map->nodes[map->count - 1]), agent->radius,
                           &room))
        return YARD_ERR_NOMEM;
    map->ends_in_open = room.width == enough;
    map->ends = !map->ends_in_open;
    return YARD_OK;
}

/* Begins the roadmaps of an agent and the others, if it has to pass one of them in a narrow place.
 * Otherwise the group is empty. */
static yard_status form_group(meeting *near, yard_agent_state *agent)
{
    yard_crowd *crowd = near->crowd;
    yard_roadmap *maps = near->group.maps;
    near->group.count = 0;
    double widest = 0;
    for (size_t i = 1; i < near->count; i++)
        widest = yard_fmax(widest, near->members[i]->radius);
    yard_status status = yard_roadmap_begin(maps, crowd, agent, PLACES_AHEAD);
    if (status != YARD_OK)
        return status;
    const double enough = 2 * (agent->radius + widest);
    yard_room ahead = {enough, enough};
    for (const yard_roadmap_node *node = maps->nodes; node < maps->nodes + maps->count; node++)
        if (!yard_measure_room(&crowd->walls, maps->nav->walls, yard_node_centre(maps->nav, node),
                               agent->radius, &ahead))
            return YARD_ERR_NOMEM;
    if (ahead.width == enough && ahead.clearance >= 2 * agent->radius + widest)
        return YARD_OK;
    status = begin_roadmap(crowd, maps, agent, widest);
    widest = yard_fmax(widest, agent->radius);
    uint8_t count = 1;
    bool needs_plan = false;
    for (size_t i = 1; status == YARD_OK && i < near->count; i++) {
        status = yard_meter(crowd->stop, ROADMAP_NS)
                     ? begin_roadmap(crowd, &maps[count], near->members[i], widest)
                     : YARD_STOPPED;
        if (status != YARD_OK || maps[count].count == 0)
            continue;
        needs_plan = needs_plan || must_pass(crowd, maps, &maps[count], ahead);
        count++;
    }
    near->group.count = needs_plan ? count : 0;
    return status;
}

static int by_index(const void *a, const void *b)
{
    const uint32_t first = ((const yard_roadmap *)a)->agent->index;
    const uint32_t second = ((const yard_roadmap *)b)->agent->index;
    return (first > second) - (first < second);
}

static void grow_roadmaps(meeting *near)
{
    yard_group *group = &near->group;
    int32_t size = 1;
    for (size_t i = 0; i < group->count; i++)
        size = yard_max(size, group->maps[i].nav->shape.size);
    /* So that the plan is the same whichever of them formed the group. */
    qsort(group->maps, group->count, sizeof *group->maps, by_index);
    for (size_t i = 0; i < group->count; i++)
        yard_roadmap_grow(&group->maps[i], near->crowd, &near->fixed,
                          (size_t)yard_min(NEARBY_PLACES * size, 3 * YARD_ROADMAP_NODES / 4));
}

static yard_status sort_out(meeting *near, size_t number)
{
    yard_crowd *crowd = near->crowd;
    find_members(near, number);
    if (near->count < 2)
        return YARD_OK;
    const yard_status status = form_group(near, &crowd->states[number]);
    if (status != YARD_OK || near->group.count == 0)
        return status;
    grow_roadmaps(near);
    for (size_t i = 0; i < near->group.count; i++)
        near->group.maps[i].agent->group = crowd->states[number].index + 1;
    return yard_group_prepare(&near->group, crowd->stop) && yard_group_move(&near->group, crowd)
               ? YARD_OK
               : yard_failure(crowd->stop);
}

/* Whether an agent is joined, through others that are close and on their way, to more than a group
 * can hold. It saves the search for members. */
static bool is_in_crowd(const yard_crowd *crowd, uint32_t number)
{
    uint32_t joined[YARD_MAX_GROUP] = {number};
    for (size_t i = 0, count = 1; i < count; i++) {
        const yard_agent_state *agent = &crowd->states[joined[i]];
        const uint32_t *nearest = yard_neighbours_of(crowd, joined[i]);
        for (size_t j = 0; j < crowd->neighbour_counts[joined[i]]; j++) {
            const yard_agent_state *other = &crowd->states[nearest[j]];
            if (yard_separation_of(agent, other).gap >= close_range)
                break;
            size_t known = 0;
            while (known < count && joined[known] != nearest[j])
                known++;
            if (known < count || !is_on_its_way(other))
                continue;
            if (count == YARD_MAX_GROUP)
                return true;
            joined[count++] = nearest[j];
        }
    }
    return false;
}

/* Lists an agent if it may have to pass another. False if memory ran out. */
static bool enlist(yard_crowd *crowd, uint32_t number, yard_heap *waiting)
{
    const yard_agent_state *agent = &crowd->states[number];
    if (!agent->has_goal || agent->max_speed == 0 ||
        crowd->results[agent->index].status != YARD_ANSWER_OK || is_in_crowd(crowd, number))
        return true;
    /* One that has only stepped aside is soon `arrived` again, and its group would not last. */
    const bool is_nearly_there = agent->to_go < crowd->query->agents[agent->index].within + 1;
    const uint64_t turn = agent->index + (is_nearly_there ? YARD_MAX_AGENTS : 0);
    bool is_by_wall;
    return yard_test_near_wall(&crowd->walls, yard_agent_grid(crowd, agent)->walls,
                               yard_agent_local(crowd->nav, agent),
                               2 * agent->radius + PLACES_AHEAD - 1, &is_by_wall) &&
           (!is_by_wall || yard_heap_push(waiting, (yard_heap_item){turn, number}));
}

yard_status yard_crowd_pass_in_narrows(yard_crowd *crowd)
{
    if (!crowd->nav)
        return YARD_OK;
    yard_heap waiting = {0}; /* in the order in which they may form groups */
    yard_status status = YARD_OK;
    for (uint32_t i = 0; status == YARD_OK && i < crowd->avoider_count; i++)
        if (yard_crowd_stops(crowd, i))
            status = YARD_STOPPED;
        else if (!enlist(crowd, i, &waiting))
            status = YARD_ERR_NOMEM;
    meeting *near = waiting.count > 0 ? calloc(1, sizeof *near) : NULL;
    if (near)
        near->crowd = crowd;
    else if (waiting.count > 0)
        status = YARD_ERR_NOMEM;
    while (status == YARD_OK && waiting.count > 0) {
        const size_t number = yard_heap_pop(&waiting).tie;
        if (!crowd->states[number].group)
            status = yard_meter(crowd->stop, CHECK_NS) ? sort_out(near, number) : YARD_STOPPED;
    }
    if (near)
        yard_group_clear(&near->group);
    free(near);
    free(waiting.items);
    return status;
}
