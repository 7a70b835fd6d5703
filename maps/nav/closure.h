/* Closed places: those that a unit must not pass through though they are free, such as a zone of
 * control in a move of one turn. A navigation grid has them as blocked, so every search and all
 * smoothing keep out of them with no code of their own. But they are no walls: they have no margin,
 * are not grown by the unit's size, and bar no diagonal beside them. */
#pragma once
#include "maps/nav/cell_set.h"

/* A yard_raster_filter. It closes zones of control if the rules say so. `toggled` is NULL, or a
 * yard_cell_set of places that are left open if they would be closed, and closed if not. */
void yard_close_places(const void *toggled, const yard_nav_rules *rules, yard_cell tile,
                       yard_cost_raster *raster);

static inline bool yard_is_closed(const yard_nav_grid *nav, yard_cell cell)
{
    return !yard_is_free(nav, cell.x, cell.y) && yard_is_free(nav->unfiltered, cell.x, cell.y);
}

/* Whether a cell of the world is a free place in a zone of control. */
static inline bool yard_is_in_zone(const yard_nav_grid *nav, yard_cell cell)
{
    const yard_nav_tile *tile = yard_nav_tile_at(nav, yard_tile_of(cell));
    int y = cell.y % YARD_TILE;
    return (tile->stops[y] & tile->free_rows[y]) >> cell.x % YARD_TILE & 1;
}
