#include "maps/crowd/steer/passing/joint_search.h"

#include <stdlib.h>

enum { COLLIDES = UINT16_MAX, NO_WAY = UINT16_MAX - 1 };
enum { ESTIMATE_WEIGHT = 4, MAX_STATES = 1 << 14, FIRST_SLOTS = 1 << 10 };
enum { PAIR_STATE_NS = 15, EXPANSION_NS = 1000 };

/* A pair's table has a row of this many places for each node of the first. */
enum { ROW_BITS = 7 };
_Static_assert(YARD_ROADMAP_NODES == 1 << ROW_BITS, "a row has a place for each node");

void yard_group_clear(yard_group *group)
{
    free(group->plan.items);
    free(group->pair_moves.items);
    free(group->queue.items);
    free(group->states.items);
    free(group->slots.items);
    free(group->open.items);
}

static void find_distances(const yard_roadmap *map, uint16_t *distances)
{
    uint8_t queue[YARD_ROADMAP_NODES];
    size_t count = 0;
    for (size_t i = 0; i < map->count; i++) {
        distances[i] = map->nodes[i].is_goal ? 0 : NO_WAY;
        if (map->nodes[i].is_goal)
            queue[count++] = (uint8_t)i;
    }
    for (size_t i = 0; i < count; i++) {
        const yard_roadmap_node *node = &map->nodes[queue[i]];
        for (size_t j = 0; j < node->degree; j++)
            if (distances[node->next[j]] == NO_WAY) {
                distances[node->next[j]] = distances[queue[i]] + 1;
                queue[count++] = node->next[j];
            }
    }
}

static bool have_room_at_goals(const yard_roadmap *a, const yard_roadmap *b)
{
    const double spacing = yard_roadmaps_spacing(a, b);
    for (size_t i = 0; i < a->count; i++)
        for (size_t j = 0; a->nodes[i].is_goal && j < b->count; j++)
            if (b->nodes[j].is_goal &&
                !yard_nodes_are_within(a->nav->walls, &a->nodes[i], &b->nodes[j], spacing))
                return true;
    return false;
}

/* Breadth first from where both are at their goals. */
static void fill_table(const yard_roadmap *a, const yard_roadmap *b, uint16_t *table,
                       uint16_t *queue)
{
    const double spacing = yard_roadmaps_spacing(a, b);
    size_t count = 0;
    for (size_t i = 0; i < a->count; i++)
        for (size_t j = 0; j < b->count; j++) {
            const size_t at = i << ROW_BITS | j;
            table[at] = yard_nodes_are_within(a->nav->walls, &a->nodes[i], &b->nodes[j], spacing)
                            ? COLLIDES
                        : a->nodes[i].is_goal && b->nodes[j].is_goal ? 0
                                                                     : NO_WAY;
            if (table[at] == 0)
                queue[count++] = (uint16_t)at;
        }
    for (size_t i = 0; i < count; i++) {
        const size_t row = queue[i] >> ROW_BITS;
        const size_t column = queue[i] % YARD_ROADMAP_NODES;
        const uint16_t moves = table[queue[i]] + 1;
        for (size_t j = 0; j < a->nodes[row].degree; j++) {
            const size_t at = (size_t)a->nodes[row].next[j] << ROW_BITS | column;
            if (table[at] == NO_WAY) {
                table[at] = moves;
                queue[count++] = (uint16_t)at;
            }
        }
        for (size_t j = 0; j < b->nodes[column].degree; j++) {
            const size_t at = row << ROW_BITS | b->nodes[column].next[j];
            if (table[at] == NO_WAY) {
                table[at] = moves;
                queue[count++] = (uint16_t)at;
            }
        }
    }
}

