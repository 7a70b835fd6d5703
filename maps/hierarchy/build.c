#include "maps/hierarchy/build.h"

#include <stdlib.h>

#include "maps/hierarchy/borders.h"
#include "maps/hierarchy/repair.h"

enum { LEAF_NS = 500000 }; /* on uneven ground */

typedef struct {
    yard_hierarchy *hierarchy;
    const yard_hierarchy *base;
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

/* `shape` is the cluster without its distances. */
static const yard_table *table_for(const yard_builder *work, const yard_cluster *shape,
                                   yard_pair pair)
{
    yard_interner *interner = work->interner;
    const yard_kernels *kernels = ((const build_context *)work->context)->hierarchy->kernels;
    yard_hash halves = yard_hash_join(shape->halves[0]->outward, shape->halves[1]->outward);
    yard_hash key = yard_interned_key(YARD_INTERNED_TABLE,
                                      yard_hash_extend(halves, &shape->wide, sizeof shape->wide));
    const yard_table *known = yard_interned_find(interner, key);
    if (known)
        return known;
    yard_table *fresh = pair.base && !*pair.unfinished
                            ? yard_table_repair(key, kernels, shape, pair.base, work->stop)
                            : NULL;
    if (!fresh)
        fresh = yard_table_build(key, kernels, shape, work->stop, pair.unfinished);
    return fresh ? yard_interned_publish(interner, fresh) : NULL;
}

static void *join_clusters(yard_builder *work, yard_pair pair)
{
    const yard_cluster *first = pair.halves[0];
    const yard_cluster *second = pair.halves[1];
    yard_cluster *cluster = yard_interned_allocate(pair.key, sizeof *cluster);
    if (!cluster)
        return NULL;
    *cluster = (yard_cluster){cluster->interned,
                              {first, second},
                              yard_boundary_join(&first->boundary, &second->boundary, pair.wide),
                              .wide = pair.wide};
    cluster->stride = (uint32_t)yard_whole_lanes(yard_boundary_total(&cluster->boundary));
    const yard_table *table = table_for(work, cluster, pair);
    if (!table) {
        free(cluster);
        return NULL;
    }
    cluster->interned.held[YARD_HELD_TABLE] = table;
    cluster->distances = yard_table_distances(table);
    cluster->outward = table->outward;
    cluster->longest = table->longest;
    cluster->leaf_strides = first->leaf_strides + second->leaf_strides;
    cluster->strides_below =
        cluster->stride +
        (first->strides_below > second->strides_below ? first : second)->strides_below;
    cluster->longest_upward =
        table->longest +
        (first->longest_upward > second->longest_upward ? first : second)->longest_upward;
    return cluster;
}

/* A border's portals depend on the tiles on both sides of it, and on the crossing costs around. */
static bool find_stale_leaves(const yard_nav_grid *nav, const yard_nav_grid *base,
                              yard_tile_list *stale)
{
    if (yard_borders_try_clutter(nav) != yard_borders_try_clutter(base))
        return yard_list_block(nav, nav->world, stale);
    bool is_even = yard_nav_is_even(nav) && yard_nav_is_even(base);
    bool ok = yard_list_changed(nav, base, stale);
    for (size_t i = stale->count; ok && i-- > 0;) {
        yard_cell tile = stale->items[i];
        if (!is_even && yard_nav_tile_at(nav, tile)->crossing_cost !=
                            yard_nav_tile_at(base, tile)->crossing_cost)
            ok = yard_list_block(nav, yard_rect_grown(yard_rect_of(tile), YARD_NEAR_TILES), stale);
        else
            ok = yard_list_block(nav, (yard_block){tile.x - 1, tile.y, 3, 1}, stale) &&
                 yard_list_block(nav, (yard_block){tile.x, tile.y - 1, 1, 3}, stale);
    }
    return ok;
}

yard_hierarchy *yard_hierarchy_create(const yard_nav_grid *nav, const yard_kernels *kernels,
                                      const yard_hierarchy *base)
{
    size_t bytes = yard_nav_tile_count(nav) * sizeof(yard_leaf *);
    yard_hierarchy *hierarchy = malloc(sizeof *hierarchy + bytes);
    if (!hierarchy)
        return NULL;
    *hierarchy = (yard_hierarchy){.grid = nav, .kernels = kernels};
    if (!base)
        return hierarchy;
    if (!find_stale_leaves(nav, base->grid, &hierarchy->draft.stale)) {
        free(hierarchy->draft.stale.items);
        free(hierarchy);
        return NULL;
    }
    memcpy(hierarchy->leaves, base->leaves, bytes);
    hierarchy->draft.base = yard_interned_retain(base->root);
    return hierarchy;
}

bool yard_hierarchy_build(yard_hierarchy *hierarchy, const yard_hierarchy *similar,
                          yard_interner *interner, unsigned threads, yard_stop stop)
{
    yard_builder work = {build_leaf,
                         join_clusters,
                         YARD_INTERNED_CLUSTER,
                         &(build_context){hierarchy, similar},
                         interner,
                         threads,
                         stop,
                         LEAF_NS,
                         .free_scratch = free_scratch};
    if (!hierarchy->root)
        hierarchy->root = yard_tree_build(work, hierarchy->grid->world, &hierarchy->draft);
    if (hierarchy->root)
        yard_tree_draft_clear(interner, &hierarchy->draft);
    return hierarchy->root != NULL;
}

void yard_hierarchy_destroy(yard_interner *interner, yard_hierarchy *hierarchy)
{
    if (!hierarchy)
        return;
    yard_interned_release(interner, hierarchy->root);
    yard_tree_draft_clear(interner, &hierarchy->draft);
    free(hierarchy);
}
