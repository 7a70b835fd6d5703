/* Where a unit goes when it stands on blocked ground: to the nearest free cell that it can get to
 * in a straight line without crossing a fence or a closed side. It may cross any blocked cells on
 * the way, and changes floor only where that line crosses a ramp. Navigation tiles keep no fence
 * that lies beside a blocked cell, so fences are read from the overlay. */
#pragma once
#include "maps/search/nearest.h"

/* If fences hide every nearest free cell, others are looked for up to this distance. */
enum { YARD_MAX_ESCAPE_DISTANCE = 128 };

typedef struct {
    yard_point ends[2]; /* as seen from above */
    int32_t floor;
} yard_fence_edge;

/* A zeroed one is ready, and can be used again. */
typedef struct {
    yard_cell_list exits; /* all that are equally near, in reading order from above */

    yard_nearest_cells nearest;
    YARD_ARRAY(yard_fence_edge) fences;
} yard_escape;

void yard_escape_clear(yard_escape *escape);

/* Sets `exits` for a unit that is placed on a cell of the world. There are none if no cell is free
 * or fences shut it in. False if it was stopped or memory ran out. */
bool yard_escape_from_cell(yard_escape *escape, const yard_nav_grid *nav, yard_cell start,
                           yard_stop stop);

/* The same for a unit at any local point (maps/nav/line.h), even outside the world. Among the cells
 * that adjoin its own, distances are from the point: so it leaves a shut gate on the side that it
 * is on.
 */
bool yard_escape_from_point(yard_escape *escape, const yard_nav_grid *nav, yard_point start,
                            yard_stop stop);
