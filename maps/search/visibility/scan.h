/* Finds the corners that a shortest path from a point could bend round first. A corner is a point
 * of the lattice with exactly one blocked cell beside it; it has the coordinates of the cell to its
 * south-east. A corner that lies straight behind another is left out, as that one leads to it.
 *
 * A pinch is a point where two blocked cells touch diagonally, with free cells on the other
 * diagonal. It is a corner too if the profile may pass through it. */
#pragma once
#include "maps/nav/grid.h"

typedef struct {
    double low, high; /* slopes: across for each cell down */
    int32_t row;
} yard_cone;

typedef YARD_ARRAY(yard_cone) yard_cone_list;

/* A zeroed one is ready, and can be used again. Scans add to `corners` and `seen`. */
typedef struct {
    YARD_ARRAY(yard_cell) corners;
    yard_rect seen; /* around every cell that the result depends on */
    yard_cone_list cones;
    bool out_of_memory;
} yard_scan;

void yard_scan_begin(yard_scan *scan);
void yard_scan_clear(yard_scan *scan);

/* Those strictly inside the quadrant of a diagonal direction. */
void yard_scan_quadrant(yard_scan *scan, const yard_nav_grid *nav, yard_point from,
                        unsigned direction);

/* The same a part at a time: at least those within `radius` that an earlier call did not find.
 * `rest` has what is still to be scanned, and starts with yard_whole_quadrant. */
void yard_scan_further(yard_scan *scan, const yard_nav_grid *nav, yard_point from,
                       unsigned direction, double radius, yard_cone_list *rest);
yard_cone yard_whole_quadrant(yard_point from, unsigned direction);

/* The first in a straight direction, if the point is on a line of the lattice. */
void yard_scan_ray(yard_scan *scan, const yard_nav_grid *nav, yard_point from, unsigned direction);

/* Whether the unit can step through the pinch at a corner. */
static inline bool yard_passes_pinch(const yard_nav_grid *nav, yard_cell corner)
{
    bool is_falling = yard_is_free(nav, corner.x, corner.y);
    yard_cell below = {corner.x - !is_falling, corner.y};
    return yard_is_free(nav, below.x, below.y) &&
           yard_step_cost_sum(nav, below, is_falling ? YARD_NORTH_WEST : YARD_NORTH_EAST);
}
