/* Connected components, for reachability with no search. Each node of a binary tree over the
 * columns numbers the regions that are connected inside its block, by union-find over the runs of
 * free cells on its cut. An edit therefore rebuilds only the nodes above it. A component is named
 * by the node at which it no longer touches a side, or by the root, and its region there. */
#pragma once
#include "maps/nav/boundary.h"
#include "maps/nav/tree.h"

/* Regions that touch the block's sides are open, and are numbered before the closed ones. */
typedef struct yard_component_tree {
    yard_interned interned;
    const struct yard_component_tree *halves[2]; /* NULL in a column */
    yard_boundary boundary;                      /* of the runs of free cells */
    uint32_t open_count;
    uint16_t cheapest, highest_cost; /* as in a navigation tile */
    bool has_fences, has_ramps;
    uint32_t *region_of_run;
    /* By each half's open region. In a column, [0] is by the local components of each floor in
     * turn, and [1] has the place there of each floor's first. */
    uint32_t *region_from[2];
    uint32_t numbers[]; /* holds the three arrays */
} yard_component_tree;

/* A reference, which keeps the tiles alive. NULL if memory ran out. */
const yard_component_tree *yard_component_tree_of_column(yard_interner *interner,
                                                         const yard_nav_tile *const *tiles,
                                                         int32_t floors);

static inline uint32_t yard_column_region(const yard_component_tree *column, int32_t floor,
                                          uint16_t component)
{
    return column->region_from[0][column->region_from[1][floor] + component];
}

/* The `join` of a yard_builder. */
void *yard_component_tree_join(yard_builder *work, yard_pair pair);

/* A number that is equal for two local components exactly if a path joins them. It is never 0. */
uint64_t yard_component_tree_find(const yard_component_tree *root, yard_block columns,
                                  yard_cell column, int32_t floor, uint16_t component);

/* Visits blocks of columns outside which every cell's component has the same name in two trees,
 * until `visit` returns false, and returns that. */
bool yard_component_tree_each_renamed(const yard_component_tree *root,
                                      const yard_component_tree *other, yard_block world,
                                      bool (*visit)(void *context, yard_block block),
                                      void *context);
