/* A k-d tree of walkers, which finds those whose edges are nearest to one of them. */
#pragma once
#include "maps/base/array.h"
#include "maps/crowd/steer/crowd.h"

typedef struct {
    yard_point centre;
    double radius;
    uint32_t walker, leaf;
} yard_tree_disc;

typedef struct {
    yard_point low, high;         /* around its discs' centres */
    yard_point own_low, own_high; /* no other centre is inside this box */
    double widest;                /* of its radii */
    uint32_t first, count;        /* of the discs */
    uint32_t parent, first_child; /* the second follows it; 0 in a leaf */
} yard_tree_node;

/* A zeroed one is empty. */
typedef struct {
    yard_tree_disc *discs;
    YARD_ARRAY(yard_tree_node) nodes;
} yard_walker_tree;

/* Reorders the walkers, of which there is at least one, so that those near each other in the plane
 * are near in memory. False if memory ran out. Clear the tree either way. */
bool yard_walker_tree_build(yard_walker_tree *tree, yard_walker *walkers, size_t count);
void yard_walker_tree_clear(yard_walker_tree *tree);

/* Writes up to `max` walkers within `range`, nearest first, and returns how many. `max` is from 1
 * to YARD_MAX_NEIGHBOURS. */
size_t yard_walker_tree_nearest(const yard_walker_tree *tree, size_t walker, double range,
                                size_t max, uint32_t *found);
