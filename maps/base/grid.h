/* Square and hex grids. Hexes are stored by column and row, so which cells are neighbours depends
 * on parity. Axial coordinates shear that away: there a hex grid is a square one without its
 * south-east and north-west steps. A bearing is a direction in them, so a run on one bearing is
 * straight. On a square grid, axial coordinates and bearings are the ordinary ones. */
#pragma once
#include <stdlib.h>

#include "maps/base/geometry.h"

/* Which rows (r) or columns (q) are set half a cell further right or down. */
typedef enum {
    YARD_GRID_SQUARE,
    YARD_GRID_ODD_R,
    YARD_GRID_EVEN_R,
    YARD_GRID_ODD_Q,
    YARD_GRID_EVEN_Q,
    YARD_GRIDS,
} yard_grid;

/* As the protocol spells them, in the same order. */
#define YARD_GRID_NAMES "square odd-r even-r odd-q even-q"

enum { YARD_HEX_SIDES = 6 };

static inline bool yard_grid_is_hex(yard_grid grid)
{
    return grid != YARD_GRID_SQUARE;
}

static inline bool yard_grid_shifts_columns(yard_grid grid)
{
    return grid >= YARD_GRID_ODD_Q;
}

static inline int32_t yard_grid_shifts_even(yard_grid grid)
{
    return grid == YARD_GRID_EVEN_R || grid == YARD_GRID_EVEN_Q;
}

/* The same grid for cells that are counted from `origin`. */
static inline yard_grid yard_grid_from(yard_grid grid, yard_cell origin)
{
    if (!yard_grid_is_hex(grid) || !((yard_grid_shifts_columns(grid) ? origin.x : origin.y) & 1))
        return grid;
    return yard_grid_shifts_even(grid) ? grid - 1 : grid + 1;
}

static inline yard_cell yard_grid_sheared(yard_grid grid, yard_cell cell, int32_t sign)
{
    if (yard_grid_shifts_columns(grid))
        cell.y += sign * ((cell.x + yard_grid_shifts_even(grid)) >> 1);
    else if (yard_grid_is_hex(grid))
        cell.x += sign * ((cell.y + yard_grid_shifts_even(grid)) >> 1);
    return cell;
}

static inline yard_cell yard_to_axial(yard_grid grid, yard_cell cell)
{
    return yard_grid_sheared(grid, cell, -1);
}

static inline yard_cell yard_from_axial(yard_grid grid, yard_cell axial)
{
    return yard_grid_sheared(grid, axial, 1);
}

/* The axial change from one cell to another. */
static inline yard_cell yard_grid_offset(yard_grid grid, yard_cell from, yard_cell to)
{
    from = yard_to_axial(grid, from);
    to = yard_to_axial(grid, to);
    return (yard_cell){to.x - from.x, to.y - from.y};
}

static inline yard_cell yard_grid_moved(yard_grid grid, yard_cell cell, unsigned bearing,
                                        int32_t steps)
{
    if (!yard_grid_is_hex(grid))
        return yard_cell_moved(cell, bearing, steps);
    return yard_from_axial(grid, yard_cell_moved(yard_to_axial(grid, cell), bearing, steps));
}

/* A hex's bearings, clockwise. */
static inline unsigned yard_hex_bearing(unsigned side)
{
    static const uint8_t bearings[YARD_HEX_SIDES] = {YARD_EAST, YARD_SOUTH, YARD_SOUTH_WEST,
                                                     YARD_WEST, YARD_NORTH, YARD_NORTH_EAST};
    return bearings[side];
}

/* The changes in [x, y] of a step on a hex bearing: from a line that is not shifted, and from one
 * that is. */
static inline const uint8_t *yard_hex_directions(yard_grid grid, unsigned bearing)
{
    static const uint8_t directions[2][YARD_DIRECTIONS][2] = {
        {{0, 0}, {0}, {2, 1}, {3, 2}, {4, 4}, {0}, {5, 6}, {6, 7}},
        {{0, 1}, {0}, {2, 2}, {4, 3}, {5, 4}, {0}, {6, 6}, {7, 0}}};
    return directions[yard_grid_shifts_columns(grid)][bearing];
}

