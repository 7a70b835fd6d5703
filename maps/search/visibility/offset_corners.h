/* Fences and ramps in the visibility graph. A *fence vertex* is a point of the lattice that one of
 * them touches. Unless a unit can go all round it, it counts as a small square obstacle, so that no
 * path touches it and each bend has one side and one floor. The corners of that square lie inside
 * the cells around it, and are *offset corners*.
 *
 * A corner of a cell is named by the diagonal direction that leads to it from the centre. */
#pragma once
#include "maps/nav/surface.h"

/* From the vertex, along x and along y. Lines keep half of this from it, which is far more than a
 * reply's rounding, and their slopes still compare exactly (scan.c). */
#define YARD_CORNER_OFFSET (1.0 / 1024)

/* The vertex is the top-left corner of this cell, on its floor. */
bool yard_is_fence_vertex(const yard_nav_grid *nav, yard_cell vertex);

static inline yard_cell yard_vertex_of(yard_cell cell, unsigned corner)
{
    return (yard_cell){cell.x + (yard_step(corner).x > 0), cell.y + (yard_step(corner).y > 0)};
}

/* These three are for a free cell. */

/* Whether four free cells meet at its corner, with nothing between them. */
bool yard_is_open_all_round(const yard_nav_grid *nav, yard_cell cell, unsigned corner);

/* Whether the unit steps through that corner between two blocked cells. */
bool yard_is_pinch(const yard_nav_grid *nav, yard_cell cell, unsigned corner);

bool yard_has_offset_corner(const yard_nav_grid *nav, yard_cell cell, unsigned corner);

/* Sets a bit for each of a tile's cells that has a fence vertex. Returns whether any has. */
bool yard_find_fenced_cells(const yard_nav_grid *nav, yard_cell tile, uint32_t rows[YARD_TILE]);
