#include "maps/nav/closure.h"

void yard_close_places(const void *toggled, const yard_nav_rules *rules, yard_cell tile,
                       yard_cost_raster *raster)
{
    /* A search in the plane knows one kind of obstacle, and its components must agree with it. */
    uint8_t mark = rules->variant == YARD_IN_PLANE ? 0 : YARD_CLOSED;
    for (int index = 0; index < YARD_NAV_TILE_CELLS; index++) {
        bool is_closed = rules->closes_zones && raster->flags[index] & YARD_STOPS;
        is_closed ^= toggled && yard_cell_set_holds(toggled, yard_cell_at_index(tile, index));
        if (is_closed && raster->cost[index]) {
            raster->cost[index] = 0;
            raster->flags[index] ^= mark; /* one that is YARD_BREACHED stays a wall */
        }
    }
}