static inline int yard_hex_is_shifted(yard_grid grid, yard_cell cell)
{
    return ((yard_grid_shifts_columns(grid) ? cell.x : cell.y) + yard_grid_shifts_even(grid)) & 1;
}

static inline int32_t yard_interval_gap(int32_t at, int32_t first, int32_t last)
{
    return yard_max(0, yard_max(first - at, at - last));
}

/* Hexes along a shifted line are counted in half cells. */
static inline int32_t yard_half_cells(yard_grid grid, int32_t along, int32_t line)
{
    return 2 * along + ((line + yard_grid_shifts_even(grid)) & 1);
}

/* How far a cell is from a rectangle, across and down. On hexes it is the steps and 0, so that one
 * formula gives lengths on both grids; to more than one hex it may be a step too few. */
static inline yard_cell yard_grid_apart(yard_grid grid, yard_cell cell, yard_rect box)
{
    if (yard_grid_shifts_columns(grid)) {
        cell = (yard_cell){cell.y, cell.x};
        box = (yard_rect){box.y, box.x, box.height, box.width};
    }
    int32_t last = box.x + box.width - 1;
    int32_t down = yard_interval_gap(cell.y, box.y, box.y + box.height - 1);
    if (!yard_grid_is_hex(grid))
        return (yard_cell){yard_interval_gap(cell.x, box.x, last), down};
    bool is_line = box.height == 1;
    int32_t halves = yard_interval_gap(yard_half_cells(grid, cell.x, cell.y),
                                       is_line ? yard_half_cells(grid, box.x, box.y) : 2 * box.x,
                                       is_line ? yard_half_cells(grid, last, box.y) : 2 * last + 1);
    return (yard_cell){yard_max(down, (halves + down + 1) / 2), 0};
}

/* A gap is the square of the protocol's distance, so it is an integer. */
static inline int64_t yard_gap_to_box(yard_grid grid, yard_cell cell, yard_rect box)
{
    yard_cell apart = yard_grid_apart(grid, cell, box);
    return (int64_t)apart.x * apart.x + (int64_t)apart.y * apart.y;
}

static inline int64_t yard_gap(yard_grid grid, yard_cell a, yard_cell b)
{
    return yard_gap_to_box(grid, a, yard_rect_of(b));
}

/* No cell of the box has a greater gap. To more than one hex it may be a step too many. */
static inline int64_t yard_gap_across_box(yard_grid grid, yard_cell cell, yard_rect box)
{
    if (!yard_grid_is_hex(grid)) {
        int64_t across = yard_max(cell.x - box.x, box.x + box.width - 1 - cell.x);
        int64_t down = yard_max(cell.y - box.y, box.y + box.height - 1 - cell.y);
        return across * across + down * down;
    }
    int32_t steps = 0;
    for (int corner = 0; corner < 4; corner++) {
        yard_cell at = {box.x + corner % 2 * (box.width - 1),
                        box.y + corner / 2 * (box.height - 1)};
        steps = yard_max(steps, yard_grid_apart(grid, cell, yard_rect_of(at)).x);
    }
    steps += yard_rect_area(box) > 1;
    return (int64_t)steps * steps;
}

/* Whether two cells share an edge. */
static inline bool yard_grid_adjoins(yard_grid grid, yard_cell a, yard_cell b)
{
    return abs(a.x - b.x) <= 1 && abs(a.y - b.y) <= 1 && yard_gap(grid, a, b) == 1;
}

/* Whether the cell in this direction touches another: on hexes, two of the eight do not. */
static inline bool yard_grid_touches(yard_grid grid, yard_cell cell, unsigned direction)
{
    return !yard_grid_is_hex(grid) ||
           yard_grid_adjoins(grid, cell, yard_cell_moved(cell, direction, 1));
}
