/* The hierarchy over a navigation grid: a tree of clusters, each with the distances between its
 * portals. It never changes, so any number of threads may read it. build.h makes one. */
#pragma once
#include "maps/hierarchy/leaf.h"
#include "maps/search/fast_sweeping.h"

typedef struct {
    const yard_nav_grid *grid; /* which must outlive it */
    const yard_kernels *kernels;
    const yard_cluster *root;
    const yard_leaf *leaves[]; /* row by row; `root` keeps them alive */
} yard_hierarchy;

/* As yard_sweeping_begin, in the units of the tables. */
static inline bool yard_hierarchy_begin_sweep(const yard_hierarchy *hierarchy,
                                              yard_sweeping *sweeping, yard_block block)
{
    return yard_sweeping_begin(sweeping, hierarchy->grid, hierarchy->kernels, block,
                               yard_table_units(yard_nav_is_hex(hierarchy->grid)));
}
