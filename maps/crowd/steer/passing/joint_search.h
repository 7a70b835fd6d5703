/* Multi-agent path finding for a small group, each agent on its own roadmap, one move at a time.
 *
 * The search is best-first over the nodes of all the agents at once, by moves so far plus a
 * multiple of an estimate. The estimate is the sum of the agents' distances, plus the moves that
 * each pair would need on top of that if it were alone, which a table of that pair gives exactly.
 *
 * A plan need not be the shortest, yet planning afresh after each move cannot go round in circles.
 * A best-first search finds the plan whose highest key is least, and one move later every key of
 * the rest of that plan is less by 1. So no plan has to be remembered. */
#pragma once
#include "maps/base/heap.h"
#include "maps/crowd/steer/passing/roadmap.h"

enum { YARD_MAX_GROUP = 8 };

/* A node for each agent. */
typedef struct {
    uint8_t nodes[YARD_MAX_GROUP];
} yard_configuration;

typedef struct {
    uint8_t agent, node;
} yard_move;

typedef struct {
    yard_configuration at;
    int32_t estimate;
    uint32_t parent;
    uint16_t moves;
    uint8_t mover;
} yard_joint_state;

/* A zeroed one is ready for its roadmaps. */
typedef struct {
    yard_roadmap maps[YARD_MAX_GROUP];
    uint8_t count;
    YARD_ARRAY(yard_move) plan;
    /* The rest is scratch. */
    uint16_t distances[YARD_MAX_GROUP][YARD_ROADMAP_NODES];
    size_t tables[YARD_MAX_GROUP][YARD_MAX_GROUP]; /* where each pair's starts in `pair_moves` */
    YARD_ARRAY(uint16_t) pair_moves, queue;
    YARD_ARRAY(yard_joint_state) states;
    YARD_ARRAY(uint32_t) slots;
    yard_heap open;
} yard_group;

void yard_group_clear(yard_group *group);

/* Makes the tables, once the roadmaps are grown. Agents that have no room to be at their goals
 * together only have to get there. False if memory ran out or it was stopped. */
bool yard_group_prepare(yard_group *group, yard_stop stop);

/* Whether two agents are in each other's way. */
bool yard_group_collides(const yard_group *group, yard_move a, yard_move b);

/* Whether two agents, were they alone, could both get to their goals from there. */
bool yard_pair_can_pass(const yard_group *group, yard_move a, yard_move b);

/* Whether a move, which is into nobody's way, lowers the estimate. */
bool yard_move_helps(const yard_group *group, yard_configuration at, yard_move move);

/* Sets the plan, from a start at which every pair can pass. If the search reaches its limit or
 * finds no way, the plan goes as near as it came. False if memory ran out or it was stopped. */
bool yard_group_plan(yard_group *group, yard_configuration start, yard_stop stop);
