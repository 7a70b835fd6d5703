/* Builds a tree of interned nodes over a world's tiles, keeping what an earlier tree has of it. */
#pragma once
#include "maps/base/interner.h"
#include "maps/world/layout.h"
#include "maps/world/terrain.h"

typedef struct yard_builder yard_builder;

typedef struct {
    const void *halves[2];
    bool wide;
    const void *base; /* what the earlier tree has over this block, or NULL */
} yard_pair;

struct yard_builder {
    /* Both return a reference, or NULL if memory ran out. Several threads may be in them. A joined
     * node has its halves first among those that it holds. */
    const void *(*build_tile)(yard_builder *work, yard_cell tile);
    const void *(*join)(yard_builder *work, yard_pair pair);
    void *context;
    yard_interner *interner;
    unsigned threads; /* that a build with no base may use */
    /* Each thread has its own *scratch, which is NULL until `build_tile` sets it. */
    void **scratch;
    void (*free_scratch)(void *scratch);
};

/* A reference to the root, or NULL if memory ran out. `base` may be NULL; otherwise only the
 * `stale` tiles and the blocks above them are built. */
const void *yard_tree_build(yard_builder work, yard_block world, const void *base,
                            const yard_tile_list *stale);
