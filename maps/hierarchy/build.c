#include "maps/hierarchy/build.h"

#include <stdlib.h>

#include "maps/hierarchy/difference.h"
#include "maps/hierarchy/lowest.h"
#include "maps/hierarchy/repair.h"

/* A world with more floors than these is too deep if its tables would have more entries than both
 * other limits. Portals are reckoned from the runs of free cells on borders. */
enum {
    SHALLOW_FLOORS = 8,
    AFFORDABLE_ENTRIES = 1 << 27,
    ENTRIES_PER_RUN = 4096, /* on the columns' sides */
    PORTALS_PER_RUN = 2,
};

typedef struct {
    yard_hierarchy *hierarchy;
    const yard_hierarchy *base;
} build_context;

static void free_scratch(void *scratch)
{
    yard_lowest_scratch_clear(scratch);
    free(scratch);
}

static const void *build_lowest(yard_builder *work, yard_cell column)
{
    if (!*work->scratch && !(*work->scratch = calloc(1, sizeof(yard_lowest_scratch))))
        return NULL;
    const build_context *context = work->context;
    const yard_lowest_builder builder = {context->hierarchy, context->base, *work->scratch,
                                         work->stop};
    return yard_lowest_build(&builder, column, work->base_of_tile);
}

/* Points a stand-in at stand-ins for its halves. */
static bool expand_halves(yard_cluster *cluster, yard_expanded halves[2], yard_stop stop)
{
    for (int half = 0; half < 2; half++) {
        if (!yard_expand(&halves[half], cluster->halves[half], stop))
            return false;
        cluster->halves[half] = &halves[half].cluster;
    }
    return true;
}

/* NULL as for yard_table_repair, or if memory ran out. */
static yard_table *repair_table(const yard_builder *work, yard_hash key, const yard_cluster *shape,
                                const yard_cluster *base)
{
    const yard_kernels *kernels = ((const build_context *)work->context)->hierarchy->kernels;
    if (!yard_table_may_repair(shape))
        return NULL;
    yard_expanded whole = {0};
    yard_expanded halves[2] = {0};
    bool ok = yard_expand(&whole, base, work->stop);
    for (int half = 0; ok && half < 2; half++) {
        if (yard_hash_equal(base->halves[half]->outward, shape->halves[half]->outward) &&
            base->halves[half]->patch) {
            whole.cluster.halves[half] = shape->halves[half];
            continue;
        }
        ok = yard_expand(&halves[half], base->halves[half], work->stop);
        whole.cluster.halves[half] = &halves[half].cluster;
    }
    yard_table *table =
        ok ? yard_table_repair(key, kernels, shape, &whole.cluster, work->stop) : NULL;
    free(whole.table);
    free(halves[0].table);
    free(halves[1].table);
    return table;
}

/* An unpublished whole table. */
static yard_table *find_table(const yard_builder *work, yard_hash key, yard_cluster shape,
                              yard_pair pair)
{
    const yard_kernels *kernels = ((const build_context *)work->context)->hierarchy->kernels;
    yard_expanded halves[2] = {0};
    yard_table *table = NULL;
    if (expand_halves(&shape, halves, work->stop)) {
        if (pair.base && !*pair.unfinished)
            table = repair_table(work, key, &shape, pair.base);
        if (!table)
            table = yard_table_build(key, kernels, &shape, work->stop, pair.unfinished);
    }
    free(halves[0].table);
    free(halves[1].table);
    return table;
}

/* `shape` is the cluster without its distances. */
static const yard_table *table_for(const yard_builder *work, const yard_cluster *shape,
                                   yard_pair pair)
{
    yard_interner *interner = work->interner;
    yard_hash halves = yard_hash_join(shape->halves[0]->outward, shape->halves[1]->outward);
    yard_hash key = yard_interned_key(YARD_INTERNED_TABLE,
                                      yard_hash_extend(halves, &shape->wide, sizeof shape->wide));
    const yard_table *known = yard_interned_find(interner, key);
    if (known)
        return known;
    yard_table *whole = find_table(work, key, *shape, pair);
    if (!whole)
        return NULL;
    yard_table *patch = shape->is_of_instance && pair.base
                            ? yard_table_as_patch(whole, shape, pair.base, work->stop)
                            : NULL;
    if (patch)
        free(whole);
    return yard_interned_publish(interner, patch ? patch : whole);
}

