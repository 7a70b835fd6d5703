/* Assignment in O(n log n). The exact method is cubic, so it is given only small batches.
 *
 * The two sets are first halved alike, again and again, and the parts matched. Then in each round
 * the pairs are put in other batches, and each batch is matched afresh, which can only lower the
 * sum. Batches of neighbours undo crossings, and scattered ones mend errors of the whole. */
#include <stdlib.h>

#include "maps/crowd/formation/formation_internal.h"

enum { BATCH = YARD_MAX_MATCHED, ROUNDS = 12 };

/* A source or a target. While the pairs are improved, it is a source at the middle of its pair. */
typedef struct {
    yard_point point;
    double key;
    size_t index;
} item;

typedef struct {
    const yard_point *from, *to;
    size_t *chosen;
    yard_stop stop;
} assignment;

/* Two sets of the same points are halved alike, in whatever order they are given. */
static bool precedes(const item *a, const item *b)
{
    if (a->key != b->key)
        return a->key < b->key;
    if (a->point.x != b->point.x)
        return a->point.x < b->point.x;
    return a->point.y != b->point.y ? a->point.y < b->point.y : a->index < b->index;
}

static void swap(item *a, item *b)
{
    const item kept = *a;
    *a = *b;
    *b = kept;
}

/* Quickselect: puts the half that is less far along the axis first. */
static void halve(item *items, size_t count, yard_point axis)
{
    for (size_t i = 0; i < count; i++)
        items[i].key = yard_dot(items[i].point, axis);
    for (size_t low = 0, end = count; end - low > 1;) {
        swap(&items[(low + end) / 2], &items[end - 1]);
        size_t split = low;
        for (size_t i = low; i + 1 < end; i++)
            if (precedes(&items[i], &items[end - 1]))
                swap(&items[i], &items[split++]);
        swap(&items[split], &items[end - 1]);
        if (split < count / 2)
            low = split + 1;
        else
            end = split;
    }
}

static double extent_along(const item *items, size_t count, yard_point axis)
{
    double low = INFINITY;
    double high = -INFINITY;
    for (size_t i = 0; i < count; i++) {
        const double along = yard_dot(items[i].point, axis);
        low = along < low ? along : low;
        high = along > high ? along : high;
    }
    return high - low;
}

/* Deals the targets that a batch of sources has among them. */
static void match_batch(const assignment *all, const item *sources, size_t count)
{
    yard_point from[BATCH] = {0};
    yard_point to[BATCH] = {0};
    size_t targets[BATCH];
    size_t best[BATCH];
    for (size_t i = 0; i < count; i++) {
        targets[i] = all->chosen[sources[i].index];
        from[i] = all->from[sources[i].index];
        to[i] = all->to[targets[i]];
    }
    yard_assign_exactly(from, to, count, all->stop, best);
    for (size_t i = 0; i < count; i++)
        all->chosen[sources[i].index] = targets[best[i]];
}

/* Halves the sources along the axis or across it. Any `targets` are halved too, and dealt out. */
static void match_parts(const assignment *all, item *sources, item *targets, size_t count,
                        yard_point axis)
{
    if (count <= BATCH) {
        for (size_t i = 0; targets && i < count; i++)
            all->chosen[sources[i].index] = targets[i].index;
        match_batch(all, sources, count);
        return;
    }
    const item *measured = targets ? targets : sources;
    const yard_point across = yard_point_turned(axis);
    if (extent_along(sources, count, across) * extent_along(measured, count, across) >
        extent_along(sources, count, axis) * extent_along(measured, count, axis))
        axis = across;
    halve(sources, count, axis);
    if (targets)
        halve(targets, count, axis);
    const size_t half = count / 2;
    match_parts(all, sources, targets, half, axis);
    match_parts(all, sources + half, targets ? targets + half : NULL, count - half, axis);
}

/* Each batch takes one pair from every part of the last round. */
static void match_scattered(const assignment *all, const item *sources, size_t count)
{
    const size_t batches = (count + BATCH - 1) / BATCH;
    for (size_t first = 0; first < batches; first++) {
        item batch[BATCH];
        size_t taken = 0;
        for (size_t i = first; i < count; i += batches)
            batch[taken++] = sources[i];
        match_batch(all, batch, taken);
    }
}

yard_status yard_assign(const yard_point *from, const yard_point *to, size_t count, yard_stop stop,
                        size_t *chosen)
{
    /* About 34° on, so that the cuts of one round cross those of the last few. */
    const yard_point turn = {0.8253, 0.5646};
    assignment all = {from, to, .stop = stop};
    all.chosen = chosen;
    item *items = calloc(2 * count + 1, sizeof *items);
    if (!items)
        return YARD_ERR_NOMEM;
    for (size_t i = 0; i < count; i++) {
        items[i] = (item){from[i], .index = i};
        items[count + i] = (item){to[i], .index = i};
    }
    yard_point axis = {1, 0};
    match_parts(&all, items, items + count, count, axis);
    for (int round = 0; count > BATCH && round < ROUNDS && !yard_stop_asked(stop); round++) {
        if (round % 3 == 0 && round < ROUNDS - 3) {
            match_scattered(&all, items, count);
            continue;
        }
        axis = yard_point_plus(yard_point_times(axis, turn.x), yard_point_turned(axis), turn.y);
        for (item *at = items; at < items + count; at++)
            at->point = yard_point_plus(from[at->index], to[chosen[at->index]], 1);
        match_parts(&all, items, NULL, count, axis);
    }
    free(items);
    return yard_stop_asked(stop) ? YARD_STOPPED : YARD_OK;
}
