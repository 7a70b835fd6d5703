#include "maps/nav/grid.h"

#include <stdlib.h>

#include "maps/nav/tree.h"

void *yard_nav_copy_of_tiles(const yard_nav_grid *nav, const void *tiles)
{
    size_t bytes = yard_nav_tile_count(nav) * sizeof(void *);
    void *copy = tiles ? malloc(bytes) : calloc(1, bytes);
    return copy && tiles ? memcpy(copy, tiles, bytes) : copy;
}

yard_status yard_nav_grid_reach(const yard_nav_grid *nav, yard_absolute_cell from,
                                yard_absolute_cell to)
{
    if (!yard_bounds_hold(nav->bounds, from) || !yard_bounds_hold(nav->bounds, to))
        return YARD_OUT_OF_BOUNDS;
    uint64_t start = yard_nav_component(nav, yard_nav_local(nav, from));
    uint64_t goal = yard_nav_component(nav, yard_nav_local(nav, to));
    if (!start)
        return YARD_START_BLOCKED;
    if (!goal)
        return YARD_GOAL_BLOCKED;
    return yard_link_edges_join(&nav->link_edges, start, goal) ? YARD_OK : YARD_UNREACHABLE;
}

static const void *build_tile(yard_builder *work, yard_cell tile)
{
    yard_nav_grid *nav = work->context;
    yard_cost_raster raster;
    yard_cost_raster_read(&raster, nav->layers, &nav->rules, tile);
    const yard_nav_tile *nav_tile = yard_nav_tile_derive(work->interner, &raster);
    if (!nav_tile)
        return NULL;
    nav->nav_tiles[yard_nav_tile_number(nav, tile)] = nav_tile;
    const yard_component_tree *tree = yard_component_tree_of_tile(work->interner, nav_tile);
    yard_interned_release(work->interner, nav_tile);
    return tree;
}

static const void *join_components(yard_builder *work, yard_pair pair)
{
    return yard_component_tree_join(work->interner, pair.halves[0], pair.halves[1], pair.wide);
}

static bool add_link_edges(void *context, const yard_feature *link)
{
    yard_nav_grid *nav = context;
    const yard_cell ends[2] = {yard_nav_local(nav, link->traits.link.from),
                               yard_nav_local(nav, link->traits.link.to)};
    const uint64_t components[2] = {yard_nav_component(nav, ends[0]),
                                    yard_nav_component(nav, ends[1])};
    if (!components[0] || !components[1] || yard_cell_equal(ends[0], ends[1]) ||
        !yard_feature_acts_on(link, nav->rules.profile))
        return true;
    double cost = link->traits.link.cost + link->traits.link.cost_millionths / 1e6;
    for (int back = 0; back <= (link->traits.link.both_ways != 0); back++)
        nav->link_edges.items[nav->link_edges.count++] = (yard_link_edge){
            ends[back], ends[!back], components[back], components[!back], cost, link->name};
    return true;
}

static bool find_link_edges(yard_nav_grid *nav)
{
    const yard_name_map *links = nav->layers->features[YARD_LINK];
    return !links || (yard_link_edges_reserve(&nav->link_edges, 2 * (size_t)links->count) &&
                      yard_name_map_each(links, add_link_edges, nav) &&
                      yard_link_edges_index(&nav->link_edges));
}

static bool build_tiles(yard_interner *interner, unsigned threads, yard_nav_grid *nav,
                        const yard_nav_grid *base, const yard_tile_list *changed)
{
    nav->nav_tiles = yard_nav_copy_of_tiles(nav, base ? base->nav_tiles : NULL);
    if (!nav->nav_tiles)
        return false;
    /* A terrain tile's first row and column are also in the ground to its left and above it. */
    yard_tile_list stale = {0};
    bool ok = true;
    int side = yard_cost_raster_looks_back(nav->layout, &nav->rules) ? 3 : 2;
    for (size_t i = 0; ok && i < changed->count; i++)
        for (int near = 0; ok && near < side * side; near++)
            ok = yard_list_tile(nav, &stale,
                                (yard_cell){changed->items[i].x - 1 + near % side,
                                            changed->items[i].y - 1 + near / side});
    yard_builder work = {build_tile, join_components, nav, interner, .threads = threads};
    if (ok)
        nav->component_tree =
            yard_tree_build(work, nav->world, base ? base->component_tree : NULL, &stale);
    free(stale.items);
    return nav->component_tree != NULL;
}

yard_nav_grid *yard_nav_grid_create(yard_interner *interner, unsigned threads,
                                    yard_nav_source source)
{
    yard_nav_grid *nav = malloc(sizeof *nav);
    if (!nav)
        return NULL;
    yard_rect bounds = source.layers->bounds;
    *nav = (yard_nav_grid){.layers = source.layers,
                           .rules = source.rules,
                           .bounds = bounds,
                           .layout =
                               yard_grid_from(source.layers->grid, (yard_cell){bounds.x, bounds.y}),
                           .world = yard_block_covering(bounds),
                           .without_margin = source.without_margin ? source.without_margin : nav};
    if (build_tiles(interner, threads, nav, source.base, source.changed) && find_link_edges(nav))
        return nav;
    yard_nav_grid_destroy(interner, nav);
    return NULL;
}

void yard_nav_grid_destroy(yard_interner *interner, yard_nav_grid *nav)
{
    if (!nav)
        return;
    yard_interned_release(interner, nav->component_tree);
    free(nav->nav_tiles);
    yard_link_edges_clear(&nav->link_edges);
    free(nav);
}