static void *join_clusters(yard_builder *work, yard_pair pair)
{
    const yard_cluster *first = pair.halves[0];
    const yard_cluster *second = pair.halves[1];
    yard_cluster *cluster = yard_interned_allocate(pair.key, sizeof *cluster);
    if (!cluster)
        return NULL;
    if (first->is_too_dense || second->is_too_dense) {
        *cluster = (yard_cluster){cluster->interned, {first, second}, .is_too_dense = true};
        return cluster;
    }
    if (pair.base && ((const yard_cluster *)pair.base)->is_too_dense)
        pair.base = NULL;
    *cluster = (yard_cluster){
        cluster->interned,
        {first, second},
        .boundary = yard_boundary_join(&first->boundary, &second->boundary, pair.wide),
        .wide = pair.wide,
        .is_of_instance = ((const build_context *)work->context)->hierarchy->is_instance};
    cluster->stride = (uint32_t)yard_whole_lanes(yard_boundary_total(&cluster->boundary));
    const yard_table *table = table_for(work, cluster, pair);
    if (!table) {
        free(cluster);
        return NULL;
    }
    yard_cluster_count_part(cluster, first);
    yard_cluster_count_part(cluster, second);
    yard_cluster_finish(cluster, table);
    return cluster;
}

static bool list_columns(const yard_nav_grid *nav, yard_block block, yard_tile_list *columns)
{
    return yard_list_block(nav, yard_rect_overlap(block, nav->columns), columns);
}

/* A border's portals depend on the tiles on both sides of it, and on the crossing costs around. */
static bool find_stale_columns(const yard_nav_grid *nav, const yard_nav_grid *base,
                               yard_tile_list *stale)
{
    if (yard_borders_try_clutter(nav) != yard_borders_try_clutter(base))
        return list_columns(nav, nav->columns, stale);
    bool is_even = yard_nav_is_even(nav) && yard_nav_is_even(base);
    bool ok = yard_list_changed(nav, base, stale);
    for (size_t i = stale->count; ok && i-- > 0;) {
        yard_cell tile = stale->items[i];
        yard_cell column = stale->items[i] = yard_nav_column_of(nav, tile);
        if (!is_even && yard_nav_tile_at(nav, tile)->crossing_cost !=
                            yard_nav_tile_at(base, tile)->crossing_cost)
            ok = list_columns(nav, yard_rect_grown(yard_rect_of(column), YARD_NEAR_TILES), stale);
        else
            ok = list_columns(nav, (yard_block){column.x - 1, column.y, 3, 1}, stale) &&
                 list_columns(nav, (yard_block){column.x, column.y - 1, 1, 3}, stale);
    }
    return ok;
}

static bool find_relinked_columns(const yard_hierarchy *hierarchy, const yard_hierarchy *base,
                                  yard_tile_list *stale)
{
    const yard_nav_grid *nav = hierarchy->grid;
    if (hierarchy->links.included_count == 0 && base->links.included_count == 0)
        return true;
    for (yard_cell tile = {0, 0}; tile.y < nav->world.height; tile.y++)
        for (tile.x = 0; tile.x < nav->world.width; tile.x++) {
            size_t number = yard_nav_tile_number(nav, tile);
            if (!yard_leaf_edges_equal(yard_short_links_in(&hierarchy->links, number),
                                       yard_short_links_in(&base->links, number)) &&
                !YARD_PUSH(*stale, yard_nav_column_of(nav, tile)))
                return false;
        }
    return true;
}

/* About how many the tables over a block would have. It adds its columns' runs to *runs. */
static uint64_t count_entries(const yard_component_tree *block, uint64_t *runs)
{
    const uint64_t own = yard_boundary_total(&block->boundary);
    uint64_t entries = own * own * PORTALS_PER_RUN * PORTALS_PER_RUN;
    *runs += block->halves[0] ? 0 : own;
    for (int half = 0; block->halves[0] && half < 2; half++)
        entries += count_entries(block->halves[half], runs);
    return entries;
}

static bool is_too_deep(const yard_nav_grid *nav)
{
    if (nav->floors.count <= SHALLOW_FLOORS)
        return false;
    uint64_t runs = 0;
    const uint64_t entries = count_entries(nav->component_tree, &runs);
    return entries > AFFORDABLE_ENTRIES && entries > ENTRIES_PER_RUN * runs;
}

yard_hierarchy *yard_hierarchy_create(yard_interner *interner, const yard_nav_grid *nav,
                                      const yard_kernels *kernels, const yard_hierarchy *base,
                                      bool is_of_other_world)
{
    size_t bytes = yard_nav_tile_count(nav) * sizeof(yard_leaf *);
    yard_hierarchy *hierarchy = malloc(sizeof *hierarchy + bytes);
    if (!hierarchy)
        return NULL;
    *hierarchy = (yard_hierarchy){
        .grid = nav, .kernels = kernels, .interner = interner, .is_too_deep = is_too_deep(nav)};
    if (base && (base->is_too_deep || hierarchy->is_too_deep))
        base = NULL;
    if (!yard_short_links_choose(&hierarchy->links, nav) ||
        (base && !(find_stale_columns(nav, base->grid, &hierarchy->draft.stale) &&
                   find_relinked_columns(hierarchy, base, &hierarchy->draft.stale)))) {
        yard_hierarchy_destroy(hierarchy);
        return NULL;
    }
    if (!base)
        return hierarchy;
    hierarchy->is_instance =
        is_of_other_world ? yard_nav_resembles(nav, base->grid) : base->is_instance;
    memcpy(hierarchy->leaves, base->leaves, bytes);
    hierarchy->blank = yard_interned_retain(base->blank);
    hierarchy->draft.base = yard_interned_retain(base->root);
    return hierarchy;
}

