#include "maps/cache/nav_data_internal.h"

#include "maps/hierarchy/build.h"

bool yard_nav_data_deepen(yard_nav_data *data, yard_interner *interner, unsigned threads,
                          const yard_nav_data *base)
{
    const yard_nav_grid *nav = data->grid;
    if (data->depth == YARD_NAV_JUMPS) {
        if (!yard_jump_table_suits(nav))
            return true;
        data->jumps = yard_jump_table_create(interner, nav, base ? base->jumps : NULL);
        return data->jumps != NULL;
    }
    if (data->depth == YARD_NAV_CORNERS) {
        data->corners =
            yard_corner_graph_create(nav, base ? base->corners : NULL, &interner->bytes);
        return data->corners != NULL;
    }
    data->hierarchy =
        yard_hierarchy_create(interner, threads, nav, data->kernels, base ? base->hierarchy : NULL);
    if (!data->hierarchy || nav->link_edges.count == 0)
        return data->hierarchy != NULL;
    data->link_graph = yard_link_graph_create(data->hierarchy, &interner->bytes);
    return data->link_graph != NULL;
}

void yard_nav_data_release(yard_nav_data *data, yard_interner *interner)
{
    yard_link_graph_destroy(data->link_graph);
    yard_hierarchy_destroy(interner, data->hierarchy);
    yard_corner_graph_destroy(data->corners);
    if (data->depth == YARD_NAV_JUMPS)
        yard_jump_table_destroy(interner, data->jumps);
    if (data->depth == YARD_NAV_GRID_ONLY)
        yard_nav_grid_destroy(interner, (yard_nav_grid *)data->grid);
}

yard_status yard_nav_reach(const yard_nav_data *data, yard_absolute_cell from,
                           yard_absolute_cell to)
{
    return yard_nav_grid_reach(data->grid, from, to);
}

void yard_nav_read_costs(const yard_nav_data *data, yard_absolute_cell first, int32_t count,
                         uint16_t *costs)
{
    yard_cell at = yard_nav_local(data->grid, first);
    for (int32_t i = 0; i < count; i++)
        costs[i] = (uint16_t)yard_nav_cost(data->grid, (yard_cell){at.x + i, at.y});
}

bool yard_nav_has_links(const yard_nav_data *data)
{
    return data->grid->link_edges.count > 0;
}

void yard_nav_each_portal(const yard_nav_data *data, yard_rect region,
                          void (*visit)(void *context, yard_absolute_cell portal), void *context)
{
    const yard_nav_grid *nav = data->grid;
    yard_block tiles = yard_block_touching((yard_rect){
        region.x - nav->bounds.x, region.y - nav->bounds.y, region.width, region.height});
    for (int32_t i = 0; i < tiles.width * tiles.height; i++) {
        yard_cell tile = {tiles.x + i % tiles.width, tiles.y + i / tiles.width};
        const yard_leaf *leaf = data->hierarchy->leaves[yard_nav_tile_number(nav, tile)];
        for (uint32_t portal = 0; portal < yard_leaf_portal_count(leaf); portal++) {
            yard_cell index = {leaf->portals[portal] % YARD_SPAN,
                               leaf->portals[portal] / YARD_SPAN};
            yard_absolute_cell cell = yard_nav_absolute(
                nav, (yard_cell){tile.x * YARD_TILE + index.x, tile.y * YARD_TILE + index.y});
            /* Those on the far sides are the neighbours' too. */
            if (index.x < YARD_TILE && index.y < YARD_TILE && yard_bounds_hold(region, cell))
                visit(context, cell);
        }
    }
}
