#include "maps/hierarchy/repair.h"

#include <stdlib.h>
#include <string.h>

#include "maps/base/array.h"
#include "maps/hierarchy/align.h"

enum {
    MIN_PORTALS = 64,  /* a smaller table is as soon built */
    DOUBTED_SHARE = 2, /* and so is one with more than 1 in this many rows in doubt, */
    CHANGED_SHARE = 8, /* or with more changed crossings than 1 for this many distances */
    FEW_USERS = 4,     /* of a crossing; its other end is then not tried */
};

/* A crossing whose length has changed. Its ends have the cluster's numbers, not the half's. */
typedef struct {
    uint32_t ends[2];
    uint32_t before, now;
} crossing;

/* The portals whose rows must be measured, in one numbering. */
typedef struct {
    const yard_cluster *base;
    uint32_t count;
    uint32_t *changed_crossings; /* at each portal */
    uint8_t *flags;              /* 1 for each that is doubted */
    uint8_t *users[2];           /* scratch */
} doubts;

typedef struct {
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
    doubts *doubted;
    uint32_t *row; /* scratch */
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
        work->doubted->changed_crossings[changed.ends[0]]++;
        work->doubted->changed_crossings[changed.ends[1]]++;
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

/* False if memory ran out. Free `changed_crossings` either way. */
static bool begin_doubts(doubts *doubted, const yard_cluster *base)
{
    const uint32_t count = yard_boundary_total(&base->boundary);
    *doubted = (doubts){base, count, .changed_crossings = calloc(count + 1, sizeof(uint32_t) + 3)};
    if (!doubted->changed_crossings)
        return false;
    doubted->flags = (uint8_t *)(doubted->changed_crossings + count);
    doubted->users[0] = doubted->flags + count;
    doubted->users[1] = doubted->users[0] + count;
    return true;
}

/* Flags in users[end] the portals, not yet doubted, whose way by that end of the crossing to its
 * other end changes, and counts them. If it is longer, those are the ones whose old distance was
 * made up of it. If it is shorter, they are the ones that it now gives less, going by `to_near`. */
static uint32_t find_users(const doubts *doubted, crossing changed, int end, yard_row to_near)
{
    const yard_row to_far = yard_cluster_row(doubted->base, changed.ends[!end]);
    const uint8_t *restrict known = doubted->flags;
    uint8_t *restrict users = doubted->users[end];
    const size_t count = doubted->count;
    const bool is_longer = changed.now > changed.before;
    for (size_t i = 0; is_longer && i < count; i++)
        users[i] = yard_row_at(to_near, i) + changed.before == yard_row_at(to_far, i);
    for (size_t i = 0; !is_longer && i < count; i++)
        users[i] = yard_row_at(to_near, i) + changed.now < yard_row_at(to_far, i);
    users[changed.ends[end]] = 1;
    uint32_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += users[i] > known[i];
    return found;
}

/* Doubts the users of a changed crossing at one of its ends; either will do. `work` is NULL if it
 * is known to be longer. False as for `renew`. */
static bool doubt_users(doubts *doubted, repairer *work, crossing changed)
{
    const uint32_t old = yard_cluster_distance(doubted->base, changed.ends[0], changed.ends[1]);
    const bool is_longer = !work || changed.now > changed.before;
    /* Nothing changes if the ends have a better way between them, before and after. */
    if (is_longer ? changed.before > old : changed.now >= old)
        return true;
    /* An edit changes the ways from a few portals near it to many far ones. Take the few: the end
     * that adds the least for each of its changed crossings. */
    const uint64_t shares[2] = {doubted->changed_crossings[changed.ends[0]],
                                doubted->changed_crossings[changed.ends[1]]};
    int best = shares[1] > shares[0];
    uint32_t added[2];
    bool is_on_cut[2];
    for (int end = best, turn = 0; turn < 2; turn++, end = !end) {
        const uint32_t near = changed.ends[end];
        /* Only a portal of the cut leads on to another crossing. */
        is_on_cut[end] = near < yard_boundary_cut(&doubted->base->boundary);
        if (is_on_cut[end] && !is_longer && !renew(work, near))
            return false;
        added[end] =
            is_on_cut[end]
                ? find_users(doubted, changed, end,
                             yard_cluster_row(is_longer ? doubted->base : &work->cluster, near))
                : !doubted->flags[near];
        if (turn == 0 && added[end] <= FEW_USERS)
            break;
        if (turn == 1 && added[end] * shares[best] < added[best] * shares[end])
            best = end;
    }
    doubted->flags[changed.ends[best]] = 1;
    const size_t count = is_on_cut[best] && added[best] > 0 ? doubted->count : 0;
    for (size_t i = 0; i < count; i++)
        doubted->flags[i] |= doubted->users[best][i];
    return true;
}

/* A way that passed from one half to the other there had a crossing to it in the first. */
static void doubt_users_of_portal(doubts *doubted, uint32_t gone)
{
    const yard_cluster *base = doubted->base;
    const yard_boundary *inside = &base->halves[0]->boundary;
    const yard_row row = yard_cluster_row(base->halves[0], yard_cluster_cut_in(base, 0) + gone);
    for (uint32_t i = 0; i < doubted->count; i++)
        doubted->changed_crossings[i] = 1;
    for (uint32_t i = yard_boundary_cut(inside); i < yard_boundary_total(inside); i++)
        doubted->changed_crossings[gone] += yard_row_at(row, i) != YARD_FAR;
    for (uint32_t i = yard_boundary_cut(inside); i < yard_boundary_total(inside); i++) {
        const uint32_t other = yard_boundary_of_half(&base->boundary, 0, inside, i);
        if (other != gone && yard_row_at(row, i) != YARD_FAR)
            doubt_users(doubted, NULL, (crossing){{gone, other}, yard_row_at(row, i), YARD_FAR});
    }
}

/* Doubts the portals whose ways passed one that the cut has lost. `base` is as it was before its
 * alignment. False if it was stopped or memory ran out. */
static bool doubt_lost_portals(const repairer *work, const yard_cluster *base)
{
    doubts earlier;
    yard_match_list matches = {0};
    bool ok = begin_doubts(&earlier, base) && yard_match_portals(&matches, base, &work->cluster);
    const yard_match *end = matches.items + matches.count;
    for (uint32_t portal = 0; ok && portal < yard_boundary_cut(&base->boundary); portal++) {
        const yard_match *run = matches.items;
        while (run < end && portal - run->earlier >= run->count)
            run++;
        if (run == end) {
            doubt_users_of_portal(&earlier, portal);
            ok = yard_meter(work->stop, (size_t)earlier.count * earlier.count / 8);
        }
    }
    for (const yard_match *run = matches.items; ok && run < end; run++)
        memcpy(work->doubted->flags + run->later, earlier.flags + run->earlier, run->count);
    free(matches.items);
    free(earlier.changed_crossings);
    return ok;
}

/* False if the table is better built afresh. */
static bool repair(repairer *work)
{
    work->cluster.distances = yard_table_distances(work->table);
    if (!list_crossings(work, 0) || !list_crossings(work, 1))
        return false;
    for (size_t i = 0; i < work->crossings.count; i++)
        if (!yard_meter(work->stop, work->count / 8) ||
            !doubt_users(work->doubted, work, work->crossings.items[i]))
            return false;
    uint32_t doubted = 0;
    for (uint32_t portal = 0; portal < work->count; portal++)
        doubted += work->doubted->flags[portal];
    if (doubted > work->count / DOUBTED_SHARE)
        return false;
    for (uint32_t portal = 0; portal < work->count; portal++)
        if (work->doubted->flags[portal] && !renew(work, portal))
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

/* `base` has the same portals, and is `original` if that has. */
static yard_table *repair_aligned(yard_hash key, const yard_kernels *kernels,
                                  const yard_cluster *shape, const yard_cluster *base,
                                  const yard_cluster *original, yard_stop stop)
{
    uint32_t count = yard_boundary_total(&shape->boundary);
    doubts doubted;
    repairer work = {kernels,
                     base,
                     *shape,
                     copy_of(base->interned.held[YARD_HELD_TABLE], key, stop),
                     count,
                     .stop = stop,
                     .doubted = &doubted};
    work.portals = calloc(count, sizeof *work.portals);
    work.row = malloc((shape->stride + yard_table_row_scratch(shape)) * sizeof *work.row);
    bool ok = begin_doubts(&doubted, base) && work.table && work.portals && work.row &&
              (base->distances.items == original->distances.items ||
               doubt_lost_portals(&work, original)) &&
              repair(&work);
    free(work.crossings.items);
    free(work.portals);
    free(doubted.changed_crossings);
    free(work.row);
    if (!ok)
        free(work.table);
    return ok ? work.table : NULL;
}

bool yard_table_may_repair(const yard_cluster *shape)
{
    return yard_boundary_total(&shape->boundary) >= MIN_PORTALS;
}

yard_table *yard_table_repair(yard_hash key, const yard_kernels *kernels, const yard_cluster *shape,
                              const yard_cluster *base, yard_stop stop)
{
    yard_aligned aligned = {0};
    yard_table *table = yard_align(&aligned, base, shape, stop)
                            ? repair_aligned(key, kernels, shape, &aligned.cluster, base, stop)
                            : NULL;
    yard_aligned_clear(&aligned);
    return table;
}
