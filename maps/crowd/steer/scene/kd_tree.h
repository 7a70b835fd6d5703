/* A k-d tree of discs, for the k nearest neighbours of each. It is built afresh for every step,
 * by splitting each box at the middle of its longer side. Unlike the usual one, it measures
 * between edges, so a large agent is noticed as early as a small one, and a search starts at the
 * agent's own leaf and not at the root.
 *
 * The states are stored in the order of the leaves. Node 0 is the root, and siblings are
 * adjacent. */
#pragma once
#include "maps/base/array.h"
#include "maps/base/meter.h"
#include "maps/crowd/steer/scene/agent_state.h"

typedef struct {
    yard_point centre;
    double radius;
    uint32_t state, leaf;
} yard_kd_disc;

typedef struct {
    yard_point low, high;         /* around its discs' centres */
    yard_point own_low, own_high; /* no other centre is inside this box */
    double widest;                /* of its radii */
    uint32_t first, count;        /* of the discs */
    uint32_t parent, first_child; /* the second follows it; 0 in a leaf */
} yard_kd_node;

/* A zeroed one is empty. */
typedef struct {
    yard_kd_disc *discs;
    YARD_ARRAY(yard_kd_node) nodes;
    /* Unless it is NULL, two states are neighbours only if this says so. */
    bool (*can_meet)(const void *context, size_t state, size_t other);
    const void *context;
} yard_kd_tree;

/* Reorders the states, of which there is at least one, so that those near each other in the plane
 * are near in memory. False if it was stopped or memory ran out. Clear the tree either way. */
bool yard_kd_tree_build(yard_kd_tree *tree, yard_agent_state *states, size_t count, yard_stop stop);
void yard_kd_tree_clear(yard_kd_tree *tree);

/* Writes the numbers of up to `max` states within `range`, nearest first, and returns how many.
 * `max` is from 1 to YARD_MAX_NEIGHBOURS. */
size_t yard_kd_tree_nearest(const yard_kd_tree *tree, size_t state, double range, size_t max,
                            uint32_t *found);
