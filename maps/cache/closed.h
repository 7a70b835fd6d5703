/* Navigation data in which some places are closed (nav/closure.h). */
#pragma once
#include "maps/cache/nav_data_internal.h"
#include "maps/nav/cell_set.h"

/* Opens what `data` would be, at this depth, with its zones of control closed. That is cached and
 * updated after edits like any other. `data` is from yard_nav_open. */
YARD_MUST_USE yard_status yard_nav_open_without_zones(const yard_nav_data *data,
                                                      yard_nav_depth depth, yard_stop stop,
                                                      yard_nav_data **out);

/* Data for one query, which differs from cached data in a few places. Only their tiles and the
 * nodes above them are built, and the cache does not keep it. A zeroed one is empty. */
typedef struct {
    yard_nav_data data;
    yard_interner *interner;
    yard_nav_grid *grids[2]; /* with true costs, and with a wall margin if there is one */
} yard_toggled_nav;

/* Closes each of `places` that is open in `base`, and opens each that is closed. `base` is from
 * yard_nav_open, and must outlive this. `depth` is its own, or YARD_NAV_GRID_ONLY. Clear it either
 * way. */
YARD_MUST_USE yard_status yard_toggled_nav_build(yard_toggled_nav *toggled,
                                                 const yard_nav_data *base, yard_nav_depth depth,
                                                 const yard_cell_set *places, yard_stop stop);
void yard_toggled_nav_clear(yard_toggled_nav *toggled);
