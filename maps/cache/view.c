#include <stdlib.h>

#include "maps/cache/view_internal.h"

void *yard_view_copy_of_tiles(const yard_view *view, const void *tiles)
{
    size_t bytes = yard_view_tile_count(view) * sizeof(void *);
    void *copy = tiles ? malloc(bytes) : calloc(1, bytes);
    return copy && tiles ? memcpy(copy, tiles, bytes) : copy;
}

yard_status yard_view_reach(const yard_view *view, yard_cell from, yard_cell to)
{
    if (!yard_rect_holds(view->bounds, from) || !yard_rect_holds(view->bounds, to))
        return YARD_OUT_OF_BOUNDS;
    uint64_t start = yard_view_island(view, yard_view_local(view, from));
    uint64_t goal = yard_view_island(view, yard_view_local(view, to));
    if (!start)
        return YARD_START_BLOCKED;
    if (!goal)
        return YARD_GOAL_BLOCKED;
    return yard_hops_join(&view->hops, start, goal) ? YARD_OK : YARD_UNREACHABLE;
}

void yard_view_read_costs(const yard_view *view, yard_cell first, int32_t count, uint16_t *costs)
{
    first = yard_view_local(view, first);
    for (int32_t i = 0; i < count; i++)
        costs[i] = (uint16_t)yard_view_cost(view, (yard_cell){first.x + i, first.y});
}

bool yard_view_has_links(const yard_view *view)
{
    return view->hops.count > 0;
}

void yard_view_each_portal(const yard_view *view, yard_rect region,
                           void (*visit)(void *context, yard_cell portal), void *context)
{
    yard_block tiles = yard_block_touching((yard_rect){
        region.x - view->bounds.x, region.y - view->bounds.y, region.width, region.height});
    for (int32_t i = 0; i < tiles.width * tiles.height; i++) {
        yard_cell tile = {tiles.x + i % tiles.width, tiles.y + i / tiles.width};
        const yard_leaf *leaf = view->leaves[yard_view_tile_number(view, tile)];
        for (uint32_t portal = 0; portal < yard_leaf_portal_count(leaf); portal++) {
            yard_cell spot = {leaf->portal_spots[portal] % YARD_SPAN,
                              leaf->portal_spots[portal] / YARD_SPAN};
            yard_cell cell = yard_view_absolute(
                view, (yard_cell){tile.x * YARD_TILE + spot.x, tile.y * YARD_TILE + spot.y});
            /* Those on the far sides are the neighbours' too. */
            if (spot.x < YARD_TILE && spot.y < YARD_TILE && yard_rect_holds(region, cell))
                visit(context, cell);
        }
    }
}
