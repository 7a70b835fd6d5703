#include "maps/hierarchy/repair.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/array.h"
#include "maps/hierarchy/align.h"

enum {
    MIN_PORTALS = 64,  /* a smaller table is as soon built */
    DOUBTED_SHARE = 2, /* and so is one with more than 1 in this many rows in doubt, */
    CHANGED_SHARE = 8, /* or with more changed crossings than 1 for this many distances */
};

/* A crossing whose length has changed. Its ends have the cluster's numbers, not the half's. */
typedef struct {
    uint32_t ends[2];
    uint32_t before, now;
} crossing;

typedef struct {
    uint32_t changed_crossings;
    bool is_measured, is_changed;
} portal_state;

typedef struct {
    const yard_kernels *kernels;
    const yard_cluster *base;
    yard_cluster cluster; /* with the distances of `table` */
    yard_table *table;
    uint32_t count; /* of portals */
    yard_stop stop;
    YARD_ARRAY(crossing) crossings;
    portal_state *portals;
    uint8_t *doubted; /* 1 for each portal whose row must be measured */
    uint32_t *row;    /* scratch */
} repairer;

/* Lists the changed crossings from one portal of a half to those after it. False if memory ran
 * out. */
static bool list_crossings_from(repairer *work, int half, uint32_t from)
{
    const yard_boundary *inside = &work->cluster.halves[half]->boundary;
    const yard_cluster *earlier = work->base->halves[half];
    yard_row now = yard_cluster_row_onwards(work->cluster.halves[half], from);
    /* The half's own cut, which is numbered first, may have had more portals or fewer. */
    yard_row before = yard_cluster_row_onwards(earlier, from - yard_boundary_cut(inside) +
                                                            yard_boundary_cut(&earlier->boundary));
    uint32_t count = yard_boundary_total(inside) - from;
    if (now.is_narrow == before.is_narrow &&
        memcmp(now.items, before.items, count * yard_row_item_size(now)) == 0)
        return true;
    for (uint32_t i = 1; i < count; i++) {
        if (yard_row_at(before, i) == yard_row_at(now, i))
            continue;
        crossing changed = {
            {yard_boundary_of_half(&work->cluster.boundary, half, inside, from),
             yard_boundary_of_half(&work->cluster.boundary, half, inside, from + i)},
            yard_row_at(before, i),
            yard_row_at(now, i)};
        if (!YARD_PUSH(work->crossings, changed))
            return false;
        work->portals[changed.ends[0]].changed_crossings++;
        work->portals[changed.ends[1]].changed_crossings++;
    }
    return true;
}

/* False if memory ran out, or there are too many for a repair to pay. */
static bool list_crossings(repairer *work, int half)
{
    const yard_cluster *inside = work->cluster.halves[half];
    if (yard_hash_equal(inside->outward, work->base->halves[half]->outward))
        return true;
    const yard_boundary *boundary = &inside->boundary;
    for (uint32_t from = yard_boundary_cut(boundary); from < yard_boundary_total(boundary); from++)
        if (!yard_meter(work->stop, work->count) || !list_crossings_from(work, half, from) ||
            work->crossings.count > (size_t)work->count * work->count / CHANGED_SHARE)
            return false;
    return true;
}

static void set_distance(const repairer *work, uint32_t from, uint32_t to, uint32_t distance)
{
    yard_table_set(work->table, (size_t)from * work->cluster.stride + to, distance);
    work->portals[from].is_changed = true;
}

/* Puts a portal's row and column right. False if a distance does not fit the table, or it was
 * stopped. */
static bool renew(repairer *work, uint32_t portal)
{
    if (work->portals[portal].is_measured)
        return true;
    if (!yard_meter(work->stop, yard_table_row_ns(&work->cluster)))
        return false;
    work->portals[portal].is_measured = true;
    yard_table_find_row(&work->cluster, work->kernels, portal, work->row);
    uint32_t longest = yard_longest_of(work->row, work->count);
    if (longest > work->table->longest)
        work->table->longest = longest;
    yard_row stored = yard_cluster_row(&work->cluster, portal);
    for (uint32_t other = 0; other < work->count; other++) {
        if (yard_row_at(stored, other) != work->row[other]) {
            set_distance(work, portal, other, work->row[other]);
            set_distance(work, other, portal, work->row[other]);
        }
    }
    return !work->table->is_narrow || longest < YARD_NARROW_FAR;
}

/* Doubts each portal whose way to the crossing's far end changes because of it. If the crossing is
 * longer, those are the ones whose old distance was made up of it. If it is shorter, they are the
 * ones that it now gives less, going by the near end's new row. False as for `renew`. */
