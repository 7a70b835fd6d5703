#include "maps/hierarchy/climb.h"

enum { PREFETCHED_BYTES = 1024 }; /* a larger table has too many rows that are not read */

/* Returns the leaf, with its row not yet filled, or NULL if memory ran out. */
static const yard_leaf *descend(yard_climb *climb, const yard_nav_data *nav, yard_cell cell)
{
    yard_cell tile = yard_tile_of(cell);
    yard_prefetch(nav->leaves[yard_nav_tile_number(nav, tile)], sizeof(yard_leaf));
    const yard_cluster *cluster = nav->clusters;
    int level = 0;
    for (yard_block block = nav->world; !yard_block_is_tile(block); level++) {
        int half = yard_block_half_with(block, tile);
        block = yard_block_half(block, half);
        climb->clusters[level] = cluster;
        climb->halves[level] = (uint8_t)half;
        size_t seam_bytes = yard_cluster_seam_bytes(cluster);
        if (seam_bytes <= PREFETCHED_BYTES)
            yard_prefetch(cluster->distances.items, seam_bytes);
        cluster = cluster->halves[half];
    }
    climb->clusters[level] = cluster;
    climb->leaf_level = climb->reached = level;
    climb->cell_index = yard_cell_index_of(cell);

    /* The spare lanes let a kernel read past the end of any part of a row. */
    if (!YARD_RESERVE(climb->storage, (size_t)nav->clusters->strides_below + YARD_LANES))
        return NULL;
    climb->rows[0] = climb->storage.items;
    for (int i = 0; i < level; i++)
        climb->rows[i + 1] = climb->rows[i] + climb->clusters[i]->stride;
    return (const yard_leaf *)cluster;
}

bool yard_climb_start(yard_climb *climb, const yard_nav_data *nav, yard_cell cell)
{
    const yard_leaf *leaf = descend(climb, nav, cell);
    for (uint32_t portal = 0; leaf && portal < yard_leaf_portal_count(leaf); portal++)
        climb->rows[climb->leaf_level][portal] =
            yard_mark_distance(yard_leaf_mark(leaf, portal, climb->cell_index));
    return leaf != NULL;
}

bool yard_climb_start_from_all(yard_climb *climb, const yard_nav_data *nav, const yard_cell *cells,
                               int count)
{
    const yard_leaf *leaf = descend(climb, nav, cells[0]);
    for (uint32_t portal = 0; leaf && portal < yard_leaf_portal_count(leaf); portal++) {
        uint32_t least = YARD_FAR;
        for (int i = 0; i < count; i++)
            least = yard_lesser(least, yard_climb_portal_to_goal(nav, leaf, portal, cells[i]));
        climb->rows[climb->leaf_level][portal] = least;
    }
    return leaf != NULL;
}

void yard_climb_to(yard_climb *climb, const yard_kernels *kernels, int level)
{
    while (climb->reached > level) {
        int next = --climb->reached;
        yard_row_clear(climb->rows[next], climb->clusters[next]->stride);
        yard_cluster_lift(climb->clusters[next], kernels, climb->halves[next],
                          climb->rows[next + 1], climb->rows[next]);
    }
}

/* The lowest level whose cluster holds both cells and has a seam, or -1. */
static int lowest_common_level(const yard_climb *a, const yard_climb *b)
{
    int level = 0;
    while (level < a->leaf_level - 1 && a->halves[level] == b->halves[level])
        level++;
    return a->leaf_level > 0 ? level : -1;
}

/* Whether a way that leaves the cluster of this level could be shorter than `best`. */
static bool worth_leaving(const yard_climb *a, const yard_climb *b, const yard_kernels *kernels,
                          int level, uint32_t best)
{
    const yard_outline *outline = &a->clusters[level]->outline;
    uint32_t first = yard_outline_seam(outline);
    size_t count = yard_outline_total(outline) - first;
    const uint32_t *from_a = a->rows[level] + first;
    const uint32_t *from_b = b->rows[level] + first;
    return kernels->least_sum(from_a, from_a, count) / 2 +
               kernels->least_sum(from_b, from_b, count) / 2 <
           best;
}

static void meet_at(const yard_climb *a, const yard_climb *b, const yard_kernels *kernels,
                    int level, yard_meeting *best)
{
    uint32_t distance = kernels->least_sum(a->rows[level], b->rows[level],
                                           yard_outline_seam(&a->clusters[level]->outline));
    if (distance < best->distance)
        *best = (yard_meeting){distance, level};
}

/* A way touches the root's seam a last time, so one end needs only the ways inside its half. */
static void reach_root_seam(yard_climb *climb, const yard_kernels *kernels)
{
    yard_climb_to(climb, kernels, 1);
    yard_row_clear(climb->rows[0], climb->clusters[0]->stride);
    yard_cluster_take_half(climb->clusters[0], climb->halves[0], climb->rows[1], climb->rows[0]);
}

yard_meeting yard_climb_meet(yard_climb *a, yard_climb *b, const yard_kernels *kernels)
{
    yard_meeting best = {.distance = YARD_FAR};
    for (int level = lowest_common_level(a, b); level >= 0; level--) {
        yard_climb_to(a, kernels, level);
        if (level > 0)
            yard_climb_to(b, kernels, level);
        else
            reach_root_seam(b, kernels);
        meet_at(a, b, kernels, level, &best);
        if (level > 0 && !worth_leaving(a, b, kernels, level, best.distance))
            break;
    }
    return best;
}

yard_meeting yard_climb_meet_whole(const yard_climb *a, const yard_climb *b,
                                   const yard_kernels *kernels)
{
    yard_meeting best = {.distance = YARD_FAR};
    for (int level = lowest_common_level(a, b); level >= 0; level--)
        meet_at(a, b, kernels, level, &best);
    return best;
}
