#include "maps/cache/derive.h"

#include <stdlib.h>

#include "maps/cache/tree.h"
#include "maps/hierarchy/transit.h"
#include "maps/jumps/table.h"
#include "maps/plane/corners.h"

static bool mark_stale(const yard_view *view, yard_tile_list *stale, yard_cell tile)
{
    return !yard_rect_holds(view->world, tile) || YARD_PUSH(*stale, tile);
}

static const void *build_tile_regions(yard_builder *work, yard_cell tile)
{
    yard_view *view = work->view;
    yard_footing footing;
    yard_footing_read(&footing, view->layers, &view->spec, tile);
    const yard_ground *ground = yard_ground_derive(work->parts, &footing);
    if (!ground)
        return NULL;
    view->grounds[yard_view_tile_number(view, tile)] = ground;
    const yard_regions *regions = yard_regions_of_tile(work->parts, ground);
    yard_part_release(work->parts, ground);
    return regions;
}

static const void *join_regions(yard_builder *work, yard_pair pair)
{
    return yard_regions_join(work->parts, pair.halves[0], pair.halves[1], pair.wide);
}

bool yard_derive_regions(yard_parts *parts, yard_view *view, const yard_view *base,
                         const yard_tile_list *changed)
{
    view->grounds = yard_view_copy_of_tiles(view, base ? base->grounds : NULL);
    if (!view->grounds)
        return false;
    /* A terrain tile's first row and column are also in the ground to its left and above it. */
    yard_tile_list stale = {0};
    bool ok = true;
    int side = yard_footing_looks_back(view->grid, &view->spec) ? 3 : 2;
    for (size_t i = 0; ok && i < changed->count; i++)
        for (int near = 0; ok && near < side * side; near++)
            ok = mark_stale(view, &stale,
                            (yard_cell){changed->items[i].x - 1 + near % side,
                                        changed->items[i].y - 1 + near / side});
    yard_builder work = {build_tile_regions,  join_regions, parts, view, base,
                         view->build_threads, NULL};
    if (ok)
        view->regions = yard_tree_build(work, base ? base->regions : NULL, &stale);
    free(stale.items);
    return view->regions && yard_hops_find(&view->hops, view);
}

static const void *build_leaf(yard_builder *work, yard_cell tile)
{
    if (!*work->bench && !(*work->bench = calloc(1, sizeof **work->bench)))
        return NULL;
    const yard_view *view = work->view;
    uint64_t portals[YARD_SIDES];
    yard_leaf_bench *bench = *work->bench;
    yard_borders_find((yard_borders){view, work->base, &bench->borders, &bench->sweep}, tile,
                      portals);
    const yard_leaf *leaf =
        yard_leaf_derive(work->parts, view->kernels, bench, yard_view_ground(view, tile), portals);
    view->leaves[yard_view_tile_number(view, tile)] = leaf;
    return leaf;
}

static const void *join_clusters(yard_builder *work, yard_pair pair)
{
    return yard_cluster_join(work->parts, work->view->kernels, pair.halves[0], pair.halves[1],
                             pair.wide, pair.base);
}

static bool mark_stale_around(const yard_view *view, yard_tile_list *stale, yard_cell centre)
{
    yard_block near = yard_rect_grown(yard_rect_of(centre), YARD_NEAR_TILES);
    for (yard_cell tile = {0, near.y}; tile.y < near.y + near.height; tile.y++)
        for (tile.x = near.x; tile.x < near.x + near.width; tile.x++)
            if (!mark_stale(view, stale, tile))
                return false;
    return true;
}

/* A border's portals depend on the ground on both sides of it, and on the going rates around. */
static bool find_stale_leaves(const yard_view *view, const yard_view *base, yard_tile_list *stale)
{
    bool is_all_stale = yard_borders_try_clutter(view) != yard_borders_try_clutter(base);
    for (yard_cell tile = {0, 0}; tile.y < view->world.height; tile.y++) {
        if (!is_all_stale && yard_view_has_same_row(view, base, tile.y))
            continue;
        for (tile.x = 0; tile.x < view->world.width; tile.x++) {
            if (!is_all_stale && yard_view_ground(view, tile) == yard_view_ground(base, tile))
                continue;
            bool reaches_far = yard_view_ground(view, tile)->going_rate !=
                                   yard_view_ground(base, tile)->going_rate &&
                               !(yard_view_is_even(view) && yard_view_is_even(base));
            if (!(reaches_far ? mark_stale_around : mark_stale)(view, stale, tile))
                return false;
            for (unsigned direction = 0; direction < YARD_DIRECTIONS; direction += 2)
                if (!mark_stale(view, stale, yard_cell_moved(tile, direction, 1)))
                    return false;
        }
    }
    return true;
}

static bool derive_clusters(yard_parts *parts, yard_view *view, const yard_view *base)
{
    view->leaves = yard_view_copy_of_tiles(view, base ? base->leaves : NULL);
    if (!view->leaves)
        return false;
    yard_tile_list stale = {0};
    yard_builder work = {build_leaf, join_clusters, parts, view, base, view->build_threads, NULL};
    if (!base || find_stale_leaves(view, base, &stale))
        view->clusters = yard_tree_build(work, base ? base->clusters : NULL, &stale);
    free(stale.items);
    return view->clusters != NULL;
}

bool yard_derive_deeper(yard_parts *parts, yard_view *view, const yard_view *base)
{
    if (view->spec.depth == YARD_VIEW_JUMPS)
        return yard_jumps_derive(parts, view, base);
    if (view->spec.depth == YARD_VIEW_CORNERS) {
        view->corners = yard_corner_graph_create(view, base ? base->corners : NULL, &parts->bytes);
        return view->corners != NULL;
    }
    if (!derive_clusters(parts, view, base))
        return false;
    view->transit = view->hops.count ? yard_transit_create(view, &parts->bytes) : NULL;
    return view->transit || view->hops.count == 0;
}

void yard_derived_release(yard_parts *parts, yard_view *view)
{
    switch (view->spec.depth) {
    case YARD_VIEW_JUMPS:
        yard_jumps_release(parts, view);
        break;
    case YARD_VIEW_HIERARCHY:
        yard_transit_destroy(view->transit);
        yard_part_release(parts, view->clusters);
        free(view->leaves);
        break;
    case YARD_VIEW_CORNERS:
        yard_corner_graph_destroy(view->corners);
        break;
    default:
        yard_part_release(parts, view->regions);
        free(view->grounds);
        yard_hops_clear(&view->hops);
    }
}
