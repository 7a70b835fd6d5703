/* The calls of nav_data.h that read open data, for callers to whom it is opaque. */
#include "maps/cache/nav_data_internal.h"

yard_status yard_nav_reach(const yard_nav_data *data, yard_absolute_cell from,
                           yard_absolute_cell to)
{
    return yard_nav_grid_reach(data->grid, from, to);
}

void yard_nav_read_costs(const yard_nav_data *data, bool is_bare, yard_absolute_cell first,
                         int32_t count, uint16_t *costs)
{
    const yard_nav_grid *nav = is_bare ? data->grid->walls : data->grid;
    yard_cell at = yard_nav_local(nav, first);
    for (int32_t i = 0; i < count; i++)
        costs[i] = (uint16_t)yard_nav_cost(nav, (yard_cell){at.x + i, at.y});
}

bool yard_nav_has_links(const yard_nav_data *data)
{
    return data->grid->link_edges.count > 0;
}

void yard_nav_each_portal(const yard_nav_data *data, yard_rect region, int32_t floor,
                          void (*visit)(void *context, yard_absolute_cell portal), void *context)
{
    const yard_nav_grid *nav = data->grid;
    const yard_cell first = yard_nav_local(nav, (yard_absolute_cell){region.x, region.y, floor});
    yard_block tiles =
        yard_block_touching((yard_rect){first.x, first.y, region.width, region.height});
    for (int32_t i = 0; i < tiles.width * tiles.height; i++) {
        yard_cell tile = {tiles.x + i % tiles.width, tiles.y + i / tiles.width};
        const yard_leaf *leaf = data->hierarchy->leaves[yard_nav_tile_number(nav, tile)];
        for (uint32_t portal = yard_leaf_link_end_count(leaf);
             portal < yard_leaf_portal_count(leaf); portal++) {
            if (leaf->portals[portal] == YARD_NO_CELL)
                continue;
            yard_cell at = {leaf->portals[portal] % YARD_SPAN, leaf->portals[portal] / YARD_SPAN};
            yard_absolute_cell cell =
                yard_nav_absolute(nav, yard_cell_at_index(tile, leaf->portals[portal]));
            /* Those on the far sides are the neighbours' too. */
            if (at.x < YARD_TILE && at.y < YARD_TILE && yard_bounds_hold(region, cell))
                visit(context, cell);
        }
    }
}
