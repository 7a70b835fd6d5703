/* The cells that a shape in the plane (maps/base/frame.h) covers: conservative rasterisation.
 *
 * Points are first rounded to a lattice on which every cell's corners lie, and the rest is exact
 * integer arithmetic. So every machine agrees, and a shape that ends on a border, but for the
 * rounding of its numbers, does not take the cell beyond. Workers replay stored edits, so these
 * rules and their work must never change.
 *
 * A box, polygon or circle takes the cells whose insides it overlaps, to 1/4,096 of a cell. A point
 * or line takes those that it passes through, to about a millionth. On a border it counts as just
 * to the right or below, so it passes through no corner, and a line's cells join edge to edge. */
#pragma once
#include "maps/world/change.h"
#include "maps/world/disc.h"

/* Whether it is within YARD_MAX_COORDINATE of 0, as every point given to these calls must be. */
bool yard_cover_reaches(yard_point point);

yard_absolute_cell yard_cover_cell(yard_grid grid, yard_point point);

/* The least rectangle that holds the cells of a box. On squares it has no others. */
yard_rect yard_cover_block(yard_grid grid, yard_point min, yard_point max);

/* These two are as in shape.h, for a valid shape that has an `outline`. */
uint64_t yard_cover_work(const yard_shape *shape, yard_grid grid, yard_rect clip);
bool yard_cover_draw(const yard_shape *shape, yard_grid grid, yard_rect clip, yard_brush brush,
                     void *context);
