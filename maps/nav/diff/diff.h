/* Where two versions of a world differ for one kind of unit.
 *
 * The snapshots' trees give the tiles that can differ, since equal subtrees have equal hashes. The
 * cost rasters of those tiles are then compared, so nothing here knows what an area or a profile
 * means, and no navigation grid is built. */
#pragma once
#include "maps/base/rect_cover.h"
#include "maps/nav/diff/side.h"

enum { YARD_MAX_DIFF_RECTS = 1024 };

typedef struct {
    yard_rect cells;
    int32_t floor;
} yard_floor_rect;

/* A zeroed one is empty. Free `rects.items` whether or not it was found. */
typedef struct {
    /* In absolute cells. They hold each place whose cost, steps, links or zone of control differ.
     * A path that is in none of them while on its floor, as cells or as a line, is as it was. */
    YARD_ARRAY(yard_floor_rect) rects; /* by floor */
    bool is_cheaper;                   /* false only if no cost has fallen and nothing has opened */
} yard_diff;

/* Says that all of these cells differ, on so many floors. */
YARD_MUST_USE yard_status yard_diff_add_all(yard_diff *diff, yard_rect cells, int32_t floors);

/* With `has_positions` the paths are those of the unit's centre, to be compared with the rects once
 * these are moved by its inset (unit_shape.h). Their ends may overlap walls, or the world's edge.
 */
YARD_MUST_USE yard_status yard_diff_find(yard_diff_side before, yard_diff_side after,
                                         bool has_positions, yard_stop stop, yard_diff *diff);
