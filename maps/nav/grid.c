#include <stdlib.h>

#include "maps/nav/grid.h"

void *yard_nav_copy_of_tiles(const yard_nav_data *nav, const void *tiles)
{
    size_t bytes = yard_nav_tile_count(nav) * sizeof(void *);
    void *copy = tiles ? malloc(bytes) : calloc(1, bytes);
    return copy && tiles ? memcpy(copy, tiles, bytes) : copy;
}

yard_status yard_nav_reach(const yard_nav_data *nav, yard_cell from, yard_cell to)
{
    if (!yard_rect_holds(nav->bounds, from) || !yard_rect_holds(nav->bounds, to))
        return YARD_OUT_OF_BOUNDS;
    uint64_t start = yard_nav_component(nav, yard_nav_local(nav, from));
    uint64_t goal = yard_nav_component(nav, yard_nav_local(nav, to));
    if (!start)
        return YARD_START_BLOCKED;
    if (!goal)
        return YARD_GOAL_BLOCKED;
    return yard_link_edges_join(&nav->link_edges, start, goal) ? YARD_OK : YARD_UNREACHABLE;
}

void yard_nav_read_costs(const yard_nav_data *nav, yard_cell first, int32_t count, uint16_t *costs)
{
    first = yard_nav_local(nav, first);
    for (int32_t i = 0; i < count; i++)
        costs[i] = (uint16_t)yard_nav_cost(nav, (yard_cell){first.x + i, first.y});
}

bool yard_nav_has_links(const yard_nav_data *nav)
{
    return nav->link_edges.count > 0;
}

void yard_nav_each_portal(const yard_nav_data *nav, yard_rect region,
                          void (*visit)(void *context, yard_cell portal), void *context)
{
    yard_block tiles = yard_block_touching((yard_rect){
        region.x - nav->bounds.x, region.y - nav->bounds.y, region.width, region.height});
    for (int32_t i = 0; i < tiles.width * tiles.height; i++) {
        yard_cell tile = {tiles.x + i % tiles.width, tiles.y + i / tiles.width};
        const yard_leaf *leaf = nav->leaves[yard_nav_tile_number(nav, tile)];
        for (uint32_t portal = 0; portal < yard_leaf_portal_count(leaf); portal++) {
            yard_cell cell_index = {leaf->portal_cell_indexes[portal] % YARD_SPAN,
                                    leaf->portal_cell_indexes[portal] / YARD_SPAN};
            yard_cell cell = yard_nav_absolute(nav, (yard_cell){tile.x * YARD_TILE + cell_index.x,
                                                                tile.y * YARD_TILE + cell_index.y});
            /* Those on the far sides are the neighbours' too. */
            if (cell_index.x < YARD_TILE && cell_index.y < YARD_TILE &&
                yard_rect_holds(region, cell))
                visit(context, cell);
        }
    }
}
