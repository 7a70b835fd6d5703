#include "maps/nav/tree.h"

#include <stdlib.h>

#include "maps/base/fork_join.h"

enum { MIN_SHARED_TILES = 256 }; /* a smaller block is built before a new thread is of use */

enum { JOIN_NS = 500 };

/* Of a block that is begun and not finished. */
typedef struct yard_tree_progress {
    const void *built[2]; /* a reference to each half that is finished */
    struct yard_tree_progress *halves[2];
    void *join; /* as yard_pair has it */
} progress;

typedef struct {
    yard_builder work;
    yard_block block;
    const yard_interned *base;
    yard_tile_span stale;
    const void *built;
    progress *progress;
} branch;

static void build(branch *self);

static void release(yard_interner *interner, const progress *gone)
{
    for (int half = 0; half < 2; half++) {
        yard_interned_release(interner, gone->built[half]);
        if (gone->halves[half])
            release(interner, gone->halves[half]);
        free(gone->halves[half]);
    }
    free(gone->join);
}

static void build_with_own_scratch(void *argument)
{
    branch *self = argument;
    void *scratch = NULL;
    self->work.scratch = &scratch;
    build(self);
    self->work.scratch = NULL;
    if (scratch)
        self->work.free_scratch(scratch);
}

static void build_as_task(void *self)
{
    build(self);
}

/* A tile may be listed several times, so this is only an estimate. */
static bool has_much_to_build(const branch *half)
{
    return !half->base || half->stale.count >= MIN_SHARED_TILES;
}

static void build_both(const branch *parent, branch halves[2])
{
    halves[0].work.threads /= 2;
    halves[1].work.threads -= halves[0].work.threads;
    if (parent->work.threads > 1 && has_much_to_build(&halves[0]) &&
        has_much_to_build(&halves[1]) &&
        parent->block.width * parent->block.height >= MIN_SHARED_TILES && !halves[0].built) {
        yard_fork_join((yard_task){build_with_own_scratch, &halves[0]},
                       (yard_task){build_as_task, &halves[1]});
        return;
    }
    build(&halves[0]);
    if (halves[0].built)
        build(&halves[1]);
}

static const void *join(branch *self, const void *first, const void *second, void **unfinished)
{
    yard_builder *work = &self->work;
    if (self->base && self->base->held[0] == first && self->base->held[1] == second)
        return yard_interned_retain(self->base);
    bool wide = yard_block_is_wide(self->block);
    yard_hash names = yard_hash_join(yard_interned_name(first), yard_interned_name(second));
    yard_hash key = yard_interned_key(work->kind, (yard_hash){names.low + wide, names.high});
    /* A node holds its halves, so none can have a half that only this build holds. */
    const void *known = NULL;
    if (yard_interned_is_shared(first) && yard_interned_is_shared(second))
        known = yard_interned_find(work->interner, key);
    else
        yard_interned_expect(work->interner, key);
    if (known)
        return known;
    if (!yard_meter(work->stop, JOIN_NS))
        return NULL;
    yard_interned *node =
        work->join
            ? work->join(work, (yard_pair){key, {first, second}, wide, self->base, unfinished})
            : yard_interned_allocate(key, sizeof *node);
    if (!node)
        return NULL;
    node->held[0] = yard_interned_retain(first);
    node->held[1] = yard_interned_retain(second);
    return yard_interned_publish(work->interner, node);
}

static void build(branch *self)
{
    if (self->built)
        return;
    if (self->base && self->stale.count == 0) {
        self->built = yard_interned_retain(self->base);
        return;
    }
    if (yard_block_is_tile(self->block)) {
        self->work.base_of_tile = self->base;
        if (yard_meter(self->work.stop, self->work.tile_ns))
            self->built =
                self->work.build_tile(&self->work, (yard_cell){self->block.x, self->block.y});
        return;
    }
    yard_tile_span stale_in[2];
    yard_tile_span_split(self->stale, self->block, stale_in);
    progress done = self->progress ? *self->progress : (progress){0};
    free(self->progress);
    self->progress = NULL;
    branch halves[2];
    for (int half = 0; half < 2; half++)
        halves[half] = (branch){self->work,
                                yard_block_half(self->block, half),
                                self->base ? self->base->held[half] : NULL,
                                stale_in[half],
                                done.built[half],
                                done.halves[half]};
    build_both(self, halves);
    done = (progress){
        {halves[0].built, halves[1].built}, {halves[0].progress, halves[1].progress}, done.join};
    if (done.built[0] && done.built[1])
        self->built = join(self, done.built[0], done.built[1], &done.join);
    if (!self->built && (self->progress = malloc(sizeof done)))
        *self->progress = done;
    else
        release(self->work.interner, &done);
}

const void *yard_tree_build(yard_builder work, yard_block world, yard_tree_draft *draft)
{
    branch root = {work, world,          draft->base, {draft->stale.items, draft->stale.count},
                   NULL, draft->progress};
    build_with_own_scratch(&root);
    draft->progress = root.progress;
    return root.built;
}

void yard_tree_draft_clear(yard_interner *interner, yard_tree_draft *draft)
{
    if (draft->progress)
        release(interner, draft->progress);
    free(draft->progress);
    free(draft->stale.items);
    yard_interned_release(interner, draft->base);
    *draft = (yard_tree_draft){0};
}
