#include "maps/hierarchy/borders.h"

#include "maps/base/meter.h"

enum { CHOICE_NS = YARD_LEAF_NS / 4 };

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
    block = yard_rect_overlap(block, nav->columns);
    int32_t min = UINT16_MAX;
    for (int32_t floor = 0; floor < nav->floors.count; floor++) {
        const int32_t top = yard_nav_tile_raised(nav, (yard_cell){0, block.y}, floor).y;
        for (yard_cell tile = {0, top}; tile.y < top + block.height; tile.y++)
            for (tile.x = block.x; tile.x < block.x + block.width; tile.x++)
                min = yard_min(min, yard_nav_tile_at(nav, tile)->crossing_cost);
    }
    return (uint16_t)min;
}

yard_surroundings yard_surroundings_of(const yard_nav_grid *nav, yard_block touching)
{
    yard_surroundings around = {.share = yard_has_four_moves(nav) ? YARD_FOUR_MOVE_SHARE
                                                                  : YARD_DETOUR_SHARE};
    for (int ring = 0; ring < YARD_NEAR_TILES; ring++)
        around.rates[ring] = yard_min_crossing_cost(nav, yard_rect_grown(touching, ring));
    return around;
}

/* All that is the same on every floor. */
static yard_border border_between(const yard_nav_grid *nav, yard_cell column, yard_cell next)
{
    /* The columns that touch the border, at its ends too. */
    yard_block touching = column.y == next.y ? (yard_block){column.x, column.y - 1, 2, 3}
                                             : (yard_block){column.x - 1, column.y, 3, 2};
    return (yard_border){.around = yard_surroundings_of(nav, touching),
                         .tries_clutter = yard_borders_try_clutter(nav)};
}

static yard_border with_tiles(yard_border border, const yard_nav_grid *nav, yard_cell tile,
                              unsigned across)
{
    border.before = yard_nav_tile_at(nav, tile);
    border.after = yard_nav_tile_at(nav, yard_cell_moved(tile, across, 1));
    return border;
}

static bool are_alike(yard_border a, yard_border b)
{
    return a.before == b.before && a.after == b.after && a.tries_clutter == b.tries_clutter &&
           memcmp(&a.around, &b.around, sizeof a.around) == 0;
}

/* `side` is that of the tile before the border: the right or the bottom. */
static uint64_t choose(yard_borders borders, yard_border border, yard_cell tile, yard_side side)
{
    const yard_nav_grid *nav = borders.nav;
    const int32_t across = tile.x + yard_nav_tile_floor(nav, tile) * nav->columns.width;
    yard_border_choice *latest = side == YARD_RIGHT
                                     ? &borders.memory->in_row[tile.y % YARD_REMEMBERED_LINES]
                                     : &borders.memory->in_column[across % YARD_REMEMBERED_LINES];
    if (are_alike(latest->border, border))
        return latest->portals;
    *latest = (yard_border_choice){
        border, yard_portals_choose(&border, side, borders.kernels, borders.sweep)};
    /* The tree has charged for one floor. */
    if (tile.y >= nav->columns.height)
        yard_meter_only(borders.stop, CHOICE_NS);
    return latest->portals;
}

static void find_side(yard_borders borders, yard_cell column, yard_side own,
                      uint64_t portals[][YARD_SIDES])
{
    const yard_nav_grid *nav = borders.nav;
    const yard_side side = own == YARD_LEFT || own == YARD_RIGHT ? YARD_RIGHT : YARD_BOTTOM;
    const unsigned across = side == YARD_RIGHT ? YARD_EAST : YARD_SOUTH;
    const yard_cell before = yard_cell_moved(column, across, own == side ? 0 : -1);
    const yard_cell after = yard_cell_moved(before, across, 1);
    for (int32_t floor = 0; floor < nav->floors.count; floor++)
        portals[floor][own] = 0;
    if (!yard_rect_holds(nav->columns, before) || !yard_rect_holds(nav->columns, after))
        return;
    const yard_hierarchy *earlier = borders.earlier;
    const yard_border now = border_between(nav, before, after);
    const yard_border then = earlier ? border_between(earlier->grid, before, after) : now;
    for (int32_t floor = 0; floor < nav->floors.count; floor++) {
        const yard_cell tile = yard_nav_tile_raised(nav, before, floor);
        const yard_border border = with_tiles(now, nav, tile, across);
        if (earlier && are_alike(with_tiles(then, earlier->grid, tile, across), border))
            portals[floor][own] = earlier->leaves[yard_nav_tile_number(nav, tile)]->positions[side];
        else if (border.before->local_component_count > 0)
            portals[floor][own] = choose(borders, border, tile, side);
    }
}

void yard_borders_find(yard_borders borders, yard_cell column, uint64_t portals[][YARD_SIDES])
{
    /* The remembered borders are read before the other two take their places. */
    find_side(borders, column, YARD_TOP, portals);
    find_side(borders, column, YARD_LEFT, portals);
    find_side(borders, column, YARD_RIGHT, portals);
    find_side(borders, column, YARD_BOTTOM, portals);
}
