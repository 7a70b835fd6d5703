/* The cells that a straight line passes through, in order: as by Amanatides and Woo on squares, and
 * by the first edge that it meets on hexes. A line along a border keeps to one side of it. */
#pragma once
#include "maps/base/plane.h"

/* How a line crosses the borders of columns, or of rows. */
typedef struct {
    double from, per_cell; /* in shares of the line */
    int32_t step;
} yard_line_axis;

typedef struct {
    yard_cell cell;
    double entered, left; /* the shares of the line at which it does so */
    /* The change in [x, y] to the next cell, or YARD_DIRECTIONS in the last. Through the corner of
     * a square it is diagonal. */
    unsigned direction;

    yard_grid layout;
    yard_point from, along;
    double length, tolerance;
    yard_line_axis x, y;
} yard_line_walk;

static inline yard_line_axis yard_line_axis_of(double from, double to)
{
    return from == to ? (yard_line_axis){from, 0, 0}
                      : (yard_line_axis){from, 1 / (to - from), to > from ? 1 : -1};
}

static inline double yard_line_axis_border(const yard_line_axis *axis, int32_t cell)
{
    return axis->step ? (cell + (axis->step > 0) - axis->from) * axis->per_cell : INFINITY;
}

void yard_line_walk_leave_hex(yard_line_walk *walk);

static inline void yard_line_walk_leave(yard_line_walk *walk)
{
    if (yard_grid_is_hex(walk->layout)) {
        yard_line_walk_leave_hex(walk);
    } else {
        double x = yard_line_axis_border(&walk->x, walk->cell.x);
        double y = yard_line_axis_border(&walk->y, walk->cell.y);
        walk->left = x < y ? x : y;
        walk->direction =
            yard_direction_of((yard_cell){x <= walk->left + walk->tolerance ? walk->x.step : 0,
                                          y <= walk->left + walk->tolerance ? walk->y.step : 0});
    }
    if (walk->left >= 1 - walk->tolerance) {
        walk->left = 1;
        walk->direction = YARD_DIRECTIONS;
    }
}

/* Starts in the line's first cell. */
static inline yard_line_walk yard_line_walk_begin(yard_grid layout, yard_point from, yard_point to)
{
    const double hair = 1e-9; /* a line that comes this near to a corner passes through it */
    double length = yard_distance(from, to);
    yard_line_walk walk = {.layout = layout,
                           .from = from,
                           .along = yard_point_minus(to, from),
                           .length = length,
                           .tolerance = length > 0 ? hair / length : 0,
                           .x = yard_line_axis_of(from.x, to.x),
                           .y = yard_line_axis_of(from.y, to.y)};
    walk.cell = yard_grid_is_hex(layout)
                    ? yard_plane_cell(layout, yard_point_plus(from, walk.along, walk.tolerance))
                    : (yard_cell){(int32_t)(to.x < from.x ? ceil(from.x) - 1 : floor(from.x)),
                                  (int32_t)(to.y < from.y ? ceil(from.y) - 1 : floor(from.y))};
    yard_line_walk_leave(&walk);
    return walk;
}

/* Goes on to the next cell. False if it was in the last. */
static inline bool yard_line_walk_next(yard_line_walk *walk)
{
    if (walk->direction == YARD_DIRECTIONS)
        return false;
    walk->cell = yard_cell_moved(walk->cell, walk->direction, 1);
    walk->entered = walk->left;
    yard_line_walk_leave(walk);
    return true;
}

/* The middle of the line's part in the cell. */
static inline yard_point yard_line_walk_middle(const yard_line_walk *walk)
{
    return yard_point_plus(walk->from, walk->along, (walk->entered + walk->left) / 2);
}
