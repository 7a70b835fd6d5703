/* Builds a tree of interned nodes over a world's tiles, keeping what an earlier tree has of it. */
#pragma once
#include "maps/base/interner.h"
#include "maps/world/layout.h"
#include "maps/world/terrain.h"

typedef struct yard_builder yard_builder;

typedef struct {
    yard_hash key; /* of the node to be made */
    const void *halves[2];
    bool wide;
    const void *base; /* what the earlier tree has over this block, or NULL */
} yard_pair;

struct yard_builder {
    /* Both give NULL if memory ran out, and several threads may be in them. The first returns a
     * reference. The second returns an unpublished node, and is called only if no equal one is
     * interned; the tree makes it hold its halves. With no `join`, that is all that a node does. */
    const void *(*build_tile)(yard_builder *work, yard_cell tile);
    void *(*join)(yard_builder *work, yard_pair pair);
    yard_interned_kind kind; /* of the joined nodes */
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