bool yard_group_prepare(yard_group *group, yard_stop stop)
{
    yard_roadmap *maps = group->maps;
    size_t size = 0;
    for (size_t a = 0; a < group->count; a++)
        for (size_t b = a + 1; b < group->count; b++)
            if (!have_room_at_goals(&maps[a], &maps[b])) {
                yard_roadmap_leave_open(&maps[a]);
                yard_roadmap_leave_open(&maps[b]);
            }
    for (size_t a = 0; a < group->count; a++) {
        find_distances(&maps[a], group->distances[a]);
        for (size_t b = a + 1; b < group->count; b++) {
            group->tables[a][b] = size;
            size += (size_t)maps[a].count << ROW_BITS;
        }
    }
    if (!YARD_RESERVE(group->pair_moves, size) ||
        !YARD_RESERVE(group->queue, (size_t)YARD_ROADMAP_NODES << ROW_BITS))
        return false;
    for (size_t a = 0; a < group->count; a++)
        for (size_t b = a + 1; b < group->count; b++) {
            if (!yard_meter(stop, (size_t)maps[a].count * maps[b].count * PAIR_STATE_NS))
                return false;
            fill_table(&maps[a], &maps[b], group->pair_moves.items + group->tables[a][b],
                       group->queue.items);
        }
    return true;
}

static uint16_t pair_moves(const yard_group *group, yard_move a, yard_move b)
{
    const yard_move first = a.agent < b.agent ? a : b;
    const yard_move second = a.agent < b.agent ? b : a;
    return group->pair_moves.items[group->tables[first.agent][second.agent] +
                                   ((size_t)first.node << ROW_BITS | second.node)];
}

bool yard_group_collides(const yard_group *group, yard_move a, yard_move b)
{
    return pair_moves(group, a, b) == COLLIDES;
}

bool yard_pair_can_pass(const yard_group *group, yard_move a, yard_move b)
{
    return pair_moves(group, a, b) < NO_WAY;
}

/* The terms of the estimate that one agent's node plays a part in, with the first `count` agents.
 * Negative if it is in the way of one of those. */
static int32_t terms_of(const yard_group *group, const yard_configuration *at, uint8_t count,
                        yard_move own)
{
    const int32_t distance = group->distances[own.agent][own.node];
    int32_t sum = distance;
    for (uint8_t i = 0; i < count; i++) {
        if (i == own.agent)
            continue;
        const uint16_t moves = pair_moves(group, own, (yard_move){i, at->nodes[i]});
        if (moves == COLLIDES)
            return -1;
        sum += moves - distance - group->distances[i][at->nodes[i]];
    }
    return sum;
}

bool yard_move_helps(const yard_group *group, yard_configuration at, yard_move move)
{
    return terms_of(group, &at, group->count, move) <
           terms_of(group, &at, group->count, (yard_move){move.agent, at.nodes[move.agent]});
}

/* It holds the number of the state with that configuration plus 1, or 0. */
static uint32_t *slot_of(const yard_group *group, const yard_configuration *at)
{
    uint64_t key;
    memcpy(&key, at, sizeof key);
    const size_t mask = group->slots.count - 1;
    size_t slot = key * UINT64_C(0x9e3779b97f4a7c15) >> 47 & mask;
    while (group->slots.items[slot] &&
           memcmp(&group->states.items[group->slots.items[slot] - 1].at, at, sizeof *at) != 0)
        slot = (slot + 1) & mask;
    return &group->slots.items[slot];
}

static bool resize_slots(yard_group *group, size_t count)
{
    group->slots.count = 0;
    if (!YARD_EXTEND(group->slots, count))
        return false;
    for (uint32_t i = 0; i < group->states.count; i++)
        *slot_of(group, &group->states.items[i].at) = i + 1;
    return true;
}

static uint64_t key_of(const yard_joint_state *state)
{
    return state->moves + (uint64_t)ESTIMATE_WEIGHT * (uint64_t)state->estimate;
}

/* Of states that look equally good, the one that was offered first is taken first. */
static bool offer(yard_group *group, yard_joint_state state)
{
    uint32_t *slot = slot_of(group, &state.at);
    if (*slot && group->states.items[*slot - 1].moves <= state.moves)
        return true;
    if (*slot)
        group->states.items[*slot - 1] = state;
    else if (YARD_PUSH(group->states, state))
        *slot = (uint32_t)group->states.count;
    else
        return false;
    const yard_heap_item item = {key_of(&state), (uint64_t)state.estimate << 32 | (*slot - 1)};
    return yard_heap_push(&group->open, item) && (2 * group->states.count < group->slots.count ||
                                                  resize_slots(group, 4 * group->slots.count));
}

