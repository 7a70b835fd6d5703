#include "maps/nav/tree.h"

#include <pthread.h>

enum { MIN_SHARED_TILES = 256 }; /* a smaller block is built before a new thread is of use */

typedef struct {
    yard_builder work;
    yard_block block;
    const yard_interned *base;
    yard_tile_span stale;
    const void *built;
} branch;

static void build(branch *self);

static void *build_with_own_scratch(void *argument)
{
    branch *self = argument;
    void *scratch = NULL;
    self->work.scratch = &scratch;
    build(self);
    self->work.scratch = NULL;
    if (scratch)
        self->work.free_scratch(scratch);
    return NULL;
}

static void build_both(const branch *parent, branch halves[2])
{
    halves[0].work.threads /= 2;
    halves[1].work.threads -= halves[0].work.threads;
    pthread_t helper;
    bool is_shared = !parent->base && parent->work.threads > 1 &&
                     parent->block.width * parent->block.height >= MIN_SHARED_TILES &&
                     pthread_create(&helper, NULL, build_with_own_scratch, &halves[0]) == 0;
    if (!is_shared)
        build(&halves[0]);
    build(&halves[1]);
    if (is_shared)
        pthread_join(helper, NULL);
}

static const void *join(branch *self, const void *first, const void *second)
{
    yard_builder *work = &self->work;
    bool wide = yard_block_is_wide(self->block);
    yard_hash names = yard_hash_join(yard_interned_name(first), yard_interned_name(second));
    yard_hash key = yard_interned_key(work->kind, (yard_hash){names.low + wide, names.high});
    const void *known = yard_interned_find(work->interner, key);
    if (known)
        return known;
    yard_interned *node =
        work->join ? work->join(work, (yard_pair){key, {first, second}, wide, self->base})
                   : yard_interned_allocate(key, sizeof *node);
    if (!node)
        return NULL;
    node->held[0] = yard_interned_retain(first);
    node->held[1] = yard_interned_retain(second);
    return yard_interned_publish(work->interner, node);
}

static void build(branch *self)
{
    if (self->base && self->stale.count == 0) {
        self->built = yard_interned_retain(self->base);
        return;
    }
    if (yard_block_is_tile(self->block)) {
        self->built = self->work.build_tile(&self->work, (yard_cell){self->block.x, self->block.y});
        return;
    }
    yard_tile_span stale_in[2];
    yard_tile_span_split(self->stale, self->block, stale_in);
    branch halves[2];
    for (int half = 0; half < 2; half++)
        halves[half] = (branch){self->work, yard_block_half(self->block, half),
                                self->base ? self->base->held[half] : NULL, stale_in[half], NULL};
    build_both(self, halves);
    if (halves[0].built && halves[1].built)
        self->built = join(self, halves[0].built, halves[1].built);
    yard_interned_release(self->work.interner, halves[0].built);
    yard_interned_release(self->work.interner, halves[1].built);
}

const void *yard_tree_build(yard_builder work, yard_block world, const void *base,
                            const yard_tile_list *stale)
{
    branch root = {work, world, base, {stale->items, stale->count}, NULL};
    build_with_own_scratch(&root);
    return root.built;
}
