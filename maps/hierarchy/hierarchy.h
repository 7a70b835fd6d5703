/* The hierarchy that answers `fast` queries. Its lowest level is that of HPA*: paths cross from
 * tile to tile only at a few border cells, the portals. Above that it is an overlay as in
 * customizable route planning (CRP): tiles join in pairs into a binary tree of clusters, and each
 * has a table of the distances between its portals.
 *
 * It differs from both in having no graph search. A table also covers the cut between the cluster's
 * halves, so a query is a few min-plus passes over rows at each level (upward_search.h).
 *
 * With several floors the binary tree is over columns, each a cluster of its floors' leaves
 * (column.h). If one needs more ramp portals than a leaf can have, it and the clusters above it are
 * *too dense*. The hierarchy then has no tables, and queries search exactly. Nor has it any
 * if the world is *too deep*: tables grow with the square of the floors that lie over one another.
 *
 * Invariants: a table has the shortest distances that stay inside its cluster and cross borders at
 * portals; and portals lose no connection, so the root joins whatever the grid joins. A hierarchy
 * never changes, so any number of threads may read it. build.h makes one. */
#pragma once
#include "maps/hierarchy/column.h"
#include "maps/hierarchy/short_links.h"
#include "maps/search/fast_sweeping.h"

typedef struct {
    const yard_nav_grid *grid; /* which must outlive it */
    const yard_kernels *kernels;
    yard_interner *interner;
    const yard_cluster *root;
    yard_short_links links; /* known once it is created */
    /* It is a few edits away from another world's, so its own tables are stored as patches. */
    bool is_instance;
    bool is_too_deep; /* every leaf is then blank */
    const yard_leaf
        *blank;            /* with several floors, a reference to the leaf that lies between them */
    yard_tree_draft draft; /* until it is built */
    const yard_leaf *leaves[]; /* row by row; `root` keeps them alive */
} yard_hierarchy;

/* Nothing but `leaves` and `links` may be read of one that has none. */
static inline bool yard_hierarchy_has_tables(const yard_hierarchy *hierarchy)
{
    return !hierarchy->root->is_too_dense;
}

/* Equal for two free cells exactly if the tables join them; 0 for a blocked cell. */
static inline uint64_t yard_hierarchy_component(const yard_hierarchy *hierarchy, yard_cell cell)
{
    return yard_short_links_component(&hierarchy->links, yard_nav_component(hierarchy->grid, cell));
}

/* Call this before reading a leaf's fields. False if memory ran out. */
static inline bool yard_hierarchy_load_fields(const yard_hierarchy *hierarchy,
                                              const yard_leaf *leaf)
{
    return atomic_load_explicit(&leaf->has_fields, memory_order_acquire) ||
           yard_leaf_load_fields(hierarchy->interner, hierarchy->kernels, leaf);
}

/* As yard_sweeping_begin, in the units of the tables. */
static inline bool yard_hierarchy_begin_sweep(const yard_hierarchy *hierarchy,
                                              yard_sweeping *sweeping, yard_block block)
{
    return yard_sweeping_begin(sweeping, hierarchy->grid, hierarchy->kernels, block,
                               yard_table_units(yard_nav_is_hex(hierarchy->grid)));
}
