#include "maps/hierarchy/borders.h"

bool yard_borders_try_clutter(const yard_nav_grid *nav)
{
    return yard_nav_is_hex(nav) && !yard_nav_is_even(nav);
}

bool yard_has_four_moves(const yard_nav_grid *nav)
{
    return !yard_nav_is_hex(nav) && yard_nav_diagonal(nav) == YARD_DIAGONAL_NEVER;
}

uint16_t yard_min_crossing_cost(const yard_nav_grid *nav, yard_block block)
{
    if (yard_nav_is_even(nav))
        return nav->component_tree->cheapest;
    block = yard_rect_overlap(block, nav->world);
    int32_t min = UINT16_MAX;
    for (yard_cell tile = {0, block.y}; tile.y < block.y + block.height; tile.y++)
        for (tile.x = block.x; tile.x < block.x + block.width; tile.x++)
            min = yard_min(min, yard_nav_tile_at(nav, tile)->crossing_cost);
    return (uint16_t)min;
}

static yard_border border_between(const yard_nav_grid *nav, yard_cell tile, yard_cell next)
{
    yard_border border = {.before = yard_nav_tile_at(nav, tile),
                          .after = yard_nav_tile_at(nav, next),
                          .tries_clutter = yard_borders_try_clutter(nav)};
    border.around.share = yard_has_four_moves(nav) ? YARD_FOUR_MOVE_SHARE : YARD_DETOUR_SHARE;
    /* The tiles that touch the border, at its ends too. */
    yard_block touching = tile.y == next.y ? (yard_block){tile.x, tile.y - 1, 2, 3}
                                           : (yard_block){tile.x - 1, tile.y, 3, 2};
    for (int ring = 0; ring < YARD_NEAR_TILES; ring++)
        border.around.rates[ring] = yard_min_crossing_cost(nav, yard_rect_grown(touching, ring));
    return border;
}

static bool are_alike(yard_border a, yard_border b)
{
    return a.before == b.before && a.after == b.after && a.tries_clutter == b.tries_clutter &&
           memcmp(&a.around, &b.around, sizeof a.around) == 0;
}

/* `side` is the right or the bottom. */
static uint64_t portals_after(yard_borders borders, yard_cell tile, yard_side side)
{
    const yard_nav_grid *nav = borders.nav;
    yard_cell next = yard_cell_moved(tile, side == YARD_RIGHT ? YARD_EAST : YARD_SOUTH, 1);
    if (!yard_rect_holds(nav->world, tile) || !yard_rect_holds(nav->world, next))
        return 0;
    yard_border border = border_between(nav, tile, next);
    const yard_hierarchy *earlier = borders.earlier;
    if (earlier && are_alike(border_between(earlier->grid, tile, next), border))
        return earlier->leaves[yard_nav_tile_number(nav, tile)]->positions[side];
    yard_border_choice *latest = side == YARD_RIGHT
                                     ? &borders.memory->in_row[tile.y % YARD_REMEMBERED_LINES]
                                     : &borders.memory->in_column[tile.x % YARD_REMEMBERED_LINES];
    if (!are_alike(latest->border, border))
        *latest = (yard_border_choice){
            border, yard_portals_choose(&border, side, borders.kernels, borders.sweep)};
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
