#include "maps/crowd/steer/passing/roadmap.h"

#include "maps/search/floor_distance.h"

/* A corridor is followed this many steps into the open, which is room for several to wait. */
enum { STEPS_INTO_OPEN = 3 };

enum { SLOTS = 2 * YARD_ROADMAP_NODES, NO_NODE = UINT8_MAX };

static yard_roadmap_node node_at(const yard_nav_grid *nav, yard_cell place)
{
    const yard_point centre = yard_unit_centre_at(nav, yard_plane_centre(nav->layout, place));
    return (yard_roadmap_node){yard_point_on_floor(nav, centre, 0), place,
                               .floor = (int16_t)yard_floor_of(nav->floors, place)};
}

yard_point yard_node_centre(const yard_nav_grid *nav, const yard_roadmap_node *node)
{
    /* A disc of even size stands on a corner, and has the floor of the cell above and to the left.
     */
    const double hair = yard_nav_has_ramps(nav->walls) ? 1e-6 : 0;
    return yard_point_raised(nav, yard_point_plus(node->centre, (yard_point){1, 1}, -hair),
                             node->floor);
}

bool yard_nodes_meet_over_ramp(const yard_nav_grid *walls, const yard_roadmap_node *a,
                               const yard_roadmap_node *b)
{
    return yard_points_in_range(walls, yard_node_centre(walls, a), yard_node_centre(walls, b));
}

yard_status yard_roadmap_begin(yard_roadmap *map, yard_crowd *crowd, yard_agent_state *agent,
                               size_t max)
{
    yard_cell places[YARD_ROADMAP_ROUTE];
    yard_route_ahead route;
    const yard_status status = yard_crowd_route_ahead(crowd, agent, places, max, &route);
    if (status != YARD_OK)
        return status;
    map->agent = agent;
    map->nav = route.nav;
    map->ends = route.is_whole;
    map->ends_in_open = false;
    map->count = 0;
    for (size_t i = 0; i < route.count; i++) {
        uint8_t first = 0; /* a loop is cut out */
        while (first < map->count && !yard_cell_equal(map->nodes[first].place, places[i]))
            first++;
        map->nodes[first] = node_at(route.nav, places[i]);
        map->count = first + 1;
    }
    map->route_count = map->count;
    return YARD_OK;
}

typedef struct {
    yard_roadmap *map;
    const yard_fixed_agents *fixed;
    uint8_t slots[SLOTS]; /* a hash table of the nodes by place */
    /* Of each node: its steps from the last corridor, and whether it has all of its own steps. */
    uint8_t into_open[YARD_ROADMAP_NODES];
    bool is_expanded[YARD_ROADMAP_NODES];
} growth;

static uint8_t *slot_of(growth *grown, yard_cell place)
{
    uint32_t slot = ((uint32_t)place.x * 23 + (uint32_t)place.y * 101) % SLOTS;
    while (grown->slots[slot] != NO_NODE &&
           !yard_cell_equal(grown->map->nodes[grown->slots[slot]].place, place))
        slot = (slot + 1) % SLOTS;
    return &grown->slots[slot];
}

/* Whether a step takes the agent into one that cannot move, or further into it. */
static bool meets_fixed(const growth *grown, const yard_roadmap_node *from,
                        const yard_roadmap_node *to)
{
    const yard_nav_grid *walls = grown->map->nav->walls;
    for (size_t i = 0; i < grown->fixed->count; i++) {
        const yard_agent_state *other = grown->fixed->agents[i];
        /* It slides round one that it only grazes. */
        const double spacing = 0.9 * (grown->map->agent->radius + other->radius);
        if (yard_segment_gap((yard_segment){from->centre, to->centre}, other->position) <
                spacing * spacing &&
            yard_points_in_range(walls, yard_node_centre(walls, from),
                                 yard_agent_local(walls, other)))
            return true;
    }
    return false;
}

static void join(yard_roadmap *map, uint8_t from, uint8_t to)
{
    yard_roadmap_node *node = &map->nodes[from];
    if (memchr(node->next, to, node->degree))
        return;
    node->next[node->degree++] = to;
    map->nodes[to].next[map->nodes[to].degree++] = from;
}

/* Diagonal steps on squares are left out, as they would cross each other. */
static void expand(growth *grown, uint8_t number)
{
    yard_roadmap *map = grown->map;
    const yard_nav_grid *nav = map->nav;
    const yard_roadmap_node *node = &map->nodes[number];
    grown->is_expanded[number] = true;
    for (unsigned direction = 0; direction < YARD_DIRECTIONS;
         direction += 2 - yard_nav_is_hex(nav)) {
        if (!yard_step_cost_sum(nav, node->place, direction))
            continue;
        const yard_roadmap_node next =
            node_at(nav, yard_nav_neighbour(nav, node->place, direction));
        if (meets_fixed(grown, node, &next))
            continue;
        uint8_t *slot = slot_of(grown, next.place);
        if (*slot == NO_NODE && map->count == YARD_ROADMAP_NODES - 1) {
            map->is_complete = false; /* the last is kept for what is beyond */
            continue;
        }
        if (*slot == NO_NODE) {
            *slot = (uint8_t)map->count;
            map->nodes[map->count++] = next;
        }
        join(map, number, *slot);
    }
}

