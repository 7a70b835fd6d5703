/* Portals are matched by counting alone. Matching two that lie in different places does no harm, as
 * their distances then differ and are found again. */
#include "maps/hierarchy/align.h"

#include <stdlib.h>

#include "maps/hierarchy/column.h"

/* Matches the portals of one side. If their number has changed, it descends to the leaves where
 * that happened, so that those before and after still match. `at` has the side's first portal in
 * each numbering. */
static bool match_side(yard_match_list *matches, const yard_cluster *earlier,
                       const yard_cluster *later, yard_side side, yard_match at)
{
    uint32_t before = yard_boundary_on(&earlier->boundary, side);
    uint32_t now = yard_boundary_on(&later->boundary, side);
    if (before == now || !(later->halves[0] || later->column))
        return YARD_PUSH(*matches, (yard_match){at.earlier, at.later, yard_lesser(before, now)});
    for (int32_t i = 0; i < yard_cluster_part_count(later); i++) {
        if (!later->column && side == yard_cut_side(later->wide, i))
            continue;
        const yard_cluster *parts[2] = {yard_cluster_part(earlier, i), yard_cluster_part(later, i)};
        if (!match_side(matches, parts[0], parts[1], side, at))
            return false;
        at.earlier += yard_boundary_on(&parts[0]->boundary, side);
        at.later += yard_boundary_on(&parts[1]->boundary, side);
    }
    return true;
}

/* The arrays number the first portal of each side: as these clusters do, or as their parents do. */
static bool match_sides(yard_match_list *matches, const yard_cluster *earlier,
                        const yard_cluster *later, const uint32_t *earlier_firsts,
                        const uint32_t *later_firsts)
{
    for (yard_side side = 0; side < YARD_SIDES; side++)
        if (!match_side(matches, earlier, later, side,
                        (yard_match){earlier_firsts[side], later_firsts[side], 0}))
            return false;
    return true;
}

static void copy_row(const yard_match_list *matches, yard_row from, yard_table *table, size_t first)
{
    size_t size = yard_row_item_size(from);
    for (const yard_match *run = matches->items; run < matches->items + matches->count; run++)
        memcpy((char *)table->storage + (first + run->later) * size,
               yard_row_from(from, run->earlier).items, run->count * size);
}

/* Gives `cluster` the boundary of `later`, and a table that it borrows. NULL if memory ran out. */
static yard_table *renumber(yard_cluster *cluster, const yard_cluster *later,
                            const yard_match_list *matches, yard_stop stop)
{
    uint32_t count = yard_boundary_total(&later->boundary);
    size_t stride = later->stride;
    yard_table *table = yard_table_allocate((yard_hash){0, 0}, count * stride, cluster->longest,
                                            cluster->distances.is_narrow);
    if (!table)
        return NULL;
    for (size_t portal = 0; portal < count; portal++) {
        for (size_t i = portal * stride; i < (portal + 1) * stride; i++)
            yard_table_set(table, i, YARD_FAR);
        yard_table_set(table, portal * stride + portal, 0);
        yard_meter_only(stop, 2 * stride);
    }
    for (const yard_match *run = matches->items; run < matches->items + matches->count; run++)
        for (uint32_t i = 0; i < run->count; i++) {
            yard_meter_only(stop, stride);
            copy_row(matches, yard_cluster_row(cluster, run->earlier + i), table,
                     (run->later + i) * stride);
        }
    cluster->boundary = later->boundary;
    cluster->stride = later->stride;
    cluster->distances = yard_table_distances(table);
    cluster->outward = table->outward = yard_outward_hash(cluster);
    cluster->interned.held[YARD_HELD_TABLE] = table;
    return table;
}

static bool has_same_sides(const yard_cluster *a, const yard_cluster *b)
{
    for (unsigned side = 0; side < YARD_SIDES; side++)
        if (yard_boundary_on(&a->boundary, side) != yard_boundary_on(&b->boundary, side))
            return false;
    return true;
}

bool yard_match_portals(yard_match_list *matches, const yard_cluster *earlier,
                        const yard_cluster *later)
{
    for (int half = 0; half < 2; half++)
        if (!match_sides(matches, earlier->halves[half], later->halves[half],
                         earlier->boundary.placed[half], later->boundary.placed[half]))
            return false;
    return true;
}

/* Renumbers each half whose sides have gained or lost portals, and then the cluster by the same
 * matches, so that the three tables still agree with each other. */
bool yard_align(yard_aligned *aligned, const yard_cluster *earlier, const yard_cluster *later,
                yard_stop stop)
{
    aligned->cluster = yard_cluster_copy(earlier);
    yard_match_list matches = {0};
    bool ok = true;
    for (int half = 0; ok && half < 2; half++) {
        const yard_cluster *before = earlier->halves[half];
        const yard_cluster *now = later->halves[half];
        if (has_same_sides(before, now))
            continue;
        aligned->halves[half] = yard_cluster_copy(before);
        aligned->cluster.halves[half] = &aligned->halves[half];
        ok = match_sides(&matches, before, now, before->boundary.start, now->boundary.start) &&
             (aligned->tables[half] = renumber(&aligned->halves[half], now, &matches, stop));
        matches.count = 0;
    }
    bool has_changed = aligned->tables[0] || aligned->tables[1];
    if (ok && has_changed)
        ok = yard_match_portals(&matches, earlier, later) &&
             (aligned->tables[2] = renumber(&aligned->cluster, later, &matches, stop));
    free(matches.items);
    return ok;
}

void yard_aligned_clear(yard_aligned *aligned)
{
    for (size_t i = 0; i < YARD_COUNT_OF(aligned->tables); i++)
        free(aligned->tables[i]);
}
