#include "maps/crowd/steer/passing/joint_moves.h"

/* The nodes that an agent may be taken to stand on. */
enum { CHOICES = 4 };

/* An agent on its own heads straight past this many places of its route, or more. */
enum { CUT_CORNERS = 4 };

/* The search for distinct nodes whose squared distances from the agents have the least sum. */
typedef struct {
    const yard_group *group;
    uint8_t choices[YARD_MAX_GROUP][CHOICES]; /* nearest first */
    double costs[YARD_MAX_GROUP][CHOICES];    /* infinite after the last */
    yard_configuration at, best;
    double least;
} snapping;

static void add_choice(snapping *snap, size_t agent, uint8_t number)
{
    const yard_roadmap *map = &snap->group->maps[agent];
    const yard_roadmap_node *node = &map->nodes[number];
    const yard_point apart = yard_point_minus(node->centre, map->agent->position);
    const double cost = yard_dot(apart, apart);
    uint8_t *choices = snap->choices[agent];
    double *costs = snap->costs[agent];
    if (node->is_beyond || (node->degree == 0 && map->count > 1) || cost >= costs[CHOICES - 1])
        return;
    size_t rank = CHOICES - 1;
    for (; rank > 0 && cost < costs[rank - 1]; rank--) {
        costs[rank] = costs[rank - 1];
        choices[rank] = choices[rank - 1];
    }
    costs[rank] = cost;
    choices[rank] = number;
}

static void choose_from(snapping *snap, uint8_t agent, double cost)
{
    if (agent == snap->group->count) {
        snap->least = cost;
        snap->best = snap->at;
        return;
    }
    for (size_t i = 0; i < CHOICES && cost + snap->costs[agent][i] < snap->least; i++) {
        const yard_move own = {agent, snap->choices[agent][i]};
        bool is_free = true;
        for (uint8_t other = 0; is_free && other < agent; other++)
            is_free =
                !yard_group_collides(snap->group, own, (yard_move){other, snap->at.nodes[other]});
        snap->at.nodes[agent] = own.node;
        if (is_free)
            choose_from(snap, agent + 1, cost + snap->costs[agent][i]);
    }
}

/* False if they are packed more tightly than their nodes allow. */
static bool snap_to_nodes(const yard_group *group, yard_configuration *start)
{
    snapping snap = {group, .least = INFINITY};
    for (size_t agent = 0; agent < group->count; agent++) {
        const yard_roadmap_node *own = group->maps[agent].nodes;
        for (size_t i = 0; i < CHOICES; i++)
            snap.costs[agent][i] = INFINITY;
        add_choice(&snap, agent, 0);
        for (size_t i = 0; i < own->degree; i++)
            add_choice(&snap, agent, own->next[i]);
    }
    choose_from(&snap, 0, 0);
    *start = snap.best;
    return isfinite(snap.least);
}

/* Whether all that the agent can reach is one line of cells, with no room at a bend for the other.
 */
static bool is_in_single_file(const yard_crowd *crowd, const yard_roadmap *map, double other_radius)
{
    const double radius = map->agent->radius;
    bool is_line = map->is_complete && map->nav->shape.size == 1 && !yard_nav_is_hex(map->nav) &&
                   crowd->query->zone_count == 0 && map->nav->link_edges.count == 0 &&
                   M_SQRT2 * (1 - radius) < radius + 2 * other_radius;
    for (size_t i = 0; is_line && i < map->count; i++) {
        size_t sides = 0;
        for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction += 2)
            sides += yard_step_cost_sum(map->nav, map->nodes[i].place, direction) != 0;
        is_line = sides <= 2 && sides == map->nodes[i].degree;
    }
    return is_line;
}

static yard_point first_goal(const yard_roadmap *map)
{
    const yard_roadmap_node *node = map->nodes;
    while (!node->is_goal)
        node++;
    return node->centre;
}

/* How far from that an agent may have arrived. */
static double leeway(const yard_crowd *crowd, const yard_roadmap *map)
{
    const yard_agent *given = &crowd->query->agents[map->agent->index];
    if (!given->has_target)
        return given->area ? INFINITY : 0.5 - map->agent->radius;
    return given->within +
           yard_distance(yard_point_from_above(map->nav, given->target), first_goal(map));
}

/* Two that cannot pass on their roadmaps may yet do so further off, or between the nodes. So only
 * those that keep their order whatever they do, and cannot both arrive in it, are stuck. */
static bool can_never_pass(const yard_crowd *crowd, const yard_roadmap *a, const yard_roadmap *b)
{
    const bool both_go = crowd->query->agents[a->agent->index].has_target &&
                         crowd->query->agents[b->agent->index].has_target;
    const double between = both_go ? yard_distance(first_goal(a), first_goal(b)) : 0;
    return is_in_single_file(crowd, a, b->agent->radius) &&
           is_in_single_file(crowd, b, a->agent->radius) &&
           leeway(crowd, a) + leeway(crowd, b) < between + a->agent->radius + b->agent->radius;
}