/* Breadth first from the agent's own place. */
static void spread_around(growth *grown, size_t nearby)
{
    uint8_t queue[YARD_ROADMAP_NODES] = {0};
    bool is_queued[YARD_ROADMAP_NODES] = {true};
    for (size_t i = 0, count = 1; i < count && count < nearby; i++) {
        const yard_roadmap_node *node = &grown->map->nodes[queue[i]];
        expand(grown, queue[i]);
        for (size_t j = 0; j < node->degree; j++)
            if (!is_queued[node->next[j]]) {
                is_queued[node->next[j]] = true;
                queue[count++] = node->next[j];
            }
    }
}

static void follow_corridors(growth *grown)
{
    const yard_roadmap *map = grown->map;
    memset(grown->into_open, STEPS_INTO_OPEN, sizeof grown->into_open);
    for (uint8_t i = 0; i < map->count; i++) {
        const yard_roadmap_node *node = &map->nodes[i];
        if (!grown->is_expanded[i] &&
            (i < map->route_count || grown->into_open[i] < STEPS_INTO_OPEN))
            expand(grown, i);
        if (!grown->is_expanded[i])
            continue;
        const uint8_t steps = node->degree <= 2 ? 1 : grown->into_open[i] + 1;
        for (size_t j = 0; j < node->degree; j++)
            if (steps < grown->into_open[node->next[j]])
                grown->into_open[node->next[j]] = steps;
    }
}

/* A route's diagonal step is kept only where the roadmap has no way round either side of it. */
static void join_route(growth *grown)
{
    yard_roadmap *map = grown->map;
    for (uint8_t i = 1; i < map->route_count; i++) {
        const yard_roadmap_node *node = &map->nodes[i];
        const yard_roadmap_node *before = node - 1;
        bool has_way_round = false;
        for (size_t j = 0; j < node->degree; j++)
            has_way_round |= memchr(before->next, node->next[j], before->degree) != NULL;
        if (!has_way_round && !meets_fixed(grown, before, node))
            join(map, i - 1, i);
    }
}

/* Infinite if it is over `max`, or a wall is between. */
static double distance_to_target(const yard_roadmap *map, const yard_roadmap_node *node,
                                 yard_absolute_point target, double max)
{
    const yard_nav_grid *walls = map->nav->walls;
    const double distance = yard_distance(node->centre, yard_point_from_above(walls, target));
    return distance <= max &&
                   isfinite(yard_line_measure(walls, yard_node_centre(walls, node),
                                              yard_steer_local(walls, target), UINT32_MAX)
                                .cost)
               ? distance
               : INFINITY;
}

/* As far as they can, goals depend on the target alone: if they followed the agent, so would the
 * plan. */
static void mark_goals(yard_roadmap *map, const yard_crowd *crowd)
{
    const yard_agent *given = &crowd->query->agents[map->agent->index];
    const yard_answer status = crowd->results[map->agent->index].status;
    const bool goes =
        yard_agent_has_goal(given) && (status == YARD_ANSWER_OK || status == YARD_ANSWER_ARRIVED);
    double distances[YARD_ROADMAP_NODES];
    double least = INFINITY;
    for (size_t i = 0; i < map->count; i++) {
        distances[i] = goes && given->has_target
                           ? distance_to_target(map, &map->nodes[i], given->target,
                                                yard_fmax(given->within, map->agent->radius + 1))
                           : INFINITY;
        least = yard_fmin(least, distances[i]);
    }
    for (size_t i = 0; i < map->count; i++)
        map->nodes[i].is_goal =
            isfinite(least) ? distances[i] <= yard_fmax(given->within, least + YARD_POINT_ROUNDING)
                            : !goes || i + 1 == map->route_count;
    if (map->ends_in_open || (!map->ends && isinf(least)))
        yard_roadmap_leave_open(map);
}

void yard_roadmap_grow(yard_roadmap *map, const yard_crowd *crowd, const yard_fixed_agents *fixed,
                       size_t nearby)
{
    growth grown = {map, .fixed = fixed};
    memset(grown.slots, NO_NODE, sizeof grown.slots);
    for (uint8_t i = 0; i < map->route_count; i++)
        *slot_of(&grown, map->nodes[i].place) = i;
    map->is_complete = true;
    spread_around(&grown, nearby);
    follow_corridors(&grown);
    join_route(&grown);
    map->is_complete &= !memchr(grown.is_expanded, false, map->count);
    mark_goals(map, crowd);
}

void yard_roadmap_leave_open(yard_roadmap *map)
{
    if (map->nodes[map->count - 1].is_beyond)
        return;
    for (size_t i = 0; i < map->count; i++)
        map->nodes[i].is_goal = false;
    map->nodes[map->count] = (yard_roadmap_node){.is_beyond = true, .is_goal = true};
    join(map, (uint8_t)(map->route_count - 1), (uint8_t)map->count++);
    map->is_complete = false;
}
