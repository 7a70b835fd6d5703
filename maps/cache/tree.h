/* Builds a tree of parts over a world's tiles, keeping what an earlier tree has of it. */
#pragma once
#include "maps/nav/grid.h"

typedef struct yard_builder yard_builder;

typedef struct {
    const void *halves[2];
    bool wide;
    const void *base; /* what the earlier tree has over this block, or NULL */
} yard_pair;

struct yard_builder {
    /* Both return a reference, or NULL if memory ran out. Several threads may be in them. A joined
     * part has its halves first among those that it holds. */
    const void *(*build_tile)(yard_builder *work, yard_cell tile);
    const void *(*join)(yard_builder *work, yard_pair pair);
    yard_interner *interner;
    yard_nav_data *nav;
    const yard_nav_data *base;   /* the navigation grid that it is updated from, or NULL */
    unsigned threads;            /* that a build with no base may use */
    yard_leaf_scratch **scratch; /* this thread's, which `build_tile` allocates if need be */
};

/* A reference to the root, or NULL if memory ran out. `base` may be NULL; otherwise only the
 * `stale` tiles and the blocks above them are built. */
const void *yard_tree_build(yard_builder work, const void *base, const yard_tile_list *stale);
