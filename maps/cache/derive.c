#include "maps/cache/derive.h"

#include <stdlib.h>

#include "maps/cache/tree.h"
#include "maps/hierarchy/link_graph.h"
#include "maps/search/jps/table.h"
#include "maps/search/visibility/corners.h"

static bool label_stale(const yard_nav_data *nav, yard_tile_list *stale, yard_cell tile)
{
    return !yard_rect_holds(nav->world, tile) || YARD_PUSH(*stale, tile);
}

static const void *build_tile_regions(yard_builder *work, yard_cell tile)
{
    yard_nav_data *nav = work->nav;
    yard_cost_raster cost_raster;
    yard_cost_raster_read(&cost_raster, nav->layers, &nav->spec, tile);
    const yard_nav_tile *nav_tile = yard_nav_tile_derive(work->interner, &cost_raster);
    if (!nav_tile)
        return NULL;
    nav->nav_tiles[yard_nav_tile_number(nav, tile)] = nav_tile;
    const yard_component_tree *component_tree =
        yard_component_tree_of_tile(work->interner, nav_tile);
    yard_interned_release(work->interner, nav_tile);
    return component_tree;
}

static const void *join_regions(yard_builder *work, yard_pair pair)
{
    return yard_component_tree_join(work->interner, pair.halves[0], pair.halves[1], pair.wide);
}

bool yard_derive_grid(yard_interner *interner, yard_nav_data *nav, const yard_nav_data *base,
                      const yard_tile_list *changed)
{
    nav->nav_tiles = yard_nav_copy_of_tiles(nav, base ? base->nav_tiles : NULL);
    if (!nav->nav_tiles)
        return false;
    /* A terrain tile's first row and column are also in the ground to its left and above it. */
    yard_tile_list stale = {0};
    bool ok = true;
    int side = yard_cost_raster_looks_back(nav->grid, &nav->spec) ? 3 : 2;
    for (size_t i = 0; ok && i < changed->count; i++)
        for (int near = 0; ok && near < side * side; near++)
            ok = label_stale(nav, &stale,
                             (yard_cell){changed->items[i].x - 1 + near % side,
                                         changed->items[i].y - 1 + near / side});
    yard_builder work = {build_tile_regions, join_regions, interner, nav, base,
                         nav->build_threads, NULL};
    if (ok)
        nav->component_tree = yard_tree_build(work, base ? base->component_tree : NULL, &stale);
    free(stale.items);
    return nav->component_tree && yard_link_edges_find(&nav->link_edges, nav);
}

static const void *build_leaf(yard_builder *work, yard_cell tile)
{
    if (!*work->scratch && !(*work->scratch = calloc(1, sizeof **work->scratch)))
        return NULL;
    const yard_nav_data *nav = work->nav;
    uint64_t portals[YARD_SIDES];
    yard_leaf_scratch *scratch = *work->scratch;
    yard_borders_find((yard_borders){nav, work->base, &scratch->borders, &scratch->sweep}, tile,
                      portals);
    const yard_leaf *leaf = yard_leaf_derive(work->interner, nav->kernels, scratch,
                                             yard_nav_tile_at(nav, tile), portals);
    nav->leaves[yard_nav_tile_number(nav, tile)] = leaf;
    return leaf;
}

static const void *join_clusters(yard_builder *work, yard_pair pair)
{
    return yard_cluster_join(work->interner, work->nav->kernels, pair.halves[0], pair.halves[1],
                             pair.wide, pair.base);
}

static bool label_stale_around(const yard_nav_data *nav, yard_tile_list *stale, yard_cell centre)
{
    yard_block near = yard_rect_grown(yard_rect_of(centre), YARD_NEAR_TILES);
    for (yard_cell tile = {0, near.y}; tile.y < near.y + near.height; tile.y++)
        for (tile.x = near.x; tile.x < near.x + near.width; tile.x++)
            if (!label_stale(nav, stale, tile))
                return false;
    return true;
}

/* A border's portals depend on the ground on both sides of it, and on the going rates around. */
static bool find_stale_leaves(const yard_nav_data *nav, const yard_nav_data *base,
                              yard_tile_list *stale)
{
    bool is_all_stale = yard_borders_try_clutter(nav) != yard_borders_try_clutter(base);
    for (yard_cell tile = {0, 0}; tile.y < nav->world.height; tile.y++) {
        if (!is_all_stale && yard_nav_has_same_row(nav, base, tile.y))
            continue;
        for (tile.x = 0; tile.x < nav->world.width; tile.x++) {
            if (!is_all_stale && yard_nav_tile_at(nav, tile) == yard_nav_tile_at(base, tile))
                continue;
            bool reaches_far = yard_nav_tile_at(nav, tile)->going_rate !=
                                   yard_nav_tile_at(base, tile)->going_rate &&
                               !(yard_nav_is_even(nav) && yard_nav_is_even(base));
            if (!(reaches_far ? label_stale_around : label_stale)(nav, stale, tile))
                return false;
            for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction += 2)
                if (!label_stale(nav, stale, yard_cell_moved(tile, direction, 1)))
                    return false;
        }
    }
    return true;
}

static bool derive_clusters(yard_interner *interner, yard_nav_data *nav, const yard_nav_data *base)
{
    nav->leaves = yard_nav_copy_of_tiles(nav, base ? base->leaves : NULL);
    if (!nav->leaves)
        return false;
    yard_tile_list stale = {0};
    yard_builder work = {build_leaf, join_clusters, interner, nav, base, nav->build_threads, NULL};
    if (!base || find_stale_leaves(nav, base, &stale))
        nav->clusters = yard_tree_build(work, base ? base->clusters : NULL, &stale);
    free(stale.items);
    return nav->clusters != NULL;
}

bool yard_derive_deeper(yard_interner *interner, yard_nav_data *nav, const yard_nav_data *base)
{
    if (nav->spec.depth == YARD_NAV_JUMPS)
        return yard_jumps_derive(interner, nav, base);
    if (nav->spec.depth == YARD_NAV_CORNERS) {
        nav->corners = yard_corner_graph_create(nav, base ? base->corners : NULL, &interner->bytes);
        return nav->corners != NULL;
    }
    if (!derive_clusters(interner, nav, base))
        return false;
    nav->link_graph = nav->link_edges.count ? yard_link_graph_create(nav, &interner->bytes) : NULL;
    return nav->link_graph || nav->link_edges.count == 0;
}

void yard_derived_release(yard_interner *interner, yard_nav_data *nav)
{
    switch (nav->spec.depth) {
    case YARD_NAV_JUMPS:
        yard_jumps_release(interner, nav);
        break;
    case YARD_NAV_HIERARCHY:
        yard_link_graph_destroy(nav->link_graph);
        yard_interned_release(interner, nav->clusters);
        free(nav->leaves);
        break;
    case YARD_NAV_CORNERS:
        yard_corner_graph_destroy(nav->corners);
        break;
    default:
        yard_interned_release(interner, nav->component_tree);
        free(nav->nav_tiles);
        yard_link_edges_clear(&nav->link_edges);
    }
}