/* False if memory ran out. */
static bool fill_between_floors(yard_hierarchy *hierarchy)
{
    const yard_nav_grid *nav = hierarchy->grid;
    if (!nav->blank || hierarchy->blank)
        return true;
    yard_leaf_scratch *scratch = calloc(1, sizeof *scratch);
    if (!scratch)
        return false;
    const yard_leaf_source source = {nav->blank, .positions = (uint64_t[YARD_SIDES]){0}};
    hierarchy->blank = yard_leaf_derive(hierarchy->interner, hierarchy->kernels, scratch, &source);
    yard_leaf_scratch_clear(scratch);
    free(scratch);
    for (yard_cell tile = {0, nav->columns.height}; tile.y < nav->world.height;
         tile = yard_nav_tile_raised(nav, tile, 1))
        for (tile.x = 0; tile.x < nav->world.width; tile.x++)
            hierarchy->leaves[yard_nav_tile_number(nav, tile)] = hierarchy->blank;
    return hierarchy->blank != NULL;
}

/* A reference to a root that has nothing, or NULL if memory ran out. */
static const yard_cluster *build_blank(yard_hierarchy *hierarchy)
{
    for (size_t i = 0; i < yard_nav_tile_count(hierarchy->grid); i++)
        hierarchy->leaves[i] = hierarchy->blank;
    const yard_column_source source = {&hierarchy->blank, 1, .is_too_dense = true};
    return (const yard_cluster *)yard_column_derive(hierarchy->interner, hierarchy->kernels,
                                                    &source, (yard_stop){0});
}

bool yard_hierarchy_build(yard_hierarchy *hierarchy, const yard_hierarchy *similar,
                          unsigned threads, yard_stop stop)
{
    yard_builder work = {
        build_lowest,
        join_clusters,
        YARD_INTERNED_CLUSTER,
        &(build_context){hierarchy, similar && !similar->is_too_deep ? similar : NULL},
        hierarchy->interner,
        threads,
        stop,
        YARD_LEAF_NS,
        .free_scratch = free_scratch};
    if (!hierarchy->root && fill_between_floors(hierarchy))
        hierarchy->root = hierarchy->is_too_deep
                              ? build_blank(hierarchy)
                              : yard_tree_build(work, hierarchy->grid->columns, &hierarchy->draft);
    if (hierarchy->root)
        yard_tree_draft_clear(hierarchy->interner, &hierarchy->draft);
    return hierarchy->root != NULL;
}

/* Leaves are not marked, so it also takes the table of each cluster at which it stops. */
static void list_tables(const yard_cluster *cluster, yard_node_list *tables)
{
    const int32_t parts = cluster->is_of_instance ? yard_cluster_part_count(cluster) : 0;
    for (int32_t part = 0; part < parts; part++)
        yard_prefetch(yard_cluster_part(cluster, part), sizeof(yard_cluster));
    if (!YARD_PUSH(*tables, cluster->interned.held[YARD_HELD_TABLE]))
        return;
    __builtin_prefetch(cluster->interned.held[YARD_HELD_TABLE]);
    for (int32_t part = 0; part < parts; part++)
        list_tables(yard_cluster_part(cluster, part), tables);
}

void yard_hierarchy_retain_own_tables(const yard_hierarchy *hierarchy, yard_node_list *tables)
{
    size_t first = tables->count;
    if (hierarchy->is_instance && hierarchy->root && yard_hierarchy_has_tables(hierarchy))
        list_tables(hierarchy->root, tables);
    /* Afterwards, since an atomic operation waits for the cache misses before it. */
    for (size_t i = first; i < tables->count; i++)
        yard_interned_retain(tables->items[i]);
}

void yard_hierarchy_destroy(yard_hierarchy *hierarchy)
{
    if (!hierarchy)
        return;
    yard_interned_release(hierarchy->interner, hierarchy->root);
    yard_interned_release(hierarchy->interner, hierarchy->blank);
    yard_tree_draft_clear(hierarchy->interner, &hierarchy->draft);
    yard_short_links_clear(&hierarchy->links);
    free(hierarchy);
}