static bool doubt_users(repairer *work, crossing changed)
{
    /* An edit changes the ways from a few portals near it to many far ones. Take the few.  */
    bool is_reversed = work->portals[changed.ends[1]].changed_crossings >
                       work->portals[changed.ends[0]].changed_crossings;
    uint32_t near = changed.ends[is_reversed];
    yard_row to_far = yard_cluster_row(work->base, changed.ends[!is_reversed]);
    bool is_longer = changed.now > changed.before;
    /* Nothing changes if the ends have a better way between them, before and after. */
    if (is_longer ? changed.before > yard_row_at(to_far, near)
                  : changed.now >= yard_row_at(to_far, near))
        return true;
    work->doubted[near] = 1;
    /* Only a portal of the cut leads on to another crossing. */
    if (near >= yard_boundary_cut(&work->cluster.boundary))
        return true;
    if (!is_longer && !renew(work, near))
        return false;
    uint8_t *restrict doubted = work->doubted;
    yard_row to_near = yard_cluster_row(is_longer ? work->base : &work->cluster, near);
    size_t count = work->count;
    for (size_t i = 0; is_longer && i < count; i++)
        doubted[i] |= yard_row_at(to_near, i) + changed.before == yard_row_at(to_far, i);
    for (size_t i = 0; !is_longer && i < count; i++)
        doubted[i] |= yard_row_at(to_near, i) + changed.now < yard_row_at(to_far, i);
    return true;
}

/* False if the table is better built afresh. */
static bool repair(repairer *work)
{
    work->cluster.distances = yard_table_distances(work->table);
    if (!list_crossings(work, 0) || !list_crossings(work, 1))
        return false;
    for (size_t i = 0; i < work->crossings.count; i++)
        if (!yard_meter(work->stop, work->count / 8) ||
            !doubt_users(work, work->crossings.items[i]))
            return false;
    uint32_t doubted = 0;
    for (uint32_t portal = 0; portal < work->count; portal++)
        doubted += work->doubted[portal];
    if (doubted > work->count / DOUBTED_SHARE)
        return false;
    for (uint32_t portal = 0; portal < work->count; portal++)
        if (work->doubted[portal] && !renew(work, portal))
            return false;
    yard_hash *outward = &work->table->outward;
    for (uint32_t portal = 0; portal < work->count; portal++)
        if (work->portals[portal].is_changed)
            *outward = yard_hash_plus(
                yard_hash_minus(*outward, yard_outward_hash_of_row(work->base, portal)),
                yard_outward_hash_of_row(&work->cluster, portal));
    return true;
}

static yard_table *copy_of(const yard_table *table, yard_hash key, yard_stop stop)
{
    yard_table *copy = yard_interned_allocate(key, table->interned.bytes);
    enum { CHUNK = 1 << 18 };
    size_t size = table->interned.bytes;
    for (size_t done = sizeof table->interned; copy && done < size; done += CHUNK) {
        size_t part = size - done < CHUNK ? size - done : CHUNK;
        memcpy((char *)copy + done, (const char *)table + done, part);
        yard_meter_only(stop, part);
    }
    return copy;
}

/* `base` has the same portals. */
static yard_table *repair_aligned(yard_hash key, const yard_kernels *kernels,
                                  const yard_cluster *shape, const yard_cluster *base,
                                  yard_stop stop)
{
    uint32_t count = yard_boundary_total(&shape->boundary);
    repairer work = {kernels, base,
                     *shape,  copy_of(base->interned.held[YARD_HELD_TABLE], key, stop),
                     count,   .stop = stop};
    work.portals = calloc(count, sizeof *work.portals);
    work.doubted = calloc(count, sizeof *work.doubted);
    work.row = malloc((shape->stride + yard_table_row_scratch(shape)) * sizeof *work.row);
    bool ok = work.table && work.portals && work.doubted && work.row && repair(&work);
    free(work.crossings.items);
    free(work.portals);
    free(work.doubted);
    free(work.row);
    if (!ok)
        free(work.table);
    return ok ? work.table : NULL;
}

bool yard_table_may_repair(const yard_cluster *shape, const yard_cluster *base)
{
    return yard_boundary_total(&shape->boundary) >= MIN_PORTALS &&
           yard_boundary_cut(&shape->boundary) == yard_boundary_cut(&base->boundary);
}

yard_table *yard_table_repair(yard_hash key, const yard_kernels *kernels, const yard_cluster *shape,
                              const yard_cluster *base, yard_stop stop)
{
    yard_aligned aligned = {0};
    yard_table *table = yard_align(&aligned, base, shape, stop)
                            ? repair_aligned(key, kernels, shape, &aligned.cluster, stop)
                            : NULL;
    yard_aligned_clear(&aligned);
    return table;
}