static void mark_stuck(yard_crowd *crowd, yard_agent_state *agent, const yard_agent_state *other)
{
    yard_steering *result = &crowd->results[agent->index];
    if (result->status != YARD_ANSWER_OK ||
        !yard_agent_has_goal(&crowd->query->agents[agent->index]))
        return;
    result->status = YARD_ANSWER_STUCK;
    result->blocked_by = other->index;
    agent->preferred = (yard_point){0, 0};
}

static bool all_pairs_can_pass(const yard_group *group, yard_crowd *crowd, yard_configuration start)
{
    bool all = true;
    for (uint8_t a = 0; a < group->count; a++)
        for (uint8_t b = a + 1; b < group->count; b++) {
            if (yard_pair_can_pass(group, (yard_move){a, start.nodes[a]},
                                   (yard_move){b, start.nodes[b]}))
                continue;
            all = false;
            if (can_never_pass(crowd, &group->maps[a], &group->maps[b])) {
                mark_stuck(crowd, group->maps[a].agent, group->maps[b].agent);
                mark_stuck(crowd, group->maps[b].agent, group->maps[a].agent);
            }
        }
    return all;
}

/* Whether another agent is in the way of this node at the start, or in the first `moves`. */
static bool is_used(const yard_group *group, yard_configuration start, size_t moves, yard_move own)
{
    for (uint8_t i = 0; i < group->count; i++)
        if (i != own.agent && yard_group_collides(group, own, (yard_move){i, start.nodes[i]}))
            return true;
    for (size_t i = 0; i < moves; i++)
        if (group->plan.items[i].agent != own.agent &&
            yard_group_collides(group, own, group->plan.items[i]))
            return true;
    return false;
}

static size_t first_move(const yard_group *group, uint8_t agent)
{
    size_t first = 0;
    while (first < group->plan.count && group->plan.items[first].agent != agent)
        first++;
    return first;
}

/* Whether another's node is beside the start of an agent's route, whose corners it would cut. */
static bool is_beside_route(const yard_group *group, const yard_roadmap *map, yard_move other)
{
    const yard_roadmap *others = &group->maps[other.agent];
    for (size_t i = 0; others != map && i < map->route_count && i < CUT_CORNERS; i++)
        if (yard_nodes_are_within(map->nav->walls, &map->nodes[i], &others->nodes[other.node],
                                  yard_roadmaps_berth(map, others)))
            return true;
    return false;
}

/* Whether an agent can go its own way without upsetting the plan. */
static bool has_clear_route(const yard_group *group, yard_configuration start, uint8_t agent)
{
    const yard_roadmap *map = &group->maps[agent];
    for (uint8_t i = 0; i < map->route_count; i++)
        if (is_used(group, start, group->plan.count, (yard_move){agent, i}))
            return false;
    for (size_t i = 0; i < group->plan.count; i++)
        if (is_beside_route(group, map, group->plan.items[i]))
            return false;
    const bool moves = first_move(group, agent) < group->plan.count;
    for (uint8_t i = 0; moves && i < group->count; i++)
        if (is_beside_route(group, map, (yard_move){i, start.nodes[i]}))
            return false;
    return true;
}

/* An agent makes its first move out of turn if nobody needs that node before, and the move lowers
 * the estimate, so that it raises no key of the plan. */
static uint8_t next_node(const yard_group *group, yard_configuration start, uint8_t agent)
{
    const size_t first = first_move(group, agent);
    if (first == group->plan.count)
        return start.nodes[agent];
    const yard_move move = group->plan.items[first];
    return first == 0 ||
                   (!is_used(group, start, first, move) && yard_move_helps(group, start, move))
               ? move.node
               : start.nodes[agent];
}

bool yard_group_move(yard_group *group, yard_crowd *crowd)
{
    yard_configuration start;
    if (!snap_to_nodes(group, &start) || !all_pairs_can_pass(group, crowd, start))
        return true;
    if (!yard_group_plan(group, start, crowd->stop))
        return false;
    bool is_free[YARD_MAX_GROUP];
    for (uint8_t i = 0; i < group->count; i++)
        is_free[i] = has_clear_route(group, start, i);
    size_t kept = 0; /* nobody is to wait for moves that will not be made */
    for (size_t i = 0; i < group->plan.count; i++)
        if (!is_free[group->plan.items[i].agent])
            group->plan.items[kept++] = group->plan.items[i];
    group->plan.count = kept;
    for (uint8_t i = 0; kept > 0 && i < group->count; i++) {
        yard_agent_state *agent = group->maps[i].agent;
        const yard_roadmap_node *next = &group->maps[i].nodes[next_node(group, start, i)];
        if (next->is_beyond || is_free[i])
            continue;
        agent->is_planned = true;
        agent->preferred =
            yard_clamp_length(yard_point_times(yard_point_minus(next->centre, agent->position),
                                               1 / crowd->query->time_step),
                              agent->max_speed);
    }
    return true;
}