/* The agents take turns, so that a plan has them all moving at once. */
static bool expand(yard_group *group, uint32_t number)
{
    const yard_joint_state from = group->states.items[number];
    for (size_t turn = 1; turn <= group->count; turn++) {
        const uint8_t agent = (uint8_t)((from.mover + turn) % group->count);
        const yard_roadmap_node *node = &group->maps[agent].nodes[from.at.nodes[agent]];
        const int32_t rest = from.estimate - terms_of(group, &from.at, group->count,
                                                      (yard_move){agent, from.at.nodes[agent]});
        for (size_t i = 0; i < node->degree; i++) {
            const int32_t terms =
                terms_of(group, &from.at, group->count, (yard_move){agent, node->next[i]});
            yard_joint_state next = {from.at, rest + terms, number, from.moves + 1, agent};
            next.at.nodes[agent] = node->next[i];
            if (terms >= 0 && !offer(group, next))
                return false;
        }
    }
    return true;
}

static bool trace(yard_group *group, uint32_t last)
{
    const yard_joint_state *states = group->states.items;
    size_t count = 0;
    for (uint32_t at = last; at; at = states[at].parent)
        count++;
    if (!YARD_RESERVE(group->plan, count))
        return false;
    group->plan.count = count;
    for (uint32_t at = last; at; at = states[at].parent)
        group->plan.items[--count] =
            (yard_move){states[at].mover, states[at].at.nodes[states[at].mover]};
    return true;
}

/* The move by which an agent is next back on the node that it leaves by move `first`, with nobody
 * having needed that node meanwhile; or 0. */
static size_t needless_return(const yard_group *group, size_t first, yard_move from)
{
    for (size_t i = first + 1; i < group->plan.count; i++) {
        const yard_move move = group->plan.items[i];
        if (move.agent == from.agent && move.node == from.node)
            return i;
        if (move.agent != from.agent && yard_group_collides(group, from, move))
            break;
    }
    return 0;
}

/* The search can send an agent away and back only because the estimate is lower meanwhile. */
static void drop_needless_moves(yard_group *group, yard_configuration at)
{
    yard_move *moves = group->plan.items;
    for (size_t i = 0; i < group->plan.count;) {
        const uint8_t agent = moves[i].agent;
        const size_t last = needless_return(group, i, (yard_move){agent, at.nodes[agent]});
        if (last == 0) {
            at.nodes[agent] = moves[i++].node;
            continue;
        }
        size_t kept = i;
        for (size_t j = i; j < group->plan.count; j++)
            if (j > last || moves[j].agent != agent)
                moves[kept++] = moves[j];
        group->plan.count = kept;
    }
}

bool yard_group_plan(yard_group *group, yard_configuration start, yard_stop stop)
{
    yard_joint_state first = {start, .mover = (uint8_t)(group->count - 1)};
    for (uint8_t i = 0; i < group->count; i++)
        first.estimate += terms_of(group, &start, i, (yard_move){i, start.nodes[i]});
    group->states.count = group->open.count = 0;
    if (!resize_slots(group, FIRST_SLOTS) || !offer(group, first))
        return false;
    uint32_t best = 0;
    for (size_t turn = 0; group->open.count > 0 && group->states.items[best].estimate > 0 &&
                          group->states.count < MAX_STATES && turn < MAX_STATES;) {
        const yard_heap_item item = yard_heap_pop(&group->open);
        const uint32_t number = (uint32_t)item.tie;
        if (item.key != key_of(&group->states.items[number]))
            continue;
        if (group->states.items[number].estimate < group->states.items[best].estimate)
            best = number;
        if (!yard_meter(stop, EXPANSION_NS) || !expand(group, number))
            return false;
        turn++;
    }
    if (!trace(group, best))
        return false;
    drop_needless_moves(group, start);
    return true;
}
