/* Builds a tree of interned nodes over a world's tiles, keeping what an earlier tree has of it. */
#pragma once
#include "maps/base/interner.h"
#include "maps/base/meter.h"
#include "maps/world/layout.h"
#include "maps/world/terrain.h"

typedef struct yard_builder yard_builder;

typedef struct {
    yard_hash key; /* of the node to be made */
    const void *halves[2];
    bool wide;
    const void *base; /* what the earlier tree has over this block, or NULL */
    /* A `join` that is stopped may leave its work here, as one block from malloc, and finds it
     * again when the build resumes. */
    void **unfinished;
} yard_pair;

struct yard_builder {
    /* Both give NULL if they fail, and several threads may be in them. The first returns a
     * reference. The second returns an unpublished node, and is called only if no equal one is
     * interned; the tree makes it hold its halves. With no `join`, that is all that a node does. */
    const void *(*build_tile)(yard_builder *work, yard_cell tile);
    void *(*join)(yard_builder *work, yard_pair pair);
    yard_interned_kind kind; /* of the joined nodes */
    void *context;
    yard_interner *interner;
    unsigned threads; /* that a build with no base may use */
    yard_stop stop;
    size_t tile_ns; /* about how long `build_tile` takes */
    /* Each thread has its own *scratch, which is NULL until `build_tile` sets it. */
    void **scratch;
    const void *base_of_tile; /* during build_tile: what the base has in its place, or NULL */
    void (*free_scratch)(void *scratch);
};

/* What a build starts from, and how far it has come. A zeroed one builds every tile. */
typedef struct {
    const void *base;     /* a reference to an earlier tree, or NULL */
    yard_tile_list stale; /* with a base, only these and the blocks above them are built */
    struct yard_tree_progress *progress;
} yard_tree_draft;

/* A reference to the root. NULL if it was stopped or memory ran out; another call then resumes it.
 * Clear the draft either way. */
const void *yard_tree_build(yard_builder work, yard_block world, yard_tree_draft *draft);
void yard_tree_draft_clear(yard_interner *interner, yard_tree_draft *draft);
