#include "maps/hierarchy/build.h"

#include <stdlib.h>

#include "maps/hierarchy/borders.h"
#include "maps/hierarchy/join.h"
#include "maps/nav/tree.h"

typedef struct {
    const yard_hierarchy *hierarchy, *base;
} build_context;

typedef struct {
    yard_leaf_scratch leaf;
    yard_border_memory borders;
} thread_scratch;

static void free_scratch(void *scratch)
{
    yard_leaf_scratch_clear(&((thread_scratch *)scratch)->leaf);
    free(scratch);
}

static const void *build_leaf(yard_builder *work, yard_cell tile)
{
    if (!*work->scratch && !(*work->scratch = calloc(1, sizeof(thread_scratch))))
        return NULL;
    thread_scratch *scratch = *work->scratch;
    const build_context *context = work->context;
    const yard_nav_grid *nav = context->hierarchy->grid;
    const yard_kernels *kernels = context->hierarchy->kernels;
    uint64_t portals[YARD_SIDES];
    yard_borders_find(
        (yard_borders){nav, kernels, context->base, &scratch->borders, &scratch->leaf.sweep}, tile,
        portals);
    const yard_leaf *leaf = yard_leaf_derive(work->interner, kernels, &scratch->leaf,
                                             yard_nav_tile_at(nav, tile), portals);
    context->hierarchy->leaves[yard_nav_tile_number(nav, tile)] = leaf;
    return leaf;
}

static const void *join_clusters(yard_builder *work, yard_pair pair)
{
    const build_context *context = work->context;
    return yard_cluster_join(work->interner, context->hierarchy->kernels, pair.halves[0],
                             pair.halves[1], pair.wide, pair.base);
}

static bool list_tiles_around(const yard_nav_grid *nav, yard_tile_list *stale, yard_cell centre)
{
    yard_block near = yard_rect_grown(yard_rect_of(centre), YARD_NEAR_TILES);
    for (yard_cell tile = {0, near.y}; tile.y < near.y + near.height; tile.y++)
        for (tile.x = near.x; tile.x < near.x + near.width; tile.x++)
            if (!yard_list_tile(nav, stale, tile))
                return false;
    return true;
}

/* A border's portals depend on the ground on both sides of it, and on the going rates around. */
static bool find_stale_leaves(const yard_nav_grid *nav, const yard_nav_grid *base,
                              yard_tile_list *stale)
{
    bool is_all_stale = yard_borders_try_clutter(nav) != yard_borders_try_clutter(base);
    for (yard_cell tile = {0, 0}; tile.y < nav->world.height; tile.y++) {
        if (!is_all_stale && yard_nav_has_same_row(nav, base, tile.y))
            continue;
        for (tile.x = 0; tile.x < nav->world.width; tile.x++) {
            if (!is_all_stale && yard_nav_tile_at(nav, tile) == yard_nav_tile_at(base, tile))
                continue;
            bool reaches_far = yard_nav_tile_at(nav, tile)->crossing_cost !=
                                   yard_nav_tile_at(base, tile)->crossing_cost &&
                               !(yard_nav_is_even(nav) && yard_nav_is_even(base));
            if (!(reaches_far ? list_tiles_around : yard_list_tile)(nav, stale, tile))
                return false;
            for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction += 2)
                if (!yard_list_tile(nav, stale, yard_cell_moved(tile, direction, 1)))
                    return false;
        }
    }
    return true;
}

yard_hierarchy *yard_hierarchy_create(yard_interner *interner, unsigned threads,
                                      const yard_nav_grid *nav, const yard_kernels *kernels,
                                      const yard_hierarchy *base)
{
    yard_hierarchy *hierarchy = malloc(sizeof *hierarchy);
    if (!hierarchy)
        return NULL;
    *hierarchy = (yard_hierarchy){nav, kernels, NULL,
                                  yard_nav_copy_of_tiles(nav, base ? base->leaves : NULL)};
    yard_tile_list stale = {0};
    yard_builder work = {build_leaf, join_clusters, &(build_context){hierarchy, base},
                         interner,   threads,       .free_scratch = free_scratch};
    if (hierarchy->leaves && (!base || find_stale_leaves(nav, base->grid, &stale)))
        hierarchy->root = yard_tree_build(work, nav->world, base ? base->root : NULL, &stale);
    free(stale.items);
    if (hierarchy->root)
        return hierarchy;
    yard_hierarchy_destroy(interner, hierarchy);
    return NULL;
}

void yard_hierarchy_destroy(yard_interner *interner, yard_hierarchy *hierarchy)
{
    if (!hierarchy)
        return;
    yard_interned_release(interner, hierarchy->root);
    free(hierarchy->leaves);
    free(hierarchy);
}
