#include "maps/hierarchy/upward_search.h"

enum { PREFETCHED_BYTES = 1024 }; /* a larger table has too many rows that are not read */

/* Finds the clusters from the root down to a cell, and lays out a row for each. Returns the leaf,
 * with its row not yet filled, or NULL if memory ran out. */
static const yard_leaf *descend(yard_upward_search *upward, const yard_hierarchy *hierarchy,
                                yard_cell cell)
{
    yard_cell tile = yard_tile_of(cell);
    yard_prefetch(hierarchy->leaves[yard_nav_tile_number(hierarchy->grid, tile)],
                  sizeof(yard_leaf));
    const yard_cluster *cluster = hierarchy->root;
    const int32_t floor = yard_floor_of(hierarchy->grid->floors, cell);
    tile = yard_nav_tile_raised(hierarchy->grid, tile, -floor);
    int level = 0;
    for (yard_block block = hierarchy->grid->columns; !yard_block_is_tile(block); level++) {
        int half = yard_block_half_with(block, tile);
        block = yard_block_half(block, half);
        upward->clusters[level] = cluster;
        upward->parts[level] = (uint8_t)half;
        size_t cut_bytes = yard_cluster_cut_bytes(cluster);
        if (cut_bytes <= PREFETCHED_BYTES)
            yard_prefetch(cluster->distances.items, cut_bytes);
        cluster = cluster->halves[half];
    }
    if (cluster->column) {
        upward->clusters[level] = cluster;
        upward->parts[level++] = (uint8_t)floor;
        cluster = yard_cluster_part(cluster, floor);
    }
    upward->clusters[level] = cluster;
    upward->leaf_level = upward->reached = level;
    upward->grid = hierarchy->grid;
    upward->cell = cell;

    /* The spare lanes let a kernel read past the end of any part of a row. */
    if (!YARD_RESERVE(upward->storage, (size_t)hierarchy->root->strides_below + YARD_LANES))
        return NULL;
    upward->rows[0] = upward->storage.items;
    for (int i = 0; i < level; i++)
        upward->rows[i + 1] = upward->rows[i] + upward->clusters[i]->stride;
    const yard_leaf *leaf = (const yard_leaf *)cluster;
    return yard_hierarchy_load_fields(hierarchy, leaf) ? leaf : NULL;
}

static uint32_t walk_to(const yard_leaf *leaf, uint32_t portal, yard_cell cell)
{
    return yard_label_distance(yard_leaf_label(leaf, portal, yard_cell_index_of(cell)));
}

bool yard_upward_start(yard_upward_search *upward, const yard_hierarchy *hierarchy, yard_cell cell)
{
    const yard_leaf *leaf = descend(upward, hierarchy, cell);
    if (!leaf)
        return false;
    uint32_t *row = upward->rows[upward->leaf_level];
    for (uint32_t portal = 0; portal < yard_leaf_portal_count(leaf); portal++)
        row[portal] = walk_to(leaf, portal, cell);
    yard_leaf_add_links(leaf, hierarchy->kernels, row);
    return true;
}

bool yard_upward_start_from_all(yard_upward_search *upward, const yard_hierarchy *hierarchy,
                                const yard_cell *cells, const uint32_t *starts, int count)
{
    const yard_leaf *leaf = descend(upward, hierarchy, cells[0]);
    if (!leaf)
        return false;
    uint32_t *row = upward->rows[upward->leaf_level];
    for (uint32_t portal = 0; portal < yard_leaf_portal_count(leaf); portal++) {
        uint32_t min = YARD_FAR;
        for (int i = 0; i < count; i++)
            min = yard_lesser(min, walk_to(leaf, portal, cells[i]) + starts[i]);
        row[portal] = min;
    }
    yard_leaf_add_links(leaf, hierarchy->kernels, row);
    return true;
}

void yard_upward_to(yard_upward_search *upward, const yard_kernels *kernels, int level)
{
    while (upward->reached > level) {
        int next = --upward->reached;
        const yard_cluster *cluster = upward->clusters[next];
        uint32_t *row = upward->rows[next];
        yard_row_clear(row, cluster->stride);
        yard_cluster_lift_part_cut(cluster, kernels, upward->parts[next], upward->rows[next + 1],
                                   row);
        yard_cluster_take_part(cluster, upward->parts[next], upward->rows[next + 1], row);
    }
}

/* The lowest level whose cluster holds both cells and has a cut, or -1. A column's cut has those of
 * its leaves. */
static int lowest_common_level(const yard_upward_search *a, const yard_upward_search *b)
{
    if (a->grid->floors.count == 1 &&
        yard_cell_equal(yard_tile_of(a->cell), yard_tile_of(b->cell)) &&
        yard_boundary_cut(&a->clusters[a->leaf_level]->boundary) > 0)
        return a->leaf_level;
    int level = 0;
    while (level < a->leaf_level - 1 && a->parts[level] == b->parts[level])
        level++;
    return a->leaf_level > 0 ? level : -1;
}

/* Whether a way that leaves the cluster of this level could be shorter than `best`. Each end must
 * at least get to the nearest portal on its sides; the least of a row is half its least sum with
 * itself. */
static bool worth_leaving(const yard_upward_search *a, const yard_upward_search *b,
                          const yard_kernels *kernels, int level, uint32_t best)
{
    const yard_boundary *boundary = &a->clusters[level]->boundary;
    uint32_t first = yard_boundary_cut(boundary);
    size_t count = yard_boundary_total(boundary) - first;
    const uint32_t *from_a = a->rows[level] + first;
    const uint32_t *from_b = b->rows[level] + first;
    return kernels->min_sum(from_a, from_a, count) / 2 +
               kernels->min_sum(from_b, from_b, count) / 2 <
           best;
}

static void meet_at(const yard_upward_search *a, const yard_upward_search *b,
                    const yard_kernels *kernels, int level, yard_meeting *best)
{
    uint32_t distance = kernels->min_sum(a->rows[level], b->rows[level],
                                         yard_boundary_cut(&a->clusters[level]->boundary));
    if (distance < best->distance)
        *best = (yard_meeting){distance, level};
}

/* A way touches the root's cut a last time, and from there on stays in one half. So one end can
 * skip the root's table, which is the largest, and copy its half's distances. */
static void reach_root_cut(yard_upward_search *upward, const yard_kernels *kernels)
{
    yard_upward_to(upward, kernels, 1);
    yard_row_clear(upward->rows[0], upward->clusters[0]->stride);
    yard_cluster_take_half(upward->clusters[0], upward->parts[0], upward->rows[1], upward->rows[0]);
}

yard_meeting yard_upward_meet(yard_upward_search *a, yard_upward_search *b,
                              const yard_kernels *kernels)
{
    yard_meeting best = {.distance = YARD_FAR};
    for (int level = lowest_common_level(a, b); level >= 0; level--) {
        yard_upward_to(a, kernels, level);
        if (level > 0 || !b->clusters[0]->halves[0])
            yard_upward_to(b, kernels, level);
        else
            reach_root_cut(b, kernels);
        meet_at(a, b, kernels, level, &best);
        if (level > 0 && !worth_leaving(a, b, kernels, level, best.distance))
            break;
    }
    return best;
}

yard_meeting yard_upward_meet_whole(const yard_upward_search *a, const yard_upward_search *b,
                                    const yard_kernels *kernels)
{
    yard_meeting best = {.distance = YARD_FAR};
    for (int level = lowest_common_level(a, b); level >= a->reached; level--)
        meet_at(a, b, kernels, level, &best);
    return best;
}
