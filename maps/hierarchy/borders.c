#include "maps/hierarchy/borders.h"

#include "maps/cache/view_internal.h"
#include "maps/hierarchy/portals.h"

static uint64_t portals_of_leaf(const yard_leaf *leaf, yard_side side)
{
    const yard_outline *outline = &leaf->cluster.outline;
    int offset = yard_spot_offset(yard_side_direction(side));
    uint64_t portals = 0;
    for (uint32_t portal = outline->start[side]; portal < outline->start[side + 1]; portal++)
        portals |= UINT64_C(1) << (leaf->portal_spots[portal] - yard_side_spot(side, 0)) / offset;
    return portals;
}

/* `side` is the right or the bottom. */
static uint64_t portals_after(yard_borders borders, yard_cell tile, yard_side side)
{
    const yard_view *view = borders.view;
    yard_cell next = yard_cell_moved(tile, side == YARD_RIGHT ? YARD_EAST : YARD_SOUTH, 1);
    if (!yard_rect_holds(view->world, tile) || !yard_rect_holds(view->world, next))
        return 0;
    const yard_ground *before = yard_view_ground(view, tile);
    const yard_ground *after = yard_view_ground(view, next);
    const yard_view *earlier = borders.earlier;
    if (earlier && yard_view_ground(earlier, tile) == before &&
        yard_view_ground(earlier, next) == after)
        return portals_of_leaf(earlier->leaves[yard_view_tile_number(earlier, tile)], side);
    yard_border *latest = side == YARD_RIGHT
                              ? &borders.memory->in_row[tile.y % YARD_REMEMBERED_LINES]
                              : &borders.memory->in_column[tile.x % YARD_REMEMBERED_LINES];
    if (latest->before != before || latest->after != after)
        *latest = (yard_border){
            before, after, yard_portals_choose(before, after, side, view->kernels, borders.sweep)};
    return latest->portals;
}

void yard_borders_find(yard_borders borders, yard_cell tile, uint64_t portals[YARD_SIDES])
{
    /* The remembered borders are read before the other two take their places. */
    portals[YARD_TOP] = portals_after(borders, yard_cell_moved(tile, YARD_NORTH, 1), YARD_BOTTOM);
    portals[YARD_LEFT] = portals_after(borders, yard_cell_moved(tile, YARD_WEST, 1), YARD_RIGHT);
    portals[YARD_RIGHT] = portals_after(borders, tile, YARD_RIGHT);
    portals[YARD_BOTTOM] = portals_after(borders, tile, YARD_BOTTOM);
}
