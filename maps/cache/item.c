#include "maps/cache/item.h"

#include <stdlib.h>

#include "maps/nav/closure.h"

static bool create_grid(yard_cached_nav *fresh, yard_nav_spec spec, const yard_cached_nav *base)
{
    const yard_layers *layers = &fresh->snapshot->layers;
    const yard_layers *before = base ? &base->snapshot->layers : NULL;
    yard_block world = yard_layers_block(layers);
    size_t tile_count = yard_rect_area(world);
    yard_tile_list changed = {0};
    size_t unshared = base ? 0 : tile_count;
    const yard_nav_source source = {layers,
                                    {spec.profile, spec.gates, spec.variant, spec.closes_zones},
                                    yard_parent_of(fresh) ? yard_parent_of(fresh)->data.grid : NULL,
                                    base ? base->data.grid : NULL,
                                    &changed,
                                    {.apply = spec.closes_zones ? yard_close_places : NULL}};
    if (!base ||
        (yard_terrain_compare(layers->terrain, before->terrain, world, &changed, &unshared) &&
         yard_overlay_compare(layers->overlay, before->overlay, world, &changed)))
        fresh->data.grid = yard_nav_grid_create(source);
    free(changed.items);
    if (!fresh->data.grid)
        return false;
    if (base && base->snapshot->line == fresh->snapshot->line)
        unshared += base->terrain_tiles;
    fresh->terrain_tiles = unshared < tile_count ? unshared : tile_count;
    fresh->item.bytes += sizeof(yard_nav_grid) + yard_nav_tile_bytes(layers) +
                         fresh->terrain_tiles * YARD_TILE_CELLS;
    return true;
}

bool yard_cached_nav_create(yard_cached_nav *fresh, yard_nav_spec spec, const yard_cached_nav *base)
{
    if (spec.depth == YARD_NAV_GRID_ONLY)
        return create_grid(fresh, spec, base);
    yard_nav_data *data = &fresh->data;
    *data = yard_parent_of(fresh)->data;
    data->depth = spec.depth;
    const yard_nav_grid *nav = data->grid;
    yard_interner *interner = &fresh->cache->lru.interner;
    yard_nav_data earlier = base ? base->data : (yard_nav_data){0};
    fresh->item.bytes += yard_nav_tile_count(nav) * sizeof(void *);
    if (spec.depth == YARD_NAV_JUMPS)
        return !yard_jump_table_suits(nav) ||
               (data->jumps = yard_jump_table_create(interner, nav, earlier.jumps));
    if (spec.depth == YARD_NAV_CORNERS)
        return (data->corners = yard_corner_graph_create(nav, earlier.corners, &interner->bytes));
    data->hierarchy = yard_hierarchy_create(interner, nav, data->kernels, earlier.hierarchy,
                                            base && base->snapshot->line != fresh->snapshot->line);
    if (data->hierarchy)
        fresh->item.bytes += data->hierarchy->links.bytes;
    if (data->hierarchy && data->hierarchy->links.remaining_count > 0)
        return (data->link_graph = yard_link_graph_create(data->hierarchy, &interner->bytes));
    return data->hierarchy != NULL;
}

bool yard_cached_nav_build(yard_cached_nav *fresh, const yard_cached_nav *base, yard_stop stop)
{
    const yard_nav_data *data = &fresh->data;
    yard_interner *interner = &fresh->cache->lru.interner;
    unsigned threads = fresh->cache->build_threads;
    if (data->depth == YARD_NAV_HIERARCHY)
        return yard_hierarchy_build(data->hierarchy, base ? base->data.hierarchy : NULL, threads,
                                    stop) &&
               (!data->link_graph || yard_link_graph_build(data->link_graph, stop));
    if (data->depth == YARD_NAV_JUMPS)
        return !data->jumps || yard_jump_table_build(data->jumps, stop);
    if (data->depth == YARD_NAV_CORNERS) /* searches fill it in */
        return true;
    if (!yard_nav_grid_build((yard_nav_grid *)data->grid, interner, threads, stop))
        return false;
    fresh->item.bytes += data->grid->link_edges.bytes;
    return true;
}

void yard_cached_nav_release(yard_cached_nav *gone)
{
    yard_nav_data *data = &gone->data;
    yard_interner *interner = &gone->cache->lru.interner;
    yard_link_graph_destroy(data->link_graph);
    yard_hierarchy_destroy(data->hierarchy);
    yard_corner_graph_destroy(data->corners);
    if (data->depth == YARD_NAV_JUMPS)
        yard_jump_table_destroy(interner, data->jumps);
    if (data->depth == YARD_NAV_GRID_ONLY)
        yard_nav_grid_destroy(interner, (yard_nav_grid *)data->grid);
    for (size_t i = 0; i < gone->tables.count; i++)
        yard_interned_release(interner, gone->tables.items[i]);
    free(gone->tables.items);
    yard_snapshot_release(gone->snapshot);
}
